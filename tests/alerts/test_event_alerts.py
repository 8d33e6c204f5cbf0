"""The `event` rule, on real ingest, grouping and gravity."""

import math
import random
from datetime import timedelta

import pytest
from pydantic import ValidationError

from monitor.alerts.kinds.event_bar import RARITY, WEEK, Begun, bars_for
from monitor.config import Config
from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.core.share import Counted
from monitor.store.tables import headlines
from tests.support.newsroom import NOON, minutes

HOUR = timedelta(hours=1)
FERRY = "{} قتيلا في غرق عبارة ركاب قبالة الجزيرة"
MARKET = [
    "مقتل 9 أشخاص في تفجير سيارة قرب سوق الخضار",
    "9 قتلى بتفجير سيارة مفخخة قرب سوق الخضار",
    "تفجير سيارة مفخخة في سوق الخضار يقتل 9",
]
LANDSLIDE = "انهيار أرضي يدفن قرية جبلية ويقتل {} شخصا"


def use(newsroom, **settings):
    newsroom.configure(alerts=[{"name": "events", "kind": "event", **settings}])


@pytest.fixture
def desk(newsroom):
    use(newsroom)
    return newsroom


def report(desk, title, outlets="A", age=timedelta(0), **source):
    for outlet in outlets:
        desk.store(Item(title, published=desk.now - age), outlet=outlet, **source)
    desk.find_events()


def told(desk, after=timedelta(0)):
    return [(notice.change, notice.lead.title) for notice in desk.notices(after)]


def test_the_default_rules_include_it():
    assert [(rule.kind, rule.per_week) for rule in Config().alerts][-1] == ("event", 6)


@pytest.mark.parametrize(
    "rule",
    [
        {"kind": "event", "warning": 3},
        {"kind": "event", "per_week": 0},
        {"kind": "event", "remind_every": "1h"},
        {"kind": "share", "per_week": 3},
    ],
)
def test_it_alone_is_set_by_alerts_a_week(rule):
    with pytest.raises(ValidationError):
        Config.model_validate({"alerts": [{"name": "rule", **rule}]})


def test_a_grave_first_headline_is_told_at_once_and_never_resolved(desk):
    desk.publish(0, 100, over=DAY)
    report(desk, FERRY.format(200))
    assert told(desk) == [("firing", FERRY.format(200))]
    assert desk.slack_bodies()[0]["text"].startswith(FERRY.format(200))
    assert [told(desk, after) for after in (minutes(5), 5 * HOUR, 4 * DAY, DAY)] == [[]] * 4


def test_serious_news_is_told_when_a_second_outlet_takes_it_up(desk):
    report(desk, MARKET[0], "A")
    assert told(desk) == []
    report(desk, MARKET[1], "B")
    assert desk.changes(minutes(5)) == ["firing"]


def test_a_slow_pick_up_is_not_told(desk):
    for title, outlet in zip(MARKET, "ABC", strict=True):
        report(desk, title, outlet)
        assert told(desk) == []
        desk.now += 5 * HOUR


def test_asking_for_more_alerts_lowers_the_bar(desk):
    report(desk, MARKET[0])
    assert told(desk) == []
    use(desk, per_week=40)
    assert desk.changes() == ["firing"]


def test_harmless_news_is_not_told_however_many_carry_it(desk):
    report(desk, "توقف مؤقت لحركة القطارات بسبب عطل فني", map(str, range(160)))
    assert told(desk) == []


def test_it_is_updated_at_most_twice_and_only_when_the_toll_has_doubled(desk):
    changes = []
    for dead in (60, 70, 130, 150, 300, 900):
        report(desk, FERRY.format(dead), "AB")
        changes += told(desk)
        desk.now += 5 * HOUR
    assert changes == [
        ("firing", FERRY.format(60)),
        ("update", FERRY.format(130)),
        ("update", FERRY.format(300)),
    ]


def test_it_is_updated_when_far_more_outlets_carry_it_under_another_headline(desk):
    report(desk, MARKET[0], "AB")
    assert desk.changes() == ["firing"]
    report(desk, MARKET[1], "CDEFGH")
    assert told(desk, minutes(5)) == []
    assert told(desk, HOUR) == [("update", MARKET[1])]


def test_it_is_updated_when_it_surges_again_in_other_words(desk):
    later = "غارات عنيفة تستهدف المطار وسقوط قتلى"
    report(desk, FERRY.format(100), "AB")
    assert desk.changes() == ["firing"]
    desk.now += 13 * HOUR
    report(desk, later, "ABC")
    with desk.database.write() as connection:
        connection.execute(headlines.update().values(event=1))
    assert told(desk) == [("update", later)]


def test_an_event_that_flares_up_days_later_is_not_told_again(desk):
    changes = []
    for day in range(4):
        report(desk, FERRY.format(100 + day), "AB")
        changes += desk.changes() + desk.changes(DAY)
    assert changes == ["firing"]


@pytest.mark.parametrize("between", [None, HOUR])
def test_an_event_that_grouping_has_split_is_told_once(desk, between):
    changes = []
    for number, (title, outlets) in enumerate(zip(MARKET, ["AB", "CD"], strict=False)):
        report(desk, title, outlets)
        with desk.database.write() as connection:
            split = headlines.update().where(headlines.c.title == title).values(event=number)
            connection.execute(split)
        changes += desk.changes(between) if between else []
    assert changes + desk.changes() == ["firing"]


def test_two_grave_events_at_once_are_both_told(desk):
    report(desk, FERRY.format(200), "AB")
    report(desk, LANDSLIDE.format(90), "AB")
    assert desk.changes() == ["firing", "firing"]


@pytest.mark.parametrize(
    ("first", "second", "is_news"),
    [
        ("زلزال بقوة 7.5 يضرب اليابان", "زلزال بقوة 7.9 يضرب تشيلي", True),
        ("60 قتيلا في تفجير انتحاري في نيجيريا", "70 قتيلا في تفجير انتحاري في العراق", True),
        ("مقتل 60 شخصا على الأقل في غرق عبارة", "مقتل 90 شخصا على الأقل في انهيار منجم", True),
        ("60 قتيلا في تفجير انتحاري في بغداد", "70 قتيلا في تفجير انتحاري في العراق", False),
    ],
)
def test_a_second_disaster_is_told_although_it_reads_like_the_first(desk, first, second, is_news):
    heard = []
    for title in (first, second):
        report(desk, title, "AB")
        heard += told(desk)
        desk.now += 5 * HOUR
    assert heard == [("firing", first), *[("firing", second)] * is_news]


@pytest.mark.parametrize(
    ("first", "is_news"),
    [("حريق في مصفاة أرامكو في ينبع", True), ("100 قتيل في حريق مصفاة أرامكو في ينبع", False)],
)
def test_a_watchlist_that_told_of_a_fire_does_not_keep_back_its_toll(desk, first, is_news):
    watchlist = {"name": "company", "query": "أرامكو", "alert": True}
    desk.configure(alerts=[{"name": "events", "kind": "event"}], watchlists=[watchlist])
    later = "120 قتيلا في حريق مصفاة أرامكو في ينبع"
    report(desk, first)
    desk.notices()
    desk.now += HOUR
    report(desk, later, "ABC")
    desk.notices()
    desk.notices(HOUR)
    first_lines = [body["text"].splitlines()[0] for body in desk.slack_bodies()]
    assert first_lines == [first, *[later] * is_news]


def test_the_gravest_news_is_told_however_few_alerts_are_wanted(desk):
    use(desk, per_week=0.1)
    report(desk, FERRY.format(120), "A")
    assert told(desk) == []
    report(desk, FERRY.format(120), "B")
    assert [notice.severity for notice in desk.notices()] == ["critical"]


def test_old_news_and_imports_are_not_told(desk):
    report(desk, FERRY.format(200), "AB", age=5 * HOUR)
    report(desk, LANDSLIDE.format(90), "AB", feed=None)
    assert told(desk) == []


def test_a_longer_window_reaches_older_news(desk):
    use(desk, window="2d")
    report(desk, FERRY.format(200), "AB", age=30 * HOUR)
    assert desk.changes() == ["firing"]


def test_it_keeps_to_its_scope(desk):
    use(desk, outlets=["A"])
    report(desk, FERRY.format(200), "BC")
    report(desk, LANDSLIDE.format(200), "A")
    assert told(desk) == [("firing", LANDSLIDE.format(200))]


def test_it_takes_over_the_name_of_a_rule_of_another_kind(desk):
    use(desk, kind="spread")
    report(desk, MARKET[0], "ABC")
    assert desk.changes() == ["firing"]
    use(desk)
    report(desk, LANDSLIDE.format(200), "AB")
    assert told(desk, minutes(5)) == [("firing", LANDSLIDE.format(200))]


def test_three_weeks_of_downtime_hardly_lower_the_bar():
    def bar(now):
        begun = [Begun(NOON - place * WEEK / 6, 1) for place in range(6)]
        day = [Counted(0, now - DAY, "A", 0, "fear", gravity=200)]
        return bars_for(6, day, begun, now).warning

    assert bar(NOON + 3 * WEEK) > 0.8 * bar(NOON + DAY)


@pytest.mark.parametrize("per_week", [2, 6, 20])
@pytest.mark.parametrize("misjudged", [0.65, 1.6])
def test_the_bar_settles_where_it_gives_the_alerts_asked_for(per_week, misjudged):
    chance, begun, now = random.Random(0), [], NOON

    def bars():
        day = [Counted(0, now - DAY, "A", 0, "fear", gravity=200)]
        return bars_for(per_week, day, [each for each in begun if now - each.at < 4 * WEEK], now)

    right = bars().warning * misjudged
    while (now := now + HOUR) < NOON + 30 * WEEK:
        current = bars()
        expected = per_week * (right / current.warning) ** RARITY * (HOUR / WEEK)
        if chance.random() < 1 - math.exp(-expected):
            begun.append(Begun(now, current.adjustment))
    assert len(begun) / 30 == pytest.approx(per_week, rel=0.35)
