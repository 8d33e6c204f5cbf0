"""What the pages with a form of filters have in common."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps

from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from monitor.core.errors import InputError
from monitor.query.errors import QueryError
from monitor.store.listing import begins_pruned
from monitor.store.outlets import stored_outlets
from monitor.store.tallies import stored_span
from monitor.web.visit import Visit, current_visit, page

View = Callable[[], ResponseReturnValue]


def keeps_its_form(template: str) -> Callable[[View], View]:
    """Answer a mistake with the page's form, as it was filled in, and the mistake beside it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def answer() -> ResponseReturnValue:
            try:
                return view()
            except InputError as error:
                with current_visit().database.read() as connection:
                    outlets = stored_outlets(connection)
                position = error.position if isinstance(error, QueryError) else None
                return page(template, mistake=str(error), position=position, outlets=outlets), 400

        return answer

    return decorate


def what_is_missing(
    connection: Connection, visit: Visit, start: datetime | None, end: datetime | None
) -> list[str]:
    """Why the store cannot answer in full for a time, and what to do about it."""
    say, span = visit.say, stored_span(connection)
    _ = say.gettext
    if not span:
        return [
            _(
                "No headlines are stored yet. Start polling with {run}, or load an archive "
                "with {load}.",
                run=say.apart("“news-monitor run”"),
                load=say.apart("“news-monitor import FILE”"),
            )
        ]
    notes = []
    first, last = map(say.date_of, span)
    if start and start > span[1]:
        notes.append(_("The newest stored headline is from {day}. Choose earlier dates.", day=last))
    elif (end and end <= span[0]) or (start and start < span[0] and say.date_of(start) != first):
        notes.append(_("Stored headlines begin on {day}. Earlier ones can be imported.", day=first))
    if begins_pruned(connection, start, end):
        notes.append(
            _(
                "Old headlines of this time have been pruned. They still count in shares, but can "
                "no longer be read or searched. An export or a backup made earlier has them."
            )
        )
    return notes
