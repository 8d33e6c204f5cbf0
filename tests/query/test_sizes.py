from datetime import timedelta

from monitor.core.clock import DAY, day_start
from monitor.core.item import Item
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import pooled
from monitor.query.reading import read_query
from monitor.store import listing, sizes
from monitor.store.pruning import prune
from monitor.store.tallies import cache_tallies, daily_tallies
from tests.support.newsroom import NOON

PORT = Scope(query=read_query("ميناء OR port"))


def size(newsroom, selection):
    with newsroom.database.read() as connection:
        return sizes.size_of(connection, selection, newsroom.config.timezone)


def mentions(newsroom):
    zone, day = newsroom.config.timezone, NOON.date()
    cache_tallies(newsroom.database, [EVERYTHING], zone, NOON + 2 * DAY)
    with newsroom.database.read() as connection:
        days = daily_tallies(connection, PORT, day, day + DAY, zone)
    return pooled(each.overall for each in days.values())


def test_a_list_is_counted_as_its_chart_is(newsroom):
    midnight, minute = day_start(NOON.date() + DAY, newsroom.config.timezone), timedelta(minutes=1)
    newsroom.now = NOON + DAY
    for outlet, published in (("A", NOON), ("B", NOON), ("C", midnight + minute)):
        newsroom.store(Item("مصرع عامل في الميناء", published=published), outlet=outlet)
    newsroom.store(Item("The port reopens", published=NOON), Item("افتتاح معرض", published=NOON))
    chart = mentions(newsroom)
    assert size(newsroom, Selection(PORT)) == (chart.mentions, chart.stories(), False)
    assert size(newsroom, Selection(PORT)) == (4, 3, False)
    assert size(newsroom, Selection(PORT, emotions=("sadness",))) == (3, 2, False)
    assert size(newsroom, Selection(PORT, NOON, NOON + DAY)) == (4, 2, False)
    assert size(newsroom, Selection(Scope(outlets=("A",)), end=midnight)) == (3, 3, False)
    assert size(newsroom, Selection(start=midnight + DAY)) == (0, 0, False)


def test_counting_stops_at_the_limit(newsroom, monkeypatch):
    monkeypatch.setattr(sizes, "MOST_MATCHES_COUNTED", 5)
    newsroom.publish(2, 6, about="ميناء")
    assert size(newsroom, Selection(PORT)) == (5, None, True)
    assert size(newsroom, Selection(PORT, emotions=("sadness",))) == (2, None, False)


def test_a_remembered_count_is_dropped_when_its_day_changes(newsroom):
    newsroom.publish(0, 2, about="ميناء")
    assert mentions(newsroom).mentions == mentions(newsroom).mentions == 2
    newsroom.publish(0, 1, about="ميناء")
    assert mentions(newsroom).mentions == 3
    assert sum(prune(newsroom.database, NOON + DAY, [])) == 3
    assert mentions(newsroom).mentions == 0


def test_pages_of_a_search_reach_past_the_latest_headlines(newsroom, monkeypatch):
    monkeypatch.setattr(listing, "SEARCHED_FIRST", 4)
    for about in ("ميناء", "مطار", "ميناء"):
        newsroom.now += timedelta(hours=1)
        newsroom.publish(0, 7, about=about)
    listed, before = [], None
    with newsroom.database.read() as connection:
        while page := listing.newest_headlines(connection, Selection(PORT), 3, before):
            listed, before = listed + page, listing.Position(page[-1].published, page[-1].id)
    wanted = [headline for headline in newsroom.headlines() if "ميناء" in headline.title]
    assert listed == sorted(wanted, key=lambda headline: headline.published, reverse=True)
