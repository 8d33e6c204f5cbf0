"""Which words drove a label, found by leaving each out in turn."""

from dataclasses import dataclass

import numpy as np

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.emotion.classifier import EmotionModel
from monitor.emotion.features import MAX_WORDS

MAX_DRIVERS = 4
# A word is shown only if its weight is at least this part of the strongest word's.
MIN_PART_OF_STRONGEST = 0.3
NEVER_CERTAIN = 1e-6


@dataclass(frozen=True, slots=True)
class Driver:
    word: str
    position: int
    """Its place among the text's words, when they are split at white space."""
    weight: float
    """How far the label's log-odds fall without the word."""


def drivers(classifier: EmotionModel, text: str, emotion: Emotion) -> list[Driver]:
    """The words that most raise the probability of `emotion`, strongest first."""
    words = text.split()[:MAX_WORDS]
    shortened = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(words))]
    chances = classifier.probabilities([" ".join(words), *shortened])[:, EMOTIONS.index(emotion)]
    chances = chances.astype(float).clip(NEVER_CERTAIN, 1 - NEVER_CERTAIN)
    log_odds = np.log(chances / (1 - chances))
    falls = log_odds[0] - log_odds[1:]
    return [
        Driver(words[at], at, round(float(falls[at]), 3))
        for at in np.argsort(-falls, kind="stable")[:MAX_DRIVERS].tolist()
        if falls[at] > 0 and falls[at] >= MIN_PART_OF_STRONGEST * falls.max()
    ]
