"""Storing feeds' answers: what is new in each, together with the feed's new state."""

import random
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import structlog
from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.feed import Feed, FeedMemory, FeedState
from monitor.emotion.classifier import Classifier
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.identity import Entry, Trust
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.sources.fetch import Fetched
from monitor.sources.parse import ParsedFeed, parse_feed
from monitor.store import feeds as store
from monitor.store.database import Database
from monitor.store.headlines import key_owners

# These bound how long a transaction holds the write lock, and so how long stopping takes.
FEEDS_PER_TRANSACTION = 50
ENTRIES_PER_TRANSACTION = 1_500

log = structlog.get_logger()


@dataclass(frozen=True)
class Claimed:
    state: FeedState
    memory: FeedMemory


@dataclass
class Answer:
    claimed: Claimed
    fetched: Fetched | None
    """None if the server says that nothing has changed."""
    error: Exception | None = None
    """Why it was not stored."""


@dataclass
class _Read:
    answer: Answer
    state: FeedState
    memory: FeedMemory
    at: datetime
    entries: list[Entry] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)


def read_feed(
    feed: Feed, fetched: Fetched, config: Config, skip: Collection[int] = ()
) -> ParsedFeed:
    return parse_feed(
        fetched.body,
        url=fetched.url,
        content_type=fetched.content_type,
        zone=feed.timezone or config.timezone,
        force_zone=bool(feed.timezone),
        skip=skip,
        now=utc_now(),
    )


class Intake:
    """Answers that arrive together share a transaction, since a commit waits for the disk."""

    def __init__(self, database: Database, config: Config, classifier: Classifier) -> None:
        self._database, self._config, self._classifier = database, config, classifier
        self._schedule = config.polling.schedule
        self.waiting: deque[Answer] = deque()

    def store_waiting(self) -> None:
        """Store at least the oldest waiting answer, or set its `error`."""
        batch: list[_Read] = []
        while self.waiting and _has_room(batch):
            answer = self.waiting.popleft()
            try:
                batch.append(self._read(answer))
            except Exception as error:
                answer.error = error
        if batch:
            self._store(batch)

    def _read(self, answer: Answer) -> _Read:
        read = _Read(answer, answer.claimed.state, answer.claimed.memory, utc_now())
        if (fetched := answer.fetched) is None:
            return read
        digests = frozenset(read.memory.digests or ())
        parsed = self._parse(read, fetched, skip=digests)
        for cause in set(parsed.refused):
            log.warning("item refused", **read.state.feed.for_log, cause=cause)
        # Only the whole feed shows whether a known GUID or link was retitled or is shared.
        if parsed.skipped and read.entries and self._has_a_known_key(read):
            self._parse(read, fetched, skip=())
        read.columns |= {"etag": fetched.etag, "last_modified": fetched.last_modified}
        read.columns["last_full_fetch"] = read.at
        if parsed.digests != digests:
            read.columns["digests"] = sorted(parsed.digests)
        return read

    def _parse(self, read: _Read, fetched: Fetched, skip: Collection[int]) -> ParsedFeed:
        feed, zone = read.state.feed, self._config.timezone
        parsed = read_feed(feed, fetched, self._config, skip)
        just_polled = self._schedule.follows_on(read.state.last_success, read.at)
        source = Source(
            read.state.outlet, zone, feed.section, read.state.id, parsed.outlet_names, just_polled
        )
        entries = (to_entry(item, source, read.at) for item in parsed.items)
        read.entries = [entry for entry in entries if entry]
        return parsed

    def _has_a_known_key(self, read: _Read) -> bool:
        keys = {key for entry in read.entries for key in entry.own_keys()}
        with self._database.read() as connection:
            return bool(key_owners(connection, keys.difference(read.memory.distrusted or ())))

    def _store(self, batch: Sequence[_Read]) -> None:
        try:
            # Now and all at once: the model is quicker on many, and the write lock is not held.
            label_with_model(
                [entry.headline for read in batch for entry in read.entries], self._classifier
            )
            with self._database.write() as connection:
                counts = [self._write(connection, read) for read in batch]
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.error = error
            else:
                # One feed's fault must not cost the others their headlines.
                for read in batch:
                    self._store([read])
            return
        for read, new in zip(batch, counts, strict=True):
            if read.state.failing_since:
                log.info("feed is answering again", **read.state.feed.for_log)
            if new:
                log.info("headlines stored", **read.state.feed.for_log, new=new)

    def _write(self, connection: Connection, read: _Read) -> int:
        state, memory, columns = read.state, read.memory, read.columns
        trust = Trust(set(memory.distrusted or ()))
        trust.vet(read.entries)
        result = ingest(connection, read.entries, self._config.timezone)
        if len(trust.distrusted) > len(memory.distrusted or ()):
            columns["distrusted"] = sorted(trust.distrusted)
        arrivals = [headline.first_seen for headline in result.headlines]
        columns["last_new_item"] = max([state.last_new_item or read.at, *arrivals])
        columns["next_poll"] = self._schedule.next_poll(utc_now(), random.random())
        store.record_success(connection, state.id, read.at, **columns)
        return len(result.new)


def _has_room(batch: Sequence[_Read]) -> bool:
    entries = sum(len(read.entries) for read in batch)
    return len(batch) < FEEDS_PER_TRANSACTION and entries < ENTRIES_PER_TRANSACTION
