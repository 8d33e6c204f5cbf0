"""How urgently a duty editor would want to hear of a headline, from 0 to 3.

A small convolution reads the words, with names hidden and numbers taken out. It gives a base score
and a slope for each kind of toll. The slopes are never negative, so a higher toll is never less
grave, and a slope near zero is how the model passes over a running total.
"""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from monitor.core.resources import MODELS
from monitor.events.tolls import Toll, take_numbers
from monitor.text.names import STAND_INS, join_phrases
from monitor.text.normalise import words
from monitor.text.prefixes import BI, LI, WA, definite_prefixes, particles

MAX_WORDS = 48
TITLES_AT_ONCE = 64
HARMLESS_MAGNITUDE = 4
# Higher tolls add little: most are running totals, and must not outweigh the words that say so.
HIGH_TOLL = 150
WEIGHT_ABOVE_HIGH_TOLL = 0.1

_PARTICLES = particles([WA], [BI, LI])
_PREFIX = "|".join([*definite_prefixes(), *reversed(_PARTICLES)])
_AFFIXES = re.compile(f"(?:{_PREFIX})(.{{3,}}?)(?:ات|ان|ون|ين|يه|ها|هم|[هيا]|)")
# Outlets call one side's dead martyrs, which must not make them graver.
_PLAIN_WORDS = {
    particle + loaded: particle + plain
    for loaded, plain in zip(
        words("شهيد شهيدا شهيدة شهداء استشهاد ارتقاء استشهدوا"),
        words("قتيل قتيلا قتيلة قتلى مقتل مقتل قتلوا"),
        strict=True,
    )
    for particle in [*_PARTICLES, *definite_prefixes()]
}


class GravityModel:
    def __init__(self, path: Path = MODELS / "gravity.npz") -> None:
        with np.load(path) as arrays:
            self._keys, self._vectors = arrays["keys"], arrays["vectors"]
            self._convolution, self._convolution_bias = arrays["convolution"], arrays["bias"]
            self._output, self._output_bias = arrays["output"], arrays["output_bias"]
            self._grade_starts = arrays["grade_starts"]

    def gravity(self, titles: Sequence[str]) -> list[float]:
        """The expected grade of each cleaned title."""
        starts = range(0, len(titles), TITLES_AT_ONCE)
        return [grade for at in starts for grade in self._grade(titles[at : at + TITLES_AT_ONCE])]

    def _grade(self, titles: Sequence[str]) -> list[float]:
        read, tolls = zip(*map(read_title, titles), strict=True)
        lengths = np.array([len(each) for each in read])
        ends = lengths.cumsum()
        vectors = self._vectors[self._rows(list(chain.from_iterable(read)))]

        # Each word is read with the one before it and the one after it, in its own title.
        before, after = np.roll(vectors, 1, axis=0), np.roll(vectors, -1, axis=0)
        before[ends - lengths] = after[ends - 1] = 0
        # The weights are whole numbers, so these sums are exact and no batch can change them.
        windows = np.hstack([before, vectors, after], dtype=np.float32)
        strongest = np.maximum.reduceat(windows @ self._convolution, ends - lengths)
        summed = np.add.reduceat(vectors, ends - lengths, dtype=np.float64)
        found = np.hstack(
            [np.maximum(strongest + self._convolution_bias, 0), summed / np.sqrt(lengths)[:, None]]
        )

        outputs = (found[:, None, :] * self._output).sum(axis=2) + self._output_bias
        slopes = np.logaddexp(0, outputs[:, 1:])
        scores = outputs[:, 0] + (slopes * toll_sizes(tolls)).sum(axis=1)
        chances = (1 + np.tanh((scores[:, None] - self._grade_starts) / 2)) / 2
        return [round(grade, 3) for grade in chances.sum(axis=1).tolist()]

    def _rows(self, read: list[str]) -> NDArray[np.intp]:
        """Each word's row. An unknown word has its stem's, or else the empty row 0, like a name."""
        rows = self._look_up(read)
        unknown = np.flatnonzero(rows == 0)
        rows[unknown] = self._look_up([stem(read[at]) for at in unknown.tolist()])
        return rows

    def _look_up(self, read: list[str]) -> NDArray[np.intp]:
        keys = word_keys(read)
        rows = self._keys[:-1].searchsorted(keys)
        return np.where(self._keys[rows] == keys, rows, 0)


def read_title(title: str) -> tuple[list[str], Toll]:
    """The words that the model reads, of which there is at least one, and the title's toll."""
    kept, toll = take_numbers(title)
    kept = join_phrases(kept)[:MAX_WORDS] or [""]
    return [STAND_INS.get(word) or _PLAIN_WORDS.get(word, word) for word in kept], toll


def stem(word: str) -> str:
    return parts[1] if (parts := _AFFIXES.fullmatch(word)) else word


def word_keys(read: Sequence[str]) -> NDArray[np.uint32]:
    """Checksums, which take a tenth of the memory of the words themselves."""
    return np.fromiter(map(crc32, map(str.encode, read)), np.uint32, len(read))


def toll_sizes(tolls: Sequence[Toll]) -> NDArray[np.float64]:
    """Tolls on the scales on which gravity rises evenly."""
    values = np.array(tolls, np.float64)
    people, magnitude = np.log1p(values[:, :2]), values[:, 2:]
    people -= (1 - WEIGHT_ABOVE_HIGH_TOLL) * np.maximum(people - np.log1p(HIGH_TOLL), 0)
    return np.hstack([people, np.maximum(magnitude - HARMLESS_MAGNITUDE, 0)])
