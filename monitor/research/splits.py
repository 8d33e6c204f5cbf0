"""Splits that keep each label's share, and never put copies of one text on both sides."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from monitor.core.errors import InputError
from monitor.emotion.posts import post_tokens
from monitor.learn.labelled import Example, labels_of, texts_of
from monitor.learn.metrics import Confusion

Numbers = NDArray[np.int64]

# This many letters tell texts apart, and still match a cut-off retweet to its original.
KEY_LETTERS = 60
MIN_TEXTS = 5
_REPEATS = re.compile(r"(.)\1+")


@dataclass(frozen=True)
class Split:
    train: list[Example]
    test: list[Example]

    def judge(self, predicted: Sequence[str]) -> Confusion:
        """How labels given to the test rows compare with their own."""
        labels = sorted({*labels_of(self.train), *labels_of(self.test), *predicted})
        return Confusion.of(labels_of(self.test), predicted, labels)


def duplicate_key(text: str) -> str:
    """Equal for texts that differ in spelling, spacing, numbers, emoji, links or mentions."""
    letters = "".join(token for token in post_tokens(text) if token.isalpha())
    return _REPEATS.sub(r"\1", letters)[:KEY_LETTERS]


def duplicate_groups(texts: Sequence[str]) -> Numbers:
    """A number for each text, shared by its copies."""
    return np.unique([duplicate_key(text) for text in texts], return_inverse=True)[1]


def deal(groups: Numbers, labels: ArrayLike, parts: int, seed: int) -> Numbers:
    """The part of each row, when groups are dealt out like cards, one label after another.

    Unlike StratifiedGroupKFold, this accepts labels with fewer rows than there are parts, as
    most are in 50 folds, and takes milliseconds on 70,000 groups.
    """
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    luck = np.random.default_rng(seed).random(len(first_rows))
    order = np.lexsort((luck, np.asarray(labels)[first_rows]))
    return np.asarray(np.argsort(order)[group_of_row] % parts)


def split(rows: Sequence[Example], tenths: int, seed: int) -> Split:
    """Keep `tenths` in ten of the rows for testing."""
    # Multiplying spreads the test parts through the ten, so a rare label lands on both sides.
    return _sides(rows, _deal_rows(rows, 10, seed) * tenths % 10 < tenths)


def folds(rows: Sequence[Example], count: int, seed: int) -> list[Split]:
    """`count` splits that between them test each row once."""
    parts = _deal_rows(rows, count, seed)
    if (filled := len(set(parts))) < count:
        raise InputError(f"{count} folds are too many for {filled} different training texts")
    return [_sides(rows, parts == part) for part in range(count)]


def sample(rows: Sequence[Example], size: int, seed: int) -> list[Example]:
    """At most `size` rows, drawn at random; all of them if `size` is 0."""
    return random.Random(seed).sample(rows, size) if 0 < size < len(rows) else list(rows)


def without_copies(rows: Iterable[Example], of: Iterable[Example]) -> list[Example]:
    """The rows whose text is not, in any spelling, among `of`."""
    taken = {duplicate_key(row.text) for row in of}
    return [row for row in rows if duplicate_key(row.text) not in taken]


def require_enough(rows: Sequence[Example]) -> None:
    """Refuse rows so few that a split could be left with one label to learn from."""
    label_of = {duplicate_key(row.text): row.label for row in reversed(rows)}
    if sum(count >= MIN_TEXTS for count in Counter(label_of.values()).values()) < 2:
        raise InputError(f"a comparison needs two labels with {MIN_TEXTS} different texts each")


def _deal_rows(rows: Sequence[Example], parts: int, seed: int) -> Numbers:
    return deal(duplicate_groups(texts_of(rows)), labels_of(rows), parts, seed)


def _sides(rows: Sequence[Example], tested: NDArray[np.bool_]) -> Split:
    return Split(list(compress(rows, ~tested)), list(compress(rows, tested)))
