"""Issuing each report once, however often this is called and whenever a daemon dies."""

from datetime import date, datetime
from typing import get_args

import structlog
from sqlalchemy import Connection

from monitor.config import Config
from monitor.config.sections import EMAIL_DESTINATION, Weekday
from monitor.core.clock import DAY, Days, days_from, local_day
from monitor.core.report import Report
from monitor.files.output import write_whole
from monitor.reports.build import build_report
from monitor.reports.render import FORMATS, render_report
from monitor.store import outbox
from monitor.store.database import Database
from monitor.store.history import first_run
from monitor.store.reports import issued_content, issued_days, record_report

# A long catch-up is spread over several rounds, so that it does not hold up polling.
MOST_AT_ONCE = 14
WEEK = 7

log = structlog.get_logger()


def due_reports(began: datetime, config: Config, now: datetime) -> list[Days]:
    """Every report whose time has come since the first run, newest first."""
    zone, weekly_on = config.timezone, config.reports.weekly_on
    due = []
    for day in reversed(days_from(local_day(began, zone), config.reports.last_day_due(now, zone))):
        due.append(Days(day, day))
        if weekly_on == _weekday(day + DAY):
            due.append(Days.ending(day, WEEK))
    return due


def issue_due_reports(database: Database, config: Config, now: datetime) -> None:
    """Of several missed reports, only the newest daily and the newest weekly one are sent."""
    if not config.reports.enabled:
        return
    with database.read() as connection:
        began, issued = first_run(connection), issued_days(connection)
    due = due_reports(began, config, now) if began else []
    newest = {days.length: days for days in reversed(due)}.values()
    done = set(issued)
    missing = [days for days in due if days not in done][:MOST_AT_ONCE]
    for days in missing:
        _issue(database, config, days, now, send=days in newest)
    _write_missing_files(database, config, [*missing, *issued])


def _issue(database: Database, config: Config, days: Days, now: datetime, *, send: bool) -> None:
    with database.read() as connection:
        report = build_report(connection, config, days, now)
    with database.write() as connection:
        if issued_content(connection, days) is not None:
            return
        record_report(connection, days, report.model_dump(mode="json"), now)
        if send:
            _enqueue(connection, config, report, now)
    log.info("report issued", days=days.name, sent=send)


def _enqueue(connection: Connection, config: Config, report: Report, now: datetime) -> None:
    names = [webhook.name for webhook in config.routed_to(config.reports.webhooks)]
    for name in (*names, EMAIL_DESTINATION) if config.email else names:
        outbox.enqueue(connection, name, f"report {report.days.name}", report, now)


def _write_missing_files(database: Database, config: Config, issued: list[Days]) -> None:
    folder = config.reports.folder
    present = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    lacking = [days for days in issued if any(days.name + end not in present for end in FORMATS)]
    for days in lacking[:MOST_AT_ONCE]:
        with database.read() as connection:
            report = Report.model_validate(issued_content(connection, days))
        for extension in FORMATS:
            if days.name + extension not in present:
                content = render_report(report, extension, config.language)
                write_whole(folder / (days.name + extension), content)


def _weekday(day: date) -> str:
    return str(get_args(Weekday)[day.weekday()])
