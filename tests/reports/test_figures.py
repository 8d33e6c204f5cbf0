from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.core.clock import DAY, Days
from monitor.core.item import Item
from monitor.reports import charts
from monitor.reports.render import render_report
from monitor.reports.series import gather
from monitor.reports.terms import rising_terms
from monitor.store.pruning import prune
from monitor.store.tables import headlines
from monitor.store.tallies import cache_tallies
from monitor.wording import sentences
from monitor.wording.speaker import Speaker
from tests.support.newsroom import KeywordModel
from tests.support.stocked import (
    FEEDS,
    HOUR,
    TODAY,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_days,
    publish_on,
    report_of,
    was_running,
)

SAY = Speaker("en", ZoneInfo("Asia/Riyadh"))


def notes(report):
    return sentences.coverage_notes(SAY, report.coverage)


def test_the_lead_compares_the_day_with_the_one_before_and_with_normal(newsroom):
    publish_days(newsroom, 7, 4, 16, last=YESTERDAY - 2 * DAY)
    publish_on(newsroom, YESTERDAY - DAY, 10, 10)
    publish_on(newsroom, YESTERDAY, 24, 16)
    uncached = report_of(newsroom)
    cache_tallies(
        newsroom.database, newsroom.config.counted_scopes, newsroom.config.timezone, newsroom.now
    )

    assert report_of(newsroom) == uncached
    assert sentences.verdict(SAY, uncached) == "Darker than usual"
    assert sentences.summary(SAY, uncached) == (
        "60% of stories were negative (24 of 40), against 50% the day before (within chance) "
        "and a normal of 24% (a rise beyond chance)."
    )
    assert notes(uncached) == []


@on_sqlite_only
def test_a_few_days_are_no_normal_and_a_few_stories_no_share(newsroom):
    publish_days(newsroom, 6, 1, 1)
    publish_on(newsroom, YESTERDAY, 3, 2)
    report = report_of(newsroom)
    assert (report.negative, report.total, report.share, report.normal) == (3, 5, None, None)
    assert "%" not in sentences.summary(SAY, report)


def test_a_story_counts_once_and_leads_when_more_outlets_carry_it(newsroom):
    publish_on(newsroom, YESTERDAY, 5, 6)
    shared = Item("مصرع خمسة في انهيار جسر", published=at(newsroom, YESTERDAY, 21))
    for outlet in "BC":
        newsroom.store(shared, outlet=outlet)
    report = report_of(newsroom)
    assert (report.negative, report.total, report.figure.headlines) == (6, 12, 13)
    assert [(row.name, row.figure.total) for row in report.outlets] == [
        ("A", 11),
        ("B", 1),
        ("C", 1),
    ]
    assert (report.stories[0].title, report.stories[0].outlets) == (shared.raw_title, ["B", "C"])


@on_sqlite_only
def test_a_day_runs_from_local_midnight_to_local_midnight(newsroom):
    midnight, second = at(newsroom, YESTERDAY, 0), timedelta(seconds=1)
    times = [midnight - second, midnight, midnight + DAY - second, midnight + DAY]
    newsroom.store(*(Item(f"مصرع رقم {n}", published=time) for n, time in enumerate(times)))
    hours = [point.figure.total for point in report_of(newsroom).detail.points]
    assert hours == [1, *[0] * 22, 1]


@on_sqlite_only
@pytest.mark.parametrize(("day", "hours"), [(date(2025, 4, 25), 23), (date(2025, 10, 30), 25)])
def test_a_day_on_which_clocks_change_has_its_own_hours(newsroom, day, hours):
    newsroom.configure(timezone="Africa/Cairo")
    assert len(report_of(newsroom, day).detail.points) == hours


@on_sqlite_only
def test_headlines_with_only_a_date_count_but_stay_out_of_the_hours(newsroom):
    newsroom.store(Item("مصرع سائق", published=at(newsroom, YESTERDAY, 0), date_only=True))
    report = report_of(newsroom)
    assert report.total == report.coverage.untimed == 1
    assert not any(point.figure.total for point in report.detail.points)


@on_sqlite_only
def test_pruned_headlines_count_but_are_not_listed(newsroom):
    publish_on(newsroom, YESTERDAY, 5, 5)
    with newsroom.database.write() as connection:
        connection.execute(headlines.update().values(title=None))
    report = report_of(newsroom)
    assert (report.share, report.stories) == (0.5, [])


def test_a_watchlist_counts_its_terms_in_any_spelling_less_its_exclusions(newsroom):
    newsroom.configure(watchlists=[{"name": "oil", "include": ["أوبك"], "exclude": ["ملعب"]}])
    publish_on(newsroom, YESTERDAY, 4, 6, about="واوبك")
    publish_on(newsroom, YESTERDAY, 3, 0, about="ملعب أوبك")
    publish_on(newsroom, YESTERDAY, 0, 5)
    (row,) = report_of(newsroom).watchlists
    assert (row.name, row.figure.count, row.figure.total) == ("oil", 4, 10)


def test_a_stopped_daemon_and_a_failing_feed_are_stated_and_not_drawn_as_zero(newsroom):
    newsroom.configure(feeds=FEEDS)
    was_running(newsroom, at(newsroom, YESTERDAY, -30), at(newsroom, YESTERDAY, 2))
    was_running(newsroom, at(newsroom, YESTERDAY, 5), newsroom.now)
    publish_on(newsroom, YESTERDAY, 5, 5)
    now, newsroom.now = newsroom.now, at(newsroom, YESTERDAY, 22)
    newsroom.feed_fails(1)
    newsroom.now += HOUR
    newsroom.feed_answers(1)
    newsroom.now = now

    report = report_of(newsroom)
    assert notes(report) == [
        "The monitor was not running from 12 Oct 2026, 02:00 to 05:00.",
        "A feed of B could not be read from 12 Oct 2026, 22:00 to 23:00 (HTTP 403).",
        "No headlines from B.",
    ]
    chart = charts.count_chart(SAY, report.detail, charts.STACKING, now)
    assert [hour for hour, column in enumerate(chart.columns) if column.missing] == [2, 3, 4, 22]
    days = charts.share_chart(SAY, report.history, charts.STACKING, now).columns
    assert [column.missing for column in days] == [True] * 29 + [False]


@on_sqlite_only
def test_the_wait_for_the_next_round_is_no_gap_but_a_dead_daemon_is(newsroom):
    was_running(newsroom, at(newsroom, YESTERDAY, 0), newsroom.now - timedelta(minutes=4))
    assert notes(report_of(newsroom, TODAY)) == []
    newsroom.now += HOUR
    assert notes(report_of(newsroom, TODAY)) == [
        "The monitor was not running from 13 Oct 2026, 11:56 to now."
    ]


def test_a_model_that_came_and_went_is_stated(newsroom):
    for offset, version in enumerate(["one", "two", "one"]):
        newsroom.model = KeywordModel(version)
        publish_on(newsroom, YESTERDAY - offset * DAY, 1, 1)
    assert report_of(newsroom).coverage.model_changed
    assert not report_of(newsroom, YESTERDAY - 2 * DAY).coverage.model_changed


@on_sqlite_only
def test_a_missing_outlet_does_not_pass_for_a_dark_day(newsroom):
    publish_days(newsroom, 7, 3, 27, outlet="calm")
    publish_days(newsroom, 8, 21, 9, outlet="grim", last=YESTERDAY)
    report = report_of(newsroom)
    assert (report.share, report.normal.share) == (0.7, 0.4)
    assert (report.versus_normal, report.versus_previous) == ("chance", "chance")
    assert "40% (within chance, allowing for the mix of outlets)" in sentences.summary(SAY, report)
    assert "▲<" not in render_report(report, ".html", "en").decode()
    assert notes(report) == [
        "No headlines from calm.",
        "The mix of outlets is unusual. With this mix, the normal would be 70%.",
    ]


@on_sqlite_only
def test_a_new_grim_outlet_is_no_dark_day_and_a_busy_calm_one_hides_none(newsroom):
    publish_days(newsroom, 8, 3, 27, outlet="calm", last=YESTERDAY - DAY)
    publish_days(newsroom, 7, 21, 9, outlet="grim", last=YESTERDAY - 2 * DAY)
    publish_on(newsroom, YESTERDAY - DAY, 21, 9, outlet="grim")
    publish_on(newsroom, YESTERDAY - DAY, 100, 0, outlet="new")
    publish_on(newsroom, YESTERDAY, 40, 60, outlet="calm")
    new, hidden = report_of(newsroom, YESTERDAY - DAY), report_of(newsroom)
    assert (new.figure.against(new.normal), new.versus_normal) == ("higher", "chance")
    assert hidden.share < hidden.normal.share
    assert hidden.versus_normal == "higher"


def test_a_morning_is_compared_with_the_same_hours_of_earlier_days(newsroom):
    newsroom.configure(watchlists=[{"name": "all", "include": ["رقم"]}])
    for day in Days.ending(TODAY, 8).each():
        newsroom.now = at(newsroom, day, 8)
        newsroom.publish(3, 27, over=HOUR)
        if day < TODAY:
            publish_on(newsroom, day, 27, 3)
    newsroom.now = at(newsroom, TODAY, 9)
    report, config = report_of(newsroom, TODAY), newsroom.config
    cache_tallies(newsroom.database, config.counted_scopes, config.timezone, newsroom.now)

    assert report_of(newsroom, TODAY) == report
    assert (report.versus_normal, report.versus_previous) == ("chance", "chance")
    compared = [
        report.previous,
        report.normal,
        report.outlets[0].normal,
        report.watchlists[0].normal,
    ]
    assert [figure.share for figure in compared] == [0.1] * 4
    assert sentences.summary(SAY, report).endswith("Earlier days are counted up to 09:00.")
    assert report.history.points[-2].figure.share == report_of(newsroom).share == 0.5


@on_sqlite_only
def test_a_range_is_the_sum_of_its_days_and_is_compared_with_one_as_long(newsroom):
    publish_days(newsroom, 3, 1, 4, last=YESTERDAY - 3 * DAY)
    publish_days(newsroom, 2, 5, 1, last=YESTERDAY)
    report = report_of(newsroom, YESTERDAY - 2 * DAY, YESTERDAY)
    assert (report.negative, report.total, report.previous.total) == (10, 12, 15)
    assert notes(report) == ["Days without any headline: 1."]


def test_a_report_holds_its_rising_terms_and_its_own_alerts(newsroom):
    publish_days(newsroom, 4, 10, 0, last=YESTERDAY)
    newsroom.publish(18, 4, about="زلزال")
    (notice,) = newsroom.notices()
    report = report_of(newsroom, TODAY)
    assert "زلزال" in report.terms[0].term
    assert (report.alerts, report_of(newsroom).alerts) == ([notice], [])


def test_a_term_s_usual_count_comes_from_the_days_that_are_not_pruned(newsroom):
    publish_days(newsroom, 7, 2, 0, last=YESTERDAY, about="زلزال")
    publish_days(newsroom, 7, 0, 38, last=YESTERDAY)
    newsroom.publish(20, 0, about="زلزال")
    newsroom.publish(0, 20)
    assert sum(prune(newsroom.database, at(newsroom, TODAY - 2 * DAY, 0), ())) == 200
    term = report_of(newsroom, TODAY).terms[0]
    assert (term.stories, term.expected) == (20, 2)
    assert sum(prune(newsroom.database, at(newsroom, TODAY, 0), ())) == 80
    assert report_of(newsroom, TODAY).terms == []


def test_names_and_phrases_rise_in_any_spelling_and_fragments_do_not():
    usual = [f"حادث سير، رقم {number}" for number in range(60)]
    today = [
        *["توتر في مضيق هرمز", "إغلاق مضيق هرمز", "مضيق هرمز مهدد", "ألغام قرب مضيق هرمز"],
        *["ترامب يحذر", "رسالة لترمب", "ترامب يغادر", "لقاء مع ترمب"],
        *["الأسهم ترتفع بقوة", "الفريق يعود بقوة", "الجيش يرد بقوة"],
        *["خطة جديدة", "قوانين جديدة", "حكومة جديدة"],
        *usual[:10],
    ]
    found = dict(rising_terms(today, usual))
    assert found == {"مضيق هرمز": '"مضيق هرمز"', "ترامب": "ترامب"}
    assert rising_terms(today, usual[:5]) == rising_terms(usual, usual) == []


@given(st.dates(date(2000, 1, 1), date(2030, 1, 1)), st.integers(1, 4_500))
def test_any_range_is_gathered_into_few_columns_without_losing_a_day(last, length):
    days = Days.ending(last, length).each()
    _, groups = gather(days)
    assert [day for group in groups for day in group] == days
    assert len(groups) <= 124


def test_times_are_written_in_the_report_s_zone():
    assert SAY.moment(datetime(2026, 1, 1, 22, tzinfo=UTC)) == "2 Jan 2026, 01:00"
