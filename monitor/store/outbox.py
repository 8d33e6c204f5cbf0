"""What each destination has yet to be told, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, Row, func, select

from monitor.core.happening import Happening
from monitor.store.rows import insert_one
from monitor.store.tables import outbox

State = Literal["waiting", "sent", "failed"]


@dataclass(frozen=True)
class Queued:
    id: int
    destination: str
    subject: str
    payload: dict[str, Any]
    """A happening as JSON."""
    created: datetime
    attempts: int


def enqueue(
    connection: Connection, destination: str, subject: str, happening: Happening, now: datetime
) -> None:
    """Call in the transaction that records the happening. `subject` names it in `status`."""
    insert_one(
        connection,
        outbox,
        destination=destination,
        subject=subject,
        payload=happening.model_dump(mode="json"),
        created=now,
        state="waiting",
        attempts=0,
        next_attempt=now,
    )


def due_times(connection: Connection) -> dict[str, datetime]:
    """When each destination's oldest waiting message may be tried."""
    oldest = (
        select(func.min(outbox.c.id))
        .where(outbox.c.state == "waiting")
        .group_by(outbox.c.destination)
    )
    due = select(outbox.c.destination, outbox.c.next_attempt).where(outbox.c.id.in_(oldest))
    return {row.destination: row.next_attempt for row in connection.execute(due)}


def claim(
    connection: Connection, destination: str, now: datetime, lease: timedelta
) -> Queued | None:
    """Record an attempt at the oldest waiting message, if due. Nobody retries within the lease."""
    row = connection.execute(_oldest_waiting(destination).with_only_columns(outbox)).first()
    if row is None or row.next_attempt > now:
        return None
    connection.execute(
        outbox.update()
        .where(outbox.c.id == row.id)
        .values(attempts=row.attempts + 1, last_attempt=now, next_attempt=now + lease)
    )
    return Queued(row.id, destination, row.subject, row.payload, row.created, row.attempts + 1)


def settle(
    connection: Connection, message: Queued, state: State, error: str | None, resume: datetime
) -> None:
    """Record an attempt's outcome. The destination gets nothing more before `resume`."""
    connection.execute(
        outbox.update()
        .where(outbox.c.id == message.id, outbox.c.state == "waiting")
        .values(state=state, error=error)
    )
    head = connection.scalar(_oldest_waiting(message.destination))
    unclaimed_or_ours = (outbox.c.attempts == 0) | (outbox.c.id == message.id)
    connection.execute(
        outbox.update().where(outbox.c.id == head, unclaimed_or_ours).values(next_attempt=resume)
    )


def undelivered(connection: Connection, failed_since: datetime) -> Sequence[Row[Any]]:
    """Everything waiting, and what has failed for good lately."""
    failed = (outbox.c.state == "failed") & (outbox.c.last_attempt >= failed_since)
    shown = [column for column in outbox.c if column is not outbox.c.payload]
    query = select(*shown).where((outbox.c.state == "waiting") | failed).order_by(outbox.c.id)
    return connection.execute(query).all()


def failed_since(connection: Connection, moment: datetime) -> set[tuple[str, str]]:
    """The destination and the id of each happening that has failed for good since then."""
    failed = (outbox.c.state == "failed") & (outbox.c.created >= moment)
    query = select(outbox.c.destination, outbox.c.payload["id"].as_string()).where(failed)
    return {(destination, key) for destination, key in connection.execute(query)}


def _oldest_waiting(destination: str) -> Any:
    return (
        select(outbox.c.id)
        .where(outbox.c.state == "waiting", outbox.c.destination == destination)
        .order_by(outbox.c.id)
        .limit(1)
    )
