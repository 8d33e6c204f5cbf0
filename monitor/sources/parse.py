"""A feed's bytes to its items: RSS, RDF, Atom and news sitemaps."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from monitor.core.errors import FeedError
from monitor.core.hashing import key_of
from monitor.core.item import Item
from monitor.net.links import web_link
from monitor.sources.dates import AmbiguousDateError, DayOrder, Moment, order_shown_by, read_date
from monitor.sources.document import Document, read_document
from monitor.sources.fields import RawEntry, guid_of, summary_of, tags_of
from monitor.sources.sitemap import read_sitemap
from monitor.sources.syndication import read_syndication
from monitor.text.clean import MAX_TITLE_CHARACTERS, has_words, plain_text, title_fault
from monitor.text.garbled import is_garbled


@dataclass(frozen=True, slots=True)
class ParsedFeed:
    title: str
    items: list[Item]
    digests: frozenset[int]
    """A hash of each usable entry, skipped or not. Unusable ones are read again each time."""
    skipped: int
    refused: tuple[str, ...] = ()
    """A cause for each entry of the whole body that is unusable, damaged or lost."""
    outlet_names: tuple[str, ...] = ()
    """What its titles may be signed with: its title, and the sources that its items name."""


def parse_feed(
    body: bytes,
    *,
    url: str,
    zone: ZoneInfo,
    content_type: str = "",
    force_zone: bool = False,
    skip: Collection[int] = (),
    now: datetime | None = None,
    order: DayOrder | None = None,
) -> ParsedFeed:
    """Read the entries whose digests are not in `skip`. Raises FeedError.

    `order`, or else `now`, settles dates such as 05/01/2026 where the feed itself does not.
    """
    document = read_document(body, content_type)
    title, entries = _read(document, url)
    fresh, digests, faults, skipped = [], set(), [], 0
    seen = frozenset(skip)
    for entry in entries:
        digest = key_of(*entry)
        if digest in seen:
            skipped += 1
        elif fault := _fault(entry):
            faults.append(fault)
            continue
        else:
            fresh.append(entry)
        digests.add(digest)
    refused = (*faults, *_losses(document, entries))
    if refused and not digests:
        raise FeedError(f"no item of the feed is usable: {refused[0]}")

    dates = _DateReader(entries, zone, force_zone, now, order)
    title = plain_text(title[:MAX_TITLE_CHARACTERS])
    # An aggregator puts the name of the source after each title.
    sources = {entry.source for entry in fresh if entry.title.endswith(f" - {entry.source}")}
    return ParsedFeed(
        title=title,
        items=[_item(entry, url, dates.published(entry)) for entry in fresh],
        digests=frozenset(digests),
        skipped=skipped,
        refused=refused,
        outlet_names=tuple(sorted({title, *sources} - {""})),
    )


def _read(document: Document, url: str) -> tuple[str, list[RawEntry]]:
    if document.is_sitemap:
        entries = read_sitemap(document)
        return entries[0].source if entries else "", entries
    return read_syndication(document, url)


def _losses(document: Document, entries: list[RawEntry]) -> list[str]:
    """A cause for each entry that the parser lost, or else for each place where text was lost."""
    lost = document.entry_count - len(entries)
    if document.is_cut_off:
        return ["the feed is cut off before its end"] * max(lost, 1)
    if unclosed := document.unclosed_sections:
        return ["a CDATA section or a comment is not closed"] * max(lost, unclosed)
    linkless = sum(
        bool(entry.title and not entry.link and not entry.permalink) for entry in entries
    )
    if not document.is_well_formed and linkless < len(entries):
        lost += linkless
    return ["broken XML hides an item or its link"] * lost


def _fault(entry: RawEntry) -> str | None:
    return title_fault(entry.title) or (
        None if has_words(entry.title) else "the title has no words"
    )


def _item(entry: RawEntry, feed_url: str, published: Moment | None) -> Item:
    # An XML writer escapes the CDATA marks that a template has put around a link.
    link = entry.link.removeprefix("<![CDATA[").removesuffix("]]>")
    return Item(
        raw_title=entry.title,
        url=(None if is_garbled(link) else web_link(link, feed_url)) or web_link(entry.permalink),
        guid=guid_of(entry.guid),
        published=published.at if published else None,
        date_only=published.date_only if published else False,
        summary=summary_of(entry.summary),
        tags=tags_of([*entry.categories, *entry.keywords.replace("،", ",").split(",")]),
    )


@dataclass(frozen=True)
class _DateReader:
    """Reads the dates of one feed."""

    entries: list[RawEntry]
    zone: ZoneInfo
    force_zone: bool
    now: datetime | None
    order: DayOrder | None

    def published(self, entry: RawEntry) -> Moment | None:
        for text in filter(None, entry.dates):
            with suppress(ValueError):
                try:
                    return self._read(text, self.order)
                except AmbiguousDateError:
                    return self._read(text, self._likely_order)
        return None

    def _read(self, text: str, order: DayOrder | None) -> Moment:
        # Drupal wraps a date in an escaped <time> tag, and ASP.NET escapes its plus sign.
        text = plain_text(text[:MAX_TITLE_CHARACTERS]) if "<" in text or "&" in text else text
        return read_date(text, self.zone, force_zone=self.force_zone, order=order)

    @cached_property
    def _likely_order(self) -> DayOrder | None:
        """The order that some entry proves, else the one that puts the entries nearest to now."""
        texts = [next(filter(None, entry.dates), "") for entry in self.entries]
        if shown := set(filter(None, map(order_shown_by, texts))):
            return shown.pop() if len(shown) == 1 else None
        if self.now is None:
            return None
        distance = dict.fromkeys(DayOrder, 0.0)
        for text in texts:
            with suppress(ValueError):
                for order in DayOrder:
                    distance[order] += abs((self._read(text, order).at - self.now).total_seconds())
        return min(distance, key=distance.__getitem__)
