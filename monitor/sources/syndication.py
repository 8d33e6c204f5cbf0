"""RSS, RDF and Atom, as feedparser reads them."""

import io
import re
from typing import Any

import feedparser

from monitor.core.errors import FeedError
from monitor.sources.document import Document
from monitor.sources.fields import RawEntry
from monitor.sources.mending import CONTROLS, PREFIX, RENAMINGS, substitute
from monitor.text.clean import unescape

_FIELDS = ("title", "link", "guid|id", "description|summary")
# These are the names after renaming, with the times of publication before those of modification.
_DATES = (
    "pubdate_", "published_", "issued_", "dcterms_issued_", "dc_date_", "dcterms_date_",
    "news_publication_date_", "created_", "dcterms_created_", "atom_published_", "date_",
    "updated_", "modified_", "dcterms_modified_", "atom_updated_",
)  # fmt: skip


def read_syndication(document: Document, url: str) -> tuple[str, list[RawEntry]]:
    """The feed's title and its entries. Raises FeedError."""
    headers = {"content-type": "application/xml; charset=utf-8"}
    # feedparser joins this address at every tag, so it is given only where it is needed.
    if "xml:base" in document.xml:
        headers["content-location"] = url
    # Given anything but a stream, feedparser may open it as a path or an address.
    stream = io.BytesIO(substitute(_own_fields_first(document.xml), RENAMINGS).encode())
    try:
        parsed = feedparser.parse(
            stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # Its lenient parser has no error class of its own.
        raise FeedError("the feed's XML is too broken to read") from error
    entries = [
        _entry(entry, is_escaped=bool(parsed.bozo))
        for entry in map(dict, parsed.entries)
        if document.is_well_formed or not _is_two_entries(entry)
    ]
    # feedparser returns an entry that has not ended, without the fields that were still to come.
    return _text(parsed.feed, "title"), entries[:-1] if document.ends_inside_entry else entries


def _own_fields_first(xml: str) -> str:
    """Where entries have a field of their own, <media:title> and its like must not replace it."""
    entries = re.split(r"<(?:item|entry)[\s>]", xml, maxsplit=1)[-1]
    own = "|".join(names for names in _FIELDS if re.search(rf"<(?:{names})[\s>]", entries))
    return re.sub(rf"</?{PREFIX}(?:{own})(?=[\s/>])", r"\g<0>_", xml)


def _entry(entry: dict[str, Any], *, is_escaped: bool) -> RawEntry:
    permalink, guid, original = (
        # In a document that is not well formed, feedparser leaves these three escaped.
        unescape(_text(entry, name)) if is_escaped else _text(entry, name)
        for name in ("permalink", "id", "feedburner_origlink")
    )
    keywords = _text(entry, "keywords_") or _text(entry, "news_keywords_")
    return RawEntry(
        title=_title(entry),
        link=original or _link(entry),
        guid=permalink or guid,
        permalink=permalink,
        dates=tuple(_text(entry, name) for name in _DATES if name in entry),
        summary=_text(entry, "summary") or _text(entry.get("content", [{}])[0], "value"),
        categories=tuple(tag["label"] or tag["term"] or "" for tag in entry.get("tags", ())),
        keywords=keywords,
        source=_text(entry.get("source", {}), "title"),
    )


def _title(entry: dict[str, Any]) -> str:
    title = _text(entry, "title")
    # Control characters are removed again, because a title in base64 can hide them.
    return title if title.isprintable() else substitute(title, CONTROLS).strip()


def _link(entry: dict[str, Any]) -> str:
    """The first link to the article's page, and to the Arabic one if it has several."""
    pages = sorted(_pages(entry), key=lambda link: not link.get("hreflang", "ar").startswith("ar"))
    return str(pages[0]["href"]) if pages else ""


def _is_two_entries(entry: dict[str, Any]) -> bool:
    """Whether broken tags have run two entries together, which mixes their fields."""
    return len({link["href"] for link in _pages(entry) if "hreflang" not in link}) > 1


def _pages(entry: dict[str, Any]) -> list[dict[str, str]]:
    return [
        link
        for link in entry.get("links", ())
        if link["rel"] == "alternate" and "html" in link["type"] and link.get("href")
    ]


def _text(fields: dict[str, Any], name: str) -> str:
    """A field's text, or "" where feedparser gives an unknown element's attributes instead."""
    value = fields.get(name)
    return value if isinstance(value, str) else ""
