"""The words and pairs of words that rose most in one set of titles over another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from stop_words import get_stop_words

from monitor.reports.model import Term
from monitor.share import z_score
from monitor.text.normalise import fold, strip_marks

MOST_TERMS = 10
MIN_TITLES = 3
MIN_Z = 2.0
MIN_EARLIER_TITLES = 30
SHORTEST_WORD = 3
# A term that shares this much of its titles with a stronger one tells the same news.
SAME_NEWS = 0.7

_WORD_OR_BREAK = re.compile(r"[^\W\d_]+|\S")
_ARTICLE = re.compile("^(?:[وف]?(?:[بك]?ال|لل))(?=...)")
_STOP_WORDS = frozenset(map(fold, get_stop_words("arabic")))


def rising_terms(titles: Sequence[str], earlier: Sequence[str]) -> list[Term]:
    """Nothing can be said to rise without enough earlier titles."""
    if len(earlier) < MIN_EARLIER_TITLES:
        return []
    found_in: dict[str, set[int]] = defaultdict(set)
    spellings: Counter[tuple[str, str]] = Counter()
    for number, title in enumerate(titles):
        for key, written in _terms(title):
            found_in[key].add(number)
            spellings[key, written] += 1
    candidates = {key: where for key, where in found_in.items() if len(where) >= MIN_TITLES}
    before = Counter(
        key for title in earlier for key in candidates.keys() & {key for key, _ in _terms(title)}
    )
    rise = {
        key: z_score(len(where), len(titles), before[key], len(earlier))
        for key, where in candidates.items()
    }
    risen = sorted((key for key in rise if rise[key] >= MIN_Z), key=lambda key: (-rise[key], key))

    chosen: list[str] = []
    for key in risen:
        key = _fullest(key, risen, candidates)
        where = candidates[key]
        if all(len(where & candidates[other]) < SAME_NEWS * len(where) for other in chosen):
            chosen.append(key)
        if len(chosen) == MOST_TERMS:
            break
    usual_spelling = {key: written for (key, written), _ in reversed(spellings.most_common())}
    terms = [
        Term(
            term=usual_spelling[key],
            stories=len(candidates[key]),
            total=len(titles),
            expected=before[key] * len(titles) / len(earlier),
        )
        for key in chosen
    ]
    return sorted(terms, key=lambda term: term.expected - term.stories)


def _fullest(key: str, risen: list[str], found_in: dict[str, set[int]]) -> str:
    """A pair in place of one of its words, if the word seldom comes without it."""
    enough = SAME_NEWS * len(found_in[key])
    pairs = (other for other in risen if " " in other and key in other.split())
    return next((pair for pair in pairs if len(found_in[pair]) >= enough), key)


def _terms(title: str) -> Iterator[tuple[str, str]]:
    """Each word and each pair of neighbours: its spelling-blind key, and how it is written."""
    last_key = last_word = ""
    for word in _WORD_OR_BREAK.findall(strip_marks(title)):
        if key := _key(word):
            yield key, word
            if last_key:
                yield f"{last_key} {key}", f"{last_word} {word}"
        last_key, last_word = key, word


@lru_cache(maxsize=8_192)
def _key(word: str) -> str:
    folded = fold(word)
    return "" if len(folded) < SHORTEST_WORD or folded in _STOP_WORDS else _ARTICLE.sub("", folded)
