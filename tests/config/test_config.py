import re
from datetime import time, timedelta
from pathlib import Path

import pytest

from monitor.config import Config, load_config
from monitor.config.base import Section
from monitor.core.errors import ConfigError
from monitor.core.resources import DEFAULT_CONFIG

FEED = '[[feeds]]\noutlet = "الرياض"\nurl = "https://news.example/rss"\n'


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.toml")

    return write_and_load


def test_the_shipped_config_lists_the_three_outlets_and_the_default_rule():
    shipped = load_config(DEFAULT_CONFIG)
    assert {feed.outlet for feed in shipped.feeds} == {"Al-Arabiya", "Al-Riyadh", "Asharq Al-Awsat"}
    assert shipped.alerts[0].model_dump() == Config().alerts[0].model_dump()


def test_paths_are_relative_to_the_file(load, tmp_path):
    config = load('model = "m.onnx"')
    assert config.database == f"sqlite:///{tmp_path}/monitor.db"
    assert (config.model, config.reports.folder) == (tmp_path / "m.onnx", tmp_path / "reports")


def test_the_file_is_found_by_variable_then_folder_then_built_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config().database == f"sqlite:///{tmp_path}/monitor.db"
    Path("config.toml").write_text('timezone = "Africa/Cairo"')
    assert load_config().timezone.key == "Africa/Cairo"
    Path("other.toml").write_text('timezone = "Asia/Dubai"')
    monkeypatch.setenv("NEWS_MONITOR_CONFIG", "other.toml")
    assert load_config().timezone.key == "Asia/Dubai"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load(FEED.replace("\n", "\r\n"), encoding).feeds[0].outlet == "الرياض"


def test_values_may_be_typed_loosely(load):
    config = load('language = "AR"\nreports.at = "6:30"\npolling.interval = "1H 30m"')
    assert (config.language, config.reports.at) == ("ar", time(6, 30))
    assert config.polling.interval == timedelta(minutes=90)
    assert load('timezone = "africa/cairo"').timezone.key == "Africa/Cairo"


def test_terms_typed_in_one_pair_of_quotes_are_separate_terms(load):
    config = load('[[watchlists]]\nname = "w"\ninclude = ["انفجار، حريق", "ميناء جدة"]')
    assert config.watchlists[0].include == ("انفجار", "حريق", "ميناء جدة")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('timezon = "UTC"', "unknown key 'timezon'; did you mean 'timezone'"),
        (
            '[[alerts]]\nname = "a"\nwarnning = 0.5',
            "alerts #1: unknown key 'warnning'; did you mean 'warning'",
        ),
        ('[[alerts]]\nname = "a"\nwarning = 47', "write 47% as 0.47"),
        ('[[alerts]]\nname = "a"\nwindow = 90', "window: write a duration with its unit"),
        ('[[alerts]]\nname = "a"\nwarning = 0.5\ncritical = 0.4', "critical must not be below"),
        ('[[alerts]]\nname = "a"\nwebhooks = ["desk"]', "unknown webhook 'desk'"),
        (FEED + '[[alerts]]\nname = "a"\noutlets = ["رياض"]', "did you mean 'الرياض'"),
        ('[[alerts]]\nname = "a"\nwindow = "3M"', "minutes or months"),
        ('[[alerts]]\nname = "a"\nkind = "shift"\nwarning = 0.47', "not shares"),
        (FEED + 'section = "sport"\n[[alerts]]\nname = "a"\nsections = ["sports"]', "mean 'sport'"),
        (FEED + FEED, "listed 2 times"),
        ('[feeds]\noutlet = "a"', "sections as [[name]]"),
        ('[[feeds]]\noutlet = "a"\nurl = "file:///etc/hostname"', "starts with http"),
        ('timezone = "Riyadh"', "timezone"),
        ('timezone = "Asia"', "timezone"),
        ('database = "mysql://x"', "sqlite:///FILE"),
        ("timezone = Asia/Riyadh", "line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_mistake_gets_a_message_naming_its_cause(load, text, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)):
        load(text)


@pytest.mark.parametrize("key", ["url_env", "url_file", "ur", "kind"])
def test_a_secret_in_the_wrong_place_is_not_repeated(load, key):
    with pytest.raises(ConfigError) as refusal:
        load(f'[[webhooks]]\nname = "a"\n{key} = "https://hooks.example/hunter2"')
    assert "hunter2" not in str(refusal.value)


def test_a_secret_file_may_be_named_through_a_variable(load, tmp_path, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    (tmp_path / "secret_slack").write_text("https://hooks.example/hunter2\n")
    config = load('[[webhooks]]\nname = "a"\nurl_file = "$CREDENTIALS_DIRECTORY/secret_slack"')
    assert config.webhooks[0].address() == "https://hooks.example/hunter2"


def test_the_reference_describes_every_key():
    reference = (DEFAULT_CONFIG.parent / "docs" / "config.md").read_text(encoding="utf-8")
    keys = {key for section in Section.__subclasses__() for key in section.model_fields}
    assert {key for key in keys if not re.search(rf"`\[*{key}\]*`", reference)} == set()


def test_feeds_and_rules_may_spell_an_outlet_in_different_ways(load):
    respelt = FEED.replace("الرياض", "الرّياض").replace("rss", "atom")
    config = load(FEED + respelt + '[[alerts]]\nname = "a"\noutlets = ["الريـاض"]')
    assert [feed.outlet for feed in config.feeds] == ["الرياض", "الرياض"]
    assert config.scope_of(config.alerts[0]).outlets == ("الرياض",)
