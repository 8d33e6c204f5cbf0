"""Batching and the learning-rate schedule, shared by every network."""

import numpy as np
import torch
from numpy.typing import NDArray

WARM_UP = 0.05


def batches_by_length(
    lengths: NDArray[np.int64], size: int, rng: np.random.Generator | None = None
) -> list[NDArray[np.int64]]:
    """Row numbers in batches of like length, so little is padding. `rng` shuffles them."""
    order = np.argsort(lengths if rng is None else lengths + rng.random(len(lengths)))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return batches if rng is None else [batches[index] for index in rng.permutation(len(batches))]


def warm_up_then_decay(
    optimiser: torch.optim.Optimizer, steps: int
) -> torch.optim.lr_scheduler.LambdaLR:
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
