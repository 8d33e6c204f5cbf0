"""Following a recipe, from labelled rows to a calibrated model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.core.errors import InputError
from monitor.core.resources import WRITTEN_FEED
from monitor.emotion.decision import IS_NEGATIVE
from monitor.files.header import TEXT_HEADERS
from monitor.files.tables import read_table
from monitor.learn.calibration import calibrate, share_weights
from monitor.learn.labelled import Example, emotion_numbers, read_labelled, read_written, texts_of
from monitor.learn.model import Model, common_keys
from monitor.learn.recipe.name_swaps import NameSwaps
from monitor.learn.recipe.settings import Distillation, Recipe
from monitor.learn.training import emotion_targets, fit, train_from_nothing
from monitor.text.clean import clean_title
from monitor.text.normalise import normalise

# One labelling pass is often wrong near a border, so the teacher's view is mixed into each label.
TEACHER_SHARE = 0.5


@dataclass(frozen=True)
class Ingredients:
    """The rows are not cleaned yet, because the teacher reads raw titles."""

    rows: Sequence[Example]
    held_out: Sequence[Example]
    picked: Sequence[Example] = ()
    """Rows that are not a natural mix of news. They are learnt, but never calibrated on."""
    sentences: Path | None = None

    @property
    def taught(self) -> list[Example]:
        unseen = {normalise(row.text) for row in self.held_out}
        return [*self.rows, *(row for row in self.picked if normalise(row.text) not in unseen)]


def follow(recipe: Recipe, given: Ingredients, cache: Path) -> Model:
    """Train from nothing."""
    truth = emotion_numbers(given.held_out)
    negative = IS_NEGATIVE[truth]
    if negative.all() or not negative.any():
        raise InputError("training from nothing needs both negative and other headlines")
    written = read_written() + read_labelled(WRITTEN_FEED) if recipe.written_headlines else []

    if recipe.distillation:
        model = _distil(recipe, recipe.distillation, given, written, cache)
    else:
        rows = given.taught + written
        texts, targets = _titles(rows), emotion_targets(rows)
        model = train_from_nothing(texts, targets, recipe.schedule, recipe.network, recipe.max_rows)

    weights = share_weights(truth, recipe.negative_share or negative.mean())
    calibrate(model, _titles(given.held_out), truth, weights)
    return model


def _distil(
    recipe: Recipe, settings: Distillation, given: Ingredients, written: list[Example], cache: Path
) -> Model:
    # These need the `recipe` extra, which the other recipes do without.
    from monitor.learn.recipe.distillation import Stages
    from monitor.learn.recipe.pretrained_table import PretrainedTable

    if given.sentences is None:
        raise InputError("this recipe learns from unlabelled text too: give it with --sentences")
    table = read_table(given.sentences, {"sentence": TEXT_HEADERS}, ["sentence"])
    sentences = [row.values["sentence"] for row in table]
    real, seed = given.taught, recipe.schedule.seed
    titles = _titles(real + written)

    stages = Stages(settings, real, cache, seed)
    cuts, splices = stages.cuts(sentences), stages.splices(titles)
    targets, hints = stages.teach(
        [texts_of(real), texts_of(written), cuts, splices], given.held_out
    )
    labelled = targets[: len(titles)]
    labelled += (1 - TEACHER_SHARE) * (emotion_targets(real + written) - labelled)

    vocabulary = common_keys(titles + sentences, recipe.max_rows)
    pretrained = stages.pretrained_rows(titles + sentences, vocabulary)
    model = Model.untrained(vocabulary, recipe.network, seed)
    model.network.table = start = PretrainedTable(pretrained, recipe.network.dimensions)
    texts = NameSwaps(titles + cuts + splices, seed)
    fit(model, texts, targets, recipe.schedule, hints=hints)
    model.network.table = start.folded()
    return model


def _titles(rows: Sequence[Example]) -> list[str]:
    return [clean_title(row.text) for row in rows]
