import pytest
from pydantic import ValidationError

from monitor.alerts.backtest import Backtest
from monitor.config import Config
from monitor.core.clock import DAY, Days
from monitor.core.item import Item
from monitor.core.report import Report
from monitor.reports.build import build_report
from monitor.reports.render import render_report
from monitor.wording.digest import digest_message
from monitor.wording.speaker import Speaker
from tests.support.newsroom import NOON, minutes

WATCHLIST = {"name": "زمزم", "query": "زمزم OR Zamzam", "alert": True}
ROUTINE = [
    "أسعار عبوات زمزم في الأسواق",
    "مدرسة تنظم رحلة إلى بئر زمزم",
    "كتاب يروي تاريخ زمزم",
    "مهندس يشرح تنقية مياه زمزم",
    "معرض صور عن سقيا زمزم",
    "مسافر يسأل عن شحن زمزم جوا",
    "دراسة تحلل معادن زمزم",
    "متطوعون يوزعون زمزم على الصائمين",
]
STRIKE = "عمال مصنع زمزم يبدؤون إضرابا مفتوحا"


@pytest.fixture
def desk(newsroom):
    newsroom.configure(watchlists=[WATCHLIST], alerts=[])
    return newsroom


def report(desk, *titles, outlet="A", summary=""):
    desk.store(*(Item(t, summary=summary, published=desk.now) for t in titles), outlet=outlet)
    desk.find_events()


def watch_days(desk, days, mentions=0):
    for day in range(days):
        desk.publish(0, 30)
        for title in ROUTINE[day % 4 :: 4][:mentions]:
            report(desk, f"{title} {day}")
        desk.notices()
        desk.now += DAY


def test_one_harmless_headline_about_a_rare_name_is_told_once_and_replayed(desk):
    watch_days(desk, 2)
    report(desk, "Zamzam opens a new plant")
    (notice,) = desk.notices()
    assert (notice.rule, notice.lead.title) == ("زمزم", "Zamzam opens a new plant")
    assert desk.slack_bodies()[0]["text"].startswith("Zamzam opens a new plant")
    report(desk, "Zamzam opens a new plant", outlet="B")
    assert desk.changes(minutes(5)) == desk.changes(2 * DAY) == desk.changes(4 * DAY) == []
    with desk.database.read() as connection:
        track = Backtest.of_stored(connection, desk.config, None, None).run(desk.config.rules)
    sent = [notice for fired in track["زمزم"].fired.values() for notice in fired.sent]
    assert [notice.lead.title for notice in sent] == ["Zamzam opens a new plant"]


def test_a_mention_in_passing_is_no_event_about_it(desk):
    report(desk, "وصول أول أفواج الحجاج", summary="ووزعت عليهم عبوات زمزم")
    assert desk.changes() == []


def test_a_name_in_daily_use_needs_an_event_that_stands_out(desk):
    watch_days(desk, 12, mentions=2)
    desk.now += minutes(5)
    told = len(desk.messages())
    report(desk, "مطار يحدد وزن حقائب زمزم")
    desk.notices()
    assert len(desk.messages()) == told
    for outlet in "ABCDE":
        report(desk, STRIKE, outlet=outlet)
    assert [notice.lead.title for notice in desk.notices()] == [STRIKE]


def test_a_surge_of_unrelated_mentions_is_told_once(desk):
    watch_days(desk, 5)
    desk.publish(0, 20)
    for title in ROUTINE:
        report(desk, title.replace("زمزم", ""), summary="زمزم")
    (notice,) = desk.notices()
    assert (notice.evidence.value, notice.evidence.normal) == (8, 0)
    assert "Mentions in the last 24 hours: 8, where 0 would" in str(desk.slack_bodies())
    assert desk.changes(minutes(60)) == desk.changes(2 * DAY) == []


def test_a_new_outlet_is_no_surge(desk):
    watch_days(desk, 5)
    for title in ROUTINE:
        report(desk, title.replace("زمزم", ""), summary="زمزم", outlet="new")
    assert desk.changes() == []


def test_a_watchlist_is_checked_with_the_config():
    for written, cause in [({"query": "(نفط"}, "character 1"), ({}, "needs a query")]:
        with pytest.raises(ValidationError, match=cause):
            Config.model_validate({"watchlists": [{"name": "w", **written}]})
    config = Config.model_validate({"watchlists": [WATCHLIST], "alerts": [{"name": "زمزم"}]})
    assert [rule.name for rule in config.rules] == ["زمزم", "watchlist زمزم"]


@pytest.mark.parametrize(("mentions", "verdict"), [(2, "chance"), (3, "higher")])
def test_a_few_mentions_of_a_quiet_subject_are_not_well_above_normal(desk, mentions, verdict):
    watch_days(desk, 8)
    desk.publish(0, 30)
    for outlet in "ABC"[:mentions]:
        report(desk, STRIKE, outlet=outlet)
    day = NOON.date() + 8 * DAY
    with desk.database.read() as connection:
        built = build_report(connection, desk.config, Days(day, day), desk.now + DAY)
    assert built.watchlists[0].mentions.versus_normal == verdict


def test_a_report_gives_mentions_against_normal_and_the_main_events(desk):
    watch_days(desk, 8, mentions=1)
    desk.publish(0, 30)
    for outlet in "ABCDEF":
        report(desk, STRIKE, outlet=outlet)
    report(desk, "Zamzam workers walk out")
    day = NOON.date() + 8 * DAY
    with desk.database.read() as connection:
        built = build_report(connection, desk.config, Days(day, day), desk.now + DAY)
    (watched,) = built.watchlists
    assert dict(watched.mentions) == {"headlines": 7, "normal": 1, "versus_normal": "higher"}
    assert watched.events[0].title == STRIKE
    first = digest_message(built, Speaker("en", built.timezone), None).facts[0]
    assert first.lines[0] == "7 mentions, well above the usual 1"
    older = built.model_dump(mode="json", exclude={"watchlists": {0: {"mentions", "events"}}})
    for suffix in (".html", ".md"):
        assert "ذُكر 7 مرات" in render_report(built, suffix, "ar").decode()
        assert b"mentions" not in render_report(Report.model_validate(older), suffix, "en")
