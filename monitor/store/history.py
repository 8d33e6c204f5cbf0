"""What happened when: alerts raised, feeds down, and the daemon running."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from monitor.core.notice import Notice
from monitor.store.tables import feeds, notices, outages, outlets, uptime


class RecordedNotice(NamedTuple):
    id: int
    silenced: bool
    notice: Notice


def notices_between(
    connection: Connection, start: datetime, end: datetime, limit: int
) -> tuple[list[Notice], int]:
    """The first notices of a time, and how many more there are."""
    within = (notices.c.at >= start, notices.c.at < end)
    stored = connection.scalars(
        select(notices.c.notice).where(*within).order_by(notices.c.id).limit(limit)
    ).all()
    count = connection.scalar(select(func.count()).where(*within)) or 0
    return list(map(Notice.model_validate, stored)), count - len(stored)


def notices_before(
    connection: Connection, before_id: int | None, limit: int, episode_id: int | None = None
) -> list[RecordedNotice]:
    query = select(notices).order_by(notices.c.id.desc()).limit(limit)
    if episode_id is not None:
        query = query.where(notices.c.episode_id == episode_id)
    if before_id is not None:
        query = query.where(notices.c.id < before_id)
    return [
        RecordedNotice(row.id, row.silenced, Notice.model_validate(row.notice))
        for row in connection.execute(query)
    ]


def outages_during(connection: Connection, start: datetime, end: datetime) -> Sequence[Row[Any]]:
    """The outlet, started, ended and cause of each outage, oldest first."""
    columns = [outlets.c.name.label("outlet"), outages.c.started, outages.c.ended, outages.c.cause]
    return connection.execute(
        select(*columns)
        .select_from(outages.join(feeds).join(outlets, outlets.c.id == feeds.c.outlet_id))
        .where(outages.c.started < end, outages.c.ended.is_(None) | (outages.c.ended > start))
        .order_by(outages.c.started, outages.c.id)
    ).all()


def uptime_during(connection: Connection, start: datetime, end: datetime) -> Sequence[Row[Any]]:
    overlapping = select(uptime).where(uptime.c.started < end, uptime.c.ended >= start)
    return connection.execute(overlapping.order_by(uptime.c.started)).all()


def first_run(connection: Connection) -> datetime | None:
    """The first span or the latest one says when. Any other may be that of a wrong clock."""
    ends = [select(end(uptime.c.id)).scalar_subquery() for end in (func.min, func.max)]
    started: datetime | None = connection.scalar(
        select(func.min(uptime.c.started)).where(uptime.c.id.in_(ends))
    )
    return started
