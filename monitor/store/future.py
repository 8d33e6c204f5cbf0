"""Undoing what was stored by a clock that ran ahead and has been put right."""

from datetime import date, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Table, select

from monitor.core.clock import Days
from monitor.store.tables import UtcTime, episodes, feeds, outages, outbox, reports

# Daemons that share a database may differ by this much without undoing each other's work.
TOLERANCE = timedelta(seconds=5)


def bring_back_times(connection: Connection, now: datetime, lease: timedelta) -> None:
    """Whatever was stamped later than now is stamped now, and what waited for it is due."""
    late = now + TOLERANCE

    def update(table: Table, where: ColumnElement[bool], **values: datetime | None) -> None:
        connection.execute(table.update().where(where).values(values))

    update(feeds, feeds.c.last_failure > late, next_poll=now)
    update(feeds, feeds.c.leased_until > late + lease, leased_until=None)
    # An attempt that failed may wait for long by right, but one that was never made may not.
    untried = (outbox.c.attempts == 0) & (outbox.c.next_attempt > late)
    waiting = outbox.c.state == "waiting"
    update(outbox, waiting & (untried | (outbox.c.last_attempt > late)), next_attempt=now)
    update(outages, outages.c.ended.is_(None) & (outages.c.started > late), started=now)
    due_times = {"next_poll", "leased_until", "next_attempt"}
    for table in (feeds, outbox, episodes):
        for column in table.c:
            if isinstance(column.type, UtcTime) and column.name not in due_times:
                update(table, column > late, **{column.name: now})


def withdraw_reports(connection: Connection, now: datetime, today: date) -> list[Days]:
    """Delete the reports on days that have not ended, so that they are issued when they have."""
    early = (reports.c.issued > now + TOLERANCE) & (reports.c.last_day >= today)
    covered = select(reports.c.first_day, reports.c.last_day).where(early)
    withdrawn = list(map(Days._make, connection.execute(covered)))
    connection.execute(reports.delete().where(early))
    subjects = [f"report {days.name}" for days in withdrawn]
    unsent = (outbox.c.state == "waiting") & outbox.c.subject.in_(subjects)
    connection.execute(outbox.delete().where(unsent))
    return withdrawn
