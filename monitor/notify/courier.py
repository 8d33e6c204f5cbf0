"""Delivering the outbox: at least once, and in order for each destination."""

import asyncio
from datetime import datetime, timedelta

import structlog

from monitor.core.clock import utc_now
from monitor.core.errors import DeliveryError
from monitor.core.happening import HAPPENINGS
from monitor.notify.destinations import Destinations
from monitor.store import outbox
from monitor.store.database import Database

PACE = timedelta(seconds=1)
"""Slack takes one message a second."""
FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(minutes=2)
GIVE_UP_AFTER = timedelta(days=3)
LEASE = timedelta(seconds=25)
"""Longer than any attempt, so that a second daemon retries only what a dead one had taken."""

log = structlog.get_logger()


def after_attempt(
    message: outbox.Queued, error: DeliveryError | None, now: datetime
) -> tuple[outbox.State, datetime]:
    """The message's new state, and when its destination may be tried next."""
    if error is None:
        return "sent", now + PACE
    if error.permanent or now - message.created > GIVE_UP_AFTER:
        return "failed", now + PACE
    if error.retry_after_seconds is not None:
        return "waiting", now + max(timedelta(seconds=error.retry_after_seconds), PACE)
    return "waiting", now + min(FIRST_RETRY * 2 ** min(message.attempts - 1, 20), LONGEST_RETRY)


class Courier:
    def __init__(self, database: Database, destinations: Destinations) -> None:
        self._database, self._destinations = database, destinations

    def due(self, now: datetime) -> list[str]:
        """A webhook without a URL is left for a process that has been given it."""
        with self._database.read() as connection:
            times = outbox.due_times(connection)
        left = self._destinations.without_address()
        return [name for name, time in times.items() if time <= now + PACE and name not in left]

    async def drain(self, destination: str, stopping: asyncio.Event) -> None:
        """Send until nothing more is due."""
        while not stopping.is_set():
            due = await asyncio.to_thread(self._due_time, destination)
            if due is None or due > utc_now() + PACE:
                return
            await asyncio.sleep((due - utc_now()).total_seconds())
            if not stopping.is_set() and (
                message := await asyncio.to_thread(self._claim, destination)
            ):
                error = None
                try:
                    happening = HAPPENINGS.validate_python(message.payload)
                    await self._destinations.send(destination, happening)
                except DeliveryError as failure:
                    error = failure
                await asyncio.to_thread(self._settle, message, error)

    def _due_time(self, destination: str) -> datetime | None:
        with self._database.read() as connection:
            return outbox.due_times(connection).get(destination)

    def _claim(self, destination: str) -> outbox.Queued | None:
        with self._database.write() as connection:
            return outbox.claim(connection, destination, utc_now(), LEASE)

    def _settle(self, message: outbox.Queued, error: DeliveryError | None) -> None:
        state, resume = after_attempt(message, error, utc_now())
        with self._database.write() as connection:
            outbox.settle(connection, message, state, str(error) if error else None, resume)
        about = log.bind(to=message.destination, subject=message.subject, attempt=message.attempts)
        if state == "sent":
            about.info("message delivered")
        elif state == "failed":
            about.error("message cannot be delivered", cause=str(error))
        else:
            about.warning("message will be retried", cause=str(error))
