"""The written forms that the words of a query find, in the index and in a text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from monitor.core.query import Query, Words, words_in
from monitor.query.spellings import adjectives, spellings
from monitor.query.transliteration import guessed_spellings
from monitor.text.normalise import is_arabic, normalise, words
from monitor.text.prefixes import ARTICLE, BI, LI, SHORTEST_STEM, WA, attach, particles

MOST_WORDS_INFLECTED = 4
_PRONOUNS = ("ها", "هم", "هما", "نا")
_COMMON_PARTICLES = particles([WA], [BI, LI])
# A word as it is written, with its diacritics and the invisible marks inside it.
_WRITTEN_WORD = re.compile(r"[\w\u0610-\u061a\u064b-\u065f\u0670\u200b-\u200f]+")


class Match(NamedTuple):
    """Where a form was found, as the bounds of a slice."""

    start: int
    end: int
    form: str


@lru_cache(maxsize=1_024)
def forms_of(wanted: Words) -> frozenset[str]:
    """Every normalised word or phrase that counts as these words."""
    typed = normalise(wanted.text)
    if wanted.quoted:
        return frozenset(_inflected(typed))
    known = {form for spelling in spellings(typed) for form in _inflected(spelling)}
    # Guesses and adjectives are many, so they take only the particles that are common.
    others = {*guessed_spellings(typed), *adjectives(typed)}
    for prefix, form in product(_COMMON_PARTICLES, others):
        # The ال of ألماني is no article, so after ل it keeps its alef.
        known |= {attach(prefix, form), prefix + form}
    return frozenset(known)


def matches_in(query: Query | None, text: str) -> list[Match]:
    """Where a text holds the words that a query asks for, in order and never overlapping."""
    written = [
        (word, found) for found in _WRITTEN_WORD.finditer(text) for word in words(found.group())
    ]
    matches: list[Match] = []
    for first, after, form in runs_of(words_in(query), [word for word, _ in written]):
        start, end = written[first][1].start(), written[after - 1][1].end()
        if not matches or start >= matches[-1].end:
            matches.append(Match(start, end, form))
    return matches


def runs_of(wanted: Iterable[Words], text: Sequence[str]) -> Iterator[Match]:
    """Every match in some normalised words. Of those that begin together, the longest is first."""
    forms, longest = _all_forms(tuple(wanted))
    for start in range(len(text)):
        for end in range(min(start + longest, len(text)), start, -1):
            if (form := " ".join(text[start:end])) in forms:
                yield Match(start, end, form)


@lru_cache(maxsize=16)
def _all_forms(wanted: tuple[Words, ...]) -> tuple[frozenset[str], int]:
    forms = frozenset[str]().union(*map(forms_of, wanted))
    return forms, max((form.count(" ") + 1 for form in forms), default=0)


def _inflected(phrase: str) -> Iterator[str]:
    """The first word may carry particles (وبالرياض), and each of the first few the article.

    A word typed with the article matches only with it: الرياض does not find رياض.
    """
    parts = phrase.split()
    choices = [
        _word_forms(word, first=not place, alone=len(parts) == 1)
        if place < MOST_WORDS_INFLECTED and is_arabic(word)
        else [word]
        for place, word in enumerate(parts)
    ]
    return map(" ".join, product(*choices)) if parts else iter(())


def _word_forms(word: str, *, first: bool, alone: bool) -> list[str]:
    bases = [word]
    if not word.startswith(ARTICLE) or len(word) < len(ARTICLE) + SHORTEST_STEM:
        bases.append(ARTICLE + word)
        if alone and len(word) >= SHORTEST_STEM:
            # A final ة, folded to ه, is written ت before a pronoun.
            stem = word[:-1] + "ت" if word.endswith("ه") else word
            bases += [stem + pronoun for pronoun in _PRONOUNS]
            bases.append(word + "ا")  # The accusative: هجوماً.
    if not first:
        return bases
    forms = [prefix + base for prefix in particles() for base in bases]
    # After ل the article loses its alef, and also its ل before a stem that begins with one: للجنة.
    stems = [base.removeprefix(ARTICLE) for base in bases if base.startswith(ARTICLE)]
    return forms + [
        attach(prefix, ARTICLE + written)
        for prefix in particles()
        if prefix.endswith(LI)
        for stem in stems
        for written in {stem, stem.removeprefix(LI)}
    ]
