"""From probabilities to a label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.core.emotions import EMOTIONS, NEGATIVE

IS_NEGATIVE = np.isin(EMOTIONS, NEGATIVE)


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
        exact = probabilities.astype(np.float64)
        negative = sum(exact[:, column] for column in np.flatnonzero(IS_NEGATIVE))
        on_side = np.equal.outer(negative >= self.negative_threshold, IS_NEGATIVE)
        chosen: NDArray[np.intp] = np.where(on_side, exact * self.weights, -1).argmax(axis=1)
        return chosen
