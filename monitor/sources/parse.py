"""A feed's bytes to its items: RSS, RDF, Atom and news sitemaps."""

import io
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import feedparser

from monitor.core.errors import FeedError, InputError
from monitor.core.hashing import key_of
from monitor.core.item import Item
from monitor.net.links import web_link
from monitor.sources.dates import AmbiguousDateError, DayOrder, Moment, order_shown_by, read_date
from monitor.sources.fields import guid_of, summary_of, tags_of
from monitor.sources.markup import Document, Element, elements, split_document, well_formed
from monitor.text.clean import MAX_TITLE_CHARACTERS, plain_text, title_fault
from monitor.text.decode import decode

_MOST_LINKS = 10

# When it was published, before when it was last changed.
_DATES = ("pubdate", "published", "publication_date", "issued", "date", "created", "updated")
_SUMMARIES = ("description", "summary")

Fields = dict[str, list[Element]]


@dataclass(frozen=True, slots=True)
class ParsedFeed:
    title: str
    items: list[Item]
    digests: frozenset[int]
    """One for every entry in the body, skipped or not."""
    skipped: int
    refused: tuple[str, ...] = ()
    """The cause for each entry that was read and gave no item."""
    outlet_names: tuple[str, ...] = ()
    """What its titles may be signed with: its title, and the sources that its items name."""


def parse_feed(
    body: bytes,
    *,
    url: str,
    zone: ZoneInfo,
    force_zone: bool = False,
    skip: Collection[int] = (),
    now: datetime | None = None,
    order: DayOrder | None = None,
) -> ParsedFeed:
    """Read the entries whose digests are not in `skip`. Raises FeedError.

    `order`, or else `now`, settles dates such as 05/01/2026 where the feed itself does not.
    """
    try:
        document = split_document(decode(body))
    except InputError as error:
        raise FeedError(f"the feed cannot be read: {error}") from error
    digests = [key_of(entry) for entry in document.entries]
    known = frozenset(skip)
    fresh = [_fields(e) for e, d in zip(document.entries, digests, strict=True) if d not in known]
    head = _fields(document.head)
    base = _base(head, url)
    calendar = _Calendar(document, zone, force_zone, now, order)
    items, refused = [], []
    for fields, entry in zip(fresh, _read_entries(fresh), strict=True):
        if fault := title_fault(entry["title"]):
            refused.append(fault)
        else:
            items.append(_item(fields, entry, _base(fields, base), calendar.published(fields)))
    if refused and len(refused) == len(digests):
        raise FeedError(f"no item of the feed is usable: {refused[0]}")
    title = plain_text(_first_text(head, ("title",))[:MAX_TITLE_CHARACTERS])
    names = tuple(sorted({title, *map(_signature, fresh)} - {""}))
    skipped = len(digests) - len(fresh)
    return ParsedFeed(title, items, frozenset(digests), skipped, tuple(refused), names)


def _signature(fields: Fields) -> str:
    """The source that an aggregator has put after the title, if any."""
    source = _first_text(fields, ("source",))
    return source if source and _first_text(fields, ("title",)).endswith(f" - {source}") else ""


def _fields(fragment: str) -> Fields:
    """The children by name, and under "" the element that holds them."""
    found = elements(fragment)
    fields: Fields = {"": [next(found)]}
    for element in found:
        fields.setdefault(element.name, []).append(element)
    return fields


def _first_text(fields: Fields, names: tuple[str, ...]) -> str:
    for name in names:
        for element in fields.get(name, ()):
            if text := element.text:
                return text
    return ""


def _base(fields: Fields, outer: str) -> str:
    declared = fields[""][0].attributes.get("xml:base")
    return (declared and web_link(declared, outer)) or outer


def _read_entries(entries: list[Fields]) -> list[Any]:
    """feedparser's reading of each entry's title and link."""
    if not entries:
        return []
    xml = "".join(f"<item>{_essentials(fields)}</item>" for fields in entries)
    parsed = feedparser.parse(
        io.BytesIO(f'<rss version="2.0"><channel>{xml}</channel></rss>'.encode()),
        response_headers={"content-type": "application/rss+xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    return list(parsed.entries)


def _essentials(fields: Fields) -> str:
    xml = well_formed("title", {}, _first_text(fields, ("title",)))
    links = fields.get("origlink") or fields.get("link") or fields.get("loc") or []
    for link in links[:_MOST_LINKS]:
        attributes = {k: v for k, v in link.attributes.items() if k in ("href", "rel", "type")}
        xml += well_formed("link", attributes, link.text)
    return xml


def _item(fields: Fields, entry: Any, base: str, published: Moment | None) -> Item:
    guid = _first_text(fields, ("guid", "id")) or fields[""][0].attributes.get("rdf:about", "")
    return Item(
        raw_title=entry["title"],
        url=web_link(entry.get("link", ""), base) or _permalink(fields),
        guid=guid_of(guid),
        published=published.at if published else None,
        date_only=published.date_only if published else False,
        summary=summary_of(_first_text(fields, _SUMMARIES)),
        tags=_tags(fields),
    )


def _permalink(fields: Fields) -> str | None:
    guids = fields.get("guid") or fields.get("id")
    if not guids or guids[0].attributes.get("ispermalink", "").lower() == "false":
        return None
    return web_link(guids[0].text)


def _tags(fields: Fields) -> tuple[str, ...]:
    written = [
        element.text or element.attributes.get("label") or element.attributes.get("term", "")
        for element in [*fields.get("category", ()), *fields.get("subject", ())]
    ]
    return tags_of(written + _first_text(fields, ("keywords",)).replace("،", ",").split(","))


@dataclass(frozen=True)
class _Calendar:
    """Reads the dates of one feed."""

    document: Document
    zone: ZoneInfo
    force_zone: bool
    now: datetime | None
    order: DayOrder | None

    def published(self, fields: Fields) -> Moment | None:
        for name in _DATES:
            if name in fields:
                text = fields[name][0].text
                with suppress(ValueError):
                    try:
                        return self._read(text, self.order)
                    except AmbiguousDateError:
                        return self._read(text, self._likely_order)
        return None

    def _read(self, text: str, order: DayOrder | None) -> Moment:
        return read_date(text, self.zone, force_zone=self.force_zone, order=order)

    @cached_property
    def _likely_order(self) -> DayOrder | None:
        """The order that some entry proves, else the one that puts the entries nearest to now."""
        texts = [_first_text(_fields(entry), _DATES) for entry in self.document.entries]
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
