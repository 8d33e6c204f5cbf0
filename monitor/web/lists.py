"""The list of headlines that every figure leads to, as a page and as a download."""

from collections.abc import Iterator
from contextlib import closing
from io import StringIO

from flask import Blueprint, Response

from monitor.archive.exchange import as_record
from monitor.files.spreadsheet import write_csv, write_rows
from monitor.store.events import event_sizes
from monitor.store.listing import oldest_first
from monitor.store.outlets import stored_outlets
from monitor.store.sizes import size_of
from monitor.web.filters import Filters
from monitor.web.forms import keeps_its_form, what_is_missing
from monitor.web.matches import commonest_forms, marked
from monitor.web.visit import current_visit, page

HEADLINES_PER_PAGE = 50
COLUMNS = ("published", "outlet", "title", "url", "emotion", "summary", "story", "event")

routes = Blueprint("lists", __name__)


@routes.get("/headlines")
@keeps_its_form("headlines.html")
def headlines() -> str:
    visit = current_visit()
    filters = Filters.of_page(visit)
    selection = filters.selection
    with visit.database.read() as connection:
        found, cursor = filters.page(connection, HEADLINES_PER_PAGE)
        marks = marked(selection.scope.query, found)
        return page(
            "headlines.html",
            headlines=found,
            size=size_of(connection, selection, visit.config.timezone),
            sizes=event_sizes(connection, {headline.event for headline in found}),
            marks=marks,
            forms=commonest_forms(marks.values()),
            missing=what_is_missing(connection, visit, selection.start, selection.end),
            cursor=cursor,
            filters=filters,
            outlets=stored_outlets(connection),
        )


@routes.get("/headlines.csv")
def download() -> Response:
    """Every page of the list, in its order."""
    filters = Filters.of(current_visit())
    headers = {"Content-Disposition": "attachment; filename=headlines.csv"}
    return Response(_table(filters), mimetype="text/csv", headers=headers)


def _table(filters: Filters) -> Iterator[str]:
    zone, out = filters.visit.config.timezone, StringIO(newline="")
    write_csv(out, COLUMNS, [])
    yield out.getvalue()
    with (
        filters.visit.database.read() as connection,
        closing(oldest_first(connection, filters.selection, reverse=True)) as batches,
    ):
        for batch in batches:
            records, out = [as_record(each, zone) for each in batch], StringIO(newline="")
            for record in records:
                record["published"] = record["published"].astimezone(zone).isoformat()
            write_rows(out, ([record[name] for name in COLUMNS] for record in records))
            yield out.getvalue()
