import pytest

from monitor.alerts.backtest import Backtest
from monitor.core.emotions import EMOTIONS
from monitor.core.item import Item
from monitor.core.selection import Scope
from monitor.query.reading import read_query
from monitor.store.tallies import cache_tallies, daily_tallies
from tests.support.newsroom import NOON, minutes

ARAMCO = Scope(query=read_query("Aramco OR أرامكو"))


def test_an_english_headline_is_a_mention_but_enters_no_share(newsroom):
    titles = ["مصرع عامل في أرامكو", "Aramco raises its output", "Rain floods the coast"]
    newsroom.store(*(Item(title, published=NOON) for title in titles))
    zone, day = newsroom.config.timezone, NOON.date()
    cache_tallies(newsroom.database, [ARAMCO], zone, NOON + minutes(2_000))
    with newsroom.database.read() as connection:
        tally = daily_tallies(connection, ARAMCO, day, day, zone)[day].overall
    assert (tally.mentions, tally.stories(EMOTIONS), tally.stories(["sadness"])) == (2, 2, 1)
    assert (tally.total, tally.share(["sadness"])) == (1, 1)


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ({"kind": "count", "warning": 1, "emotions": EMOTIONS}, ["firing"]),
        ({"kind": "count", "warning": 1}, []),
        ({"kind": "share", "min_headlines": 1, "emotions": EMOTIONS}, []),
    ],
)
def test_only_a_rule_that_counts_every_emotion_hears_an_english_headline(newsroom, rule, changes):
    watchlist = {"name": "aramco", "include": ["Aramco"]}
    newsroom.configure(
        watchlists=[watchlist], alerts=[{"name": "r", "watchlist": "aramco", **rule}]
    )
    newsroom.store(Item("Fire at an Aramco depot", published=NOON))
    assert newsroom.changes() == changes
    for body in newsroom.slack_bodies("ar"):
        assert "Fire at an Aramco depot" in body["text"]
    with newsroom.database.read() as connection:
        replay = Backtest.of_stored(connection, newsroom.config, None, None)
        assert len(replay.run(newsroom.config.alerts)["r"].fired) == len(changes)


def test_an_imported_english_headline_triggers_nothing(newsroom):
    rule = {"name": "r", "kind": "count", "warning": 1, "emotions": EMOTIONS}
    newsroom.configure(alerts=[rule])
    newsroom.store(Item("Fire at an Aramco depot", published=NOON), feed=None)
    assert newsroom.changes() == []
