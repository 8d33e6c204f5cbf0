"""The names and phrases that rose most in one set of titles over another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from monitor.core.query import Words
from monitor.core.share import z_score
from monitor.query.forms import forms_of
from monitor.reports.vocabulary import Vocabulary, Word
from monitor.text.normalise import normalise, strip_marks

MOST_TERMS = 10
MOST_WORDS = 4
MOST_SPELLINGS = 6
MIN_TITLES = 3
MIN_Z = 3.0
MIN_EARLIER_TITLES = 30
# A term that shares this much of its titles with a stronger one tells the same news.
SAME_NEWS = 0.6
# An adjective never opens a phrase. A noun does so at least this often.
OFTEN_OPENS = 0.25

_WORD_OR_BREAK = re.compile(r"[^\W\d_]+|[^\s\"«»“”]")

Key = tuple[str, ...]


class RisingTerm(NamedTuple):
    term: str
    query: str


@dataclass
class _Uses:
    """Where and how the words of a key were written."""

    titles: set[int] = field(default_factory=set)
    written: Counter[str] = field(default_factory=Counter)
    openings: int = 0


def rising_terms(titles: Sequence[str], earlier: Sequence[str]) -> list[RisingTerm]:
    """Nothing can be said to rise without enough earlier titles."""
    if len(earlier) < MIN_EARLIER_TITLES:
        return []
    now_written, earlier_written = (
        [_WORD_OR_BREAK.findall(strip_marks(title)) for title in each] for each in (titles, earlier)
    )
    vocabulary = Vocabulary(list(chain(*now_written)), chain(*earlier_written))
    read, read_earlier = (
        [[vocabulary.words[word] for word in title] for title in each]
        for each in (now_written, earlier_written)
    )
    now = Counter(key for words in read for key in {key for key, _ in _runs(words)})
    repeated = {key for key, count in now.items() if count >= MIN_TITLES}
    before = Counter(
        key for words in read_earlier for key in {key for key, _ in _runs(words)} & repeated
    )
    rise = {key: z_score(now[key], len(titles), before[key], len(earlier)) for key in repeated}
    risen = sorted((key for key in rise if rise[key] >= MIN_Z), key=lambda key: (-rise[key], key))
    uses = _uses_of(risen, read)
    terms = {key: uses[key] for key in risen if _stands_alone(key, uses[key], now, vocabulary)}
    worded: list[RisingTerm] = []
    for term in (_worded(terms[key], vocabulary) for key in _distinct(terms)):
        # The rule for foreign names may make one term a spelling of another.
        if not any(normalise(term.term) in forms_of(Words(other.term)) for other in worded):
            worded.append(term)
    return worded


def _runs(words: Sequence[Word]) -> Iterator[tuple[Key, int]]:
    """Each run of words that could be a term, and where it starts."""
    for start, first in enumerate(words):
        if not first.key or first.links:
            continue
        key: Key = ()
        for word in words[start : start + MOST_WORDS]:
            if not word.key or (key and word.has_particle):
                break
            key += (word.key,)
            if not word.links:
                yield key, start


def _uses_of(keys: Sequence[Key], titles: Sequence[Sequence[Word]]) -> dict[Key, _Uses]:
    uses, wanted = defaultdict[Key, _Uses](_Uses), set(keys)
    for number, words in enumerate(titles):
        for key, start in _runs(words):
            if key in wanted:
                run, use = words[start : start + len(key)], uses[key]
                use.titles.add(number)
                use.written[" ".join(word.bare for word in run)] += 1
                use.openings += not start or not words[start - 1].key or run[0].has_particle
    return uses


def _stands_alone(key: Key, use: _Uses, counts: Counter[Key], vocabulary: Vocabulary) -> bool:
    """A name, or words that open a phrase and that one of them is seldom seen without."""
    if len(key) == 1:
        return vocabulary.is_name(normalise(use.written.most_common(1)[0][0]))
    belong_together = any(counts[key] >= SAME_NEWS * counts[word,] for word in key if counts[word,])
    return belong_together and use.openings >= OFTEN_OPENS * use.written.total()


def _distinct(terms: dict[Key, _Uses]) -> list[Key]:
    """The first terms that tell different news. A phrase stands for words that seldom leave it."""
    chosen: list[Key] = []
    for term, use in terms.items():
        wholes = [
            other
            for other in terms
            if set(term) <= set(other) and len(terms[other].titles) >= SAME_NEWS * len(use.titles)
        ]
        key = max(wholes, key=len)
        where = terms[key].titles
        if all(len(where & terms[other].titles) < SAME_NEWS * len(where) for other in chosen):
            chosen.append(key)
        if len(chosen) == MOST_TERMS:
            break
    return chosen


def _worded(use: _Uses, vocabulary: Vocabulary) -> RisingTerm:
    """A word finds its other spellings by itself. A phrase in quotes needs each written out."""
    # A word with the stem of a name may be another word, as رياضي is beside الرياض.
    spellings = [
        written
        for written, _ in use.written.most_common(MOST_SPELLINGS)
        if " " in written or vocabulary.is_name(normalise(written))
    ]
    wanted: list[Words] = []
    for written in spellings:
        if not any(normalise(written) in forms_of(words) for words in wanted):
            wanted.append(Words(written, quoted=" " in written))
    query = " OR ".join(f'"{each.text}"' if each.quoted else each.text for each in wanted)
    return RisingTerm(spellings[0], query)
