"""Reading headlines as terms and vectors. A term is the number that stands for a word's stem."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from monitor.core.resources import MODELS
from monitor.events.tolls import TOLL_WORDS
from monitor.text.names import NAMES, NATIONALITIES
from monitor.text.normalise import words
from monitor.text.prefixes import without_article

Array = NDArray[Any]

TERMS_A_HEADLINE = 24
TERM_LIMIT = 2**27
"""Terms are below this. Term 0 fills the places that a short headline leaves empty."""
SPARE_ROWS = 1_024
"""Random vectors that unknown terms share out, so that a new name still tells events apart."""
SHIPPED_WEIGHTS = MODELS / "events.npz"
IN_TITLE, IN_SUMMARY = 1, 2
EMPHASIS = np.array([0, 1, 0.6, 1.6], np.float32)
"""How much a term counts, by where it stands: nowhere, in the title, in the summary or in both."""

_SUMMARY_CHARACTERS = 300
_ARABIC_LETTER = re.compile("[ء-ي]")
_ENDING = re.compile("(?<=...)(?:يات|يون|يين|ات|ون|ين|ها|هم|يه|يا|ه|ي|ا)$")


def light_stem(word: str) -> str:
    """A folded word less its article and its ending."""
    return _ENDING.sub("", without_article(word))


def word_keys(folded: Sequence[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, folded)), np.uint32, len(folded))


def is_usual_word(folded: str) -> bool:
    """Whether the shipped model met a word in its training."""
    keys, key = _shipped_keys(), crc32(folded.encode())
    place = bisect_left(keys, key)
    return place < len(keys) and keys[place] == key


@cache
def _shipped_keys() -> memoryview:
    """They are searched in place, because a set of them would take 15 MB."""
    with np.load(SHIPPED_WEIGHTS) as arrays:
        return memoryview(arrays["keys"])


def unit(vectors: Array) -> Array:
    """Vectors scaled to length one along the last axis. A zero vector stays zero."""
    lengths: Array = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / (lengths[..., None] + np.float32(1e-9))


@dataclass(frozen=True)
class Lexicon:
    """The known words. Each table has a row for each known term, and then the spare rows."""

    keys: Array
    """The sorted keys of the known words."""
    key_terms: Array
    directions: Array
    """Each term's unit vector, in bytes of 1/127."""
    weights: Array
    """The learnt length of each term's vector: how much it says about the event."""
    rarities: Array
    """Each term's inverse document frequency in the training texts."""

    @cached_property
    def names(self) -> Array:
        """Which rows are those of a country, a capital or a party."""
        return self._rows_among(NAMES | NATIONALITIES)

    @cached_property
    def happenings(self) -> Array:
        """Which rows may say what has happened: all but the names and the words of a toll."""
        return ~(self.names | self._rows_among([*TOLL_WORDS, *map(str, range(1_000))]))

    def _rows_among(self, folded: Iterable[str]) -> Array:
        known = np.arange(len(self.weights) - SPARE_ROWS)
        return np.pad(np.isin(known, self.terms(list(folded))), (0, SPARE_ROWS))

    def rows(self, terms: Array) -> Array:
        known = len(self.weights) - SPARE_ROWS
        return np.where(terms < known, terms, known + terms % SPARE_ROWS)

    def read(self, titles: Sequence[str], summaries: Sequence[str]) -> tuple[Array, Array]:
        """Each headline's weightiest terms, the weightiest first, and where each one stands."""
        texts = [*titles, *(summary[:_SUMMARY_CHARACTERS] for summary in summaries)]
        # In another language, even "the" would count as a rare word and join unrelated news.
        read = [words(text) if _ARABIC_LETTER.search(text) else [] for text in texts]
        text_of_word = np.repeat(np.arange(len(read)), list(map(len, read)))
        part, owner = np.divmod(text_of_word, len(titles))
        pairs, which = np.unique(
            owner * TERM_LIMIT + self.terms(list(chain.from_iterable(read))), return_inverse=True
        )
        places = np.zeros(len(pairs), np.uint8)
        places[which[part == 0]] |= IN_TITLE
        places[which[part == 1]] |= IN_SUMMARY
        owner, terms = np.divmod(pairs, TERM_LIMIT)
        order, rank = best_first(owner, EMPHASIS[places] * self.weights[self.rows(terms)])
        kept, rank = order[rank < TERMS_A_HEADLINE], rank[rank < TERMS_A_HEADLINE]
        table = np.zeros((2, len(titles), TERMS_A_HEADLINE), np.int32)
        table[:, owner[kept], rank] = terms[kept], places[kept]
        return table[0], table[1]

    def vectors(self, terms: Array, places: Array) -> Array:
        """The unit vectors of each title, and of each title together with its summary."""
        rows = self.rows(terms)
        parts = np.stack([places & IN_TITLE > 0, places & IN_SUMMARY > 0], axis=1)
        weights = parts * self.weights[rows][:, None]
        sums = unit(weights @ self.directions[rows].astype(np.float32))
        sums[:, 1] = unit(sums.sum(axis=1))
        return sums

    def weighings(self, terms: Array, places: Array) -> Array:
        """Terms by rarity and by weight, each in the title and in all the text; then the names."""
        rows = self.rows(terms)
        scopes = (places & IN_TITLE).astype(np.float32), EMPHASIS[places]
        tables = self.rarities[rows], self.weights[rows]
        weighed = [table * scope for table in tables for scope in scopes]
        return np.stack([*weighed, self.names[rows] * scopes[1]])

    def terms(self, folded: Sequence[str]) -> Array:
        """The term of each word. An unknown stem gets a term of its own, by its hash."""
        terms, known = self._look_up(word_keys(folded))
        unknown = np.flatnonzero(~known)
        keys = word_keys([light_stem(folded[at]) for at in unknown.tolist()])
        stems, known = self._look_up(keys)
        first = len(self.weights)
        terms[unknown] = np.where(known, stems, first + keys % (TERM_LIMIT - first))
        return terms

    def _look_up(self, keys: Array) -> tuple[Array, Array]:
        # A search for sorted keys stays in the processor's cache, and is several times quicker.
        distinct, which = np.unique(keys, return_inverse=True)
        at = (np.searchsorted(self.keys, distinct) % len(self.keys))[which]
        return self.key_terms[at].astype(np.int64), self.keys[at] == keys


def best_first(groups: Array, scores: Array) -> tuple[Array, Array]:
    """For items sorted by group: their order by falling score within it, and their ranks then."""
    # Sorting whole numbers that pack the group, the score and the position is the quickest way.
    falling = (2**24 / (2 + scores)).astype(np.int64)
    order = np.sort((groups << 48) + (falling << 24) + np.arange(len(groups))) % 2**24
    sizes = np.bincount(groups)
    return order, np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups]
