"""Training the network that gives the chance that two headlines tell of one event."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from monitor.events.lexicon import Array, Lexicon
from monitor.events.pairs import pair_features
from monitor.events.window import NO_ROW, Arrival, Window
from monitor.learn.events.lookalikes import WRITTEN, lookalikes
from monitor.learn.events.streams import StreamRow, by_outlet, true_events
from monitor.learn.training import warm_up_then_decay

NETWORKS = 3
HIDDEN_UNITS = 48
STEPS = 8_000
BATCH_SIZE = 512
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.3
THINNING = 10
LOOKALIKES_EVERY = timedelta(days=1)
LOOKALIKE_THINNINGS = (1, 1, 3, 10, 100, 1_000) * 3


class Pairs(NamedTuple):
    features: Array
    same_event: Array
    weights: Array


def labelled_pairs(lexicon: Lexicon, part: Sequence[StreamRow]) -> Iterator[Pairs]:
    """The pairs that a grouper would score, in each of the ways that it may meet the headlines."""
    arrivals = [replace(row.arrival, id=line) for line, row in enumerate(part)]
    titles_only = [replace(arrival, summary="") for arrival in arrivals]
    quiet_feeds = [[titles_only[at::THINNING]] for at in range(THINNING // 2)]
    for batches in ([arrivals], [titles_only], by_outlet(arrivals), *quiet_feeds):
        yield from _pairs(lexicon, part, batches, np.ones(len(part), np.bool_))
    yield from _lookalike_pairs(lexicon, part)


def _lookalike_pairs(lexicon: Lexicon, part: Sequence[StreamRow]) -> Iterator[Pairs]:
    """Written happenings among all of the real news, among some of it, and nearly alone."""
    chance, outlets = random.Random(part[0].part), sorted({row.arrival.outlet for row in part})
    first, last = part[0].arrival.published, part[-1].arrival.published
    starts = [first + at * LOOKALIKES_EVERY for at in range(1 + (last - first) // LOOKALIKES_EVERY)]
    for thinning in LOOKALIKE_THINNINGS:
        written = [row for start in starts for row in lookalikes(start, outlets, chance)]
        real = part[chance.randrange(thinning) :: thinning]
        rows = sorted([*real, *written], key=lambda row: row.arrival.published)
        arrivals = [replace(row.arrival, id=line, summary="") for line, row in enumerate(rows)]
        yield from _pairs(
            lexicon, rows, [arrivals], np.array([row.part == WRITTEN for row in rows])
        )


def _pairs(
    lexicon: Lexicon, rows: Sequence[StreamRow], batches: Iterable[Sequence[Arrival]], kept: Array
) -> Iterator[Pairs]:
    """The pairs of the rows that `kept` marks. An arrival's id is its place in `rows`."""
    _, events, sizes = np.unique(true_events(rows), return_inverse=True, return_counts=True)
    window = Window(lexicon)
    for batch in batches:
        for found in window.add(batch):
            lines = window.table["id"][found.rows]
            present = (found.candidates != NO_ROW) & kept[lines, None]
            ours = events[lines].repeat(present.sum(axis=1))
            theirs = events[window.table["id"][found.candidates[present]]]
            features = pair_features(lexicon, window.table, found)[present]
            # Unweighted, the pairs of a few large events would outnumber all others.
            yield Pairs(features, ours == theirs, sizes[ours] ** -0.5)


def train_scorer(pairs: Sequence[Pairs]) -> dict[str, Array]:
    """The network's arrays, by their names in a model file."""
    torch.manual_seed(0)
    features, same_event, weights = (
        torch.from_numpy(np.concatenate(column, dtype=np.float32))
        for column in zip(*pairs, strict=True)
    )
    mean, spread = features.mean(0), features.std(0) + 1e-3
    features, weights = (features - mean) / spread, weights / weights.mean()
    hidden, outputs = zip(
        *(_train_network(features, same_event, weights) for _ in range(NETWORKS)), strict=True
    )
    # The mean of the networks is one wider network. The features' scaling joins its first layer.
    scaled = torch.cat([layer.weight for layer in hidden]) / spread
    arrays = {
        "hidden": scaled.T.contiguous(),
        "hidden_bias": torch.cat([layer.bias for layer in hidden]) - scaled @ mean,
        "output": torch.cat([layer.weight[0] for layer in outputs]) / NETWORKS,
        "output_bias": torch.stack([layer.bias for layer in outputs]).mean(0),
    }
    return {name: array.detach().numpy() for name, array in arrays.items()}


def _train_network(
    features: torch.Tensor, same_event: torch.Tensor, weights: torch.Tensor
) -> tuple[nn.Linear, nn.Linear]:
    hidden, output = nn.Linear(features.shape[1], HIDDEN_UNITS), nn.Linear(HIDDEN_UNITS, 1)
    network = nn.Sequential(hidden, nn.ReLU(), output, nn.Flatten(0))
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = warm_up_then_decay(optimiser, STEPS)
    for rows in torch.randint(len(features), (STEPS, BATCH_SIZE)):
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(features[rows]), same_event[rows], weights[rows]
        )
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return hidden, output
