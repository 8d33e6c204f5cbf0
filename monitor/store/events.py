"""What pages and reports read about whole events."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, func, select

from monitor.core.selection import Selection
from monitor.store.selection import LISTED, conditions
from monitor.store.tables import headlines

_column = headlines.c


def event_sizes(connection: Connection, events: Collection[int | None]) -> dict[int, int]:
    """How many headlines each event has."""
    query = select(_column.event, func.count()).where(_column.event.in_(events))
    return dict(connection.execute(query.group_by(_column.event)).all())


def event_members(connection: Connection, event: int) -> list[int]:
    """The ids of an event's headlines. Every outlet's first comes before any outlet's second."""
    in_order = (_column.published, _column.id)
    turn = func.row_number().over(partition_by=_column.outlet_id, order_by=in_order)
    query = select(_column.id).where(_column.event == event).order_by(turn, *in_order)
    return list(connection.scalars(query))


def event_start(connection: Connection, event: int) -> datetime | None:
    """When the event's first headline was published."""
    first = select(func.min(_column.published)).where(_column.event == event)
    start: datetime | None = connection.scalar(first)
    return start


def shortlisted_events(connection: Connection, selection: Selection, limit: int) -> list[int]:
    """The events with many or grave headlines, for a time with too many to rank them all."""
    gravity = func.coalesce(_column.gravity, 0)
    query = (
        select(_column.event)
        .where(LISTED, _column.event.is_not(None), *conditions(connection, selection))
        .group_by(_column.event)
        .order_by(func.sum(1 + gravity * gravity).desc(), _column.event)
    )
    return list(connection.scalars(query.limit(limit)))
