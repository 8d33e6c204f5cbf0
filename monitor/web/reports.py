"""Past reports: the issued ones as they were, and any other days counted on request."""

from flask import Blueprint, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from monitor.core.clock import Days
from monitor.core.errors import InputError
from monitor.core.period import checked_days, parse_day
from monitor.core.report import Figure, Report
from monitor.reports.build import build_report, issued_report
from monitor.reports.render import FORMATS, render_report
from monitor.store.reports import issued_page
from monitor.web.filters import newest_day, number, text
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
def listing() -> ResponseReturnValue:
    visit = current_visit()
    if first := text("from"):
        days = checked_days(parse_day(first), parse_day(text("to") or first))
        return redirect(url_for(".report", name=days.name))
    with visit.database.read() as connection:
        issued, cursor = issued_after_cursor(connection, REPORTS_PER_PAGE)
        newest = newest_day(connection, visit)
    return page("reports.html", issued=issued, cursor=cursor, newest=newest)


@routes.get("/reports/<name>")
def report(name: str) -> ResponseReturnValue:
    visit = current_visit()
    stem, dot, extension = name.partition(".")
    if dot and dot + extension not in FORMATS:
        abort(404)
    found, issued = find_report(visit, stem)
    if not dot:
        links = Links(visit.say, found.days)
        return page("past_report.html", report=found, issued=issued, links=links, formats=FORMATS)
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
        if days.first > visit.today:
            raise InputError(f"{days.first} has not begun")
        if days.length > LONGEST_ON_REQUEST:
            raise InputError(f"for over {LONGEST_ON_REQUEST} days, use `news-monitor report`")
        return build_report(connection, visit.config, days, visit.now), False


def issued_after_cursor(
    connection: Connection, size: int
) -> tuple[list[tuple[Days, Figure, str | None]], int | None]:
    offset = number("cursor") or 0
    rows = issued_page(connection, offset, size + 1)
    shown = [(days, Figure(**figure), verdict) for days, figure, verdict in rows[:size]]
    return shown, offset + size if rows[size:] else None
