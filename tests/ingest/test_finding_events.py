from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.ingest import grouping
from monitor.ingest.grouping import EventFinder, EventModels
from tests.support.newsroom import NOON, minutes

FERRY = [
    "غرق عبارة قبالة سواحل زنجبار ومصرع 12 راكبا",
    "12 قتيلا في غرق عبارة قرب زنجبار",
    "فرق الإنقاذ تبحث عن ناجين بعد غرق العبارة في زنجبار",
]
FAIR = "افتتاح معرض الكتاب الدولي بمشاركة ألف ناشر"


def events(newsroom):
    return [headline.event for headline in newsroom.headlines()]


def test_an_archive_stored_later_joins_the_events_of_one_stored_earlier(newsroom):
    newsroom.store(Item(FERRY[1], published=NOON), Item(FAIR, published=NOON), feed=None)
    newsroom.find_events()
    times = [NOON - minutes(40), NOON - 30 * DAY]
    newsroom.store(*(Item(FERRY[0], published=time) for time in times), outlet="B", feed=None)
    newsroom.find_events()
    ferry, fair, earlier_that_day, a_month_before = events(newsroom)
    assert ferry == earlier_that_day
    assert len({ferry, fair, a_month_before}) == 3


def test_processes_that_take_turns_at_grouping_agree(newsroom, monkeypatch):
    monkeypatch.setattr(grouping, "BATCH", 1)
    for place, title in enumerate([*FERRY, FAIR]):
        newsroom.store(Item(title, published=NOON - minutes(60 - place)), outlet=f"Outlet {place}")
    models = EventModels()
    first, second = (EventFinder(newsroom.database, models).group_waiting() for _ in range(2))
    assert list(zip(first, second, strict=True)) == [(1, 1), (1, 1)]
    *ferry, fair = events(newsroom)
    assert len(set(ferry)) == 1
    assert fair not in (None, ferry[0])


def test_a_retitled_headline_gets_the_event_and_gravity_of_its_new_title(newsroom):
    link = "https://a.example/live"
    newsroom.store(Item(FERRY[0], published=NOON), outlet="B")
    newsroom.store(Item(FAIR, link, published=NOON))
    newsroom.find_events()
    assert newsroom.headlines()[1].gravity < 0.5
    newsroom.store(Item(FERRY[1], link, published=NOON))
    newsroom.find_events()
    other, retitled = newsroom.headlines()
    assert (retitled.event, retitled.gravity > 1.5) == (other.event, True)


def test_a_headline_not_in_arabic_has_an_event_and_no_gravity(newsroom):
    newsroom.store(Item("Ferry sinks off Zanzibar", published=NOON))
    newsroom.find_events()
    [headline] = newsroom.headlines()
    assert (headline.event is None, headline.gravity) == (False, None)
