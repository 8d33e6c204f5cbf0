"""The emotion that the writer of a tweet or post expresses."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.resources import MODELS
from monitor.emotion.classifier import EmotionModel
from monitor.emotion.linear import LinearScorer

SOCIAL_FILE = "social.npz"


class SocialClassifier(EmotionModel):
    """Labels posts in any Arabic dialect. `folder` may be one written by `rebuild-social`."""

    def __init__(self, folder: Path = MODELS) -> None:
        self._scorer = LinearScorer(folder / SOCIAL_FILE)

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        odds = np.exp(self._scorer.scores(texts))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def decide(self, probabilities: NDArray[np.float32]) -> list[Emotion]:
        return [EMOTIONS[position] for position in probabilities.argmax(axis=1).tolist()]
