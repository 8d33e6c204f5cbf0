import pytest

from monitor.config import load_config
from monitor.core.errors import ConfigError


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ('["حريق"، "سيول"]', "Arabic comma"),
        ('[\n  "حريق، دخان" ،\n  "سيول"]', "Arabic comma"),
        ("[“حريق”]", "straight quotation marks"),
        ("٥", "digits 0 to 9"),
        ('["حريق"]\u200f', "invisible character"),
    ],
)
def test_a_sign_that_toml_lacks_is_named(tmp_path, value, cause):
    (path := tmp_path / "config.toml").write_text(f"terms = {value}\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=f"line .*{cause}"):
        load_config(path)
