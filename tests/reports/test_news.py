import csv
import io
import json

import pytest

from monitor.core.clock import DAY
from monitor.core.report import Report
from monitor.reports import news
from monitor.reports.render import mail_pages, render_report
from monitor.wording.digest import digest_message
from monitor.wording.speaker import Speaker
from tests.support.stocked import (
    BRIDGE,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_event,
    publish_on,
    report_of,
)

TITLE = BRIDGE[0][1]
FAIR = [(outlet, f"افتتاح معرض الكتاب في يومه {day}") for day, outlet in enumerate("ABC")]


@pytest.fixture
def day(newsroom):
    publish_on(newsroom, YESTERDAY, 2, 11)
    publish_event(newsroom, 1, at(newsroom, YESTERDAY, 6), *FAIR, gravity=0.1)
    publish_event(newsroom, 2, at(newsroom, YESTERDAY, 8), *BRIDGE)
    return newsroom


def text(report, extension, language="en"):
    return render_report(report, extension, language).decode()


def test_a_report_names_each_event_once_the_most_important_first(day):
    content = json.loads(text(report_of(day), ".json"))
    top, second = content["events"][:2]
    assert (top["title"], top["headlines"], top["outlets"]) == (TITLE, 4, ["B", "A", "C"])
    assert (top["emotions"], second["title"]) == ({"sadness": 3, "neutral": 1}, FAIR[0][1])
    assert content["stories"][0] == {
        "title": TITLE,
        "url": top["url"],
        "outlets": ["B", "A", "C"],
        "emotion": "sadness",
    }


def test_an_event_moved_the_share_by_what_it_would_be_without_it(day):
    moved = [(mover.title, mover.effect) for mover in report_of(day).movers]
    assert moved == [
        (TITLE, pytest.approx(5 / 20 - 2 / 16)),
        (FAIR[0][1], pytest.approx(5 / 20 - 5 / 17)),
    ]


@on_sqlite_only
def test_every_format_and_message_opens_with_the_top_event(day):
    report = report_of(day)
    mail, _ = mail_pages(report, "en", None)
    for shown in (text(report, ".md"), text(report, ".html").partition("<main")[2], mail):
        assert shown.index(TITLE) < shown.index("4 headlines · 3 outlets") < shown.index("25%")
    assert "4 عناوين · 3 مصادر" in text(report, ".html", "ar")
    event = list(csv.DictReader(io.StringIO(text(report, ".csv")[1:])))[1]
    assert [event[key] for key in ("name", "headlines", "outlets")] == [TITLE, "4", "B; A; C"]
    digest = digest_message(report, Speaker("en", report.timezone), None)
    assert digest.first_line == TITLE
    assert "12 October 2026" in digest.lead and "25%" in digest.lead
    linked = digest_message(report, Speaker("en", report.timezone), "https://mood.example/")
    assert linked.headlines[0].url == f"https://mood.example/events/{report.events[0].lead}"


def test_an_event_that_goes_on_is_named_and_counted_by_the_day_s_own_headlines(day):
    publish_event(day, 2, at(day, YESTERDAY - DAY, 22), ("D", "مصرع العشرات في جسر"), gravity=3)
    report = report_of(day)
    assert (report.events[0].title, report.events[0].headlines) == (TITLE, 4)
    assert text(report, ".md").count("Continuing since 11 Oct") == 1
    assert "Continuing" not in text(report_of(day, YESTERDAY - DAY, YESTERDAY), ".md")


def test_a_period_with_too_many_headlines_to_rank_gives_the_same_top_events(day, monkeypatch):
    whole = report_of(day)
    monkeypatch.setattr(news, "MOST_HEADLINES_RANKED", 5)
    shortlisted = report_of(day)
    assert (shortlisted.events, shortlisted.movers) == (whole.events[:2], whole.movers)


@on_sqlite_only
def test_a_report_issued_without_events_shows_all_of_its_stories(day):
    newer = {"events", "movers", "expected", "hours_compared"}
    report = Report.model_validate(report_of(day).model_dump(mode="json", exclude=newer))
    assert len(report.stories) == 10
    for extension in (".html", ".md", ".csv"):
        shown = text(report, extension)
        assert [story.title for story in report.stories if story.title not in shown] == []
    assert digest_message(report, Speaker("en", report.timezone), None).first_line == TITLE
