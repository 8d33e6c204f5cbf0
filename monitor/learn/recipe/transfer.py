"""Unlabelled texts of a headline's length, for the teacher to label."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import entropy

from monitor.text.normalise import is_arabic, normalise

SHORTEST, LONGEST = 5, 13
# Noise in the ranking lets in some texts about which the quick CNN is confidently wrong.
CHOICE_NOISE = 0.25

_CLAUSE_END = re.compile(r"[،؛.!]\s+")
_LEADING_AND = re.compile(r"^و(?!زير|زار|فا[ةت]|فد|لي |اشنطن|كال|صول|قف|سط)(?=\S{3})")


def cuts(sentences: Sequence[str], rng: np.random.Generator) -> list[str]:
    """Sentences cut at their pauses, and long clauses cut again, without repeats."""
    pieces = (
        piece
        for sentence in sentences
        for clause in _CLAUSE_END.split(sentence.replace("#", "").replace("_", " ") + " ")
        for piece in _pieces(_LEADING_AND.sub("", clause).split(), rng)
    )
    return list({normalise(piece): piece for piece in pieces if is_arabic(piece)}.values())


def _pieces(words: list[str], rng: np.random.Generator) -> Iterator[str]:
    while len(words) >= SHORTEST:
        length = LONGEST if len(words) <= LONGEST else rng.integers(SHORTEST + 2, LONGEST)
        yield " ".join(words[:length])
        words = words[length:]


def splices(headlines: Sequence[str], count: int, rng: np.random.Generator) -> list[str]:
    """The start of one headline with the end of another: these show which of two cues wins."""
    split = [words for headline in headlines if len(words := headline.split()) >= SHORTEST]
    spliced = []
    for first, second in rng.integers(len(split), size=(count, 2)):
        start, end, point = split[first], split[second], rng.uniform(0.2, 0.8)
        words = start[: round(point * len(start))] + end[round(point * len(end)) :]
        spliced.append(" ".join(words[:LONGEST]))
    return spliced


def order_of_doubt(
    probabilities: NDArray[np.float32], rng: np.random.Generator
) -> NDArray[np.intp]:
    """The most doubtful texts first, so that little of the teacher's time goes on plain ones."""
    noise = rng.gumbel(scale=CHOICE_NOISE, size=len(probabilities))
    return np.argsort(-entropy(probabilities, axis=1) - noise)
