from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from monitor.core.share import Counted
from monitor.events.main_events import main_events

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def headline(number, outlet, event, gravity=0.0, emotion="neutral", story=None):
    published = NOON + timedelta(minutes=number)
    return Counted(number, published, outlet, story or number, emotion, event, gravity)


def titles(pruned=()):
    def fetch(ids):
        return {n: SimpleNamespace(title="" if n in pruned else f"t{n}", url=None) for n in ids}

    return fetch


QUAKE = [
    headline(3, "B", 7, 1.2, "fear"),
    headline(4, "A", 7, 2.8, "sadness"),
    headline(5, "B", 7, 2.0, "sadness"),
]


def test_a_grave_event_of_two_outlets_comes_first_and_is_named_by_its_gravest_headline():
    first, second = main_events([headline(1, "A", 5), headline(2, "A", 6), *QUAKE], titles(), 2)
    assert (first.title, first.outlet, first.lead, first.gravity) == ("t4", "A", 4, 2.8)
    assert (first.headlines, first.outlets, first.first) == (3, ["B", "A"], QUAKE[0].published)
    assert (first.emotions, first.emotion) == ({"sadness": 2, "fear": 1}, "sadness")
    assert second.headlines == 1


def test_headlines_that_wait_to_be_grouped_stand_together_by_story():
    waiting = [headline(n, "ABC"[n - 1], None, None, story=min(n, 2)) for n in (1, 2, 3)]
    events = main_events(waiting, titles(), 5)
    assert [(each.event, each.outlets) for each in events] == [(None, ["B", "C"]), (None, ["A"])]


def test_an_event_is_named_by_a_headline_that_has_not_been_pruned():
    (event,) = main_events(QUAKE, titles(pruned={4}), 5)
    assert (event.title, event.headlines) == ("t5", 3)
    assert main_events(QUAKE, titles(pruned={3, 4, 5}), 5) == []


def test_a_widely_carried_harmless_event_outranks_a_lone_serious_headline():
    final = [headline(n, "ABCDEFGH"[n - 1], 1) for n in range(1, 9)]
    lone = headline(9, "A", 2, 2.0, "sadness")
    assert [each.headlines for each in main_events([lone, *final], titles(), 2)] == [8, 1]


def named(*graded):
    headlines = [headline(n, str(n), 1, gravity) for n, (gravity, _) in enumerate(graded)]
    texts = {n: SimpleNamespace(title=title, url=None) for n, (_, title) in enumerate(graded)}
    return main_events(headlines, lambda ids: texts, 1)[0].title


def test_an_event_is_not_named_by_a_headline_that_joins_it_to_graver_news():
    joined = "انفجارات تهز ضواحي العاصمة والوزير يزور موقع حريق الميناء"
    plain = ["حريق ضخم في الميناء", "اندلاع حريق ضخم في الميناء", "حريق يلتهم مخازن الميناء"]
    assert named((2.1, joined), *((1.7, title) for title in plain)) in plain


def test_an_event_is_named_by_its_highest_toll():
    first, later = "عشرات القتلى في غرق عبارة", "غرق عبارة: الحصيلة ترتفع إلى 140 قتيلا"
    assert named((2.8, first), (2.7, later)) == later
