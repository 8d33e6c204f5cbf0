"""The gravity network in torch, its training, and the arrays that `GravityModel` reads.

In training, a word's vector is built from its letter sequences, so that rare forms learn from
common ones. The file holds each word's finished vector.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from monitor.events.gravity import read_title, stem, toll_sizes, word_keys
from monitor.events.tolls import Toll
from monitor.files.output import replacing
from monitor.text.names import ANY_NAME

WORD_SIZE = 32
FILTERS = 64
MAX_VOCABULARY = 55_000
PIECE_LENGTHS = (2, 3, 4)
EPOCHS = 12
BATCH = 128
PIECE_RATE = 0.12
RATE = 4e-3
WORD_DROPOUT = 0.05
PIECE_DROPOUT = 0.65
DROPOUT = 0.2
GRADES = 3
NAME_ROW = 1


class GravityNetwork(nn.Module):
    def __init__(self, vocabulary: Sequence[str], same_words: Mapping[str, str]) -> None:
        """The vocabulary starts with the empty word, which pads a title, and any name."""
        super().__init__()
        self.vocabulary = vocabulary
        numbers: dict[str, int] = {}
        of_words = [
            [
                numbers.setdefault(piece, len(numbers))
                for piece in _pieces(same_words.get(word, word))
            ]
            for word in vocabulary
        ]
        self.pieces = torch.tensor(list(chain.from_iterable(of_words)))
        self.piece_counts = torch.tensor([len(each) for each in of_words])
        self.piece_starts = self.piece_counts.cumsum(0) - self.piece_counts
        self.piece_vectors = nn.EmbeddingBag(len(numbers), WORD_SIZE, mode="sum", sparse=True)
        self.piece_vectors.weight.data *= 0.01
        self.convolution = nn.Linear(3 * WORD_SIZE, FILTERS)
        self.output = nn.Linear(FILTERS + WORD_SIZE, 1 + len(Toll._fields))
        self.grade_starts = nn.Parameter(torch.tensor([0.0, 3.0, 6.0]))

    def word_vectors(self, words: Tensor) -> Tensor:
        counts = self.piece_counts[words]
        starts = counts.cumsum(0) - counts
        places = (self.piece_starts[words] - starts).repeat_interleave(counts)
        pieces = self.pieces[places + torch.arange(len(places))]
        weights = (2 / counts.sqrt()).repeat_interleave(counts)
        weights = nn.functional.dropout(weights, PIECE_DROPOUT, self.training)
        return torch.as_tensor(self.piece_vectors(pieces, starts, weights))

    def forward(self, words: Tensor, sizes: Tensor) -> Tensor:
        """For each title, the log-odds that its grade is at least 1, 2 and 3."""
        present = (words > 0)[..., None]
        distinct, places = torch.unique(words, return_inverse=True)
        vectors = nn.functional.embedding(places, self.word_vectors(distinct))
        if self.training:
            vectors = vectors * (torch.rand(present.shape) > WORD_DROPOUT)
        padded = nn.functional.pad(vectors, (0, 0, 1, 1))
        windows = torch.cat([padded[:, :-2], vectors, padded[:, 2:]], 2)
        strongest = (self.convolution(windows).relu() * present).max(1).values
        found = torch.cat([strongest, vectors.sum(1) / present.sum(1).clamp(min=1).sqrt()], 1)
        outputs = self.output(nn.functional.dropout(found, DROPOUT, self.training))
        scores = outputs[:, 0] + (nn.functional.softplus(outputs[:, 1:]) * sizes).sum(1)
        return torch.sub(scores[:, None], self.grade_starts)

    def save(self, path: Path) -> None:
        keys, order = np.unique(word_keys(self.vocabulary), return_index=True)
        vectors, vector_step = _whole_numbers(self.word_vectors(torch.from_numpy(order)))
        convolution, convolution_step = _whole_numbers(self.convolution.weight.T)
        step = vector_step * convolution_step
        with replacing(path) as file:
            np.savez_compressed(
                file,
                keys=keys,
                vectors=vectors,
                convolution=convolution.astype(np.float32),
                bias=_array(self.convolution.bias) / step,
                output=_array(self.output.weight) * ([step] * FILTERS + [vector_step] * WORD_SIZE),
                output_bias=_array(self.output.bias),
                grade_starts=_array(self.grade_starts),
            )


def fit(
    titles: Sequence[str], grades: Sequence[float], same_words: Mapping[str, str], seed: int
) -> GravityNetwork:
    """Train a network, in which each key of `same_words` has the vector of its value."""
    torch.manual_seed(seed)
    read, tolls = zip(*map(read_title, titles), strict=True)
    counts = Counter(form for words in read for word in words for form in (word, stem(word)))
    common = [word for word, count in counts.most_common(MAX_VOCABULARY) if count > 1]
    network = GravityNetwork(list(dict.fromkeys(["", ANY_NAME, *common, *same_words])), same_words)
    number = {word: at for at, word in enumerate(network.vocabulary)}
    rows = [
        [number.get(word) or number.get(stem(word), NAME_ROW) for word in words] for words in read
    ]
    padded = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    lengths = torch.tensor([len(row) for row in rows])
    sizes = torch.from_numpy(toll_sizes(tolls)).float()
    targets = (torch.tensor(grades)[:, None] - torch.arange(GRADES)).clamp(0, 1).float()

    dense = [network.grade_starts, *network.convolution.parameters(), *network.output.parameters()]
    optimisers = (
        torch.optim.Adagrad([network.piece_vectors.weight], PIECE_RATE, eps=1e-3),
        torch.optim.AdamW(dense, RATE),
    )
    steps = EPOCHS * -(-len(rows) // BATCH)
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, steps) for each in optimisers]
    for _ in range(EPOCHS):
        # Titles of like length share a batch, which halves the padding.
        batches = torch.split((lengths + 4 * torch.rand(len(rows))).argsort(), BATCH)
        for batch in (batches[at] for at in torch.randperm(len(batches))):
            odds = network(padded[batch, : int(lengths[batch].max())], sizes[batch])
            loss = nn.functional.binary_cross_entropy_with_logits(odds, targets[batch])
            network.zero_grad()
            torch.autograd.backward(loss)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
                    optimiser.step()
                schedule.step()
    return network.eval()


def _pieces(word: str) -> list[str]:
    # A name has no vector, so a listed one reads like one that is unknown or barely known.
    if word in ("", ANY_NAME):
        return []
    marked = f"<{word}>"
    runs = [marked[at : at + n] for n in PIECE_LENGTHS for at in range(len(marked) - n + 1)]
    return [marked, f"={stem(word)}", *([] if word.startswith("#") else runs)]


def _array(weights: Tensor) -> NDArray[np.float64]:
    return weights.detach().double().numpy()


def _whole_numbers(weights: Tensor) -> tuple[NDArray[np.int8], float]:
    """Weights as bytes, and the weight that 1 stands for."""
    values = _array(weights)
    step = float(np.abs(values).max()) / 127
    return np.round(values / step).astype(np.int8), step
