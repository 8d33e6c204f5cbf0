"""The words and pairs of words that rose most in one set of titles over another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from monitor.core.report import Term
from monitor.core.share import z_score
from monitor.text.normalise import fold, strip_marks
from monitor.text.prefixes import without_article
from monitor.text.stop_words import STOP_WORDS

MOST_TERMS = 10
MIN_TITLES = 3
MIN_Z = 2.0
MIN_EARLIER_TITLES = 30
SHORTEST_WORD = 3
# A term that shares this much of its titles with a stronger one tells the same news.
SAME_NEWS = 0.7

_WORD_OR_BREAK = re.compile(r"[^\W\d_]+|\S")

Words = tuple[str, ...]


def rising_terms(titles: Sequence[str], earlier: Sequence[str]) -> list[Term]:
    """The terms that rose most. There are none if the earlier titles are too few to compare."""
    if len(earlier) < MIN_EARLIER_TITLES:
        return []
    now = Counter(chain.from_iterable(set(_keys(_words(title))) for title in titles))
    repeated = {key for key, count in now.items() if count >= MIN_TITLES and all(key)}
    before = Counter(
        chain.from_iterable(repeated.intersection(_keys(_words(title))) for title in earlier)
    )
    rise = {key: z_score(now[key], len(titles), before[key], len(earlier)) for key in repeated}
    risen = sorted((key for key in rise if rise[key] >= MIN_Z), key=lambda key: (-rise[key], key))

    found_in: dict[Words, set[int]] = {key: set() for key in risen}
    spellings: dict[Words, Counter[Words]] = defaultdict(Counter)
    for number, words in enumerate(map(_words, titles)):
        for key, written in zip(_keys(words), _singles_and_pairs(words), strict=True):
            if key in found_in:
                found_in[key].add(number)
                spellings[key][written] += 1
    terms = [
        Term(
            term=" ".join(spellings[key].most_common(1)[0][0]),
            stories=now[key],
            total=len(titles),
            expected=before[key] * len(titles) / len(earlier),
        )
        for key in _distinct(found_in)
    ]
    return sorted(terms, key=lambda term: term.expected - term.stories)


def _distinct(found_in: dict[Words, set[int]]) -> list[Words]:
    """The first terms that tell different news. A word mostly found in a pair gives way to it."""
    chosen: list[Words] = []
    for term, titles in found_in.items():
        pairs = (other for other in found_in if len(other) > 1 and set(term) < set(other))
        key = next((pair for pair in pairs if len(found_in[pair]) >= SAME_NEWS * len(titles)), term)
        where = found_in[key]
        if all(len(where & found_in[other]) < SAME_NEWS * len(where) for other in chosen):
            chosen.append(key)
        if len(chosen) == MOST_TERMS:
            break
    return chosen


def _words(title: str) -> list[str]:
    return _WORD_OR_BREAK.findall(strip_marks(title))


def _keys(words: Iterable[str]) -> Iterator[Words]:
    return _singles_and_pairs(list(map(_key, words)))


def _singles_and_pairs(words: Sequence[str]) -> Iterator[Words]:
    return chain(zip(words), pairwise(words))


@lru_cache(maxsize=16_384)
def _key(word: str) -> str:
    """A word without its spelling variants and article, or empty if it cannot be in a term."""
    folded = fold(word)
    return "" if len(folded) < SHORTEST_WORD or folded in STOP_WORDS else without_article(folded)
