"""A feed's whole text, checked against the limits and made fit for an XML parser."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from monitor.core.errors import FeedError
from monitor.sources.mending import (
    CDATA_MARK,
    UNCLOSED_MARK,
    hide_sections,
    mend_references,
    mend_tags,
    xml_characters,
)
from monitor.text.decode import decode_xml

MAX_ITEMS = 5_000
MAX_SIGNS = {"<": 500_000, "&": 2_000_000}

_ENTRY_NAMES = {"rss": "item", "rdf": "item", "feed": "entry", "urlset": "url"}
_NOT_FEEDS = {
    "sitemapindex": "it is a list of sitemaps; use the news sitemap that it lists",
    "opml": "it is an OPML list of feeds, not a feed",
    "html": "it is a web page, not a feed",
}
PREFIX = r"(?:[\w.-]++:)"
_ROOT = re.compile(rf"(?i)<{PREFIX}?({'|'.join(_ENTRY_NAMES | _NOT_FEEDS)})[\s/>]")
_ROOT_END = re.compile(rf"(?i)</{PREFIX}?(?:{'|'.join(_ENTRY_NAMES)})\s*>")
# Old feeds declare single characters, such as nbsp. Anything more could expand without bound.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY(?!\s+\w+\s+["'](?:&#\w+;|[^&%"'])["'])""")


@dataclass(frozen=True, slots=True)
class Document:
    is_sitemap: bool
    markup: str
    """The root element with a mark for each CDATA section. Entries have no prefix."""
    sections: list[str]
    entry_count: int
    """Parsers do not say how many entries they lost, so these are counted beforehand."""
    damage: tuple[str, ...]
    """A cause for each place where text was lost."""

    def xml(self, edit: Callable[[str], str] = str) -> str:
        """The whole document, after an edit that sees no CDATA section."""
        first, *others = edit(self.markup).split(CDATA_MARK)
        return "".join([first, *chain(*zip(self.sections, others, strict=False))])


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
    starts = [tag.start() for tag in re.finditer(rf"(?i)<{name}[\s/>]", markup)]
    if len(starts) > MAX_ITEMS:
        raise FeedError(f"the feed has more than {MAX_ITEMS:,} items")
    damage = []
    if starts and not ends and "</channel>" not in markup[starts[-1] :]:
        damage.append("the feed is cut off before its end")
        if f"</{name}>" not in markup[starts[-1] :]:
            markup = markup[: starts.pop()]
    damage += ["a CDATA section or a comment is not closed"] * markup.count(UNCLOSED_MARK)
    markup = markup.replace(UNCLOSED_MARK, "").replace("]]>", "").replace("<!", "&lt;!")
    return Document(kind == "urlset", mend_tags(markup, name), sections, len(starts), tuple(damage))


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
