"""The two-level CNN.

Feature maps are laid out as one image, (1, channels, words, texts), with kernels one text wide.
Headlines are about ten words long, and this gives the convolution long rows to work along.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

SHIFTED_RELU_FLOOR = -0.1
KERNEL_WORDS = 3
WORDS_AXIS = 2


@dataclass(frozen=True)
class Shape:
    """The network's sizes. Its file takes `dimensions` bytes a row, and four a weight besides."""

    dimensions: PositiveInt = 128
    channels: PositiveInt = 128
    layers: PositiveInt = 3
    labels: PositiveInt = 7


class WordTable(nn.Module):
    """Sums the vectors of each word's views. Row 0 is every unknown view, and stays zero."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = nn.Parameter(vectors)

    def forward(self, rows: Tensor) -> Tensor:
        # Looking each row up once keeps the sparse gradient small.
        used, places = torch.unique(rows, return_inverse=True)
        vectors = nn.functional.embedding(used, self.vectors, padding_idx=0, sparse=True)
        summed = nn.functional.embedding_bag(places.flatten(0, 1), vectors, mode="sum")
        return torch.unflatten(summed, 0, rows.shape[:2])


def _convolution(inputs: int, outputs: int, dilation: int = 1) -> nn.Conv2d:
    return nn.Conv2d(
        inputs, outputs, (KERNEL_WORDS, 1), padding=(dilation, 0), dilation=(dilation, 1)
    )


def _strongest(features: Tensor) -> Tensor:
    """Each channel's largest value in each text, as (texts, channels)."""
    return features.amax(WORDS_AXIS)[0].T


class LevelOne(nn.Module):
    """A residual CNN over the words whose activation is max(x, floor), with its own verdict."""

    def __init__(self, shape: Shape, floor: float) -> None:
        super().__init__()
        self.floor = floor
        self.first = _convolution(shape.dimensions, shape.channels)
        self.rest = nn.ModuleList(
            _convolution(shape.channels, shape.channels, dilation)
            for dilation in range(1, shape.layers)
        )
        self.verdict = nn.Linear(shape.channels, shape.labels)

    def forward(self, words: Tensor) -> Tensor:
        features = self._activate(self.first(words))
        for layer in self.rest:
            features = self._activate(layer(features) + features)
        return features

    def _activate(self, values: Tensor) -> Tensor:
        return values.clamp(min=self.floor) if self.floor else values.relu()


class LevelTwo(nn.Module):
    """A CNN over both first-level networks' feature maps.

    Each position also sees a summary of the whole text, so a denial at one end can cancel a
    disaster at the other.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        both = 2 * shape.channels
        self.convolution = _convolution(both, shape.channels)
        self.context = nn.Linear(both, shape.channels)
        self.hidden = nn.Linear(both + shape.channels, both)
        self.verdict = nn.Linear(both, shape.labels)

    def forward(self, features: Tensor, summary: Tensor) -> Tensor:
        """What the verdict is read from."""
        context = self.context(summary).T[None, :, None]
        own = _strongest(self.convolution(features) + context).relu()
        return torch.relu(self.hidden(torch.cat([summary, own], 1)))


class TwoLevelCNN(nn.Module):
    def __init__(self, shape: Shape, table: nn.Module) -> None:
        super().__init__()
        self.shape = shape
        self.table = table
        self.relu = LevelOne(shape, 0.0)
        self.shifted = LevelOne(shape, SHIFTED_RELU_FLOOR)
        self.level_two = LevelTwo(shape)

    def forward(self, rows: Tensor) -> list[Tensor]:
        """Logits of level two, the ReLU network and the shifted one, for equally long texts.

        `rows` holds rows of the table by text, word and view.
        """
        return self.verdicts(self.summaries(rows))

    def verdicts(self, summaries: Sequence[Tensor]) -> list[Tensor]:
        layers = self.level_two.verdict, self.relu.verdict, self.shifted.verdict
        return [layer(summary) for layer, summary in zip(layers, summaries, strict=True)]

    def summaries(self, rows: Tensor, dropout: float = 0.0) -> tuple[Tensor, Tensor, Tensor]:
        words = self.table(rows.transpose(0, 1))
        if dropout:
            # A text's words share one mask, because drawing one for each is slower than a layer.
            words = words * nn.functional.dropout(torch.ones_like(words[:1]), dropout)
        words = words[None].permute(0, 3, 1, 2)
        maps = self.relu(words), self.shifted(words)
        plain, shifted = _strongest(maps[0]), _strongest(maps[1])
        return self.level_two(torch.cat(maps, 1), torch.cat([plain, shifted], 1)), plain, shifted
