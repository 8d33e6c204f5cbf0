"""What outlets add around a headline: their name, bylines, datelines and media tags.

Each is also ordinary Arabic in another position, so text stays wherever there is doubt.
"""

import re

from monitor.text.normalise import normalise, words
from monitor.text.outlets import is_own_name, is_signature
from monitor.text.prefixes import ARTICLE, BI, WA, definite_prefixes

_LONGEST_DECORATION = 60

_MEDIA = frozenset(
    words("""
    فيديو فيديوهات فيديوغرافيك فيديوجراف صور صورة إنفوغرافيك إنفوجرافيك إنفوغراف إنفوجراف
    بودكاست شاهد شاهدوا شاهدي video videos photo photos watch
    """)
)
# These are tags only in brackets, because a title that starts "وثيقة:" cites a document.
_ATTACHMENTS = frozenset(words("وثيقة وثائق وثيقتان"))
# These are tags only beside a medium, as in "بالصوت والصورة" and "فيديو حصري".
_QUALIFIERS = _ATTACHMENTS | frozenset(words("و صوت حصري حصرية غراف غرافيك جراف جرافيك ألبوم"))
_MEDIA_PHRASES = frozenset(map(normalise, ["تقرير مصور", "تغطية مصورة", "بث مباشر"]))
_WIRE_SECTIONS = frozenset(words("عام سياسي اقتصادي رياضي ثقافي اجتماعي"))
_PREFIX = re.compile(f"^(?:{'|'.join(definite_prefixes([WA], [BI]))}|{WA}(?=فيديو|صور|وث))")

_ANY_SIGN = re.compile(r"[(\[|:/…+\-–—]|\.\.")
_PAUSE = r"\.{2,}|…"
_FRONT = re.compile(
    rf"[(\[]([^()\[\]]{{2,40}})[)\]]|([^.:|/…]{{2,45}}?) ?({_PAUSE}|[:|/]|[-–—] |(?<= )[-–—])"
)
_BARE_FRONT = re.compile(
    r"(?:بالفيديو|بالصور)(?: وب?ال(?:فيديو|صور))? (?!و |وب?ال)|[-–—|] ?(?=[\u0621-\u064a])"
)
_DATELINE = re.compile(
    r"[^\s()]{2,15}(?: [^\s()]{2,15})?? ?"
    r"(?:\(([^()]{2,25})\) ?[-–—:]|[-–—] ?([^:]{2,25}):|[-–—:] ?«([^»]{2,25})» ?[-–—:])"
)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]{2,40})[)\]]\.?$")
_TAIL = re.compile(rf".*( [-–—/+] | [-–—+]|[-–—] |\||{_PAUSE})")
_BYLINE = re.compile(r"(?:بقلم[ :/]|(?:كتبت?|إعداد) ?[:/])[ :/]*\S+(?: \S+){0,3}")
_FRONT_BYLINE = re.compile(rf"بقلم[ :/]+[^.:|…]{{5,30}}?(?:{_PAUSE}|[:|]| [-–—] )")
_LOOSE_START = re.compile(r"^[ .…:|/،\-–—]+")
_LOOSE_END = re.compile(rf"(?:[ |/+:،\-–—]|{_PAUSE}){{1,8}}$")

# A dash after one of these words joins the two ends of a route or the two sides of a match.
_PAIR_WORDS = frozenset(
    words("""
    طريق خط قطار رحلة رحلات مسار محور سكة جسر أنبوب مباراة لقاء مواجهة قمة ديربي كلاسيكو نهائي رالي
    """)
)
_ROUTE_ENDS = frozenset(
    words("جدة الدمام مكة المكرمة القصيم الطائف الخرج المنورة صيدا بيروت دبي الدوحة القاهرة")
)
_PREPOSITIONS = frozenset(words("في من إلى عن على قرب مع ل ب حسب بحسب وفق مدينة قضاء"))
_ABOUT_TYRE = re.compile("لبنان|الجنوب|غار[ةا]|قصف|شهيد|شهداء|إسرائيل|العدو|المدينة|بلدية")
_TESTIMONY = re.compile(r' ?(?:["«“]|رأيت|سمعت|شاهدت|كنت|كنا|رأينا|سمعنا)')


def undecorated(title: str, outlet_names: frozenset[str]) -> str:
    """A one-line title less one decoration from each end, unless nothing would be left."""
    if not (_ANY_SIGN.search(title) or title.startswith("بال")):
        return title
    if (end := _tail_start(title, outlet_names)) is not None:
        title = _LOOSE_END.sub("", title[:end]) or title
    if start := _front_end(title, outlet_names):
        title = _LOOSE_START.sub("", title[start:]) or title
    return title


def _is_media_tag(text: str, *, bracketed: bool = False) -> bool:
    found = words(text)
    if " ".join(found) in _MEDIA_PHRASES:
        return True
    # الشاهد is a witness or a surname, and الصورة is "the picture".
    if not found or found[0].startswith(("ال", "وال", "وف", "وص")):
        return False
    stems = {_PREFIX.sub("", word) for word in found}
    media = _MEDIA | _ATTACHMENTS if bracketed else _MEDIA
    return not stems.isdisjoint(media) and stems - media <= _QUALIFIERS


def _front_end(title: str, outlet_names: frozenset[str]) -> int:
    if (front := _FRONT.match(title)) and _is_front_tag(front, outlet_names):
        return front.end()
    if tag := _BARE_FRONT.match(title) or _FRONT_BYLINE.match(title):
        return tag.end()
    if dateline := _DATELINE.match(title):
        agency = dateline[1] or dateline[2] or dateline[3]
        is_quoted = "«" in dateline[0]
        if is_signature(agency, outlet_names) or (is_quoted and is_own_name(agency, outlet_names)):
            return dateline.end()
    return 0


def _is_front_tag(front: re.Match[str], outlet_names: frozenset[str]) -> bool:
    if front[1]:
        return _is_media_tag(front[1], bracketed=True)
    label, separator = front[2], front[3]
    if separator == "/" and normalise(label) in _WIRE_SECTIONS:
        return True
    if separator == "|" and (is_signature(label, outlet_names) or is_own_name(label, outlet_names)):
        return True
    # صور is also the city of Tyre, and شاهد a witness.
    if label == "صور" and _ABOUT_TYRE.search(front.string):
        return False
    if label == "شاهد" and separator == ":" and _TESTIMONY.match(front.string, front.end()):
        return False
    return _is_media_tag(label)


def _tail_start(title: str, outlet_names: frozenset[str]) -> int | None:
    start = max(0, len(title) - _LONGEST_DECORATION)
    if brackets := _BRACKETS.search(title, start):
        inside = brackets[1].strip()
        # Outlets also bracket names inside a sentence: "في حديث لـ(واس)".
        is_object = not _PREPOSITIONS.isdisjoint(words(title[: brackets.start()])[-1:])
        if not is_object and (
            _is_media_tag(inside, bracketed=True)
            or _BYLINE.fullmatch(inside)
            or is_signature(inside, outlet_names)
        ):
            return brackets.start()
    if tail := _TAIL.match(title, start):
        head, separator, label = title[: tail.start(1)], tail[1].strip(), title[tail.end() :]
        if _is_tail_tag(head, separator, label.strip(), outlet_names):
            return len(head)
    return None


def _is_tail_tag(head: str, separator: str, label: str, outlet_names: frozenset[str]) -> bool:
    is_dash = separator in "-–—"
    if label == "صور" and is_dash and (_joins_a_pair(head) or _ABOUT_TYRE.search(head)):
        return False
    if _is_media_tag(label) or _BYLINE.fullmatch(label):
        return True
    if not is_dash and separator != "|":
        return False
    if is_signature(label, outlet_names):
        return True
    return is_own_name(label, outlet_names) and not (is_dash and _joins_a_pair(head))


def _joins_a_pair(head: str) -> bool:
    """Whether a dash after `head` is that of "طريق جدة - الرياض" rather than a signature's."""
    if re.search(r" [-–—] \S+( \S+)?$", head):
        return False
    *before, last = ["", "", "", *words(head)][-4:]
    near = before if last in _ROUTE_ENDS else before[-1:]
    if before[-1] in _PREPOSITIONS:
        return False
    return (last in _ROUTE_ENDS and not before[-1]) or any(
        not _PAIR_WORDS.isdisjoint(
            (word, word[1:], _PREFIX.sub("", word), word.removeprefix(ARTICLE))
        )
        for word in near
    )
