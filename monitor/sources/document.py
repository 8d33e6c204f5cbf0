"""A feed's whole text, checked against the limits and made fit for an XML parser."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, groupby

from monitor.core.errors import FeedError
from monitor.core.hashing import key_of
from monitor.sources.mending import (
    CDATA_MARK,
    PREFIX,
    UNCLOSED_MARK,
    hide_sections,
    mend_references,
    mend_tags,
    xml_characters,
)
from monitor.sources.renaming import rename_for_feedparser
from monitor.text.decode import decode_xml

MAX_ITEMS = 5_000
MAX_SIGNS = {"<": 500_000, "&": 2_000_000}
# feedparser's time grows with the square of each of these.
MAX_CATEGORIES = 1_000
MAX_NAMESPACES = 200
MAX_BASE_CHARACTERS = 10_000

_ENTRY_NAMES = {"rss": "item", "rdf": "item", "feed": "entry", "urlset": "url"}
_NOT_FEEDS = {
    "sitemapindex": "it is a list of sitemaps; use the news sitemap that it lists",
    "opml": "it is an OPML list of feeds, not a feed",
    "html": "it is a web page, not a feed",
}
_ROOT = re.compile(rf"(?i)<{PREFIX}?({'|'.join(_ENTRY_NAMES | _NOT_FEEDS)})[\s/>]")
_ROOT_END = re.compile(rf"(?i)</{PREFIX}?(?:{'|'.join(_ENTRY_NAMES)})\s*>")
_CATEGORY_OR_ENTRY = re.compile(rf"(?i)<(?:{PREFIX}?(category|subject)|item|entry)[\s/>]")
_ENTRY_MARK = "\x02"
# Old feeds declare single characters, such as nbsp. Anything more could expand without bound.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY(?!\s+\w+\s+["'](?:&#\w+;|[^&%"'])["'])""")


@dataclass(frozen=True, slots=True)
class Document:
    is_sitemap: bool
    pieces: list[tuple[str, int | None]]
    """The text in order: each entry with its digest, and what lies between entries with None."""
    damage: tuple[str, ...]
    """A cause for each place where text was lost."""

    @property
    def digests(self) -> list[int]:
        return [digest for _, digest in self.pieces if digest is not None]

    def xml(self, without: Collection[int] = ()) -> str:
        """The document, less the entries that have these digests."""
        return "".join(text for text, digest in self.pieces if digest not in without)


def read_document(body: bytes, content_type: str = "") -> Document:
    """Raises FeedError if the body is no feed, or is past a limit."""
    for sign, most in MAX_SIGNS.items():
        if body.count(sign.encode()) > most:
            raise FeedError(f"the feed has more than {most:,} {sign} signs")
    text, sections = hide_sections(xml_characters(decode_xml(body, content_type)))
    kind, start = _root(text)
    del sections[: text.count(CDATA_MARK, 0, start)]
    ends = [end.end() for end in _ROOT_END.finditer(text, start)]
    name = _ENTRY_NAMES[kind]
    markup = _unprefixed(mend_references(text[start : max(ends, default=None)]), name)
    _check_limits(markup, name)
    markup, damage = (markup, []) if ends else _up_to_the_cut(markup, name)
    damage += ["a CDATA section or a comment is not closed"] * markup.count(UNCLOSED_MARK)
    markup = markup.replace(UNCLOSED_MARK, "").replace("]]>", "").replace("<!", "&lt;!")
    markup = mend_tags(markup, name)
    if kind != "urlset":
        markup = rename_for_feedparser(markup)
    return Document(kind == "urlset", _pieces(markup, name, sections), tuple(damage))


def _up_to_the_cut(markup: str, name: str) -> tuple[str, list[str]]:
    """The whole entries of a feed whose root never ends, and a cause if some may be missing."""
    last_entry = max(0, *(markup.rfind(f"<{name}{after}") for after in "> \t\r\n"))
    tail = markup[last_entry:]
    if "</channel>" in tail or markup.count("<") == 1:
        return markup, []
    whole = markup if f"</{name}>" in tail else markup[:last_entry]
    return whole, ["the feed is cut off before its end"]


def _pieces(markup: str, name: str, sections: list[str]) -> list[tuple[str, int | None]]:
    """The text with its CDATA sections put back, split where each entry starts and ends."""
    markup = re.sub(rf"(?i)<{name}[\s/>]", rf"{_ENTRY_MARK}\g<0>", markup)
    first, *others = re.sub(rf"(?i)</{name}\s*>", rf"\g<0>{_ENTRY_MARK}", markup).split(CDATA_MARK)
    text = "".join([first, *chain(*zip(sections, others, strict=False))])
    starts_entry = re.compile(rf"(?i)<{name}[\s/>]").match
    return [
        (piece, key_of(piece) if starts_entry(piece) else None) for piece in text.split(_ENTRY_MARK)
    ]


def _check_limits(markup: str, entry_name: str) -> None:
    if len(re.findall(rf"(?i)<{entry_name}[\s/>]", markup)) > MAX_ITEMS:
        raise FeedError(f"the feed has more than {MAX_ITEMS:,} items")
    runs = groupby(_CATEGORY_OR_ENTRY.findall(markup), key=bool)
    if any(is_category and len(list(run)) > MAX_CATEGORIES for is_category, run in runs):
        raise FeedError(f"an item of the feed has more than {MAX_CATEGORIES:,} categories")
    if len(set(re.findall(r"xmlns:[\w.-]+", markup))) > MAX_NAMESPACES:
        raise FeedError(f"the feed has more than {MAX_NAMESPACES:,} namespaces")
    bases = re.findall(r"""base\s*=\s*["']([^"'<]*)""", markup)
    # Relative bases may be nested, and then they add up.
    nested = "".join(base for base in bases if not base.startswith(("/", "http:", "https:")))
    if max(map(len, [nested, *bases])) > MAX_BASE_CHARACTERS:
        raise FeedError(f"the feed has more than {MAX_BASE_CHARACTERS:,} characters of xml:base")


def _root(text: str) -> tuple[str, int]:
    """The kind of feed and where it starts, past any warnings or HTML that a server put first."""
    cause = "it is not RSS, Atom or a news sitemap" if text.strip() else "it is empty"
    for root in _ROOT.finditer(text):
        if (kind := root[1].lower()) in _NOT_FEEDS:
            cause = _NOT_FEEDS[kind]
        elif _EXPANDING_ENTITY.search(text, 0, root.start()):
            raise FeedError("the feed defines its own XML entities, which are not expanded")
        # Web pages embed RDF for their licence.
        elif kind != "rdf" or "channel" in text or "<html" not in text:
            return kind, root.start()
        else:
            break
    raise FeedError(cause)


def _unprefixed(markup: str, entry_name: str) -> str:
    """The markup less the prefix of its entries, so that a prefix always marks a foreign name."""
    prefixes = Counter(re.findall(rf"<({PREFIX}?){entry_name}[\s>]", markup))
    if not prefixes or "" in prefixes:
        return markup
    own = prefixes.most_common(1)[0][0]
    markup = re.sub(r"""\sxmlns=("[^"<]*"|'[^'<]*')""", "", markup)
    return markup.replace(f"<{own}", "<").replace(f"</{own}", "</")
