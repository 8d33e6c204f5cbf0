"""The form in which two copies of one story are equal.

Word order, negations, prepositions of direction, names and numbers all stay: merging two stories
hides news, while failing to merge two copies only counts one twice.
"""

import re
from functools import lru_cache

from monitor.core.hashing import key_of
from monitor.text.normalise import fold, normalise, words
from monitor.text.numbers import NUMBER_WORDS
from monitor.text.prefixes import ARTICLE, BI, LI, WA, particles

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[?%$]|-(?<![^\s(]-)(?=\d)")
_THOUSANDS_OR_UPDATE_MARK = re.compile(r"[,٬](?<=\d.)(?=\d{3}(?!\d))|\((?:تحديث|تحيين|محدث)\)")
# A leading ب or ال is dropped even from a name, so that "في بغداد" and "ببغداد" agree.
_PREFIX = re.compile(f"^(?:{WA}(?={BI}?{ARTICLE}))?(?:{BI}|{ARTICLE})*(?=...)")

_BANNERS = frozenset(words("عاجل هام خاص حصري حصريا رسميا مباشر الآن breaking"))
# قد is not a filler, because before a present verb it means "may".
_FILLERS = frozenset(
    words("""
    في ب خلال لقد أن بأن أنه أنها الذي التي الذين هذا هذه
    عاجل جدا مروع مروعة هائل هائلة ضخم ضخمة عنيف عنيفة أليم مأساوي
    اليوم مدينة بمدينة محافظة بمحافظة منطقة بمنطقة
    """)
)
# People write these both apart from the next word and joined to it.
_JOINING_WORDS = frozenset([WA, LI, *words("عبد أبو")])

_PHRASES = {
    fold(phrase): fold(same)
    for phrase, same in {
        "الولايات المتحدة الأمريكية": "أمريكا",
        "الولايات المتحدة الأميركية": "أمريكا",
        "الولايات المتحدة": "أمريكا",
        "المملكة العربية السعودية": "السعودية",
        "على الأقل": "",
        "صباح اليوم": "اليوم",
        "مساء اليوم": "اليوم",
        "فجر اليوم": "اليوم",
        "بالقرب من": "قرب",
        "حادث سير": "حادث مروري",
        "في المئة": "%",
        "في المائة": "%",
        "بالمئة": "%",
        "بالمائة": "%",
    }.items()
}
_PHRASE = re.compile(rf"(?<![^\W\d_])({'|'.join(particles())})({'|'.join(_PHRASES)})(?![^\W\d_])")

_SPELLING_GROUPS = """
    امريك اميرك اميريك, ترامب ترمب, انجلتر انكلتر انغلتر, انجليز انكليز انغليز,
    كونغرس كونجرس, اوروب اورب, نتنياهو نتانياهو, اردوغان اردوجان, زيلينسكي زيلنسكي,
    غوتيريش جوتيريش غوتيريس, غوغل جوجل قوقل, هرمز هورمز, بنغلاديش بنجلاديش بنغلادش,
    مسوول مسيول, شوون شيون, تلفزيون تليفزيون, ديمقراط ديموقراط, ايبولا ابولا
"""
_SPELLINGS = {
    variant: words(group)[0]
    for group in _SPELLING_GROUPS.split(",")
    for variant in words(group)[1:]
} | {"ڤ": "ف", "پ": "ب", "گ": "غ", "چ": "ج"}
_SPELLING = re.compile("|".join(_SPELLINGS))

_SYNONYM_GROUPS = """
    مقتل مصرع, إصابة جرح, جرحى مصابين مصابون, جريحا مصابا, أشخاص شخصا, بعد إثر عقب,
    بسبب جراء نتيجة, ارتفاع صعود, انخفاض تراجع هبوط, تنخفض تتراجع تهبط, ينخفض يتراجع يهبط,
    يفتتح يدشن, تفتتح تدشن, افتتاح تدشين, انطلاق بدء, يدين يستنكر, تدين تستنكر,
    اعتقال توقيف, يبحث يناقش, تبحث تناقش, يبحثان يناقشان, حول بشأن, سوريا سورية, بن ابن,
    دولار دولارا دولارات, ريال ريالا ريالات, درجة درجات, مليون ملايين, مليار مليارات, ألف آلاف
"""

_COMPOUND_STARTS = {"احد", "احدي"} | {word for word, value in NUMBER_WORDS.items() if value < 10}
_UNITS = "|".join(sorted(_COMPOUND_STARTS))
_TENS = "|".join(word for word, value in NUMBER_WORDS.items() if 20 <= value < 100)
_COMPOUND = re.compile(rf"\b({_UNITS}) (?:عشره?|و ?({_TENS}))\b")


def story_of(clean_title: str) -> int:
    return key_of(story_signature(clean_title) or normalise(clean_title))


def story_signature(clean_title: str) -> str:
    """What is left of a headline without the choices of wording that do not change the story."""
    text = _THOUSANDS_OR_UPDATE_MARK.sub("", fold(clean_title))
    text = _PHRASE.sub(lambda match: match[1] + _PHRASES[match[2]], text)
    tokens = _TOKEN.findall(text)
    if not _COMPOUND_STARTS.isdisjoint(tokens):
        tokens = _TOKEN.findall(_COMPOUND.sub(_compound_number, text))
    start = next((at for at, token in enumerate(tokens) if token not in _BANNERS), 0)
    kept, prefix = [], ""
    for token in tokens[start:]:
        if token in _JOINING_WORDS:
            prefix += token
            continue
        if word := _canonical(prefix + token):
            kept.append(word)
        prefix = ""
    return " ".join([*kept, prefix]).strip() or text


def _compound_number(match: re.Match[str]) -> str:
    return str(NUMBER_WORDS.get(match[1], 1) + NUMBER_WORDS.get(match[2], 10))


@lru_cache(maxsize=2**14)
def _canonical(word: str) -> str:
    if word in _FILLERS:
        return ""
    if word in NUMBER_WORDS:
        return str(NUMBER_WORDS[word])
    if word[0] in (WA, BI, LI) and (word[1:] in NUMBER_WORDS or word[1:].isdigit()):
        return f"{word[0].strip(BI)} {NUMBER_WORDS.get(word[1:], word[1:])}".strip()
    if word.startswith((LI + LI, LI + ARTICLE)):
        return LI + _canonical(ARTICLE + word[word.index(LI, 1) + 1 :])
    stem = _stem(word)
    return _SYNONYMS.get(stem, stem)


def _stem(word: str) -> str:
    return _PREFIX.sub("", _SPELLING.sub(lambda variant: _SPELLINGS[variant[0]], word))


_SYNONYMS = {
    _stem(word): _stem(words(group)[0])
    for group in _SYNONYM_GROUPS.split(",")
    for word in words(group)
}
