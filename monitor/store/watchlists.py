"""The watchlists that people make in the dashboard, as a log of their changes."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from monitor.store.rows import insert_one
from monitor.store.tables import watchlist_changes


class WatchlistChange(NamedTuple):
    """A watchlist as someone left it. With no query, it was deleted."""

    name: str
    query: str | None
    alert: bool
    person: str
    at: datetime


_column = watchlist_changes.c
_CHANGES = select(*(_column[name] for name in WatchlistChange._fields))


def record_change(connection: Connection, change: WatchlistChange) -> None:
    insert_one(connection, watchlist_changes, **change._asdict())


def stored_watchlists(connection: Connection) -> dict[str, WatchlistChange]:
    """The last change of each watchlist that has not been deleted, by name."""
    last = select(func.max(_column.id)).group_by(_column.name).correlate(None)
    rows = connection.execute(_CHANGES.where(_column.id.in_(last), _column.query.is_not(None)))
    return dict(sorted((row.name, WatchlistChange(*row)) for row in rows))


def latest_changes(connection: Connection, limit: int) -> list[WatchlistChange]:
    rows = connection.execute(_CHANGES.order_by(_column.id.desc()).limit(limit))
    return [WatchlistChange(*row) for row in rows]
