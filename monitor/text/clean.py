"""Titles made fit to show: markup and decoration go, the wording stays as it was written."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Collection

from monitor.text.decorations import undecorated
from monitor.text.garbled import is_garbled

MAX_TITLE_CHARACTERS = 1_000
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# Only real HTML tags are removed, because outlets also use <angle brackets> as quotation marks.
_INLINE = "a|abbr|b|bdi|bdo|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|u|wbr|o:p"
_BLOCK = (
    "article|audio|blockquote|body|br|center|d[dlt]|div|embed|figcaption|figure|h[1-6]|hr|html|"
    "iframe|img|li|[ou]l|p|picture|pre|section|source|t[dhr]|table|tbody|thead|time|video"
)
_INLINE_TAG = re.compile(rf"(?i)</?(?:{_INLINE})(?:\s[^<>]*)?/?>|<!\[CDATA\[|\]\]>")
_BLOCK_TAG = re.compile(
    rf"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</?(?:{_BLOCK})(?:\s[^<>]*)?/?>"
)
# The semicolon is required, because html.unescape alone would turn "R&copy" into "R©".
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_ESCAPED_AGAIN = re.compile("&(?:amp;)+")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Zero-width joiners are kept inside emoji and Persian words, where they are part of the spelling.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ufeff\ufffe\uffff]|[\u200c\u200d](?:(?<!\\S.)|(?!\\S))"
)
_PRESENTATION_FORM = re.compile("[\ufb50-\ufd3d\ufe70-\ufefc]")


def title_fault(raw: str) -> str | None:
    """Why a title must not be stored, if there is a reason."""
    if not raw.strip():
        return "the title is missing"
    if len(raw) > MAX_TITLE_CHARACTERS:
        return f"the title is longer than {MAX_TITLE_CHARACTERS:,} characters"
    if is_garbled(unescape(raw)):
        return "the title is garbled: it was saved or sent in the wrong encoding"
    return None


def has_words(markup: str) -> bool:
    """Whether a text has a letter or a digit outside its tags."""
    text = plain_text(markup) if "<" in markup or "&" in markup else markup
    return any(map(str.isalnum, text))


def unescape(text: str) -> str:
    """Undo one level of character references."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if not text.isprintable() and _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return text


def plain_text(markup: str) -> str:
    """One line of text from HTML, however many times it was escaped."""
    return _settle(markup, None)


def clean_title(raw: str, outlet_names: Collection[str] = ()) -> str:
    """The title without markup, outlet name, byline, dateline or media tag; empty if wordless."""
    title = _settle(raw, frozenset(outlet_names))
    return title if any(map(str.isalnum, title)) else ""


def _settle(text: str, outlet_names: frozenset[str] | None) -> str:
    # Removing one decoration can uncover another, so cleaning repeats until nothing changes.
    while True:
        before, text = text, _without_markup(text)
        if outlet_names is not None:
            text = undecorated(text, outlet_names)
        if text == before:
            return text


def _without_markup(text: str) -> str:
    if "&" in text:
        text = _ESCAPED_AGAIN.sub("&", text)
    text = unescape(text)
    if "<" in text or "]]>" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] != "#":
        return html.entities.html5.get(f"{name};", entity[0])
    code = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
    # Emoji often come as two references, one for each half of a surrogate pair.
    return chr(code) if 0xD800 <= code <= 0xDFFF else html.unescape(f"&{name};").strip("\ufffd")
