"""Making, trying, changing and deleting watchlists."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from monitor.core.selection import Scope, Selection
from monitor.query.errors import QueryError
from monitor.query.reading import read_query
from monitor.store.listing import newest_headlines
from monitor.store.sizes import size_of
from monitor.store.watchlists import (
    WatchlistChange,
    latest_changes,
    record_change,
    stored_watchlists,
)
from monitor.text.normalise import fold
from monitor.web.people import acting_person, name_mistakes, tidy
from monitor.web.visit import current_visit, page

MAX_NAME = 80
# Each one is counted for every report, and searched in every round if it alerts.
MAX_WATCHLISTS = 200
CHANGES_SHOWN = 20
PREVIEWED = 15
PREVIEW_PERIOD = timedelta(days=30)

routes = Blueprint("watchlists", __name__)


@routes.get("/watchlists")
def listing() -> str:
    with current_visit().database.read() as connection:
        stored, changes = stored_watchlists(connection), latest_changes(connection, CHANGES_SHOWN)
    return page("watchlists.html", stored=stored, changes=changes)


@routes.get("/watchlists/edit")
def edit() -> str:
    """The stored watchlist that `name` names, or else a new one that begins with the query `q`."""
    visit, name = current_visit(), request.args.get("name")
    draft = WatchlistChange("", tidy(request.args.get("q", "")), False, "", visit.now)
    if name:
        with visit.database.read() as connection:
            draft = stored_watchlists(connection).get(name) or abort(404)
    return _form(draft, _query_mistakes(draft) if draft.query else {})


@routes.post("/watchlists/edit")
def change() -> ResponseReturnValue:
    visit, form, old_name = current_visit(), request.form, request.args.get("name")
    name, query = tidy(form.get("name", "")), tidy(form.get("query", ""))
    draft = WatchlistChange(name, query, "alert" in form, acting_person(), visit.now)
    if form.get("action") == "preview":
        return _form(draft, _query_mistakes(draft))
    keeping = form.get("action") != "delete"
    mistakes = name_mistakes(draft.person) | (_query_mistakes(draft) if keeping else {})
    with visit.database.write() as connection:
        stored = stored_watchlists(connection)
        if keeping:
            mistakes |= _naming_mistakes(name, stored.keys() - {old_name})
        if not mistakes:
            if old_name in stored and not (keeping and name == old_name):
                record_change(connection, draft._replace(name=old_name, query=None, alert=False))
            if keeping:
                record_change(connection, draft)
    return (_form(draft, mistakes), 400) if mistakes else redirect(url_for(".listing"), 303)


def _form(draft: WatchlistChange, mistakes: dict[str, str]) -> str:
    preview = _preview(draft.query) if draft.query and "query" not in mistakes else None
    return page("watchlist.html", draft=draft, mistakes=mistakes, preview=preview, longest=MAX_NAME)


def _preview(query: str) -> dict[str, Any]:
    visit = current_visit()
    selection = Selection(Scope(query=read_query(query)), visit.now - PREVIEW_PERIOD)
    with visit.database.read() as connection:
        return {
            "size": size_of(connection, selection, visit.say.zone),
            "headlines": newest_headlines(connection, selection, PREVIEWED),
        }


def _query_mistakes(draft: WatchlistChange) -> dict[str, str]:
    try:
        read_query(draft.query or "")
    except QueryError as error:
        return {"query": current_visit().say.gettext(error.fault.value, **error.values)}
    return {}


def _naming_mistakes(name: str, others: Collection[str]) -> dict[str, str]:
    visit = current_visit()
    _, configured = visit.say.gettext, [each.name for each in visit.config_file.watchlists]
    if not 0 < len(name) <= MAX_NAME:
        return {"name": _("Give it a name of at most {limit} characters.", limit=MAX_NAME)}
    if fold(name) in map(fold, (*others, *configured)):
        return {"name": _("Another watchlist has that name.")}
    if len(others) >= MAX_WATCHLISTS:
        return {"name": _("There may be at most {limit} watchlists.", limit=MAX_WATCHLISTS)}
    return {}
