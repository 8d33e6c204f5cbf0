"""Past reports: the issued ones as they were, and any other days counted on request."""

from collections.abc import Mapping
from functools import partial

from flask import Blueprint, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from monitor.core.clock import Days
from monitor.core.errors import InputError
from monitor.core.period import checked_days, parse_day
from monitor.core.report import Figure, Overview, Report
from monitor.core.selection import EVERYTHING
from monitor.reports.build import build_overview, build_report, issued_report
from monitor.reports.render import FORMATS, render_report
from monitor.reports.trends import figure_of, overall
from monitor.store.reports import issued_days, issued_page
from monitor.store.tallies import daily_tallies
from monitor.web.filters import newest_day, number, text
from monitor.web.forms import keeps_its_form
from monitor.web.links import Links
from monitor.web.visit import Visit, current_visit, page

REPORTS_PER_PAGE = 31
LONGEST_ON_REQUEST = 31
MEDIA_TYPES = {
    ".html": "text/html",
    ".md": "text/markdown",
    ".json": "application/json",
    ".csv": "text/csv",
}

routes = Blueprint("reports", __name__)


@routes.get("/reports")
@keeps_its_form("reports.html")
def listing() -> ResponseReturnValue:
    visit = current_visit()
    if first := text("from"):
        days = checked_days(parse_day(first), parse_day(text("to") or first))
        with visit.database.read() as connection:
            if days not in issued_days(connection):
                _check_countable(days, visit)
        return redirect(url_for(".report", name=days.name))
    if "to" in request.args:
        raise InputError("give the first day too")
    with visit.database.read() as connection:
        issued, cursor = issued_after_cursor(connection, REPORTS_PER_PAGE)
        return page(
            "reports.html",
            issued=issued,
            changed=_changed(connection, visit, {days: figure for days, figure, _ in issued}),
            links_of=partial(Links, visit.say),
            cursor=cursor,
            newest=newest_day(connection, visit),
        )


@routes.get("/reports/<name>")
def report(name: str) -> ResponseReturnValue:
    visit = current_visit()
    stem, dot, extension = name.partition(".")
    if dot and dot + extension not in FORMATS:
        abort(404)
    found, issued = find_report(visit, stem)
    if not dot:
        return page(
            "past_report.html",
            report=found,
            issued=issued,
            recounted=_recounted(visit, found) if issued else None,
            links=Links(visit.say, found.days, hours_compared=found.hours_compared),
            formats=FORMATS,
        )
    return Response(
        render_report(found, dot + extension, visit.say.language),
        mimetype=MEDIA_TYPES[dot + extension],
        headers={
            "Content-Disposition": f"attachment; filename=report-{found.days.name}.{extension}"
        },
    )


def find_report(visit: Visit, name: str) -> tuple[Report, bool]:
    """The report of some days, and whether it is the issued one."""
    first, _, last = name.partition("_")
    days = checked_days(parse_day(first), parse_day(last or first))
    with visit.database.read() as connection:
        if "recount" not in request.args and (issued := issued_report(connection, days)):
            return issued, True
        _check_countable(days, visit)
        return build_report(connection, visit.config, days, visit.now), False


def _check_countable(days: Days, visit: Visit) -> None:
    if days.first > visit.today:
        raise InputError(f"{days.first} has not begun")
    if days.length > LONGEST_ON_REQUEST:
        raise InputError(f"for over {LONGEST_ON_REQUEST} days, use `news-monitor report`")


def _recounted(visit: Visit, report: Report) -> Overview | None:
    """The issued report's days as they count now, if that differs."""
    with visit.database.read() as connection:
        if not _changed(connection, visit, {report.days: report.figure}):
            return None
        return build_overview(connection, visit.config, report.days, visit.now)


def _changed(
    connection: Connection, visit: Visit, issued: Mapping[Days, Figure]
) -> dict[Days, Figure]:
    """The present figure of each report that late headlines or corrections have outdated."""
    if not issued:
        return {}
    first, last = min(days.first for days in issued), max(days.last for days in issued)
    tallies = overall(daily_tallies(connection, EVERYTHING, first, last, visit.config.timezone))
    present = {days: figure_of(tallies, days, visit.config.negative) for days in issued}
    return {
        days: figure
        for days, figure in present.items()
        if (figure.count, figure.total) != (issued[days].count, issued[days].total)
    }


def issued_after_cursor(
    connection: Connection, size: int
) -> tuple[list[tuple[Days, Figure, str | None]], int | None]:
    offset = number("cursor") or 0
    rows = issued_page(connection, offset, size + 1)
    shown = [(days, Figure(**figure), verdict) for days, figure, verdict in rows[:size]]
    return shown, offset + size if rows[size:] else None
