"""Teaching an existing model a team's own labels."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from monitor.learn.labelled import Example, read_written
from monitor.learn.model import Model, common_keys, table_positions
from monitor.learn.network import WordTable
from monitor.learn.training import Hyperparameters, emotion_targets, fit
from monitor.text.clean import clean_title

SCHEDULE = Hyperparameters(epochs=3, learning_rate=3e-4, table_learning_rate=4e-3, weight_decay=0.0)
# A small file is gone through more often, up to a point.
ROWS_TO_SEE, MAX_EPOCHS = 6000, 12
MIN_REHEARSED = 500


def fine_tune(model: Model, rows: Sequence[Example], seed: int) -> None:
    """Train `model` in place on `rows`, while it rehearses its own answers on other headlines.

    Corrections are the model's mistakes and little else. Alone, they would teach it that whatever
    it used to think is wrong.
    """
    texts = [clean_title(row.text) for row in rows]
    rehearsed = [row.text for row in read_written()]
    targets = np.vstack([emotion_targets(rows), model.probabilities(rehearsed)])
    rehearsal_chance = max(len(rows), MIN_REHEARSED) / len(rehearsed)
    chances = np.repeat([1, rehearsal_chance], [len(rows), len(rehearsed)])
    epochs = min(max(SCHEDULE.epochs, math.ceil(ROWS_TO_SEE / len(rows))), MAX_EPOCHS)
    _add_new_words(model, texts)
    fit(model, texts + rehearsed, targets, replace(SCHEDULE, epochs=epochs, seed=seed), chances)


def _add_new_words(model: Model, texts: Sequence[str]) -> None:
    """They start at zero, as unknown words are, so no answer changes until training."""
    vocabulary = np.union1d(model.vocabulary, common_keys(texts))
    old_rows = torch.from_numpy(np.append(0, table_positions(model.vocabulary, vocabulary)))
    model.network.table = WordTable(model.network.get_parameter("table.vectors").detach()[old_rows])
    model.vocabulary = vocabulary
