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
