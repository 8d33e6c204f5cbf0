"""From a feed's or an archive's item to a cleaned entry with its time and keys."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from monitor.core.clock import day_anchor, local_day
from monitor.core.hashing import key_of
from monitor.core.headline import Headline, Precision
from monitor.core.item import Item
from monitor.core.outlet import Outlet
from monitor.core.schedule import CLOCK_SKEW
from monitor.ingest.identity import Entry, canonical_link
from monitor.text.clean import clean_title
from monitor.text.normalise import normalise
from monitor.text.story import story_of


@dataclass(frozen=True)
class Source:
    """Where items come from. An import has no `feed_id`."""

    outlet: Outlet
    zone: ZoneInfo
    section: str | None = None
    feed_id: int | None = None
    outlet_names: Collection[str] = ()
    just_polled: bool = False
    """The feed also answered a moment ago, so an item that is new is also recent."""


def to_entry(item: Item, source: Source, now: datetime) -> Entry | None:
    """None if cleaning leaves no words."""
    title = clean_title(item.raw_title, (source.outlet.name, *source.outlet_names))
    normalised = normalise(title)
    if not normalised:
        return None
    published, precision = _time_of(item, source, now)
    headline = Headline(
        outlet=source.outlet.name,
        title=title,
        raw_title=item.raw_title,
        url=item.url,
        summary=item.summary,
        sections=[source.section] if source.section else [],
        tags=list(item.tags),
        published=published,
        precision=precision,
        first_seen=now,
        origin="imported" if source.feed_id is None else "polled",
        feed_id=source.feed_id,
        story=story_of(title),
    )
    outlet, link = source.outlet.key_name, canonical_link(item.url or "")
    # Two feeds may number their items alike, so a GUID identifies a headline only within its feed.
    # An imported file belongs to no feed, so its GUIDs are not used.
    feed = (outlet, source.feed_id)
    guid = canonical_link(item.guid or "") if source.feed_id else ""
    return Entry(
        headline,
        outlet,
        normalised,
        # The stated day is used even if it lies ahead, because it is the same on every poll.
        day=local_day(item.published or now, source.zone),
        link_key=key_of("link", outlet, link) if link else None,
        guid_key=key_of("guid", *feed, guid) if guid and guid != link else None,
        listing_key=None if item.published else key_of("listing", *feed, normalised),
    )


def _time_of(item: Item, source: Source, now: datetime) -> tuple[datetime, Precision]:
    if item.published is None or item.published > now + CLOCK_SKEW:
        return now, "seen" if source.just_polled else "unknown"
    if not item.date_only:
        return min(item.published, now), "time"
    if source.just_polled and local_day(item.published, source.zone) == local_day(now, source.zone):
        return now, "seen"
    return day_anchor(local_day(item.published, source.zone), source.zone), "date"
