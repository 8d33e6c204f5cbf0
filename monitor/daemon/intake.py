"""Storing feeds' answers: what is new in each, together with the feed's new state."""

import asyncio
import random
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from hashlib import sha256
from typing import Any

import structlog
from sqlalchemy import Connection

from monitor.core.clock import Clock
from monitor.core.feed import FeedMemory, FeedState
from monitor.daemon.readers import Readers
from monitor.daemon.reading import CleanedFeed, read_body
from monitor.daemon.startup import Setup
from monitor.daemon.worker import Worker
from monitor.ingest.entries import Source
from monitor.ingest.identity import Entry, Trust
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.sources.fetch import Fetched
from monitor.store import feeds as store
from monitor.store.database import Database
from monitor.store.headlines import key_owners

# These bound how long a transaction holds the write lock, and so how long stopping takes.
FEEDS_PER_TRANSACTION = 50
ENTRIES_PER_TRANSACTION = 1_500
# No body is taken into memory while those that are not yet stored add up to this.
MOST_BACKLOG_BYTES = 5 * 2**20

log = structlog.get_logger()


@dataclass
class _Answer:
    state: FeedState
    at: datetime
    entries: list[Entry] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)
    """What changes in the feed's row."""
    error: Exception | None = None
    """Why it was not stored."""


class Intake:
    """Answers that arrive together share a transaction, since a commit waits for the disk."""

    def __init__(self, database: Database, setup: Setup, worker: Worker, clock: Clock) -> None:
        self._database, self._worker, self._clock = database, worker, clock
        self._classifier, self._zone = setup.classifier, setup.config.timezone
        self._schedule = setup.config.polling.schedule
        self.readers = Readers(worker)
        self.found_news = asyncio.Event()
        """Set once any answer has held an entry that was not seen before."""
        self._unstored: deque[_Answer] = deque()
        self._backlog: list[int] = []
        """The size of each answer that has arrived and is not yet stored."""
        self._backlog_shrank = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        return not self._backlog

    async def wait_for_room(self) -> None:
        while sum(self._backlog) >= MOST_BACKLOG_BYTES:
            self._backlog_shrank.clear()
            await self._backlog_shrank.wait()

    async def take(self, state: FeedState, memory: FeedMemory, fetched: Fetched | None) -> None:
        """Returns once the answer is stored. None means that the server reported no change."""
        self._backlog.append(size := len(fetched.body) if fetched else 0)
        try:
            await self._take(state, memory, fetched)
        finally:
            self._backlog.remove(size)
            self._backlog_shrank.set()

    async def _take(self, state: FeedState, memory: FeedMemory, fetched: Fetched | None) -> None:
        answer = _Answer(state, self._clock())
        if fetched:
            answer.columns = {
                "etag": fetched.etag,
                "last_modified": fetched.last_modified,
                "last_full_fetch": answer.at,
                "body_digest": int.from_bytes(sha256(fetched.body).digest()[:8], signed=True),
            }
            if answer.columns["body_digest"] != memory.body_digest:
                await self._read(answer, memory, fetched)
        self._unstored.append(answer)
        await self._worker.run(self._store_oldest)
        if answer.error:
            raise answer.error

    async def _read(self, answer: _Answer, memory: FeedMemory, fetched: Fetched) -> None:
        state, trust = answer.state, Trust(set(memory.distrusted or ()))
        just_polled = self._schedule.follows_on(state.last_success, answer.at)
        source = Source(state.outlet, self._zone, state.feed.section, state.id, (), just_polled)

        async def read(skip: Collection[int]) -> CleanedFeed:
            return await self.readers.run(
                partial(read_body, fetched, state.feed, source, skip, answer.at)
            )

        reading = await read(memory.digests or ())
        # Only the whole feed shows whether a known GUID or link was retitled or is shared.
        if reading.skipped and await self._worker.run(self._has_a_known_key, reading, trust):
            reading = await read(())
        if reading.unread and reading.unread != state.unread:
            about = {"count": reading.unread, "cause": reading.unread_cause}
            log.warning("entries could not be read", **state.feed.for_log, **about)
        trust.vet(reading.entries)
        answer.entries = reading.entries
        if reading.entries:
            self.found_news.set()
        answer.columns |= {
            "digests": sorted(reading.digests),
            "distrusted": sorted(trust.distrusted),
            "unread": reading.unread,
            "unread_cause": reading.unread_cause,
        }

    def _has_a_known_key(self, reading: CleanedFeed, trust: Trust) -> bool:
        keys = {key for entry in reading.entries for key in entry.own_keys()}
        with self._database.read() as connection:
            return bool(key_owners(connection, keys - trust.distrusted))

    def _store_oldest(self) -> None:
        """Store at least the oldest answer, or set its `error`."""
        batch: list[_Answer] = []
        while self._unstored and _has_room(batch):
            batch.append(self._unstored.popleft())
        if batch:
            self._store(batch)

    def _store(self, batch: Sequence[_Answer]) -> None:
        try:
            # The model is quicker on many at once, and must not run under the write lock.
            headlines = [entry.headline for answer in batch for entry in answer.entries]
            label_with_model(headlines, self._classifier)
            with self._database.write() as connection:
                counts = [self._write(connection, answer) for answer in batch]
        except Exception as error:
            if len(batch) == 1:
                batch[0].error = error
            else:
                # One feed's fault must not cost the others their headlines.
                for answer in batch:
                    self._store([answer])
            return
        for answer, new in zip(batch, counts, strict=True):
            if answer.state.failing_since:
                log.info("feed is answering again", **answer.state.feed.for_log)
            if new:
                log.info("headlines stored", **answer.state.feed.for_log, new=new)

    def _write(self, connection: Connection, answer: _Answer) -> int:
        """How many headlines were new."""
        ingested = ingest(connection, answer.entries, self._zone)
        arrivals = [headline.first_seen for headline in ingested.headlines]
        store.record_success(
            connection,
            answer.state.id,
            answer.at,
            last_new_item=max([answer.state.last_new_item or answer.at, *arrivals]),
            next_poll=self._schedule.next_poll(self._clock(), random.random()),
            **answer.columns,
        )
        return len(ingested.new)


def _has_room(batch: Sequence[_Answer]) -> bool:
    entries = sum(len(answer.entries) for answer in batch)
    return len(batch) < FEEDS_PER_TRANSACTION and entries < ENTRIES_PER_TRANSACTION
