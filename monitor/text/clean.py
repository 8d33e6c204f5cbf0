"""Titles made fit to show: markup and decoration go, the wording stays as it was written."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Collection

from monitor.text.decode import is_garbled
from monitor.text.normalise import normalise, words
from monitor.text.outlets import is_own_name, is_signature

MAX_TITLE_CHARACTERS = 1_000

# Only real HTML names: outlets also use <angle brackets> as quotation marks.
_INLINE = "a|abbr|b|bdi|bdo|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|u|wbr|o:p"
_BLOCK = (
    "article|audio|blockquote|body|br|center|d[dlt]|div|embed|figcaption|figure|h[1-6]|hr|html|"
    "iframe|img|li|[ou]l|p|picture|pre|section|source|t[dhr]|table|tbody|thead|time|video"
)
_INLINE_TAG = re.compile(rf"(?i)</?(?:{_INLINE})(?:\s[^<>]*)?/?>|<!\[CDATA\[|\]\]>")
_BLOCK_TAG = re.compile(
    rf"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</?(?:{_BLOCK})(?:\s[^<>]*)?/?>"
)
# With the semicolon only: html.unescape alone would turn "R&copy" into "R©".
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_ESCAPED_AGAIN = re.compile("&(?:amp;)+")
_SURROGATE = re.compile("[\ud800-\udfff]")
# The joiners stay inside emoji and Persian words, where they are spelling.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ufeff\ufffc\ufffe\uffff]|[\u200c\u200d](?:(?<!\\S.)|(?!\\S))"
)
_PRESENTATION_FORMS = re.compile("[\ufb50-\ufd3d\ufe70-\ufefc]+")

_MEDIA = frozenset(
    words("""
    فيديو فيديوهات فيديوغرافيك فيديوجراف صور صورة صوت إنفوغرافيك إنفوجرافيك إنفوغراف إنفوجراف
    بودكاست شاهد شاهدوا شاهدي video videos photo photos watch
    """)
)
# Attachments are tags in brackets only: "وثيقة: ..." in front cites a source.
_ATTACHMENTS = _MEDIA | frozenset(words("وثيقة وثائق وثيقتان"))
_MEDIA_PHRASES = frozenset(
    map(normalise, ["تقرير مصور", "تغطية مصورة", "فيديو غرافيك", "ألبوم صور", "بث مباشر"])
)
_CLITICS = re.compile("^و?(?:بال|ال)?")

_PAUSE = r"\.{2,}|…"
_FRONT = re.compile(
    rf"[(\[]([^()\[\]]{{2,40}})[)\]]|([^.:|/…]{{2,45}}?)\s*({_PAUSE}|[:|/]|[-–—]\s|\s[-–—])"
)
_BARE_TAG = re.compile(r"(?:بالفيديو|بالصور)(?: و(?:ب?ال)(?:فيديو|صور))? (?!و)")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]{2,40})[)\]]\.?$")
_TAIL = re.compile(rf"(?s:.*)(\s[-–—/+]\s|\s[-–—+]|[-–—]\s|\||{_PAUSE})")
_BYLINE = re.compile(r"(?:بقلم|كتبت?\s*[:/]|إعداد\s*[:/])[\s:/]*\S+(?: \S+){0,3}")
_DATELINE = re.compile(
    r"[^\s()]+(?: [^\s()]+){0,2}? ?(?:\(([^()]{2,25})\) ?[-–—:]|[-–—] ?([^:]{2,25}):) ?"
)
_LOOSE_START = re.compile(r"[\s.…:|/،\-–—]*")
_LOOSE_END = " |/+-–—:،"
_ANY_SIGN = re.compile(r"[(\[|:/…+\-–—]|\.\.|^بال")
_LONGEST_DECORATION = 60

# A dash after these joins two ends of a route or two sides of a match.
_PAIR_WORDS = frozenset(
    words("""
    طريق خط قطار رحلة رحلات مسار محور سكة جسر أنبوب مباراة لقاء مواجهة قمة ديربي كلاسيكو نهائي رالي
    """)
)
_SAUDI_ENDS = frozenset(words("جدة الدمام مكة المكرمة القصيم الطائف الخرج المنورة"))
_PREPOSITIONS = frozenset(words("في من إلى عن على قرب"))


def title_fault(raw: str) -> str | None:
    """Why a title must not be stored, if there is a reason."""
    if not raw.strip():
        return "the title is missing"
    if len(raw) > MAX_TITLE_CHARACTERS:
        return f"the title is longer than {MAX_TITLE_CHARACTERS:,} characters"
    if is_garbled(unescape(raw)):
        return "the title is garbled: it was saved or sent in the wrong encoding"
    return None


def unescape(text: str) -> str:
    """Undo one level of character references."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return text


def plain_text(markup: str) -> str:
    """One line of text from HTML, however many times it was escaped."""
    return _settle(markup, None)


def clean_title(raw: str, outlet_names: Collection[str] = ()) -> str:
    """The title without markup, outlet name, byline, dateline or media tag; empty if wordless."""
    title = _settle(raw, frozenset(outlet_names))
    return title if any(character.isalnum() for character in title) else ""


def _settle(text: str, outlet_names: frozenset[str] | None) -> str:
    # Taking one layer off can uncover another, and a clean title must stay as it is.
    while True:
        before, text = text, _without_markup(text)
        if outlet_names is not None and _ANY_SIGN.search(text):
            text = _without_front(_without_tail(text, outlet_names), outlet_names)
        if text == before:
            return text


def _without_markup(text: str) -> str:
    if "&" in text:
        text = _ESCAPED_AGAIN.sub("&", text)
    text = unescape(text)
    if "<" in text or "]]>" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return " ".join(_INVISIBLE.sub("", text).split())


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] != "#":
        return html.entities.html5.get(f"{name};", entity[0])
    code = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
    # Emoji often come as two references, one for each half of a surrogate pair.
    return chr(code) if 0xD800 <= code <= 0xDFFF else html.unescape(f"&{name};").strip("\ufffd")


def _is_media_tag(text: str, kinds: frozenset[str] = _MEDIA) -> bool:
    found = words(text)
    if " ".join(found) in _MEDIA_PHRASES:
        return True
    # الشاهد is a witness or a surname, and الصورة "the picture".
    return (
        bool(found)
        and not found[0].startswith("ال")
        and all(w in kinds or w == "و" or _CLITICS.sub("", w) in kinds for w in found)
    )


def _without_front(title: str, outlet_names: frozenset[str]) -> str:
    rest = ""
    if (front := _FRONT.match(title)) and _is_front_tag(front, title, outlet_names):
        rest = title[front.end() :]
    elif tag := _BARE_TAG.match(title):
        rest = title[tag.end() :]
    elif dateline := _DATELINE.match(title):
        agency = (dateline[1] or dateline[2]).strip(' «»"')
        if is_signature(agency, outlet_names) or (
            dateline[0].count("«") and is_own_name(agency, outlet_names)
        ):
            rest = title[dateline.end() :]
    loose = _LOOSE_START.match(rest)
    return rest[loose.end() if loose else 0 :] or title


def _is_front_tag(front: re.Match[str], title: str, outlet_names: frozenset[str]) -> bool:
    if front[1]:
        return _is_media_tag(front[1], _ATTACHMENTS)
    label, separator = front[2], front[3]
    if separator == "|" and (is_signature(label, outlet_names) or is_own_name(label, outlet_names)):
        return True
    # "صور: غارة على ..." may be news from Tyre, and "شاهد: رأيت ..." a witness speaking.
    if label == "صور" and _TYRE.search(title):
        return False
    if label == "شاهد" and separator == ":" and _TESTIMONY.match(title, front.end()):
        return False
    return _is_media_tag(label) or bool(_BYLINE.fullmatch(label) and " " in label)


_TYRE = re.compile("لبنان|الجنوب|غار[ةا]|إسرائيل|العدو|المدينة|بلدية")
_TESTIMONY = re.compile(r'\s*(?:["«“]|رأيت|سمعت|شاهدت|كنت|كنا|رأينا|سمعنا)')


def _without_tail(title: str, outlet_names: frozenset[str]) -> str:
    start = max(0, len(title) - _LONGEST_DECORATION)
    rest = ""
    if brackets := _BRACKETS.search(title, start):
        inside = brackets[1].strip()
        if _is_media_tag(inside, _ATTACHMENTS) or _BYLINE.fullmatch(inside):
            rest = title[: brackets.start()]
    if not rest and (tail := _TAIL.match(title, start)):
        head, separator, label = title[: tail.start(1)], tail[1].strip(), title[tail.end() :]
        if _is_tail_tag(head, separator, label.strip(), outlet_names):
            rest = head
    return rest.rstrip(_LOOSE_END + ".…" * bool(re.search(r"(\.\.|…|\.$)\s*$", rest))) or title


def _is_tail_tag(head: str, separator: str, label: str, outlet_names: frozenset[str]) -> bool:
    if _is_media_tag(label):
        return not (label == "صور" and separator in "-–—" and _joins_a_pair(head))
    if _BYLINE.fullmatch(label):
        return True
    if separator not in "-–—|":
        return False
    if is_signature(label, outlet_names):
        return True
    return is_own_name(label, outlet_names) and (separator == "|" or not _joins_a_pair(head))


def _joins_a_pair(head: str) -> bool:
    """Whether a dash after `head` is that of "طريق جدة - الرياض" rather than a signature's."""
    if re.search(r"\s[-–—]\s\S+( \S+)?$", head):
        return False
    *before, last = ["", "", "", *words(head)][-4:]
    if before[-1] in _PREPOSITIONS or last in _PAIR_WORDS:
        return False
    near = before if last in _SAUDI_ENDS else before[-1:]
    return any(_CLITICS.sub("", w) in _PAIR_WORDS or w[1:] in _PAIR_WORDS for w in near) or (
        last in _SAUDI_ENDS and len(head.split()) <= 2
    )
