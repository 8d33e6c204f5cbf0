"""A word table that starts from wide pretrained vectors and learns which part of them to keep."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from torch import Tensor, nn

from monitor.emotion.features import unpack, word_keys
from monitor.learn.model import table_positions
from monitor.learn.network import WordTable

# Broad views take what their words have in common first, and the word itself takes the rest.
VIEWS_BROAD_TO_NARROW = (5, 2, 3, 4, 1, 0)
WHOLE_WORD = 0
# A view shared by few words is pulled towards zero, as if it had this many more, all at zero.
SHRINKAGE = 1.0
PCA_SAMPLE = 30_000


def principal_parts(vectors: NDArray[np.float32], dimensions: int) -> NDArray[np.float32]:
    """Unit vectors along the main directions of the first, commonest words."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    sample = unit[:PCA_SAMPLE]
    analysis = PCA(min(dimensions, *sample.shape), svd_solver="covariance_eigh")
    reduced = analysis.fit(sample).transform(unit)
    return np.asarray(reduced / np.linalg.norm(reduced, axis=1).mean(), np.float32)


def spread_over_views(
    vocabulary: NDArray[np.int64], counts: Mapping[str, int], sources: Sequence[NDArray[np.float32]]
) -> Tensor:
    """A row for each view, such that the views of a word add up to its pretrained vectors."""
    rows = torch.from_numpy(table_positions(vocabulary, unpack([word_keys(w) for w in counts])))[
        :, 0
    ]
    trust = torch.tensor(list(counts.values())).log()
    left = torch.from_numpy(np.hstack(sources))
    table = torch.zeros(len(vocabulary) + 1, left.shape[1])
    for view in VIEWS_BROAD_TO_NARROW:
        own = rows[:, view]
        shares = trust / (torch.bincount(own, trust)[own] + SHRINKAGE * (view != WHOLE_WORD))
        table.index_add_(0, own, left * (shares * (own > 0))[:, None])
        left -= table[own]
    return table


class PretrainedTable(WordTable):
    """A projection of fixed vectors plus a correction for each row.

    The projection is shared, so what training teaches about one word also moves its neighbours,
    even those that no training row contains.
    """

    def __init__(self, fixed: Tensor, dimensions: int) -> None:
        super().__init__(torch.zeros(len(fixed), dimensions))
        self.fixed = nn.Buffer(fixed)
        self.projection = nn.Linear(fixed.shape[1], dimensions, bias=False)
        nn.init.orthogonal_(self.projection.weight)

    def forward(self, rows: Tensor) -> Tensor:
        fixed = nn.functional.embedding_bag(rows.flatten(0, 1), self.fixed, mode="sum")
        projected: Tensor = self.projection(fixed).unflatten(0, rows.shape[:2])
        return projected + super().forward(rows)

    def folded(self) -> WordTable:
        """A plain table that gives the same vectors."""
        return WordTable((self.vectors + self.projection(self.fixed)).detach())
