"""The read-only JSON API of docs/api.md, and the endpoints for monitoring."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic_core import to_jsonable_python as plain

from monitor.alerts.current import current_shares
from monitor.archive.exchange import as_record
from monitor.config.base import require_known
from monitor.config.rules import MAX_WINDOW
from monitor.core.errors import InputError
from monitor.core.report import Figure
from monitor.core.share import tally
from monitor.health.verdict import health
from monitor.reports.trends import build_trend
from monitor.store.feeds import feed_states
from monitor.store.history import notices_before
from monitor.store.tallies import counted
from monitor.web.filters import Filters, number
from monitor.web.links import here
from monitor.web.reports import find_report, issued_after_cursor
from monitor.web.visit import current_visit

DEFAULT_LIMIT = 100
MAX_LIMIT = 1_000
SCOPE = ("from", "to", "outlet", "watchlist", "q", "emotion")
HEADLINE_KEYS = (
    *("id", "outlet", "title", "url", "summary", "published", "precision", "story", "event"),
    *("gravity", "emotion", "model_emotion", "model", "probabilities"),
)
PAGING = ("limit", "cursor")

routes = Blueprint("api", __name__)


@routes.get("/api/headlines")
def headlines() -> ResponseReturnValue:
    _takes(*SCOPE, "event", *PAGING)
    visit = current_visit()
    with visit.database.read() as connection:
        found, cursor = Filters.of(visit).page(connection, _limit())
    records = (
        as_record(headline, visit.config.timezone) | {"id": headline.id} for headline in found
    )
    return _paged([{key: record[key] for key in HEADLINE_KEYS} for record in records], cursor)


@routes.get("/api/trend")
def trend() -> ResponseReturnValue:
    _takes(*SCOPE)
    visit = current_visit()
    filters = Filters.of(visit)
    emotions = filters.selection.emotions or visit.config.negative
    with visit.database.read() as connection:
        days = filters.days(connection)
        found = build_trend(
            connection, visit.config, filters.selection.scope, emotions, days, visit.now
        )
    return found.model_dump(mode="json")


@routes.get("/api/share")
def share() -> ResponseReturnValue:
    _takes(*SCOPE)
    visit = current_visit()
    filters = Filters.of(visit)
    start, end = filters.selection.start, filters.selection.end
    if not start or not end or end - start > MAX_WINDOW:
        raise InputError("give from and to, at most 2 days apart; /api/trend takes longer ranges")
    with visit.database.read() as connection:
        window = counted(connection, replace(filters.selection, emotions=()))
    figure = Figure.of(tally(window), filters.selection.emotions or visit.config.negative)
    return figure.model_dump(mode="json")


@routes.get("/api/now")
def now() -> ResponseReturnValue:
    _takes()
    visit = current_visit()
    with visit.database.read() as connection:
        shares = current_shares(connection, visit.config, visit.now)
    items = [
        {
            "rule": each.rule.name,
            "outlet": each.outlet,
            "from": visit.now - each.window,
            "to": visit.now,
            "count": each.tally.count(each.emotions),
            "total": each.tally.total,
            "share": each.share,
        }
        for each in shares
    ]
    return _paged(items, None)


@routes.get("/api/alerts")
def alerts() -> ResponseReturnValue:
    _takes(*PAGING)
    limit = _limit()
    with current_visit().database.read() as connection:
        history = notices_before(connection, number("cursor"), limit + 1)
    items = [{**dict(each.notice), "silenced": each.silenced} for each in history[:limit]]
    return _paged(items, history[limit - 1].id if history[limit:] else None)


@routes.get("/api/feeds")
def feeds() -> ResponseReturnValue:
    _takes()
    visit = current_visit()
    with visit.database.read() as connection:
        states = feed_states(connection, visit.config.feeds)
    shown = (
        "answering",
        "last_success",
        "last_new_item",
        "failing_since",
        "error",
        "next_poll",
        "unread",
        "unread_cause",
    )
    items = [
        {"outlet": state.feed.outlet, "address": state.feed.address}
        | {name: getattr(state, name) for name in shown}
        for state in states
    ]
    return _paged(items, None)


@routes.get("/api/reports")
def reports() -> ResponseReturnValue:
    _takes(*PAGING)
    with current_visit().database.read() as connection:
        issued, cursor = issued_after_cursor(connection, _limit())
    items = [
        {"name": days.name, "figure": figure, "versus_normal": verdict}
        for days, figure, verdict in issued
    ]
    return _paged(items, cursor)


@routes.get("/api/reports/<name>")
def report(name: str) -> ResponseReturnValue:
    _takes("recount")
    found, issued = find_report(current_visit(), name)
    return {"issued": issued, **found.model_dump(mode="json")}


@routes.get("/healthz")
def healthz() -> Response:
    visit = current_visit()
    healthy, why = health(visit.database, visit.config_file, visit.now)
    return Response(f"{why}\n", 200 if healthy else 503, mimetype="text/plain")


@routes.get("/metrics")
def prometheus_metrics() -> Response:
    from monitor.health.metrics import metrics  # Most installs are never scraped.

    visit = current_visit()
    content = metrics(visit.database, visit.config_file, visit.now)
    return Response(content, mimetype="text/plain; version=0.0.4")


def _takes(*names: str) -> None:
    """Refuse other parameters, because a misspelt filter would return everything."""
    for name in request.args:
        require_known("parameter", name[:40], list(names))
        if name != "emotion" and len(request.args.getlist(name)) > 1:
            raise InputError(f"{name} may be given only once")


def _limit() -> int:
    return number("limit", 1, MAX_LIMIT) or DEFAULT_LIMIT


def _paged(items: list[Any], cursor: object) -> dict[str, Any]:
    following = request.script_root + request.path + here(cursor=cursor) if cursor else None
    return {"items": plain(items), "next": following}
