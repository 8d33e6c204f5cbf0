"""The state of each feed, its outages, and when the daemon was running."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from monitor.core.feed import Feed, FeedMemory, FeedState
from monitor.core.hashing import key_of
from monitor.store.outlets import KnownOutlets, add_outlets, respell_outlets
from monitor.store.rows import insert_many, insert_one
from monitor.store.tables import feeds, outages, uptime

_STATE = select(*(feeds.c[each.name] for each in fields(FeedState) if each.name in feeds.c))
_MEMORY = select(feeds.c.id, *(feeds.c[each.name] for each in fields(FeedMemory)))
_UPDATE_FEED = feeds.update().where(feeds.c.id == bindparam("feed"))
_END_OUTAGE = outages.update().where(
    outages.c.feed_id == bindparam("feed"), outages.c.ended.is_(None)
)


def feed_states(connection: Connection, configured: Iterable[Feed]) -> list[FeedState]:
    known = KnownOutlets(connection)
    stored = {row.id: row for row in connection.execute(_STATE)}
    states = []
    for feed in configured:
        outlet = known.named(feed.outlet)
        feed_id = key_of(outlet.key_name, feed.url)
        states.append(FeedState(feed, outlet, *stored.get(feed_id, [feed_id])))
    return states


def register(connection: Connection, configured: Sequence[Feed], now: datetime) -> None:
    """Add new feeds, make the working ones due, and end the outages of those no longer listed."""
    names = {feed.outlet for feed in configured}
    add_outlets(connection, names)
    respell_outlets(connection, names)
    states = feed_states(connection, configured)
    ids = [state.id for state in states]
    new = [
        {
            "id": state.id,
            "outlet_id": state.outlet.id,
            "address": state.feed.address,
            "next_poll": now,
            "failures": 0,
        }
        for state in states
        if state.next_poll is None
    ]
    insert_many(connection, feeds, new)
    connection.execute(feeds.update().where(feeds.c.failures == 0).values(next_poll=now))
    unlisted = outages.c.ended.is_(None) & outages.c.feed_id.not_in(ids)
    connection.execute(outages.update().where(unlisted).values(ended=now))
    connection.execute(
        feeds.update().where(feeds.c.id.not_in(ids)).values(failing_since=None, failures=0)
    )


def lease(connection: Connection, ids: Collection[int], until: datetime | None) -> None:
    connection.execute(feeds.update().where(feeds.c.id.in_(list(ids))).values(leased_until=until))


def memories(connection: Connection, ids: Collection[int]) -> dict[int, FeedMemory]:
    rows = connection.execute(_MEMORY.where(feeds.c.id.in_(ids)))
    return {feed_id: FeedMemory(*memory) for feed_id, *memory in rows}


def record_success(connection: Connection, feed_id: int, now: datetime, **columns: Any) -> None:
    healthy = {"failing_since": None, "failures": 0, "error": None, "leased_until": None}
    connection.execute(_UPDATE_FEED, {"feed": feed_id, "last_success": now, **healthy, **columns})
    connection.execute(_END_OUTAGE, {"feed": feed_id, "ended": now})


def record_failure(
    connection: Connection, state: FeedState, cause: str, now: datetime, next_poll: datetime
) -> None:
    connection.execute(
        feeds.update()
        .where(feeds.c.id == state.id)
        .values(
            failing_since=state.failing_since or now,
            last_failure=now,
            failures=state.failures + 1,
            error=cause,
            next_poll=next_poll,
            leased_until=None,
        )
    )
    if state.failing_since is None:
        insert_one(connection, outages, feed_id=state.id, started=now, cause=cause)


def last_round(connection: Connection) -> Row[Any] | None:
    """The latest span of uptime; `ended` is when the last round of polling did."""
    return connection.execute(select(uptime).order_by(uptime.c.id.desc()).limit(1)).first()


def record_round(connection: Connection, continues: Row[Any] | None, now: datetime) -> None:
    if continues:
        connection.execute(uptime.update().where(uptime.c.id == continues.id).values(ended=now))
    else:
        insert_one(connection, uptime, started=now, ended=now)
