import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from monitor.config import Config
from monitor.core.clock import DAY, Days
from monitor.reports.schedule import MOST_AT_ONCE, due_reports, issue_due_reports
from monitor.store.reports import issued_days
from tests.support.newsroom import SLACK
from tests.support.stocked import (
    MARKUP,
    TODAY,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_on,
    publish_verbatim,
    was_running,
)

JSON_HOOK = {"name": "data", "kind": "json", "url": "http://127.0.0.1:9/never-called"}
EMAIL = {"host": "127.0.0.1", "sender": "monitor@news.example", "to": ["desk@news.example"]}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "reports"


@pytest.fixture
def issue(newsroom, folder):
    def issue(reports=None, **settings):
        newsroom.configure(reports={"folder": folder, **(reports or {})}, **settings)
        issue_due_reports(newsroom.database, newsroom.config, newsroom.now)
        with newsroom.database.read() as connection:
            return [days.name for days in issued_days(connection)]

    return issue


def subjects(newsroom):
    return [message.subject for message in newsroom.messages()]


@on_sqlite_only
def test_a_day_is_reported_at_the_set_time_the_next_morning(newsroom, issue, folder):
    assert issue() == []
    was_running(newsroom, at(newsroom, YESTERDAY, 15), newsroom.now)
    newsroom.now = at(newsroom, TODAY, 7) - timedelta(seconds=1)
    assert issue() == []
    newsroom.now = at(newsroom, TODAY, 7)
    assert issue({"enabled": False}) == []
    assert issue() == issue() == ["2026-10-12"]
    assert subjects(newsroom) == ["report 2026-10-12"]
    assert sorted(path.suffix for path in folder.iterdir()) == [".csv", ".html", ".json", ".md"]


def test_daemons_racing_issue_and_send_a_report_once(newsroom, issue):
    issue()
    was_running(newsroom, at(newsroom, YESTERDAY, 0), newsroom.now)
    arguments = (newsroom.database, newsroom.config, newsroom.now)
    with ThreadPoolExecutor(4) as pool:
        for attempt in [pool.submit(issue_due_reports, *arguments) for _ in range(4)]:
            attempt.result()
    assert subjects(newsroom) == ["report 2026-10-12"]


@on_sqlite_only
def test_missed_days_are_caught_up_and_only_the_newest_are_sent(newsroom, issue, folder):
    was_running(newsroom, newsroom.now - 15 * DAY, newsroom.now - 15 * DAY)
    assert len(issue({"weekly_on": "Sunday"})) == MOST_AT_ONCE
    assert len(issue({"weekly_on": "Sunday"})) == len(list(folder.glob("*.html"))) == 15 + 2
    assert subjects(newsroom) == ["report 2026-10-12", "report 2026-10-04_2026-10-10"]


def test_a_lost_file_comes_back_as_issued_whatever_has_arrived_since(newsroom, issue, folder):
    was_running(newsroom, at(newsroom, YESTERDAY, 0), newsroom.now)
    publish_on(newsroom, YESTERDAY, 4, 8)
    issue()
    files = {path: path.read_bytes() for path in folder.iterdir()}
    for path in files:
        path.unlink()
    publish_on(newsroom, YESTERDAY, 9, 0)
    issue()
    assert {path: path.read_bytes() for path in folder.iterdir()} == files


@on_sqlite_only
def test_a_folder_that_cannot_be_written_does_not_hold_back_the_digest(newsroom, issue, folder):
    was_running(newsroom, at(newsroom, YESTERDAY, 0), newsroom.now)
    folder.touch()
    with pytest.raises(OSError, match="reports"):
        issue()
    folder.unlink()
    issue()
    assert subjects(newsroom) == ["report 2026-10-12"]
    assert (folder / "2026-10-12.html").exists()


@on_sqlite_only
def test_each_destination_is_sent_the_report(newsroom, issue):
    was_running(newsroom, at(newsroom, YESTERDAY, 0), newsroom.now)
    publish_on(newsroom, YESTERDAY, 1, 8)
    publish_verbatim(newsroom, MARKUP, "javascript:1", at(newsroom, YESTERDAY, 9))
    hooks = [{**SLACK, "language": "ar"}, JSON_HOOK]
    issue(webhooks=hooks, email=EMAIL, public_url="https://mood.example/")
    queued = newsroom.messages()
    assert [row.payload["total"] for row in queued] == [10] * 3
    assert queued[-1].destination == "email"

    newsroom.configure(public_url="https://mood.example/")
    slack = newsroom.slack_bodies("ar")[0]
    blocks = json.dumps(slack["blocks"], ensure_ascii=False)
    assert "2 من 10" in slack["text"]
    assert "‹!channel›" in blocks
    assert "<!channel>" not in blocks
    assert "<https://mood.example/reports/2026-10-12|" in blocks


def test_a_time_that_the_clock_repeats_or_skips_is_due_once():
    config = Config.model_validate({"timezone": "Africa/Cairo", "reports": {"at": "23:55"}})
    began = datetime(2026, 10, 28, 9, tzinfo=UTC)
    first_time = datetime(2026, 10, 29, 20, 55, tzinfo=UTC)
    for minutes in (0, 10, 60, 70):
        due = due_reports(began, config, first_time + timedelta(minutes=minutes))
        assert due == [Days(date(2026, 10, 28), date(2026, 10, 28))]

    config = Config.model_validate({"timezone": "Africa/Cairo", "reports": {"at": "00:30"}})
    began, morning = datetime(2026, 4, 23, 9, tzinfo=UTC), datetime(2026, 4, 23, 23, tzinfo=UTC)
    assert len(due_reports(began, config, morning)) == 1
