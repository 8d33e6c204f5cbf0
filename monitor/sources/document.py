"""A feed's whole text, checked against the limits and for signs of damage."""

import re
from dataclasses import dataclass
from statistics import mode
from xml.parsers import expat

from monitor.core.errors import FeedError, NotAFeedError
from monitor.sources.mending import PREFIX, TAG_REPAIRS, TEXT_REPAIRS, enclosed, substitute
from monitor.text.decode import decode_xml

MAX_ITEMS = 5_000
MAX_SIGNS = {"<": 500_000, "&": 2_000_000}
# feedparser's time grows with the square of each of the next three counts.
MAX_CATEGORIES = 25_000
MAX_NAMESPACES = 200
MAX_BASE_CHARACTERS = 10_000

_NOT_FEEDS = {
    "<sitemapindex": "it is a list of sitemaps; use the news sitemap that it lists",
    "<opml": "it is an OPML list of feeds, not a feed",
    "<html": "it is a web page, not a feed",
    r"\S": "it is not RSS, Atom or a news sitemap",
    "": "it is empty",
}
# A section that reaches the start of another, or the end of the text, was left open.
# Scripts in a well-formed feed write the start of a section in a comment, after // or /*.
_CDATA = r"<!\[CDATA\[((?:[^<\]]++|\](?!\]>)|<(?!!\[CDATA\[)|(?<=[/*])<|(?<=[/*] )<)*+)(\]\]>)?"
_COMMENT = r"<!--((?:[^<-]++|-(?!->)|<(?!!--))*+)(-->)?"
# Old feeds declare single characters, such as nbsp. Any other entity could expand without bound.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY(?!\s+\w+\s+["'](?:&#\w+;|[^&%"'])["'])""")


@dataclass(frozen=True, slots=True)
class Document:
    xml: str
    is_sitemap: bool
    entry_count: int
    """How many entries its tags mark. A parser that returns fewer has lost some."""
    unclosed_sections: int
    is_well_formed: bool
    """Whether its tags are in order, whatever slips in escaping its text had."""
    is_cut_off: bool
    ends_inside_entry: bool


def read_document(body: bytes, content_type: str = "") -> Document:
    """Raises FeedError if the body is no feed, or is past a limit."""
    for sign, most in MAX_SIGNS.items():
        if body.count(sign.encode()) > most:
            raise FeedError(f"the feed has more than {most:,} {sign} signs")
    text, unclosed = _without_unclosed_sections(decode_xml(body, content_type))
    markup = re.sub(_CDATA, "", text)
    root = re.search(rf"(?i)<{PREFIX}?(rss|rdf|channel|feed|urlset)[\s/>]", markup)
    is_sitemap = root is not None and root[1] == "urlset"
    entry = "url" if is_sitemap else "(?:item|entry)"
    prefixes = re.findall(rf"(?i)<({PREFIX}?){entry}[\s/>]", markup)
    # A web page may embed RDF for its licence, or name a root in a script.
    if not root or (not prefixes and "<html" in markup.lower()):
        causes = (cause for sign, cause in _NOT_FEEDS.items() if re.search(f"(?i){sign}", text))
        raise NotAFeedError(next(causes))
    if _EXPANDING_ENTITY.search(markup):
        raise FeedError("the feed defines its own XML entities, which are not expanded")
    prefix = mode(prefixes) if prefixes and all(prefixes) else ""
    starts = prefixes.count(prefix)

    # An entry that lacks one of its two tags is still counted.
    *ended, tail = re.split(rf"(?i)</{re.escape(prefix)}{entry}\s*>", markup)
    *unended, tail = re.split(rf"(?i)<{re.escape(prefix)}{entry}[\s>]", tail)
    has_end = re.search(rf"(?i)</{PREFIX}?(?:rss|channel|rdf|feed|urlset)\b", tail)
    xml = enclosed(_unprefixed(text, prefix))
    if not (is_well_formed := _is_well_formed(xml)):
        xml = substitute(xml, TEXT_REPAIRS)
        is_well_formed = _is_well_formed(xml)
    is_cut_off = not (is_well_formed or has_end)
    inner = 0
    if not is_well_formed:
        xml = substitute(xml, TAG_REPAIRS)
    elif _has_two_links_or_starts(ended, f"{re.escape(prefix)}{entry}"):
        xml, inner = _without_inner_names(xml, entry)
    _check_limits(xml, starts - inner)
    return Document(
        xml=xml,
        is_sitemap=is_sitemap,
        entry_count=max(starts, len(ended)) - inner,
        unclosed_sections=unclosed,
        is_well_formed=is_well_formed,
        is_cut_off=is_cut_off,
        ends_inside_entry=is_cut_off and bool(unended),
    )


def _without_unclosed_sections(text: str) -> tuple[str, int]:
    """The text less its comments and the starts of unclosed sections, and how many those were.

    An unclosed section ends where a later one does, which gives one entry the link of another.
    """
    unclosed = 0

    def mend(section: re.Match[str]) -> str:
        nonlocal unclosed
        if section[2] or section[4]:
            return section[0] if section[2] else ""
        swallowed = section[1] or section[3] or ""
        unclosed += bool(swallowed.strip())  # Some outlets wrap a field twice, which loses nothing.
        return swallowed

    return re.sub(f"{_CDATA}|{_COMMENT}", mend, text), unclosed


def _unprefixed(text: str, prefix: str) -> str:
    """The text less the prefix of its entries, so that a prefix always marks a foreign name."""
    if not prefix:
        return text
    text = re.sub(r"""\sxmlns=("[^"<]*"|'[^'<]*')""", "", text)
    return text.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")


def _has_two_links_or_starts(entries: list[str], name: str) -> bool:
    """A quick test that spares most feeds the search for inner names."""
    start = re.compile(rf"<{name}[\s>]")
    parts = (start.split(entry) for entry in entries)
    return any(len(part) > 2 or part[-1].count("<link") > 1 for part in parts)


def _without_inner_names(xml: str, entry: str) -> tuple[str, int]:
    """Renames the links and entries inside an entry's fields, and counts those entries.

    feedparser would take an author's link, or a related article, for the entry's own.
    """
    data, parser = xml.encode(), expat.ParserCreate()
    names = re.compile(f"link|({entry})")
    places, inner = set(), 0
    depths = [0]  # For each open element: 0 outside entries, 1 for an entry, 2 for its fields.

    def start(name: str, _: object) -> None:
        nonlocal inner
        known, above = names.fullmatch(name), depths[-1]
        is_entry = bool(known and known[1])
        depths.append(1 if is_entry and above < 2 else above and above + 1)
        if known and above >= 2:
            places.add(parser.CurrentByteIndex)
            inner += is_entry

    def end(name: str) -> None:
        if depths.pop() > 2 and names.fullmatch(name):
            places.add(parser.CurrentByteIndex)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(data, True)
    tags = rf"</?(?:link|{entry})(?=[\s/>])".encode()
    return re.sub(tags, lambda tag: tag[0] + b"_" * (tag.start() in places), data).decode(), inner


def _is_well_formed(xml: str) -> bool:
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(xml, True)
    except (expat.ExpatError, UnicodeError):
        return False
    return True


def _check_limits(xml: str, entries: int) -> None:
    if entries > MAX_ITEMS:
        raise FeedError(f"the feed has more than {MAX_ITEMS:,} items")
    if len(re.findall(rf"(?i)<{PREFIX}?(?:category|subject)[\s/>]", xml)) > MAX_CATEGORIES:
        raise FeedError(f"the feed has more than {MAX_CATEGORIES:,} categories")
    if len(set(re.findall(r"xmlns:[\w.-]+", xml))) > MAX_NAMESPACES:
        raise FeedError(f"the feed has more than {MAX_NAMESPACES:,} namespaces")
    bases = re.findall(r"""base\s*=\s*["']([^"'<]*)""", xml)
    # Relative bases may be nested, and then they add up.
    nested = "".join(base for base in bases if not base.startswith(("/", "http:", "https:")))
    if max(map(len, [nested, *bases])) > MAX_BASE_CHARACTERS:
        raise FeedError(f"the feed has more than {MAX_BASE_CHARACTERS:,} characters of xml:base")
