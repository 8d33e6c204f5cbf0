"""Substitutions that keep feedparser and the XML parser out of their known traps."""

import html
import re
from collections.abc import Callable, Iterable

from monitor.text.clean import unescape

Substitution = tuple[str, str | Callable[[re.Match[str]], str]]

PREFIX = r"(?:[\w.-]++:)"
_ATTRIBUTES = r"""(?:\s*+[\w:.-]++(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?)*+\s*+"""
_HTML = "a|b|body|br|div|em|font|hr|i|img|p|span|strong"
_DATES = "pubdate|published|issued|date|created|publication_date|updated|modified"
_ENTRY = "(?:item|entry|url)"
_FIELD = f"{PREFIX}?(?:title|link|loc|guid|id|description|category|{_DATES})"
_PROSE = "title|description|summary|content|content:encoded"
_PEOPLE = "author|creator|publisher|webmaster|managingeditor"
_TEXT = r"(?:[^<]++|<!\[CDATA\[[^<\]]*+\]\]>)*+"
_FOREIGN = r"""xmlns=["'](?!["']|[^"'<>]{0,80}?(?i:atom|rss))"""
_PERMALINK = r"<(guid|id)(?![^<>]*permalink\s*=\s*.false)(?:\s[^<>]*)?(?<!/)>"

# XML forbids these characters. feedparser passes a NUL on, and the database refuses it.
CONTROLS: list[Substitution] = [
    ("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]", ""),
    ("[\x0b\x0c]", " "),
]

ESCAPES: list[Substitution] = [
    *CONTROLS,
    # feedparser reads a bare & in AT&T as the start of an entity, and adds a semicolon.
    (r"&(?!#?\w{1,31};)", "&amp;"),
    # feedparser raises on a reference to half an emoji, and XML lacks HTML's entities.
    (r"&(?!(?:amp|lt|gt|quot|apos);)#?\w+;(?:&#\w{1,8};)*+", lambda found: _spelt_out(found[0])),
    # A bracket that starts no markup is a sign or a quotation mark.
    ("<(?!/?[A-Za-z_]|[?!])", "&lt;"),
]

# These apply only to a feed that is not well formed.
TEXT_REPAIRS: list[Substitution] = [
    # An & or a < in a CDATA section is text already, and must not be escaped twice.
    (r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)|\]\]>", lambda m: html.escape(m[1] or "", quote=False)),
    *ESCAPES,
]

# These apply only to one that is still not, so its tags are at fault.
TAG_REPAIRS: list[Substitution] = [
    # A tag or a quotation that does not end would run on into the next entry.
    (rf"<(?!/?(?=[A-Za-z_]){_ATTRIBUTES}/?>)", "&lt;"),
    # After an unpaired HTML tag, feedparser can take a picture's title for the entry's.
    (rf"(?i)<(?=/?(?:{_HTML})[\s/>])", "&lt;"),
    # feedparser takes all that follows an open field for its text, up to the next entry's fields.
    (rf"(?i)<({_PROSE})(?:\s{_ATTRIBUTES})?>[^<]*+(?=</?{_ENTRY}>|<{_FIELD}\b)", r"\g<0></\1>"),
    # An entry that lacks its end tag could take the next one's link.
    (rf"(?is)<({_ENTRY})[\s>](?:(?!</?\1[\s>]).)*+(?=<\1[\s>])", r"\g<0></\1>"),
]

# feedparser keeps an element as it is written only if it does not know the name.
RENAMINGS: list[Substitution] = [
    # feedparser would take a foreign title or link for the entry's own, if it has no prefix.
    (rf"<(title|link)\s(?>[^<>]*?{_FOREIGN})[^<>]*+(?:(?<=/)>|>{_TEXT}</\1\s*>)", ""),
    # feedparser would resolve a GUID against xml:base, and the GUID identifies stored headlines.
    (rf"(?i){_PERMALINK}({_TEXT})</\1\s*>", r"<permalink>\2</permalink>"),
    # feedparser would parse every date, and let a time of modification overwrite <dc:date>.
    (rf"(?i)<(/?{PREFIX}?(?:{_DATES}))(?:\s{_ATTRIBUTES})?>", r"<\1_>"),
    # feedparser reads names and lists in quadratic time, and takes a page's body for content.
    (rf"(?i)</?(?:{PREFIX}?(?:{_PEOPLE}|keywords|tags)|body)(?=[\s/>])", r"\g<0>_"),
]


def substitute(text: str, table: Iterable[Substitution]) -> str:
    for pattern, replacement in table:
        text = re.sub(pattern, replacement, text)
    return text


def enclosed(text: str) -> str:
    """The text inside one more element, where a document type or a stray warning is harmless."""
    return "<document>" + re.sub(r"<\?xml\s[^<>]*>", "", text) + "</document>"


def _spelt_out(references: str) -> str:
    return html.escape(substitute(unescape(references), CONTROLS))
