"""Leasing the feeds that are due, fetching each, and recording its failures."""

import asyncio
import random
from collections.abc import Collection
from datetime import datetime

import structlog

from monitor.config import Config
from monitor.core.clock import Clock
from monitor.core.errors import FeedError, StoreError
from monitor.core.feed import FeedMemory, FeedState
from monitor.core.schedule import CLOCK_SKEW, UNCONDITIONAL_EVERY
from monitor.daemon.intake import Intake
from monitor.daemon.scheduler import attempt
from monitor.daemon.startup import reconcile
from monitor.daemon.worker import Worker
from monitor.sources.fetch import Fetcher
from monitor.store import feeds as store
from monitor.store.database import Database

log = structlog.get_logger()


class Poller:
    def __init__(
        self, database: Database, config: Config, intake: Intake, worker: Worker, clock: Clock
    ) -> None:
        self._database, self._config, self._schedule = database, config, config.polling.schedule
        self._intake, self._worker, self._clock = intake, worker, clock
        self._fetcher = Fetcher(
            config.polling.timeout.total_seconds(),
            config.polling.connections_per_host,
            wait_for_room=intake.wait_for_room,
        )
        # A feed can wait for its host for longer than its lease, and must not be taken twice.
        self._in_flight: set[int] = set()
        self._last_look = clock()

    async def poll_due(self) -> bool:
        """Whether any feed was due. Several calls may be under way at once."""
        states, now = await asyncio.to_thread(self._states), self._clock()
        stepped = now < self._last_look or not self._schedule.follows_on(self._last_look, now)
        if stepped or not all(self._fits(state, now) for state in states):
            log.warning("the clock has stepped or the database was restored; polling starts afresh")
            await self._worker.run(reconcile, self._database, self._config, self._clock)
            states = await asyncio.to_thread(self._states)
        self._last_look = now
        due = {state.id for state in states if state.is_due(now)} - self._in_flight
        return bool(due and await self._poll_each(due, only_if_due=True))

    async def poll_all(self) -> bool:
        """Whether any feed answered."""
        states = await asyncio.to_thread(self._states)
        return any(await self._poll_each({state.id for state in states}, only_if_due=False))

    async def last_ended_round(self) -> datetime:
        """A round waits for the feeds that were working, but for no longer than one time-out."""
        states, now = await asyncio.to_thread(self._states), self._clock()
        if self._intake.is_idle:
            # Feeds queue for their host, so a slow one could otherwise delay every other's alerts.
            states = [s for s in states if not self._schedule.is_late(s.leased_until, now)]
        awaited = [state for state in states if not state.failures] or states
        earliest = min((s.next_poll or now for s in awaited), default=now + self._schedule.interval)
        return self._schedule.last_ended_round(earliest, now)

    async def close(self) -> None:
        """Let the next daemon take at once the feeds whose polls were cancelled."""
        await asyncio.gather(self._fetcher.aclose(), self._intake.readers.end_processes())
        if self._in_flight:
            await self._worker.run(self._release)

    def _fits(self, state: FeedState, now: datetime) -> bool:
        """Whether the feed is in the database, with times that this clock could have given it."""
        leased = state.leased_until and state.leased_until - self._schedule.lease
        stamps = filter(None, (state.last_poll or state.next_poll, leased))
        return state.next_poll is not None and max(stamps) <= now + CLOCK_SKEW

    def _states(self) -> list[FeedState]:
        with self._database.read() as connection:
            return store.feed_states(connection, self._config.feeds)

    async def _poll_each(self, ids: set[int], *, only_if_due: bool) -> list[bool]:
        self._in_flight |= ids
        try:
            leased = await self._worker.run(self._lease, ids, only_if_due)
        except Exception:
            self._in_flight -= ids
            raise
        self._in_flight -= ids - {state.id for state, _ in leased}
        answered = await asyncio.gather(*(self._poll(*each) for each in leased))
        if not self._in_flight:
            await self._intake.readers.end_processes()
        return answered

    def _lease(self, ids: Collection[int], only_if_due: bool) -> list[tuple[FeedState, FeedMemory]]:
        with self._database.write() as connection:
            now = self._clock()
            ours = {
                state.id: state
                for state in store.feed_states(connection, self._config.feeds)
                if state.id in ids and (state.is_due(now) or not only_if_due)
            }
            store.lease(connection, ours, now + self._schedule.lease)
            memories = store.memories(connection, ours)
        return [(state, memories[state.id]) for state in ours.values()]

    def _release(self) -> None:
        with self._database.write() as connection:
            store.lease(connection, self._in_flight, None)

    async def _poll(self, state: FeedState, memory: FeedMemory) -> bool:
        """Whether the feed answered and was stored."""
        fault = await self._fetch_and_store(state, memory)
        if fault:
            log.warning("feed failed", **state.feed.for_log, cause=str(fault))
            await attempt("polling", self._worker.run(self._record_failure, state, fault))
        self._in_flight.discard(state.id)
        return fault is None

    async def _fetch_and_store(self, state: FeedState, memory: FeedMemory) -> FeedError | None:
        """Every fault is caught, because a feed that stayed due would keep its round open."""
        full = memory.last_full_fetch
        conditional = full is not None and self._clock() - full < UNCONDITIONAL_EVERY
        validators = (memory.etag, memory.last_modified) if conditional else (None, None)
        try:
            fetched = await self._fetcher.fetch(state.feed.url, *validators)
            await self._intake.take(state, memory, fetched)
        except FeedError as error:
            return FeedError(str(error), error.retry_after_seconds)
        except StoreError as error:
            return FeedError(f"its items could not be stored: {error}")
        except Exception:
            log.exception("internal error", **state.feed.for_log)
            return FeedError("reading it caused an internal error; see the log")
        return None

    def _record_failure(self, state: FeedState, error: FeedError) -> None:
        with self._database.write() as connection:
            now, schedule = self._clock(), self._schedule
            alert_at = (state.failing_since or now) + self._config.health.failing_after
            wait = schedule.back_off(state.failures + 1, alert_at - now, error.retry_after_seconds)
            next_poll = schedule.next_poll(now, random.random(), wait)
            store.record_failure(connection, state, str(error), now, next_poll)
