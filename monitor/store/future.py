"""Stored times that lie in the future, because the clock was ahead then or is behind now."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from monitor.core.clock import Days, local_day
from monitor.core.headline import TIMED_PRECISIONS
from monitor.core.schedule import CLOCK_SKEW
from monitor.store.database import Database
from monitor.store.rows import chunks
from monitor.store.tables import (
    UtcTime,
    episodes,
    feeds,
    headlines,
    notices,
    outages,
    outbox,
    reports,
    silences,
    uptime,
)
from monitor.store.tallies import forget_tallies

# Daemons that share a database may differ by this much without undoing each other's work.
TOLERANCE = timedelta(seconds=5)
# Restamping this much history does little harm even if its times were right.
BRIEF = timedelta(hours=1)
# Some outlets date their headlines in the future by mistake.
MOST_MISDATED = 0.25

_DUE_TIMES = ("next_poll", "leased_until", "next_attempt")


def bring_back_work(connection: Connection, now: datetime, lease: timedelta) -> None:
    """Let nothing that is under way wait for a later time, whichever clock was wrong."""
    late = now + TOLERANCE
    _update(connection, feeds, feeds.c.last_failure > late, next_poll=now)
    _update(connection, feeds, feeds.c.leased_until > late + lease, leased_until=None)
    # Only a retry has reason to wait, so a message that was never tried is made due.
    untried = (outbox.c.attempts == 0) & (outbox.c.next_attempt > late)
    waiting = outbox.c.state == "waiting"
    put_off = waiting & (untried | (outbox.c.last_attempt > late))
    _update(connection, outbox, put_off, next_attempt=now)
    _restamp(connection, feeds, true(), now)
    _restamp(connection, outbox, waiting, now)
    _restamp(connection, episodes, episodes.c.ended.is_(None), now)


def clock_was_ahead(connection: Connection, now: datetime) -> bool:
    """Whether history reaches past now by mistake. If the clock is behind, it must be kept."""
    late, seen = now + CLOCK_SKEW, headlines.c.first_seen
    span = select(func.min(uptime.c.started), func.max(uptime.c.ended))
    began, ended = connection.execute(span.where(uptime.c.ended > late)).one()
    last_seen = connection.scalar(select(seen).order_by(headlines.c.id.desc()).limit(1))
    if ended is None and (last_seen or now) <= late:
        return False
    if ended and ended - max(began, now) < BRIEF:
        return True
    # The outlets keep true time, so the dates that they gave show whether that future has been.
    counts = select(func.count(), func.count().filter(headlines.c.published > late))
    dated, in_future = connection.execute(
        counts.where(seen > late, headlines.c.precision == "time")
    ).one()
    if dated:
        return bool(in_future < MOST_MISDATED * dated)
    # With no such date, a clock that ran ahead is known by its having jumped over this moment.
    return began is None or (_last_run_before(connection, now) or now) < now


def last_before_set_back(connection: Connection, now: datetime) -> int:
    """The id of the last headline stored before the clock was set back past it, or else 0."""
    column = headlines.c
    later = (column.published > now + CLOCK_SKEW, column.precision.in_(TIMED_PRECISIONS))
    # Adding 0 keeps the database on the index of times. It would otherwise search every id.
    return connection.scalar(select(func.max(column.id + 0)).where(*later)) or 0


def bring_back_headlines(database: Database, now: datetime) -> None:
    """One that took its time from the wrong clock is of unknown age, so it triggers no rule."""
    column, late = headlines.c, now + TOLERANCE
    with database.read() as connection:
        query = select(column.id, column.published).where(column.first_seen > late)
        rows = connection.execute(query).all()
    for chunk in chunks(rows):
        these = column.id.in_([row.id for row in chunk])
        with database.write() as connection:
            connection.execute(
                headlines.update()
                .where(these, column.published > late)
                .values(published=now, precision="unknown", live_emotion=None)
            )
            _update(connection, headlines, these, first_seen=now)
            forget_tallies(connection, [now, *(row.published for row in chunk)])


def bring_back_history(connection: Connection, now: datetime, zone: ZoneInfo) -> list[Days]:
    """Returns the reports that were withdrawn, so as to be issued in their time."""
    late = now + TOLERANCE
    withdrawn = _withdraw_reports(connection, now, zone)
    connection.execute(uptime.delete().where(uptime.c.started > late))
    for silence in connection.execute(select(silences).where(silences.c.started > late)).all():
        ends = now + (silence.ends - silence.started)
        _update(connection, silences, silences.c.id == silence.id, started=now, ends=ends)
    for table in (uptime, outages, episodes, notices, outbox, reports):
        _restamp(connection, table, true(), now)
    return withdrawn


def _withdraw_reports(connection: Connection, now: datetime, zone: ZoneInfo) -> list[Days]:
    """Those on days that had not ended when the clock was last right."""
    unfinished = local_day(min(_last_run_before(connection, now) or now, now), zone)
    early = (reports.c.issued > now + TOLERANCE) & (reports.c.last_day >= unfinished)
    covered = select(reports.c.first_day, reports.c.last_day).where(early)
    withdrawn = list(map(Days._make, connection.execute(covered)))
    connection.execute(reports.delete().where(early))
    subjects = [f"report {days.name}" for days in withdrawn]
    unsent = (outbox.c.state == "waiting") & outbox.c.subject.in_(subjects)
    connection.execute(outbox.delete().where(unsent))
    return withdrawn


def _last_run_before(connection: Connection, now: datetime) -> datetime | None:
    """The end of the last span of uptime that began by now."""
    ended: datetime | None = connection.scalar(
        select(func.max(uptime.c.ended)).where(uptime.c.started <= now)
    )
    return ended


def _restamp(
    connection: Connection, table: Table, rows: ColumnElement[bool], now: datetime
) -> None:
    for column in table.c:
        if isinstance(column.type, UtcTime) and column.name not in _DUE_TIMES:
            _update(connection, table, rows & (column > now + TOLERANCE), **{column.name: now})


def _update(
    connection: Connection, table: Table, where: ColumnElement[bool], **values: datetime | None
) -> None:
    connection.execute(table.update().where(where).values(values))
