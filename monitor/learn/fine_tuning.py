"""Teaching an existing model a team's labels: on one subject, on many, or on a random sample."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from monitor.core.emotions import NEGATIVE
from monitor.emotion.decision import negative_chance
from monitor.emotion.subjects import CorrectedSubjects
from monitor.learn.labelled import Example, texts_of
from monitor.learn.model import Model, common_keys, table_positions
from monitor.learn.network import WordTable
from monitor.learn.training import Hyperparameters, emotion_targets, fit

THROUGHOUT = Hyperparameters(epochs=3, learning_rate=3e-4, weight_decay=0.0)
ON_SUBJECTS = Hyperparameters(epochs=3, table_learning_rate=0.03, dropout=0.0, word_dropout=0.0)
# A small file gets more epochs, up to a limit, so that this many rows are seen in all.
ROWS_TO_SEE, MAX_EPOCHS = 6000, 12
MIN_REHEARSED = 500


def learn_subjects(
    model: Model,
    subjects: CorrectedSubjects,
    rows: Sequence[Example],
    news: Sequence[str],
    seed: int,
) -> None:
    """Train only the vectors that headlines on `subjects` read, so no other label can change.

    Such headlines in `news` keep their label, unless it is one that the team has been changing.
    """
    texts = texts_of(rows)
    pairs = zip(model.labels(texts), rows, strict=True)
    changed = {given for given, row in pairs if given != row.label}
    related = list(filter(subjects.of, news))
    pairs_kept = zip(related, model.labels(related), strict=True)
    kept = [text for text, given in pairs_kept if given not in changed][: len(rows)]
    targets = np.vstack([emotion_targets(rows), model.probabilities(kept)])
    texts += kept

    model.subjects = CorrectedSubjects([*subjects.names, *model.subjects.names])
    plain = replace(model, subjects=CorrectedSubjects())
    own_keys = np.setdiff1d(_keys(model, texts), _keys(plain, texts))
    before = _add_keys(model, own_keys)
    # The largest values set the scale of the int8 table, and a new scale would shift every word.
    limit = before.abs().amax(0)
    trained = torch.zeros(len(before), 1)
    trained[table_positions(model.vocabulary, own_keys)] = 1
    model.network.requires_grad_(False)
    vectors = model.network.get_parameter("table.vectors").requires_grad_()
    vectors.register_hook(lambda grad: grad * trained.to(grad.device))  # type: ignore[no-untyped-call]
    fit(model, texts, targets, _for_rows(ON_SUBJECTS, rows, seed))
    model.network.table = WordTable(vectors.detach().clamp(-limit, limit))
    model.network.requires_grad_()


def learn_corrections(
    model: Model, rows: Sequence[Example], news: Sequence[str], seed: int
) -> None:
    """Train the whole model on `rows`, and keep its negative share of `news` as it was.

    Corrections are the model's mistakes and little else, so alone they would teach it that most
    of its answers are wrong. It therefore rehearses its own answers on half of `news`, and its
    threshold is set again on the other half.
    """
    rehearsed, unseen = news[::2], news[1::2]
    share = np.isin(model.labels(unseen), NEGATIVE).mean()
    texts = [*texts_of(rows), *rehearsed]
    targets = np.vstack([emotion_targets(rows), model.probabilities(rehearsed)])
    chance = max(len(rows), MIN_REHEARSED) / len(rehearsed)
    chances = np.repeat([1, chance], [len(rows), len(rehearsed)])
    _add_keys(model, common_keys(texts_of(rows)))
    fit(model, texts, targets, _for_rows(THROUGHOUT, rows, seed), chances)
    threshold = np.quantile(negative_chance(model.probabilities(unseen)), 1 - share)
    model.decision = replace(model.decision, negative_threshold=float(threshold))


def learn_sample(model: Model, rows: Sequence[Example], seed: int) -> None:
    """Train the whole model on a random sample of news, whose labels then set its share."""
    _add_keys(model, common_keys(texts_of(rows)))
    fit(model, texts_of(rows), emotion_targets(rows), _for_rows(THROUGHOUT, rows, seed))


def _for_rows(usual: Hyperparameters, rows: Sequence[Example], seed: int) -> Hyperparameters:
    epochs = min(max(usual.epochs, math.ceil(ROWS_TO_SEE / len(rows))), MAX_EPOCHS)
    return replace(usual, epochs=epochs, seed=seed)


def _keys(model: Model, texts: Sequence[str]) -> NDArray[np.int64]:
    return np.frombuffer(b"".join(model.encode(texts)), np.uint32).astype(np.int64)


def _add_keys(model: Model, keys: NDArray[np.int64]) -> torch.Tensor:
    """Give new keys vectors of zero, which is how unknown ones read. Returns the new table."""
    vocabulary = np.union1d(model.vocabulary, keys)
    positions = torch.from_numpy(np.append(0, table_positions(model.vocabulary, vocabulary)))
    vectors = model.network.get_parameter("table.vectors").detach()[positions]
    model.network.table, model.vocabulary = WordTable(vectors), vocabulary
    return vectors
