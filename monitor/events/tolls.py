"""Reading how many a headline says were killed or hurt, and how strong an earthquake was."""

import re
from typing import Literal, NamedTuple

from monitor.text.normalise import fold, words
from monitor.text.numbers import NUMBER_WORDS
from monitor.text.prefixes import ARTICLE, BI, LI, WA, definite_prefixes, particles

TollKind = Literal["dead", "hurt", "magnitude", "other"]

MAX_MAGNITUDE = 10
# A number this large is a forecast or a population at risk.
MAX_TOLL = 1_000_000
# A toll this high is nearly always the total of a war or a year, so it gets a mark of its own.
MULTITUDE = 10_000
YEARS = range(1900, 2100)
# How many words may stand between "مقتل" and its number, as in "مقتل ما لا يقل عن 17".
MOST_WORDS_BETWEEN = 4
MOST_WORDS_A_NUMBER = 4

_TOKEN = re.compile(r"\d+(?:[.,٫٬]\d+)*|[^\W\d_]+|[?%$:]")
_THOUSANDS_MARK = re.compile(r"[.,٬](?=\d{3}(?!\d))")
_DECIMAL = re.compile(r"(\d{1,12})(?:[.,٫](\d{1,2}))?")
_PARTICLES = particles([WA], [BI, LI])
_PREFIXES = [*_PARTICLES, *definite_prefixes([WA], [BI, LI])]


def _forms(text: str) -> frozenset[str]:
    return frozenset(prefix + word for word in words(text) for prefix in _PREFIXES)


def _nouns(text: str) -> frozenset[str]:
    """Without particles: in "مقتل 5 وإصابة 9" the word after 5 is not what it counts."""
    return frozenset(article + word for word in words(text) for article in ("", ARTICLE))


def _values(spellings: dict[int, str]) -> dict[str, int]:
    return {form: value for value, text in spellings.items() for form in _forms(text)}


_HUNDREDS = {
    value * 100: f"{stem}مئة {stem}مائة"
    for value, stem in enumerate(words("ثلاث أربع خمس ست سبع ثمان تسع"), start=3)
}
_POWERS = {
    100: "مئة مائة",
    1000: "ألف ألفا آلاف",
    10**6: "مليون مليونا ملايين",
    10**9: "مليار مليارات",
}
_MULTIPLIERS = _nouns(" ".join(_POWERS.values()))
_VALUES = {
    **{particle + word: value for word, value in NUMBER_WORDS.items() for particle in _PARTICLES},
    **_values(_HUNDREDS),
    **_values({36: "عشرات", 300: "مئات", 2000: "ألفان ألفين ألفي"}),
    **_values(_POWERS),
}
_BY_THE_DOZEN = frozenset(words("بالعشرات بالمئات بالآلاف"))
_ELEVEN_STARTS = frozenset(words("أحد إحدى وأحد وإحدى"))

_DEAD = _nouns("""
    قتيل قتيلا قتيلة قتلى شهيد شهيدا شهيدة شهداء ضحية ضحايا وفاة وفيات جثة جثث جثمانا غريقا غرقى
    مفقود مفقودا مفقودين مفقودون
""")
_HURT = _nouns("جريح جريحا جريحة جرحى مصاب مصابا مصابين مصابون إصابة إصابات")
_TWO_DEAD = _forms("قتيلان قتيلين قتيلتان قتيلتين شهيدان شهيدين شهيدتان جثتان جثتين ضحيتان")
_TWO_HURT = _forms("جريحان جريحين جريحتان مصابان إصابتان إصابتين")
_TWO_PEOPLE = frozenset(
    words("شخصين شخصان جنديين جنديان طفلين طفلان طفلتين رجلين امرأتين شابين ضابطين عاملين")
)
_KILLING = _forms("""
    مقتل مصرع استشهاد ارتقاء وفاة موت هلاك قتل يقتل تقتل قتلت يقتلون قتلوا استشهدوا غرق فقدان
    بحياة أرواح يقتلان قتلنا جثث جثامين يحصد تحصد مصرعهم حتفهم
""")
_MET_THEIR_END = (words("لقوا حتفهم"), words("لقوا مصرعهم"))
# With no object after it, قتلوا is passive.
_WERE_KILLED = frozenset(words("قتلوا استشهدوا ماتوا توفوا غرقوا"))
_NO_OBJECT = frozenset(["", *words("في خلال إثر جراء بعد بسبب منذ على أثناء قرب")])
_HURTING = _forms("إصابة جرح يصيب تصيب يجرح تجرح أصيب أصيبوا متنها تقل")
_TOTALS = _forms("حصيلة")
_RISING_TO = _forms("إلى تتجاوز يتجاوز تجاوزت تتخطى يتخطى تبلغ يبلغ بلغ بلغت تناهز يناهز")
_QUALIFIERS = _forms("ما لا يقل عن أكثر من نحو حوالي قرابة زهاء يزيد على يقرب") | {ARTICLE, BI}
_PEOPLE = frozenset(words("شخص شخصا أشخاص آخرين آخرون"))
_THINGS = _forms("""
    عام عاما أعوام سنة سنوات سنين شهر شهرا أشهر أسبوعا أسابيع يوم يوما أيام ساعة ساعات دقيقة دقائق
    دولار دولارا دولارات يورو ريال ريالا دينار جنيه درهم ليرة مئة مائة متر مترا أمتار كيلومترا كم
    كيلومتر كيلومترات طن طنا رأس ميغاواط برميل منزل منزلا منازل خيمة سيارة سيارات وظيفة وظائف
    جائزة جوائز ميدالية ميداليات ذهبية نقطة نقاط مقعدا مقاعد صوتا
""") | {"%", "$"}
_PER_CENT = (words("في المئة"), words("في المائة"))
_QUAKES = _forms("زلزال زلزالا زلزالان زلازل هزة هزات ريختر")
_STRENGTH = _forms("قوة قوته قوتها شدة شدته شدتها درجة درجات ريختر")

TOLL_WORDS = _DEAD | _HURT | _PEOPLE | _QUALIFIERS | _forms("مقتل مصرع أقل عشرات مئات قتلى جرحى")
"""The words around a toll, which the reports of any two disasters share."""

_STARTS = frozenset([*_VALUES, *_ELEVEN_STARTS, *_TWO_DEAD, *_TWO_HURT, *_TWO_PEOPLE])


class Toll(NamedTuple):
    """The largest number of each kind in a headline, or 0.

    The missing count with the dead, and those on board with the hurt.
    """

    dead: float = 0
    hurt: float = 0
    magnitude: float = 0


def read_toll(title: str) -> Toll:
    return take_numbers(title)[1]


def take_numbers(title: str) -> tuple[list[str], Toll]:
    """A title's folded words, with each number replaced by a mark such as "#dead", and its toll.

    The noun that a toll counts goes with it, so "قتيلان" and "300 قتيل" leave the same words.
    """
    tokens = _TOKEN.findall(fold(title))
    kept: list[str] = []
    largest: dict[str, float] = {}
    end = 0
    starts = [at for at, token in enumerate(tokens) if token in _STARTS or token[0].isdigit()]
    for at in starts:
        if at < end or not (number := _number(tokens, at)):
            continue
        kept += tokens[end:at]
        value, end = number
        counted = _counted(tokens, at, end, value)
        if counted in ("dead", "hurt") and _is_counted_noun(tokens[end : end + 1]):
            end += 1
        kept.append(f"#{counted}")
        if counted != "other" and value >= MULTITUDE:
            kept.append("#multitude")
        largest[counted] = max(value, largest.get(counted, 0))
    largest.pop("other", None)
    return kept + tokens[end:], Toll(**largest)


def _is_counted_noun(following: list[str]) -> bool:
    return any(word in _DEAD or word in _HURT or word in _PEOPLE for word in following)


def _number(tokens: list[str], at: int) -> tuple[float, int] | None:
    """The value of the number that starts here, and where it ends."""
    first, end = tokens[at], at + 1
    if first in _TWO_DEAD or first in _TWO_HURT or first in _TWO_PEOPLE:
        return 2, end
    if first in _ELEVEN_STARTS:
        return (11, end + 1) if _VALUES.get("".join(tokens[end : end + 1])) == 10 else None
    value = _VALUES.get(first) or _from_digits(first)
    for word in tokens[end : end + MOST_WORDS_A_NUMBER]:
        more = _VALUES.get(word, 0)
        if more and word.startswith(WA) and first in _VALUES and _continues(value, more):
            value += more
        elif more == 10 and value % 100 < 10:
            value += 10
        elif word in _MULTIPLIERS and value < more:
            value *= more
        else:
            break
        end += 1
    return value, end


def _continues(value: float, more: int) -> bool:
    """Whether they join: "خمسة وعشرون" is one number, but "خمسة وعشرات الجرحى" is two."""
    if more >= 100:
        return value % 1000 == 0 and more < value
    return value % 100 == 0 or (value % 100 < 10 and more in range(20, 100, 10))


def _from_digits(digits: str) -> float:
    """The value of "1,200" or "6,5"; 0 for a date or a code."""
    number = _DECIMAL.fullmatch(_THOUSANDS_MARK.sub("", digits))
    return float(f"{number[1]}.{number[2] or 0}") if number else 0


def _counted(tokens: list[str], at: int, end: int, value: float) -> TollKind:
    """What the number in `tokens[at:end]` counts."""
    before, after = tokens[max(0, at - MOST_WORDS_BETWEEN - 1) : at], tokens[end : end + 3]
    noun = after[0] if after else ""
    if value >= MAX_TOLL:
        return "other"
    if tokens[at] in _TWO_DEAD:
        return "dead"
    if tokens[at] in _TWO_HURT:
        return "hurt"
    if noun in _DEAD:
        return "dead"
    if noun in _HURT:
        return "hurt"
    while before and before[-1] in _QUALIFIERS:
        before.pop()
    previous = before[-1] if before else ""
    is_strength = noun in _STRENGTH or previous in _STRENGTH or (value % 1 and noun not in _THINGS)
    if is_strength and value < MAX_MAGNITUDE and not _QUAKES.isdisjoint(tokens):
        return "magnitude"
    is_amount = noun in _THINGS or after[:2] in _PER_CENT or value % 1
    if is_amount or (value in YEARS and noun not in _PEOPLE and previous not in _KILLING):
        return "other"
    _, verb, following = [*after, "", "", ""][:3]
    if after[1:] in _MET_THEIR_END or (verb in _WERE_KILLED and following in _NO_OBJECT):
        return "dead"
    if previous in _KILLING or (previous in _DEAD and tokens[at] in _BY_THE_DOZEN):
        return "dead"
    if previous in _HURTING or (previous in _HURT and tokens[at] in _BY_THE_DOZEN):
        return "hurt"
    if previous in _RISING_TO:
        for word in reversed(tokens[:at]):
            if (bare := word.removeprefix(WA)) in _HURT:
                return "hurt"
            if word in _DEAD or bare in _DEAD:
                return "dead"
        if not _TOTALS.isdisjoint(tokens[:at]):
            return "dead"
    if noun in _PEOPLE or noun in _QUALIFIERS:
        for word in after[1:]:
            if word in _KILLING or (word in _DEAD and noun in _PEOPLE):
                return "dead"
            if word in _HURTING or word in _HURT:
                return "hurt"
    return "other"
