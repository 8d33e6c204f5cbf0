"""The other spellings of a name, and the adjectives of a country. Every word here is normalised."""

from functools import cache
from itertools import islice, product
from pathlib import Path

from monitor.text.normalise import normalise, words
from monitor.text.prefixes import ARTICLE, SHORTEST_STEM

MOST_PHRASE_SPELLINGS = 16

_ADJECTIVE_ENDINGS = ("ي", "يه", "يا", "يان", "يون", "يين", "يات", "يتان", "يتين", "يو")
# A name that begins or ends with one of these is written both as one word and as two.
_FIRST_PARTS = ("عبد", "ابو", "بو", "بن", "كفر", "نيو")
_LAST_PARTS = ("الله", "الدين")
# After other words, الدين means the debt or the religion.
_BEFORE_DIN = frozenset(
    words(
        "صلاح نور عز زين سعد سيف شرف صفي محيي علاء جمال بهاء عماد حسام شمس خير نصر تقي كمال بدر نجم"
    )
)


def spellings(phrase: str) -> list[str]:
    """The usual spellings of a word or phrase, beginning with the one given."""
    ways = product(*(_name_spellings(name) for name in _names_in(phrase)))
    return [" ".join(way) for way in islice(ways, MOST_PHRASE_SPELLINGS)]


def adjectives(phrase: str) -> list[str]:
    """A country's adjective in every form, with and without the article."""
    countries = _countries()
    listed = countries.get(phrase) or countries.get(ARTICLE + phrase, [])
    forms = [
        form
        for word in listed
        for form in ([word[:-1] + end for end in _ADJECTIVE_ENDINGS] if word[-1] == "ي" else [word])
    ]
    return forms + [ARTICLE + form for form in forms]


def is_listed(word: str) -> bool:
    """Whether the tables have this word as a name, and not as an adjective."""
    return word in _countries() or (word in _groups() and not word.endswith(_ADJECTIVE_ENDINGS))


def is_compound(first: str, second: str) -> bool:
    """Whether two words are one name, which is also written with no space."""
    if f"{first} {second}" in _groups():
        return True
    # In بن عبد العزيز the last two words belong together.
    if " " in first + second or len(second) < SHORTEST_STEM or second.startswith(("عبد", "ابو")):
        return False
    return first in _FIRST_PARTS or second == "الله" or (second == "الدين" and first in _BEFORE_DIN)


def _names_in(phrase: str) -> list[str]:
    names: list[str] = []
    for word in phrase.split():
        if names and is_compound(names[-1], word):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _name_spellings(name: str) -> list[str]:
    listed = [name, *_listed(name)]
    return list(dict.fromkeys([*listed, *(way for each in listed for way in _respaced(each))]))


def _listed(name: str) -> list[str]:
    groups = _groups()
    for article in ("", ARTICLE) if name.startswith(ARTICLE) else ("",):
        if group := groups.get(name.removeprefix(article)):
            return [article + spelling for spelling in group]
    return []


def _respaced(name: str) -> list[str]:
    if " " in name:
        return [name.replace(" ", "")]
    cuts = [len(part) for part in _FIRST_PARTS if name.startswith(part)]
    cuts += [-len(part) for part in _LAST_PARTS if name.endswith(part)]
    halves = [(name[:cut], name[cut:]) for cut in cuts]
    return [" ".join(pair) for pair in halves if min(map(len, pair)) >= SHORTEST_STEM]


@cache
def _groups() -> dict[str, list[str]]:
    """Each listed spelling, with all those of its name."""
    rows = [*_lines("spellings.txt"), *_lines("countries.txt")]
    groups = [_split(part) for row in rows for part in row.split(":")]
    stems = [[word[:-1] for word in group if word.endswith("ي")] for group in groups]
    inflected = [[stem + end for stem in each] for each in stems for end in _ADJECTIVE_ENDINGS]
    names = [_split(row.split(":")[0]) for row in rows]
    # Names come last and win, because سورية is more often the country than the adjective.
    return {spelling: group for group in inflected + names for spelling in group}


@cache
def _countries() -> dict[str, list[str]]:
    rows = (map(_split, line.split(":")) for line in _lines("countries.txt"))
    return {name: derived for names, derived in rows for name in names}


def _lines(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _split(listed: str) -> list[str]:
    return list(filter(None, map(normalise, listed.split("،"))))
