"""Taking feeds that are due, and polling each."""

import asyncio
import random
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import structlog

from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.errors import FeedError, StoreError
from monitor.core.feed import FeedState
from monitor.core.schedule import UNCONDITIONAL_EVERY
from monitor.daemon.intake import Answer, Claimed, Intake
from monitor.daemon.worker import Worker
from monitor.sources.fetch import Fetcher
from monitor.store import feeds as store
from monitor.store.database import Database

log = structlog.get_logger()


@dataclass(frozen=True)
class Poller:
    database: Database
    config: Config
    fetcher: Fetcher
    intake: Intake
    worker: Worker

    def due(self, now: datetime, busy: Collection[int]) -> tuple[list[int], datetime]:
        """The feeds to poll now, and the earliest time at which a working feed was or is due."""
        with self.database.read() as connection:
            states = store.feed_states(connection, self.config.feeds)
        due = [state.id for state in states if state.id not in busy and _is_free(state, now)]
        # A host that keeps hanging would otherwise delay every round's alerts.
        awaited = [state for state in states if not state.failures] or states
        return due, min((state.next_poll or now for state in awaited), default=now)

    def claim(self, ids: Collection[int] | None) -> list[Claimed]:
        """Lease these feeds if they are due, or with None every feed."""
        with self.database.write() as connection:
            now = utc_now()
            states = store.feed_states(connection, self.config.feeds)
            ours = {s.id: s for s in states if ids is None or (s.id in ids and _is_free(s, now))}
            store.lease(connection, ours, now + 2 * self.config.polling.timeout)
            memories = store.memories(connection, ours)
        return [Claimed(state, memories[state.id]) for state in ours.values()]

    async def poll(self, claimed: Claimed) -> bool:
        """Whether the feed answered and could be read."""
        feed, memory = claimed.state.feed, claimed.memory
        full = memory.last_full_fetch
        conditional = full is not None and utc_now() - full < UNCONDITIONAL_EVERY
        validators = (memory.etag, memory.last_modified) if conditional else (None, None)
        # Every fault is recorded: a feed that stayed due would keep the round from ending.
        try:
            answer = Answer(claimed, await self.fetcher.fetch(feed.url, *validators))
            self.intake.waiting.append(answer)
            await self.worker.run(self.intake.store_waiting)
            if answer.error is None:
                return True
            raise answer.error
        except FeedError as error:
            fault = error
        except StoreError as error:
            fault = FeedError(f"its items could not be stored: {error}")
        except Exception:
            log.exception("internal error", **feed.for_log)
            fault = FeedError("reading it caused an internal error; see the log")
        await asyncio.to_thread(self._record_failure, claimed.state, fault)
        return False

    def _record_failure(self, state: FeedState, error: FeedError) -> None:
        with self.database.write() as connection:
            now = utc_now()
            schedule = self.config.polling.schedule
            alert_at = (state.failing_since or now) + self.config.health.failing_after
            wait = schedule.back_off(state.failures + 1, alert_at - now, error.retry_after_seconds)
            next_poll = schedule.next_poll(now, random.random(), wait)
            store.record_failure(connection, state, str(error), now, next_poll)
        log.warning("feed failed", **state.feed.for_log, cause=str(error))


def _is_free(state: FeedState, now: datetime) -> bool:
    return (state.next_poll or now) <= now and (state.leased_until or now) <= now
