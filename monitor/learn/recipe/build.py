"""Following a recipe, from labelled rows to a calibrated model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from monitor.core.errors import InputError
from monitor.emotion.decision import IS_NEGATIVE
from monitor.files.header import TEXT_HEADERS
from monitor.files.tables import read_table
from monitor.learn.calibration import calibrate, share_weights
from monitor.learn.labelled import Example, emotion_numbers, read_written
from monitor.learn.model import Model, common_keys
from monitor.learn.recipe.settings import Recipe
from monitor.learn.training import emotion_targets, fit, train_from_nothing
from monitor.text.clean import clean_title


def follow(
    recipe: Recipe,
    rows: Sequence[Example],
    held_out: Sequence[Example],
    sentences: Path | None,
    cache: Path,
) -> Model:
    """Train from nothing. The rows are not cleaned yet, because the teacher reads raw titles."""
    truth = emotion_numbers(held_out)
    negative = IS_NEGATIVE[truth]
    if negative.all() or not negative.any():
        raise InputError("training from nothing needs both negative and other headlines")
    labelled = [*rows, *(read_written() if recipe.written_headlines else ())]
    texts, targets = [clean_title(row.text) for row in labelled], emotion_targets(labelled)

    if recipe.distillation is None:
        model = train_from_nothing(texts, targets, recipe.schedule, recipe.network, recipe.max_rows)
    elif sentences is None:
        raise InputError("this recipe learns from unlabelled text too: give it with --sentences")
    else:
        from monitor.learn.recipe.distillation import Stages
        from monitor.learn.recipe.pretrained_table import PretrainedTable

        table = read_table(sentences, {"sentence": TEXT_HEADERS}, ["sentence"])
        unlabelled = [row.values["sentence"] for row in table]
        stages = Stages(recipe.distillation, rows, unlabelled, cache, recipe.schedule.seed)
        vocabulary = common_keys([*texts, *unlabelled], recipe.max_rows)
        pretrained = stages.pretrained_rows(vocabulary)
        texts += stages.unlabelled()
        targets = np.vstack([targets, stages.answers(held_out)])

        model = Model.untrained(vocabulary, recipe.network, recipe.schedule.seed)
        model.network.table = start = PretrainedTable(pretrained, recipe.network.dimensions)
        fit(model, texts, targets, recipe.schedule)
        model.network.table = start.folded()

    weights = share_weights(truth, recipe.negative_share or negative.mean())
    calibrate(model, [clean_title(row.text) for row in held_out], truth, weights)
    return model
