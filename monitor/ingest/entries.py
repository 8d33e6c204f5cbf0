"""From a feed's or an archive's item to a cleaned entry with its time and keys."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from monitor.core.clock import local_day
from monitor.core.hashing import key_of
from monitor.core.item import Item
from monitor.core.schedule import CLOCK_SKEW
from monitor.ingest.identity import Entry, canonical_link
from monitor.store.scope import topics_of
from monitor.text.clean import clean_title
from monitor.text.normalise import normalise
from monitor.text.story import story_signature


@dataclass(frozen=True)
class Source:
    """Where items come from. An import has no `feed_id`."""

    outlet: str
    zone: ZoneInfo
    section: str | None = None
    feed_id: int | None = None
    outlet_names: Collection[str] = ()
    just_polled: bool = False
    """The feed also answered a moment ago, so an item that is new is also recent."""


def to_entry(item: Item, source: Source, now: datetime) -> Entry | None:
    """None if cleaning leaves no words."""
    title = clean_title(item.raw_title, (source.outlet, *source.outlet_names))
    normalised = normalise(title)
    if not normalised:
        return None
    published, precision = _time_of(item, source, now)
    sections = [source.section] if source.section else []
    row = {
        "outlet": source.outlet,
        "title": title,
        "raw_title": item.raw_title,
        "titles": None,
        "url": item.url,
        "summary": item.summary,
        "sections": sections,
        "tags": list(item.tags),
        "topics": topics_of([*sections, *item.tags]),
        "published": published,
        "precision": precision,
        "first_seen": now,
        "origin": "imported" if source.feed_id is None else "polled",
        "feed_id": source.feed_id,
        "story": key_of(story_signature(title) or normalised),
    }
    link = canonical_link(item.url or "")
    # Two feeds of one outlet may number their items alike, so a GUID counts only in its own.
    # So may two files, which have no such bounds.
    feed = (source.outlet, source.feed_id)
    guid = canonical_link(item.guid or "") if source.feed_id else ""
    return Entry(
        row,
        normalised,
        # The stated day, even if it lies ahead: it is the same on every poll.
        day=local_day(item.published or now, source.zone),
        link_key=key_of("link", source.outlet, link) if link else None,
        guid_key=key_of("guid", *feed, guid) if guid and guid != link else None,
        listing_key=None if item.published else key_of("listing", *feed, normalised),
    )


def _time_of(item: Item, source: Source, now: datetime) -> tuple[datetime, str]:
    if item.published is None or item.published > now + CLOCK_SKEW:
        return now, "seen" if source.just_polled else "unknown"
    if not item.date_only:
        return min(item.published, now), "time"
    if source.just_polled and local_day(item.published, source.zone) == local_day(now, source.zone):
        return now, "seen"
    return item.published, "date"
