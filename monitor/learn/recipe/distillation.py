"""The slow stages of a recipe: the teacher, its answers and the word vectors.

Each is kept under a name made from its inputs, so a stopped run resumes and a change to the
network or its schedule repeats none of them.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from monitor.core.emotions import EMOTIONS
from monitor.learn.calibration import fit_scaling
from monitor.learn.labelled import Example, emotion_numbers, texts_of
from monitor.learn.model import Model, best_device
from monitor.learn.recipe import transfer
from monitor.learn.recipe.pretrained_table import principal_parts, spread_over_views
from monitor.learn.recipe.settings import Distillation
from monitor.learn.recipe.teacher import Teacher
from monitor.learn.recipe.word_vectors import fasttext_vectors, usual_spellings, word_counts
from monitor.learn.training import Hyperparameters, emotion_targets, train_from_nothing
from monitor.text.clean import clean_title

TEXTS_PER_FILE = 10_000
CHOOSER = Hyperparameters(epochs=2, words_per_batch=1024, bfloat16=True)
DIMENSIONS_PER_LAYER = 160
HINT_DIMENSIONS = 64
SPLICES_PER_CHOSEN = 2


def _digest(inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


class Stages:
    """`rows` are the real labelled headlines, which the teacher learns from."""

    def __init__(
        self, settings: Distillation, rows: Sequence[Example], cache: Path, seed: int
    ) -> None:
        self._settings, self._rows, self._seed = settings, rows, seed
        self.folder = cache / _digest((settings.encoder, settings.encoder_epochs, seed, rows))
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def _teacher(self) -> Teacher:
        folder = self.folder / "teacher"
        if not folder.exists():
            torch.manual_seed(self._seed)
            teacher = Teacher(self._settings.encoder, best_device())
            texts, targets = texts_of(self._rows), emotion_targets(self._rows)
            teacher.fit(texts, targets, self._settings.encoder_epochs, self._seed)
            teacher.save(folder.with_suffix(".part"))
            folder.with_suffix(".part").rename(folder)
        return Teacher(folder, best_device())

    def pretrained_rows(self, corpus: Sequence[str], vocabulary: NDArray[np.int64]) -> torch.Tensor:
        counts = word_counts(corpus)
        words = list(counts)
        fasttext = self._kept(
            "fasttext", corpus, lambda: fasttext_vectors(corpus, words, self._seed)
        )
        layers = self._kept(
            "encoder", corpus, lambda: self._teacher.vectors(usual_spellings(corpus, words))
        )
        sources = fasttext, *layers.swapaxes(0, 1)
        reduced = [principal_parts(source, DIMENSIONS_PER_LAYER) for source in sources]
        return spread_over_views(vocabulary, counts, reduced)

    def cuts(self, sentences: Sequence[str]) -> list[str]:
        texts = transfer.cuts(sentences, np.random.default_rng(self._seed))
        return self._most_doubtful_first(texts)[
            : max(self._settings.texts - self._settings.splices, 0)
        ]

    def splices(self, titles: Sequence[str]) -> list[str]:
        count, rng = self._settings.splices, np.random.default_rng(self._seed)
        texts = transfer.splices(titles, SPLICES_PER_CHOSEN * count, rng)
        return self._most_doubtful_first(texts)[:count]

    @cached_property
    def _chooser(self) -> Model:
        titles = [clean_title(row.text) for row in self._rows]
        return train_from_nothing(titles, emotion_targets(self._rows), CHOOSER)

    def _most_doubtful_first(self, texts: Sequence[str]) -> list[str]:
        def rank() -> NDArray[np.intp]:
            rng = np.random.default_rng(self._seed)
            return transfer.order_of_doubt(self._chooser.probabilities(texts), rng)

        return [texts[position] for position in self._kept("doubt", texts, rank)]

    def teach(
        self, groups: Sequence[Sequence[str]], held_out: Sequence[Example]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The teacher's probabilities and hints for the texts of each group in turn.

        The probabilities are calibrated on `held_out`. A hint is the teacher's summary of a text,
        along its main directions.
        """
        truth = emotion_numbers(held_out)
        logits, _ = self._answers([texts_of(held_out)])
        factor, offsets = fit_scaling(logits, truth, np.ones(len(truth)))
        logits, summaries = self._answers(groups)
        probabilities = np.asarray(softmax(factor * logits + offsets, axis=1), np.float32)
        return probabilities, principal_parts(summaries, HINT_DIMENSIONS)

    def _answers(self, groups: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        def ask(texts: Sequence[str]) -> NDArray[np.float16]:
            return self._kept("answers", texts, lambda: self._teacher.answers(texts).astype("f2"))

        files = [
            ask(texts[start : start + TEXTS_PER_FILE])
            for texts in groups
            for start in range(0, len(texts), TEXTS_PER_FILE)
        ]
        return np.hsplit(np.concatenate(files, dtype=np.float32), [len(EMOTIONS)])

    def _kept(
        self, stage: str, texts: Sequence[str], make: Callable[[], NDArray[Any]]
    ) -> NDArray[Any]:
        path = self.folder / f"{stage}-{_digest(texts)}.npy"
        if not path.exists():
            np.save(unfinished := path.with_suffix(".part.npy"), make())
            unfinished.rename(path)
        return np.asarray(np.load(path))
