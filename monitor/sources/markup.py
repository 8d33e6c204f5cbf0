"""Cutting a feed into entries and fields before feedparser reads it.

This lets entries seen before go unparsed, keeps article bodies away from the parser, and stops
broken XML in one field from spoiling the entries after it. Every scan here takes linear time.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from monitor.core.errors import FeedError
from monitor.text.clean import unescape

MAX_ITEMS = 5_000
_MOST_FIELDS = 300
_MOST_UNCLOSED_NAMES = 20
_LONGEST_FIELD = 8_000

_ROOT = re.compile(r"(?i)<(?:\w+:)?(rss|rdf|feed|urlset|sitemapindex|html|opml)(?:\s[^<>]*)?/?>")
_ENTRY_NAME = {"rss": "item", "rdf": "item", "feed": "entry", "urlset": "url"}
_NOT_A_FEED = {
    "html": "it is a web page, not a feed",
    "sitemapindex": "it is a list of sitemaps; use the news sitemap that it lists",
    "opml": "it is an OPML list of feeds, not a feed",
}
_OPAQUE = r"!\[CDATA\[.*?(?:\]\]>|\Z)|!--.*?(?:-->|\Z)"
_ENTRY_TAGS = {
    name: re.compile(rf"(?s)<(?:{_OPAQUE}|(/?)(?:atom:)?{name}(?:\s[^<>]*)?(?<!/)>)")
    for name in _ENTRY_NAME.values()
}
_START_TAG = re.compile(rf"(?s)<(?:{_OPAQUE}|([A-Za-z][\w:.-]*+)([^<>]*+)>)")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_ATTRIBUTE = re.compile(r"""\s([A-Za-z][\w:.-]*+)\s*+=\s*+(?:"([^"]*)"|'([^']*)')""")
# Old feeds declare single characters, such as nbsp. Anything more could expand without bound.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY(?!\s+\w+\s+["'](?:&#\w+;|[^&%"'])["'])""")
_NOT_XML = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_WRAPPERS = frozenset({"channel", "news"})
# Their titles and descriptions are those of an attachment, not of the article.
_ATTACHMENT_PREFIXES = frozenset({"media", "image", "video", "itunes"})


@dataclass(frozen=True, slots=True)
class Document:
    kind: str
    """rss, rdf, feed or urlset."""
    head: str
    """From the root's start tag up to the first entry."""
    entries: list[str]


@dataclass(slots=True)
class Element:
    name: str
    """In lower case, without its prefix."""
    raw_attributes: str
    raw_content: str

    @property
    def attributes(self) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.raw_attributes)
        return {name.lower(): _unescaped(double or single) for name, double, single in found}

    @property
    def text(self) -> str:
        """The content with one level of escaping undone. Tags inside it stay as text."""
        if "<![" not in self.raw_content:
            return _unescaped(self.raw_content).strip()
        parts = _CDATA.split(self.raw_content)
        parts[::2] = map(_unescaped, parts[::2])
        parts[1::2] = map(_legal, parts[1::2])
        return "".join(parts).strip()


def split_document(text: str) -> Document:
    """Raises FeedError if the text is no feed, or is past a limit."""
    if not text or text.isspace():
        raise FeedError("it is empty")
    if not (root := _ROOT.search(text)):
        raise FeedError("it is not RSS, Atom or a news sitemap")
    kind = root[1].lower()
    if kind in _NOT_A_FEED:
        raise FeedError(_NOT_A_FEED[kind])
    if _EXPANDING_ENTITY.search(text, 0, root.start()):
        raise FeedError("the feed defines its own XML entities, which are not expanded")
    entries: list[str] = []
    first = start = None
    for tag in _ENTRY_TAGS[_ENTRY_NAME[kind]].finditer(text, root.end()):
        if tag[1] is None:
            continue
        # The next entry ends one that was left open. One cut off by the end of the body is lost.
        if start is not None:
            entries.append(text[start : tag.start()])
            if len(entries) > MAX_ITEMS:
                raise FeedError(f"the feed has more than {MAX_ITEMS:,} items")
        start = None if tag[1] else tag.start()
        first = first or tag.start()
    if start is not None and not entries:
        raise FeedError("the feed is cut off in its first item")
    return Document(kind, text[root.start() : first], entries)


def elements(fragment: str) -> Iterator[Element]:
    """The element that opens an entry or a head, without content, then each of its children."""
    unclosed: set[str] = set()
    position = 0
    for _ in range(_MOST_FIELDS):
        tag = _START_TAG.search(fragment, position)
        if tag is None or len(unclosed) > _MOST_UNCLOSED_NAMES:
            return
        is_first, position = position == 0, tag.end()
        if not (full_name := tag[1]):
            continue
        prefix, _, name = full_name.lower().rpartition(":")
        content = ""
        if not (is_first or name in _WRAPPERS or tag[2].endswith("/") or full_name in unclosed):
            if (end := _closing_tag(fragment, full_name, position)) < 0:
                unclosed.add(full_name)
            else:
                content, position = fragment[position:end], end
        if prefix not in _ATTACHMENT_PREFIXES:
            yield Element(name, tag[2][:_LONGEST_FIELD], content[:_LONGEST_FIELD])


def _closing_tag(fragment: str, name: str, position: int) -> int:
    while (end := fragment.find(f"</{name}", position)) >= 0:
        position = end + len(name) + 2
        if fragment[position : position + 1] in "> \t\r\n":
            break
    return end


def well_formed(name: str, attributes: dict[str, str], text: str) -> str:
    """An element that any XML parser accepts."""
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{html.escape(text, quote=False)}</{name}>"


def _unescaped(text: str) -> str:
    return _legal(unescape(text))


def _legal(text: str) -> str:
    if text.isprintable():
        return text
    return _NOT_XML.sub("", text).replace("\x0b", " ").replace("\x0c", " ")
