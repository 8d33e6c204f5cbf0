"""A feed, and what is known of it from polling."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from monitor.core.outlet import Outlet

# These parameters choose a part of a site. Any other parameter may be a secret.
_PUBLIC_PARAMETER = re.compile(
    r"(?i)(?:(?:cat|category|sec|section|topic)(?:_?id)?|lang|type)=(?:\d{1,6}|[a-z_-]{1,20})"
)


class Feed(BaseModel, frozen=True):
    outlet: str
    url: str
    section: str | None = None
    timezone: ZoneInfo | None = None
    silent_after: timedelta | None = None
    _place: int = 1
    """Its place among the outlet's feeds whose addresses look alike."""

    @property
    def address(self) -> str:
        """The URL as it may be stored and shown. No other feed of the outlet has the same."""
        return shown_address(self.url) + (f" ({self._place})" if self._place > 1 else "")

    @property
    def for_log(self) -> dict[str, str]:
        return {"outlet": self.outlet, "feed": self.address}


AnyFeed = TypeVar("AnyFeed", bound=Feed)


def shown_address(url: str) -> str:
    """The URL without a password, and without the parts of its query that may be secret."""
    parts = urlsplit(url)
    query = parts.query.split("&") if parts.query else []
    shown = list(filter(_PUBLIC_PARAMETER.fullmatch, query))
    shown += ["…"] * (len(shown) < len(query))
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path}" + (f"?{'&'.join(shown)}" if shown else "")


def told_apart(feeds: Iterable[AnyFeed]) -> tuple[AnyFeed, ...]:
    """Copies of the feeds, numbered where those of one outlet would show the same address."""
    copies = tuple(feed.model_copy() for feed in feeds)
    alike: Counter[tuple[str, str]] = Counter()
    for feed in copies:
        look = (feed.outlet, shown_address(feed.url))
        alike[look] += 1
        feed._place = alike[look]
    return copies


@dataclass(frozen=True, slots=True)
class FeedState:
    """How a configured feed is doing. The times are None until it has been polled."""

    feed: Feed
    outlet: Outlet
    id: int
    next_poll: datetime | None = None
    leased_until: datetime | None = None
    last_success: datetime | None = None
    last_new_item: datetime | None = None
    failing_since: datetime | None = None
    last_failure: datetime | None = None
    failures: int = 0
    error: str | None = None
    unread: int = 0
    """How many entries of its last answer could not be read."""
    unread_cause: str | None = None

    def is_due(self, now: datetime) -> bool:
        """Whether its time has come and no daemon holds it."""
        return (self.next_poll or now) <= now and (self.leased_until or now) <= now

    @property
    def last_poll(self) -> datetime | None:
        return self.last_failure if self.failing_since else self.last_success

    @property
    def answering(self) -> bool:
        return self.last_success is not None and self.failing_since is None


@dataclass(frozen=True, slots=True)
class FeedMemory:
    """What the last answer of a feed held, so that the next one need not all be read again."""

    etag: str | None = None
    last_modified: str | None = None
    last_full_fetch: datetime | None = None
    body_digest: int | None = None
    digests: list[int] | None = None
    """A hash of each entry, by which an unchanged one is skipped."""
    distrusted: list[int] | None = None
    """The keys of GUIDs and links that have carried two titles at once."""


def unread_note(count: int, cause: str | None) -> str | None:
    return f"{count} of its entries could not be read: {cause}" if count else None


def failing_outlets(feeds: Iterable[FeedState]) -> dict[str, datetime]:
    """Since when each outlet that has no working feed has had none."""
    states = list(feeds)
    answering = {state.feed.outlet for state in states if state.answering}
    failing = sorted(
        (state.failing_since, state.feed.outlet) for state in states if state.failing_since
    )
    return {outlet: since for since, outlet in failing if outlet not in answering}
