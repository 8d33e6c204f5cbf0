"""From a feed's body to cleaned entries. It needs no database, so any process can do it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import mode
from zoneinfo import ZoneInfo

from monitor.core.feed import Feed
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.identity import Entry
from monitor.sources.fetch import Fetched
from monitor.sources.parse import ParsedFeed, parse_feed


@dataclass(frozen=True)
class CleanedFeed:
    entries: list[Entry]
    digests: frozenset[int]
    skipped: int
    unread: int
    unread_cause: str | None
    """The commonest reason why an entry could not be read."""


def parse_answer(
    fetched: Fetched, feed: Feed, zone: ZoneInfo, skip: Collection[int], now: datetime
) -> ParsedFeed:
    return parse_feed(
        fetched.body,
        url=fetched.url,
        content_type=fetched.content_type,
        zone=feed.timezone or zone,
        force_zone=bool(feed.timezone),
        skip=skip,
        now=now,
    )


def read_body(
    fetched: Fetched, feed: Feed, source: Source, skip: Collection[int], now: datetime
) -> CleanedFeed:
    """Leaves out the entries whose digests are in `skip`. Raises FeedError."""
    parsed = parse_answer(fetched, feed, source.zone, skip, now)
    source = replace(source, outlet_names=parsed.outlet_names)
    entries = [entry for item in parsed.items if (entry := to_entry(item, source, now))]
    cause = mode(parsed.refused) if parsed.refused else None
    return CleanedFeed(entries, parsed.digests, parsed.skipped, len(parsed.refused), cause)


def prepare_process() -> None:
    """Make a reading process ignore the terminal's signals, and end when the daemon does."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)

    def end_with_the_daemon() -> None:
        if daemon := multiprocessing.parent_process():
            daemon.join()
            os._exit(0)

    threading.Thread(target=end_with_the_daemon, daemon=True).start()
