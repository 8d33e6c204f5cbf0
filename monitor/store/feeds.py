"""The state of each feed, its outages, and when the daemon was running."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from monitor.config import Feed
from monitor.store.rows import insert_many, insert_one
from monitor.store.tables import feeds, outages, uptime

_SELECT_FEED = select(feeds).where(feeds.c.id == bindparam("feed"))
_UPDATE_FEED = feeds.update().where(feeds.c.id == bindparam("feed"))
_END_OUTAGE = outages.update().where(
    outages.c.feed_id == bindparam("feed"), outages.c.ended.is_(None)
)


@dataclass(frozen=True)
class FeedHealth:
    """A configured feed. The times are None until it has been polled."""

    feed: Feed
    next_poll: datetime | None = None
    last_success: datetime | None = None
    last_new_item: datetime | None = None
    failing_since: datetime | None = None
    last_failure: datetime | None = None
    error: str | None = None

    @property
    def answering(self) -> bool:
        return self.last_success is not None and self.failing_since is None


def feed_health(connection: Connection, configured: Sequence[Feed]) -> list[FeedHealth]:
    names = ("next_poll", "last_success", "last_new_item", "failing_since", "last_failure", "error")
    query = select(feeds.c.id, *(feeds.c[name] for name in names))
    stored = {row[0]: row[1:] for row in connection.execute(query)}
    return [FeedHealth(feed, *stored.get(feed.id, ())) for feed in configured]


def failing_outlets(health: Iterable[FeedHealth]) -> dict[str, datetime]:
    """Since when each outlet that has no working feed has had none."""
    states = list(health)
    answering = {state.feed.outlet for state in states if state.answering}
    failing = sorted(
        (state.failing_since, state.feed.outlet) for state in states if state.failing_since
    )
    return {outlet: since for since, outlet in failing if outlet not in answering}


def register(connection: Connection, configured: Sequence[Feed], now: datetime) -> None:
    """Add new feeds, make the working ones due, and end the outages of those no longer listed."""
    ids = [feed.id for feed in configured]
    stored = set(connection.scalars(select(feeds.c.id)))
    new = [
        {
            "id": feed.id,
            "outlet": feed.outlet,
            "address": feed.address,
            "next_poll": now,
            "failures": 0,
        }
        for feed in configured
        if feed.id not in stored
    ]
    insert_many(connection, feeds, new)
    connection.execute(feeds.update().where(feeds.c.failures == 0).values(next_poll=now))
    unlisted = outages.c.ended.is_(None) & outages.c.feed_id.not_in(ids)
    connection.execute(outages.update().where(unlisted).values(ended=now))
    connection.execute(
        feeds.update().where(feeds.c.id.not_in(ids)).values(failing_since=None, failures=0)
    )


def due_times(connection: Connection, ids: Collection[int]) -> list[Row[Any]]:
    """The id, next_poll, leased_until and failures of these feeds."""
    rows = connection.execute(
        select(feeds.c.id, feeds.c.next_poll, feeds.c.leased_until, feeds.c.failures)
    )
    return [row for row in rows if row.id in ids]


def lease(connection: Connection, ids: Collection[int], until: datetime | None) -> None:
    connection.execute(feeds.update().where(feeds.c.id.in_(list(ids))).values(leased_until=until))


def validators(connection: Connection, ids: Collection[int]) -> list[Row[Any]]:
    columns = (feeds.c.id, feeds.c.etag, feeds.c.last_modified, feeds.c.last_full_fetch)
    return list(connection.execute(select(*columns).where(feeds.c.id.in_(list(ids)))))


def state_of(connection: Connection, feed_id: int) -> Row[Any]:
    return connection.execute(_SELECT_FEED, {"feed": feed_id}).one()


def record_success(connection: Connection, feed_id: int, now: datetime, **columns: Any) -> None:
    healthy = {"failing_since": None, "failures": 0, "error": None, "leased_until": None}
    connection.execute(_UPDATE_FEED, {"feed": feed_id, "last_success": now, **healthy, **columns})
    connection.execute(_END_OUTAGE, {"feed": feed_id, "ended": now})


def record_failure(
    connection: Connection, state: Row[Any], cause: str, now: datetime, next_poll: datetime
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
