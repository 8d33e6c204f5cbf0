"""From probabilities to a label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.core.emotions import EMOTIONS, NEGATIVE, Emotion

IS_NEGATIVE = np.isin(EMOTIONS, NEGATIVE)


def negative_chance(probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
    # The columns are added in a fixed order, so a text's sum is the same in any batch.
    return np.asarray(sum(probabilities.astype(np.float64).T[IS_NEGATIVE]))


@dataclass(frozen=True)
class Decision:
    """First negative or not, which is what shares count; then the best emotion on that side.

    Taking the largest probability would call a headline neutral at 40% neutral, 30% fear and 30%
    anger, and would seldom choose a rare emotion.
    """

    negative_threshold: float = 0.5
    weights: tuple[float, ...] = (1.0,) * len(EMOTIONS)

    def choose(self, probabilities: NDArray[np.float32]) -> NDArray[np.intp]:
        """For each row of probabilities, a position in EMOTIONS."""
        negative = negative_chance(probabilities) >= self.negative_threshold
        weighted = probabilities.astype(np.float64) * self.weights
        on_side = np.equal.outer(negative, IS_NEGATIVE)
        chosen: NDArray[np.intp] = np.where(on_side, weighted, -1).argmax(axis=1)
        return chosen

    def emotions(self, probabilities: NDArray[np.float32]) -> list[Emotion]:
        return [EMOTIONS[position] for position in self.choose(probabilities).tolist()]
