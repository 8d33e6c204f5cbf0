"""Whether a post is ironic. Only `classify` asks: irony never enters a share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.core.resources import MODELS
from monitor.emotion.linear import LinearScorer
from monitor.emotion.social import SocialClassifier

IRONY_FILE = "irony.npz"


class IronyDetector:
    """Two committees of three, and a score that says which of them a post goes to.

    One learnt from Saudi tweets and one from tweets in many dialects. A single committee trained
    on both corpora does worse on each.
    """

    def __init__(self, folder: Path = MODELS) -> None:
        self._scorer = LinearScorer(folder / IRONY_FILE)
        self._emotions = SocialClassifier(folder)

    def detect_many(self, texts: Sequence[str]) -> list[bool]:
        scores = self._scorer.scores(texts, self._emotions.probabilities(texts))
        return [bool(flag) for flag in routed_vote(scores)]


def majority(scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """For each row, whether most of the voters in its columns score above zero."""
    return np.asarray(np.median(scores, axis=1) > 0)


def routed_vote(scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """The columns are the router, then the Saudi committee, then the general one."""
    saudi, general = np.hsplit(scores[:, 1:], 2)
    return np.where(scores[:, 0] > 0, majority(saudi), majority(general))
