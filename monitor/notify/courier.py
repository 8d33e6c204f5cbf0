"""Delivering the outbox: at least once, and in order for each destination."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

import structlog
from pydantic import ValidationError

from monitor.core.clock import Clock
from monitor.core.errors import DeliveryError
from monitor.core.happening import HAPPENINGS
from monitor.notify.destinations import Destinations
from monitor.store import outbox
from monitor.store.database import Database

PACE = timedelta(seconds=1)
"""Messages to one destination are this far apart, because Slack takes one a second."""
FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(minutes=2)
LONGEST_RETRY_AFTER = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
FEWEST_ATTEMPTS = 30
"""Age alone is no reason to give up: the daemon may have been stopped, or the clock wrong."""
LEASE = timedelta(seconds=25)
"""This outlasts any attempt, so that a second daemon retries only what a dead one had taken."""
SECONDS_TO_FINISH = 2.5

log = structlog.get_logger()


def after_attempt(
    message: outbox.Queued, error: DeliveryError | None, now: datetime
) -> tuple[outbox.State, datetime]:
    """The message's new state, and when its destination may be tried next."""
    if error is None:
        return "sent", now + PACE
    hopeless = now - message.created > GIVE_UP_AFTER and message.attempts >= FEWEST_ATTEMPTS
    if error.permanent or hopeless:
        return "failed", now + PACE
    if error.retry_after_seconds is not None:
        asked = timedelta(seconds=error.retry_after_seconds)
        return "waiting", now + min(max(asked, PACE), LONGEST_RETRY_AFTER)
    return "waiting", now + min(FIRST_RETRY * 2 ** min(message.attempts - 1, 20), LONGEST_RETRY)


class Courier:
    def __init__(self, database: Database, destinations: Destinations, clock: Clock) -> None:
        self._database, self._destinations, self._clock = database, destinations, clock
        self._busy: set[str] = set()
        self._stopping = False

    async def deliver_due(self) -> bool:
        """Send what is due, and say whether anything was. Busy destinations are skipped."""
        times = await asyncio.to_thread(self._due_times)
        # A webhook without a URL is left for a process that has been given it.
        left = self._busy | self._destinations.without_address()
        due = {name for name, time in times.items() if time <= self._clock() + PACE} - left
        self._busy |= due
        await asyncio.gather(*map(self._drain, due))
        return bool(due)

    async def stop(self) -> None:
        """Give the attempts under way a moment, because one that is cut off is sent again."""
        self._stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_FINISH):
                while self._busy:
                    await asyncio.sleep(0.02)

    async def _drain(self, destination: str) -> None:
        try:
            while message := await self._next_due(destination):
                error = await self._attempt(message)
                # A retry is left to the next call, so that every call ends.
                if await asyncio.to_thread(self._settle, message, error) == "waiting":
                    return
        finally:
            self._busy.discard(destination)

    async def _attempt(self, message: outbox.Queued) -> DeliveryError | None:
        try:
            happening = HAPPENINGS.validate_python(message.payload)
            await self._destinations.send(message.destination, happening)
        except ValidationError:
            return DeliveryError("the stored message cannot be read", permanent=True)
        except DeliveryError as error:
            return error
        return None

    async def _next_due(self, destination: str) -> outbox.Queued | None:
        """Claim the next message once the pace allows. None if it waits longer, for a retry."""
        due, now = (await asyncio.to_thread(self._due_times)).get(destination), self._clock()
        if due is None or due > now + PACE or self._stopping:
            return None
        await asyncio.sleep((due - now).total_seconds())
        return None if self._stopping else await asyncio.to_thread(self._claim, destination, due)

    def _due_times(self) -> dict[str, datetime]:
        with self._database.read() as connection:
            return outbox.due_times(connection)

    def _claim(self, destination: str, due: datetime) -> outbox.Queued | None:
        with self._database.write() as connection:
            return outbox.claim(connection, destination, max(self._clock(), due), LEASE)

    def _settle(self, message: outbox.Queued, error: DeliveryError | None) -> outbox.State:
        state, resume = after_attempt(message, error, self._clock())
        with self._database.write() as connection:
            outbox.settle(connection, message, state, str(error) if error else None, resume)
        about = log.bind(to=message.destination, subject=message.subject, attempt=message.attempts)
        if state == "sent":
            about.info("message delivered")
        elif state == "failed":
            about.error("message cannot be delivered", cause=str(error))
        else:
            about.warning("message will be retried", cause=str(error))
        return state
