"""RSS, RDF and Atom, as feedparser reads them."""

import io
import re
from itertools import groupby
from typing import Any

import feedparser

from monitor.core.errors import FeedError
from monitor.sources.document import PREFIX, Document
from monitor.sources.fields import RawEntry
from monitor.sources.mending import xml_characters
from monitor.text.clean import unescape

# feedparser's time grows with the square of each of these.
MAX_CATEGORIES = 1_000
MAX_NAMESPACES_AND_BASES = 10_000

_CATEGORY_OR_ENTRY = re.compile(rf"(?i)<(?:{PREFIX}?(category|subject)|item|entry)[\s/>]")
_FIELDS = ("title", "link", "guid|id", "description|summary")
# feedparser keeps an element that it does not know as it is written. So these are renamed.
_RENAMINGS = [
    # It would resolve a GUID as a link, and the GUID identifies stored headlines.
    (
        r"""(?i)<(guid|id)(?![^<>]*permalink\s*=\s*.false)(?:\s[^<>]*)?(?<!/)>([^<]*)</\1\s*>""",
        r"<permalink>\2</permalink>",
    ),
    # It would let a time of modification overwrite these.
    (r"<(/?)(?:dc:date|dcterms:date|news:publication_date)(?=[\s/>])", r"<\1created"),
    # It searches names and lists in quadratic time.
    (
        rf"(?i)</?{PREFIX}?(?:author|creator|publisher|webmaster|managingeditor|keywords|tags)"
        r"(?=[\s/>])",
        r"\g<0>_",
    ),
]


def read_syndication(document: Document, url: str) -> tuple[str, list[RawEntry]]:
    """The feed's title and its entries. Raises FeedError."""
    _check_limits(document.markup)
    headers = {"content-type": "application/xml; charset=utf-8"}
    if "xml:base" in document.markup:  # Given an address, feedparser joins it again at every tag.
        headers["content-location"] = url
    # Given anything but a stream, feedparser may open it as a path or an address.
    stream = io.BytesIO(document.xml(_renamed).encode())
    try:
        parsed = feedparser.parse(
            stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # Its lenient parser has no error class of its own.
        raise FeedError("the feed's XML is too broken to read") from error
    entries = [_entry(dict(entry), is_escaped=bool(parsed.bozo)) for entry in parsed.entries]
    return _text(parsed.feed, "title"), entries


def _check_limits(markup: str) -> None:
    runs = groupby(_CATEGORY_OR_ENTRY.findall(markup), key=bool)
    if any(is_category and len(list(run)) > MAX_CATEGORIES for is_category, run in runs):
        raise FeedError(f"an item of the feed has more than {MAX_CATEGORIES:,} categories")
    namespaces = set(re.findall(r"xmlns:[\w.-]+", markup))
    if len(namespaces) + markup.count("xml:base") > MAX_NAMESPACES_AND_BASES:
        raise FeedError(f"the feed has more than {MAX_NAMESPACES_AND_BASES:,} namespaces and bases")


def _renamed(markup: str) -> str:
    first_entry = re.search(r"<(?:item|entry)[\s>]", markup)
    entries = markup[first_entry.start() :] if first_entry else ""
    # Where entries have a field of their own, <media:title> and its like must not replace it.
    if own := [names for names in _FIELDS if re.search(rf"<(?:{names})[\s>]", entries)]:
        markup = re.sub(rf"</?{PREFIX}(?:{'|'.join(own)})(?=[\s/>])", r"\g<0>_", markup)
    for pattern, replacement in _RENAMINGS:
        markup = re.sub(pattern, replacement, markup)
    return markup


def _entry(entry: dict[str, Any], *, is_escaped: bool) -> RawEntry:
    permalink, guid, original = (
        # In a document that is not well formed, feedparser leaves these three escaped.
        unescape(_text(entry, name)) if is_escaped else _text(entry, name)
        for name in ("permalink", "id", "feedburner_origlink")
    )
    keywords = _text(entry, "keywords_") or _text(entry, "news_keywords_")
    return RawEntry(
        title=xml_characters(_text(entry, "title")).strip(),
        link=original or _link(entry),
        guid=permalink or guid,
        permalink=permalink,
        dates=tuple(_text(entry, name) for name in ("published", "created", "updated")),
        summary=_text(entry, "summary") or _text(entry.get("content", [{}])[0], "value"),
        categories=tuple(tag["label"] or tag["term"] or "" for tag in entry.get("tags", ())),
        keywords=keywords,
        source=_text(entry.get("source", {}), "title"),
    )


def _link(entry: dict[str, Any]) -> str:
    """The first link to the article's page, and to the Arabic one if it has several."""
    pages = [
        link
        for link in entry.get("links", ())
        if link["rel"] == "alternate" and "html" in link["type"] and link.get("href")
    ]
    pages.sort(key=lambda link: not link.get("hreflang", "ar").startswith("ar"))
    return str(pages[0]["href"]) if pages else ""


def _text(fields: dict[str, Any], name: str) -> str:
    """feedparser gives the attributes of an unknown element that has any, in place of its text."""
    value = fields.get(name)
    return value if isinstance(value, str) else ""
