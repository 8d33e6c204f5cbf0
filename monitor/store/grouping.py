"""Which event each headline belongs to."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from monitor.core.selection import Selection
from monitor.events.grouping import Arrival
from monitor.store.rows import chunks
from monitor.store.selection import LISTED, OUTLET, WITH_OUTLETS, conditions
from monitor.store.tables import headlines

_column = headlines.c
_UNGROUPED = _column.event.is_(None)
_ARRIVALS = (
    select(_column.id, _column.published, OUTLET, _column.title, _column.summary, _column.story)
    .select_from(WITH_OUTLETS)
    .order_by(_column.published, _column.id)
)


def count_ungrouped(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_UNGROUPED)) or 0


def ungrouped(connection: Connection, selection: Selection, limit: int) -> list[Arrival]:
    """The oldest headlines that wait for an event."""
    query = _ARRIVALS.where(_UNGROUPED, *conditions(connection, selection)).limit(limit)
    return [Arrival(*row) for row in connection.execute(query)]


def events_between(connection: Connection, start: datetime, end: datetime) -> dict[int, int]:
    """The event of each grouped headline of a time that still has its text."""
    period = conditions(connection, Selection(start=start, end=end))
    # Adding 0 keeps SQLite from walking the index of events, which holds every headline.
    query = select(_column.id, _column.event).where(
        LISTED, (_column.event + 0).is_not(None), *period
    )
    return dict(connection.execute(query).all())


def arrivals(connection: Connection, ids: Iterable[int]) -> list[Arrival]:
    return [
        Arrival(*row)
        for chunk in chunks(ids)
        for row in connection.execute(_ARRIVALS.where(_column.id.in_(chunk)))
    ]


def save_events(
    connection: Connection,
    placed: Sequence[tuple[Arrival, int, float | None]],
    merged: Mapping[int, int],
) -> None:
    """Store each headline's event and gravity, unless it was grouped or retitled meanwhile."""
    unchanged = (_column.id == bindparam("row"), _column.title == bindparam("seen"), _UNGROUPED)
    connection.execute(
        headlines.update().where(*unchanged),
        [
            {"row": arrival.id, "seen": arrival.title, "event": event, "gravity": gravity}
            for arrival, event, gravity in placed
        ],
    )
    if merged:
        connection.execute(
            headlines.update().where(_column.event == bindparam("absorbed")),
            [{"absorbed": absorbed, "event": survivor} for absorbed, survivor in merged.items()],
        )
