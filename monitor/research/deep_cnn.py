"""The networks of Elsayed et al. (2020): convolutions along a bag-of-words vector."""

import math
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch import nn

from monitor.learn.network import SHIFTED_RELU_FLOOR
from monitor.research.splits import Numbers, deal

BLOCKS = 11
EPOCHS = 25
LEARNING_RATE = 0.01
# The paper leaves the next settings open. These values train in seconds on one core.
BATCH_SIZE = 64
CHANNELS = 32
POSITIONS = 16
MOMENTUM = 0.9
LEVEL_TWO_BLOCKS = 2
LEVEL_TWO_PARTS = 4


class _Block(nn.Module):
    def __init__(self, convolution: nn.Conv1d, floor: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            convolution, nn.BatchNorm1d(CHANNELS), nn.Threshold(floor, floor)
        )

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = self.layers(signal)
        return result + signal if result.shape == signal.shape else result


class DeepCnn:
    """A stack of blocks whose ReLU stops at `floor`. Labels are numbers from 0."""

    def __init__(self, floor: float, seed: int, blocks: int = BLOCKS) -> None:
        self._floor = floor
        self._seed = seed
        self._blocks = blocks

    def fit(self, features: csr_matrix, labels: Numbers) -> Self:
        torch.manual_seed(self._seed)
        rng = np.random.default_rng(self._seed)
        self._network = self._build(features.shape[1], int(labels.max()) + 1)
        optimiser = torch.optim.SGD(self._network.parameters(), LEARNING_RATE, MOMENTUM, fused=True)
        for _ in range(EPOCHS):
            for batch in _batches(rng.permutation(len(labels))):
                logits = self._network(_signal(features[batch]))
                loss = nn.functional.cross_entropy(logits, torch.from_numpy(labels[batch]))
                torch.autograd.backward(loss)
                optimiser.step()
                optimiser.zero_grad()
        self._network.eval()
        return self

    def predict_proba(self, features: csr_matrix) -> NDArray[np.float32]:
        with torch.inference_mode():
            batches = _batches(np.arange(features.shape[0]))
            logits = torch.cat([self._network(_signal(features[batch])) for batch in batches])
        return logits.softmax(1).numpy()

    def predict(self, features: csr_matrix) -> Numbers:
        return np.asarray(self.predict_proba(features).argmax(1))

    def _build(self, width: int, classes: int) -> nn.Sequential:
        stride = math.ceil(width / POSITIONS)
        later = [nn.Conv1d(CHANNELS, CHANNELS, 3, padding=1) for _ in range(self._blocks - 1)]
        return nn.Sequential(
            nn.ZeroPad1d((0, stride * POSITIONS - width)),
            *(
                _Block(each, self._floor)
                for each in [nn.Conv1d(1, CHANNELS, stride, stride), *later]
            ),
            nn.Flatten(),
            nn.Linear(CHANNELS * POSITIONS, classes),
        )


class StackedCnn:
    """A third CNN over the outputs of the ReLU network and the shifted one.

    Level one's outputs on its own training rows are nearly perfect, and would teach level two
    nothing. So a quarter of the rows is kept from level one, and level two learns from those.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._level_one = [DeepCnn(floor, seed) for floor in (0.0, SHIFTED_RELU_FLOOR)]
        self._level_two = DeepCnn(0.0, seed, LEVEL_TWO_BLOCKS)

    def fit(self, features: csr_matrix, labels: Numbers, groups: Numbers) -> Self:
        """Rows of one group are copies of each other, and go to the same level."""
        kept = deal(groups, labels, LEVEL_TWO_PARTS, self._seed) == 0
        for network in self._level_one:
            network.fit(features[~kept], labels[~kept])
        self._level_two.fit(self._outputs(features[kept]), labels[kept])
        return self

    def predict(self, features: csr_matrix) -> Numbers:
        return self._level_two.predict(self._outputs(features))

    def _outputs(self, features: csr_matrix) -> csr_matrix:
        return csr_matrix(np.hstack([each.predict_proba(features) for each in self._level_one]))


def _batches(rows: Numbers) -> list[Numbers]:
    return np.array_split(rows, math.ceil(len(rows) / BATCH_SIZE))


def _signal(features: csr_matrix) -> torch.Tensor:
    return torch.from_numpy(features.toarray()).float().unsqueeze(1)
