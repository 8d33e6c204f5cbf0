"""Polling one feed: fetch it, parse what is new, and store that with the feed's new state."""

import asyncio
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import structlog
from sqlalchemy import Row

from monitor.clock import utc_now
from monitor.config import Config, Feed
from monitor.daemon.worker import Worker
from monitor.emotion.classifier import Classifier
from monitor.errors import FeedError, StoreError
from monitor.feeds.fetch import Fetched, Fetcher
from monitor.feeds.parse import ParsedFeed, parse_feed
from monitor.feeds.schedule import UNCONDITIONAL_EVERY
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.identity import Entry, Trust
from monitor.ingest.pipeline import ingest
from monitor.store import feeds as store
from monitor.store.database import Database
from monitor.store.headlines import key_owners

log = structlog.get_logger()


def read_feed(
    feed: Feed, fetched: Fetched, config: Config, skip: Collection[int] = ()
) -> ParsedFeed:
    zone = feed.timezone or config.timezone
    return parse_feed(
        fetched.body,
        url=fetched.url,
        zone=zone,
        force_zone=bool(feed.timezone),
        skip=skip,
        now=utc_now(),
    )


@dataclass(frozen=True)
class Poller:
    database: Database
    config: Config
    classifier: Classifier
    fetcher: Fetcher
    worker: Worker

    def due(self, now: datetime, busy: Collection[int]) -> tuple[list[int], datetime]:
        """The feeds to poll now, and the earliest time at which any feed was or will be due."""
        with self.database.read() as connection:
            states = store.due_times(connection, self.config.feeds_by_id)
        due = [state.id for state in states if state.id not in busy and _is_free(state, now)]
        return due, min((state.next_poll for state in states), default=now)

    def claim(self, ids: Collection[int], *, only_if_due: bool = True) -> Sequence[Row[Any]]:
        """Lease feeds, so that no other daemon polls them unless this one dies."""
        with self.database.write() as connection:
            now = utc_now()
            states = store.due_times(connection, ids)
            ours = [state.id for state in states if not only_if_due or _is_free(state, now)]
            store.lease(connection, ours, now + 2 * self.config.polling.timeout)
            return store.validators(connection, ours)

    async def poll(self, claimed: Row[Any]) -> bool:
        """Whether the feed answered and could be read."""
        feed = self.config.feeds_by_id[claimed.id]
        full = claimed.last_full_fetch
        conditional = full is not None and utc_now() - full < UNCONDITIONAL_EVERY
        validators = (claimed.etag, claimed.last_modified) if conditional else (None, None)
        try:
            fetched = await self.fetcher.fetch(feed.url, *validators)
            await self.worker.run(self._store, feed, fetched)
        except FeedError as error:
            await asyncio.to_thread(self._record_failure, feed, error)
        except StoreError:
            raise
        except Exception:
            # Otherwise the feed would stay due, and no round would end for any other.
            log.exception("feed caused an internal error", outlet=feed.outlet, feed=feed.address)
            fault = FeedError("reading it caused an internal error; see the log")
            await asyncio.to_thread(self._record_failure, feed, fault)
        else:
            return True
        return False

    def _store(self, feed: Feed, fetched: Fetched | None) -> None:
        now, schedule = utc_now(), self.config.polling.schedule
        with self.database.read() as connection:
            state = store.state_of(connection, feed.id)
        columns: dict[str, Any] = {}
        entries: list[Entry] = []
        if fetched:
            entries, digests = self._new_entries(feed, fetched, state, now)
            columns = {
                "etag": fetched.etag,
                "last_modified": fetched.last_modified,
                "last_full_fetch": now,
            }
            if digests != set(state.digests or ()):
                columns["digests"] = sorted(digests)

        trust = Trust(set(state.distrusted or ()))
        with self.database.write() as connection:
            result = ingest(connection, entries, trust, self.classifier, self.config.timezone)
            if len(trust.distrusted) > len(state.distrusted or ()):
                columns["distrusted"] = sorted(trust.distrusted)
            arrivals = [headline["first_seen"] for headline in result.headlines]
            columns["last_new_item"] = max([state.last_new_item or now, *arrivals])
            columns["next_poll"] = schedule.next_poll(utc_now(), random.random())
            store.record_success(connection, feed.id, now, **columns)
        if state.failing_since:
            log.info("feed is answering again", outlet=feed.outlet, feed=feed.address)
        if result.new:
            log.info("headlines stored", outlet=feed.outlet, feed=feed.address, new=len(result.new))

    def _new_entries(
        self, feed: Feed, fetched: Fetched, state: Row[Any], now: datetime
    ) -> tuple[list[Entry], frozenset[int]]:
        """The entries that differ from the last poll's, or all of them if that is not enough."""
        just_polled = self.config.polling.schedule.follows_on(state.last_success, now)

        def read(skip: Collection[int]) -> tuple[list[Entry], ParsedFeed]:
            parsed = read_feed(feed, fetched, self.config, skip)
            source = Source(
                feed.outlet,
                self.config.timezone,
                feed.section,
                feed.id,
                parsed.outlet_names,
                just_polled,
            )
            return [
                entry for item in parsed.items if (entry := to_entry(item, source, now))
            ], parsed

        entries, parsed = read(frozenset(state.digests or ()))
        for cause in set(parsed.refused):
            log.warning("item refused", outlet=feed.outlet, feed=feed.address, cause=cause)
        if entries and parsed.skipped:
            # Only the whole feed shows whether a known GUID or link was retitled or is shared.
            keys = {key for entry in entries for key in entry.own_keys()}
            with self.database.read() as connection:
                seen_before = key_owners(connection, keys.difference(state.distrusted or ()))
            if seen_before:
                entries, parsed = read(())
        return entries, parsed.digests

    def _record_failure(self, feed: Feed, error: FeedError) -> None:
        with self.database.write() as connection:
            now, state = utc_now(), store.state_of(connection, feed.id)
            next_poll = self.config.polling.schedule.next_poll(
                now, random.random(), state.failures + 1, error.retry_after_seconds
            )
            store.record_failure(connection, state, str(error), now, next_poll)
        log.warning("feed failed", outlet=feed.outlet, feed=feed.address, cause=str(error))


def _is_free(state: Row[Any], now: datetime) -> bool:
    return bool(state.next_poll <= now and (state.leased_until or now) <= now)
