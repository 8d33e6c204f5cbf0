"""Choosing the headline that names an event."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from monitor.core.share import Counted
from monitor.events.gravity import stem
from monitor.events.grouping import shipped_model
from monitor.events.importance import gravity_of
from monitor.events.lexicon import Array, unit
from monitor.events.tolls import TOLL_WORDS, read_toll
from monitor.text.normalise import words
from monitor.text.prefixes import SHORTEST_STEM

CANDIDATES = 40
# Below this gravity, a graver headline does not name an event any better.
BAD_NEWS = 1.0
SERIOUS_NEWS = 1.5
TYPICAL_WEIGHT = 1.5
TOLL_WEIGHT = 1.0
# The vectors of a country, its capital and its parties have at least this cosine.
RELATED_NAMES = 0.18


class Titled(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def url(self) -> str | None: ...


FetchTitles = Callable[[Collection[int]], Mapping[int, Titled]]
"""Gives headlines by their ids. A pruned one has an empty title."""


class Lead(NamedTuple):
    headline: Counted
    text: Titled

    @property
    def dead(self) -> float:
        """The toll of the news itself. That of an anniversary or a running total is 0."""
        return read_toll(self.text.title).dead if gravity_of(self.headline) >= SERIOUS_NEWS else 0


def lead_of(headlines: Sequence[Counted], fetch: FetchTitles) -> Lead | None:
    """A grave headline, with the highest toll, in the words that most of the others use.

    None if every title has been pruned.
    """
    ordered = sorted(headlines, key=lambda each: (-_badness(each), each.published, each.id))
    for start in range(0, len(ordered), CANDIDATES):
        some = ordered[start : start + CANDIDATES]
        found = fetch([headline.id for headline in some])
        if titled := [Lead(each, found[each.id]) for each in some if found[each.id].title]:
            return _best(titled)
    return None


def likeness(title: str, other: str) -> float:
    """How many of their words two titles share besides their tolls, from 0 to 1."""
    first, second = _stems(title, TOLL_WORDS), _stems(other, TOLL_WORDS)
    return len(first & second) / math.sqrt(len(first) * len(second) or 1)


def named_apart(title: str, other: str) -> bool:
    """Whether both name countries, capitals or parties, and none of one's goes with the other's."""
    cosines = _names(title) @ _names(other).T
    return bool(cosines.size and cosines.max() < RELATED_NAMES)


@lru_cache(maxsize=512)
def _names(title: str) -> Array:
    lexicon = shipped_model().lexicon
    rows = lexicon.rows(lexicon.terms(words(title)))
    return unit(lexicon.directions[rows[lexicon.names[rows]]].astype(np.float32))


def _best(candidates: Sequence[Lead]) -> Lead:
    stems = [_stems(each.text.title) for each in candidates]
    uses = Counter(word for title in stems for word in title)
    # Dividing by length sets back a title that joins two pieces of news.
    typical = [sum(uses[word] - 1 for word in title) / (len(title) or 1) ** 0.7 for title in stems]
    dead = [each.dead for each in candidates]
    scores = [
        _badness(each.headline)
        + TYPICAL_WEIGHT * its_typical / (max(typical) or 1)
        + TOLL_WEIGHT * its_dead / (max(dead) or 1)
        for each, its_typical, its_dead in zip(candidates, typical, dead, strict=True)
    ]
    return candidates[scores.index(max(scores))]


def _badness(headline: Counted) -> float:
    return max(gravity_of(headline), BAD_NEWS)


@lru_cache(maxsize=512)
def _stems(title: str, ignored: frozenset[str] = frozenset()) -> frozenset[str]:
    kept = (word for word in words(title) if len(word) >= SHORTEST_STEM and word not in ignored)
    return frozenset(map(stem, kept))
