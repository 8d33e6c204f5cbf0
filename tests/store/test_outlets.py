from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.core.selection import Scope, Selection
from monitor.store.episodes import active_silences, add_silence
from monitor.store.feeds import feed_states
from monitor.store.outlets import stored_outlets
from monitor.store.tallies import counted
from tests.support.newsroom import NOON

PLAIN, WITH_HAMZA = "الشرق الاوسط", "الشرق الأوسط"
FAIR = Item("افتتاح معرض الكتاب", "https://a.example/1", published=NOON)


def configure(newsroom, outlet):
    rule = {"name": "dark", "per_outlet": True, "warning": 0.5}
    newsroom.configure(feeds=[{"outlet": outlet, "url": "http://127.0.0.1:9/"}], alerts=[rule])


def test_an_imported_and_a_polled_spelling_are_one_outlet_under_the_configs(newsroom):
    newsroom.store(FAIR, outlet=PLAIN, feed=None)
    configure(newsroom, WITH_HAMZA)
    assert newsroom.store(FAIR, outlet=WITH_HAMZA).new == []
    with newsroom.database.read() as connection:
        assert stored_outlets(connection) == [WITH_HAMZA]
        [headline] = counted(connection, Selection(Scope(outlets=(PLAIN,))))
    assert headline.outlet == WITH_HAMZA


def test_respelling_an_outlet_keeps_its_feeds_alerts_and_silences(newsroom):
    configure(newsroom, "al-hill")
    newsroom.feed_answers()
    newsroom.publish(20, 0, outlet="al-hill")
    assert newsroom.changes() == ["firing"]
    with newsroom.database.write() as connection:
        add_silence(connection, "feed-silent", "al-hill", "", NOON, NOON + DAY)

    configure(newsroom, "Al Hill")
    assert newsroom.changes() == []
    with newsroom.database.read() as connection:
        assert feed_states(connection, newsroom.config.feeds)[0].answering
        assert [silence.outlet for silence in active_silences(connection, NOON)] == ["Al Hill"]
