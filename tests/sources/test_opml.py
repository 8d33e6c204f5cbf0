import pytest
from typer.testing import CliRunner

from monitor.cli import app
from monitor.config import load_config
from monitor.core.errors import ConfigError, InputError

CONFIG = """# Ours.
[[feeds]]
outlet = 'صحيفة "الساحل" & البحر'
url = "https://user:secret@coast.example/rss?a=1&b=2"
section = "رياضة"
timezone = "Africa/Cairo"

[polling]
interval = "10m"
"""
FROM_A_READER = """<?xml version="1.0"?><opml version="1.0"><body><outline text="أخبار">
<outline text="الجبل" xmlUrl="https://hill.example/rss?a=1&b=2"/>
<outline title="الوادي" xmlurl="feed://valley.example/rss"/>
<outline text="مكرر" xmlUrl="https://hill.example/rss?a=1&amp;b=2"/>
</outline></body></opml>"""


def feeds(config, *arguments):
    arguments = ["feeds", "--config", str(config), *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


def test_the_list_shows_no_secret(write):
    listed = feeds(write("config.toml", CONFIG))
    assert listed == 'https://coast.example/rss?…  صحيفة "الساحل" & البحر / رياضة\n'


def test_exported_feeds_import_back_less_their_passwords(write):
    ours, empty = write("config.toml", CONFIG), write("empty.toml", "")
    opml = write("feeds.opml", feeds(ours, "--export", "-"))
    feeds(empty, "--import", opml)
    expected = write("expected.toml", CONFIG.replace("user:secret@", ""))
    assert load_config(empty).feeds == load_config(expected).feeds
    assert "added to" in feeds(ours, "--import", opml)
    assert ours.read_text("utf-8") == CONFIG


@pytest.mark.parametrize("before", [CONFIG, "# Ours.\nfeeds = []\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1256"])
def test_a_readers_feeds_are_added_once_and_comments_stay(write, before, encoding):
    config, opml = write("config.toml", before), write("in.opml", FROM_A_READER, encoding)
    assert ": 2. Already there: 0" in feeds(config, "--import", opml)
    assert ": 0. Already there: 2" in feeds(config, "--import", opml)
    assert config.read_text("utf-8").startswith("# Ours.\n")
    assert [(feed.outlet, feed.url) for feed in load_config(config).feeds[-2:]] == [
        ("الجبل", "https://hill.example/rss?a=1&b=2"),
        ("الوادي", "http://valley.example/rss"),
    ]


@pytest.mark.parametrize(
    ("opml", "cause"),
    [
        ("<opml><body/></opml>", "lists no feeds"),
        ("outlet,url", "not OPML"),
        ('<!DOCTYPE o [<!ENTITY a "b">]><opml/>', "not OPML"),
        ('<opml><outline text="x" xmlUrl="file:///feed.xml"/></opml>', "no http or https"),
        (
            '<opml xmlns:m="urn:news-monitor">'
            '<outline xmlUrl="https://a.example/" m:timezone="Nowhere"/></opml>',
            "timezone",
        ),
    ],
)
def test_a_bad_list_leaves_the_config_as_it_was(write, tmp_path, opml, cause):
    config = write("config.toml", CONFIG)
    with pytest.raises((InputError, ConfigError), match=cause):
        feeds(config, "--import", write("in.opml", opml))
    assert config.read_text("utf-8") == CONFIG
    assert len(list(tmp_path.iterdir())) == 2
