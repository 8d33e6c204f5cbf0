"""Fitting the two-level CNN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from monitor.core.emotions import EMOTIONS
from monitor.core.progress import track
from monitor.emotion.features import VIEWS, groups_of_one_length
from monitor.learn.labelled import Example
from monitor.learn.model import MAX_ROWS, Model, best_device, common_keys, has_bfloat16
from monitor.learn.network import Shape

WARM_UP = 0.05
SECOND_LABEL_SHARE = 0.3
FIRST_LEVEL_LOSS = 0.3
# Dividing by the labels' frequencies to this power trades a little accuracy for the rare labels.
PRIOR_POWER = 0.4
# On few rows, the usual epochs are too few steps for a network that starts from nothing.
FEW_ROWS, FEW_ROWS_EPOCHS = 10_000, 12

Chance = Annotated[float, Field(ge=0, lt=1)]


@dataclass(frozen=True)
class Hyperparameters:
    epochs: PositiveInt = 5
    words_per_batch: PositiveInt = 512
    learning_rate: PositiveFloat = 2e-3
    table_learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.05
    dropout: Chance = 0.2
    view_dropout: Chance = 0.2
    word_dropout: Chance = 0.05
    # Muon learns more from each large batch than AdamW does, and costs more for each.
    muon: bool = False
    # Training in bfloat16 is about twice as fast. A processor that lacks it uses float32.
    bfloat16: bool = False
    seed: int = 0


class Batch(NamedTuple):
    positions: NDArray[np.int64]
    encoded: list[bytes]


def soft_targets(
    labels: Sequence[str], names: Sequence[str], seconds: Sequence[str | None] | None = None
) -> NDArray[np.float32]:
    """Target probabilities for each label. A second label takes SECOND_LABEL_SHARE of them."""
    one_hot = dict(zip(names, np.eye(len(names), dtype=np.float32), strict=True))
    first = np.array([one_hot[label] for label in labels])
    pairs = zip(labels, seconds or labels, strict=True)
    second = np.array([one_hot[other or label] for label, other in pairs])
    return first + np.float32(SECOND_LABEL_SHARE) * (second - first)


def emotion_targets(rows: Sequence[Example]) -> NDArray[np.float32]:
    return soft_targets([row.label for row in rows], EMOTIONS, [row.second for row in rows])


def fit(
    model: Model,
    texts: Sequence[str] | Callable[[], Sequence[str]],
    targets: NDArray[np.float32],
    settings: Hyperparameters,
    chances: NDArray[np.float64] | None = None,
    hints: NDArray[np.float32] | None = None,
) -> None:
    """Train `model` in place. If `texts` is a function, it words the rows anew for each epoch.

    A row's `chances` is how likely each epoch is to include it. Its `hints` are a teacher's
    summary of it, which the network learns to tell from its own.
    """
    rng = np.random.default_rng(settings.seed)
    torch.manual_seed(settings.seed)
    batches: list[Batch] = []
    encoded = [] if callable(texts) else model.encode(texts)
    for _ in range(settings.epochs):
        if callable(texts):
            encoded = model.encode(texts())
        batches += _epoch(encoded, chances, settings.words_per_batch, rng)
    # A batch of an unusual length is small, and should count for less.
    usual_size = sum(len(batch.positions) for batch in batches) / len(batches)

    device = best_device()
    bfloat16 = settings.bfloat16 and has_bfloat16(device)
    network = model.network
    trained = torch.nn.ModuleDict(dict(network.named_children()))
    if hints is not None:
        width = network.level_two.verdict.in_features
        trained["hint_verdict"] = torch.nn.Linear(width, hints.shape[1])
    optimisers = _optimisers(trained.to(device), settings)
    rates = [warm_up_then_decay(optimiser, len(batches)) for optimiser in optimisers]
    for positions, encoded in track(batches, "Training"):
        rows = _hide_some(model.rows(encoded), settings).to(device)
        wanted = torch.from_numpy(targets[positions]).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            summaries = network.summaries(rows, settings.dropout)
            verdicts = network.verdicts(summaries)
        final, plain, shifted = (
            torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="sum")
            for logits in verdicts
        )
        loss = final + FIRST_LEVEL_LOSS * (plain + shifted)
        if hints is not None:
            told = trained["hint_verdict"](summaries[0].float())
            missed = told - torch.from_numpy(hints[positions]).to(device)
            loss += missed.square().sum()
        torch.autograd.backward(loss / usual_size)
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            rate.step()
    network.cpu()


def warm_up_then_decay(
    optimiser: torch.optim.Optimizer, steps: int
) -> torch.optim.lr_scheduler.LambdaLR:
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )


def _epoch(
    encoded: Sequence[bytes],
    chances: NDArray[np.float64] | None,
    words_per_batch: int,
    rng: np.random.Generator,
) -> list[Batch]:
    order = rng.permutation(len(encoded))
    if chances is not None:
        order = order[rng.random(len(order)) < chances[order]]
    groups = list(groups_of_one_length([encoded[row] for row in order], words_per_batch))
    shuffled = (order[groups[index]] for index in rng.permutation(len(groups)))
    return [Batch(positions, [encoded[row] for row in positions]) for positions in shuffled]


def _optimisers(network: torch.nn.Module, settings: Hyperparameters) -> list[torch.optim.Optimizer]:
    dense = dict(network.named_parameters())
    table = dense.pop("table.vectors")
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.SparseAdam([table], settings.table_learning_rate)
    ]
    if settings.muon:
        hidden = [name for name in dense if dense[name].dim() > 1 and "verdict" not in name]
        optimisers.append(_muon([dense.pop(name) for name in hidden], settings))
    rest = torch.optim.AdamW(
        dense.values(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    return [*optimisers, rest]


def _muon(weights: Sequence[torch.Tensor], settings: Hyperparameters) -> torch.optim.Optimizer:
    """Muon takes only matrices, so it is given flat views of the kernels."""
    matrices = [weight.detach().view(len(weight), -1) for weight in weights]
    muon = torch.optim.Muon(
        matrices, settings.learning_rate, settings.weight_decay, adjust_lr_fn="match_rms_adamw"
    )

    def move_gradients(*_: object) -> None:
        for matrix, weight in zip(matrices, weights, strict=True):
            assert weight.grad is not None
            matrix.grad, weight.grad = weight.grad.flatten(1), None

    muon.register_step_pre_hook(move_gradients)
    return muon


def _hide_some(rows: torch.Tensor, settings: Hyperparameters) -> torch.Tensor:
    """Make some views and words unknown, as they will be in tomorrow's news."""
    texts, words = rows.shape[:2]
    view_kept = torch.rand(texts, words, VIEWS) >= settings.view_dropout
    word_kept = torch.rand(texts, words, 1) >= settings.word_dropout
    return rows * (view_kept & word_kept)


def train_from_nothing(
    texts: Sequence[str],
    targets: NDArray[np.float32],
    settings: Hyperparameters,
    shape: Shape | None = None,
    max_rows: int = MAX_ROWS,
) -> Model:
    """The shipped architecture, with no pretrained part, for as many labels as `targets` has."""
    shape = shape or Shape(labels=targets.shape[1])
    model = Model.untrained(common_keys(texts, max_rows), shape, settings.seed)
    fit(model, texts, targets, settings)
    return model


def train_and_predict(
    texts: Sequence[str], labels: Sequence[str], unseen: Sequence[str], seed: int = 0
) -> list[str]:
    """Train the shipped architecture from nothing, on any set of labels, and label `unseen`."""
    names = sorted(set(labels))
    targets = soft_targets(labels, names)
    settings = Hyperparameters(
        FEW_ROWS_EPOCHS if len(texts) < FEW_ROWS else Hyperparameters.epochs, seed=seed
    )
    model = train_from_nothing(texts, targets, settings)
    scores = model.probabilities(unseen) / targets.mean(axis=0) ** PRIOR_POWER
    return [names[position] for position in scores.argmax(axis=1)]
