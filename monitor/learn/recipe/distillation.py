"""The slow stages of a recipe: the teacher, its answers and the word vectors.

Each is kept in a folder named after its inputs, so a stopped run resumes and a change to the
network or its schedule repeats none of them.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from monitor.learn.calibration import fit_scaling
from monitor.learn.labelled import Example, emotion_numbers
from monitor.learn.model import best_device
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


class Stages:
    def __init__(
        self,
        settings: Distillation,
        rows: Sequence[Example],
        sentences: Sequence[str],
        cache: Path,
        seed: int,
    ) -> None:
        self._settings, self._rows, self._sentences, self._seed = settings, rows, sentences, seed
        self._titles = [clean_title(row.text) for row in rows]
        self.corpus = [*self._titles, *sentences]
        inputs = (
            settings.encoder,
            settings.encoder_epochs,
            settings.splices,
            seed,
            rows,
            sentences,
        )
        self.folder = cache / hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def teacher(self) -> Teacher:
        folder = self.folder / "teacher"
        if not folder.exists():
            torch.manual_seed(self._seed)
            teacher = Teacher(self._settings.encoder, best_device())
            texts, targets = [row.text for row in self._rows], emotion_targets(self._rows)
            teacher.fit(texts, targets, self._settings.encoder_epochs, self._seed)
            teacher.save(folder.with_suffix(".part"))
            folder.with_suffix(".part").rename(folder)
        return Teacher(folder, best_device())

    @cached_property
    def words(self) -> dict[str, int]:
        kept = self._kept("words", lambda: np.array(list(word_counts(self.corpus).items())))
        return {word: int(count) for word, count in kept}

    def fasttext(self) -> NDArray[np.float32]:
        make = partial(fasttext_vectors, self.corpus, list(self.words), self._seed)
        return self._kept("fasttext", make)

    def encoder_vectors(self) -> NDArray[np.float32]:
        return self._kept(
            "encoder", lambda: self.teacher.vectors(usual_spellings(self.corpus, list(self.words)))
        )

    def pretrained_rows(self, vocabulary: NDArray[np.int64]) -> torch.Tensor:
        sources = [self.fasttext(), *self.encoder_vectors().swapaxes(0, 1)]
        reduced = [principal_parts(source, DIMENSIONS_PER_LAYER) for source in sources]
        return spread_over_views(vocabulary, self.words, reduced)

    def unlabelled(self) -> list[str]:
        texts: list[str] = self._kept("unlabelled", self._rank_unlabelled).tolist()
        return texts[: self._settings.texts]

    def _rank_unlabelled(self) -> NDArray[np.str_]:
        rng = np.random.default_rng(self._seed)
        texts = transfer.cuts(self._sentences, rng)
        texts += transfer.splices(self._titles, self._settings.splices, rng)
        chooser = train_from_nothing(self._titles, emotion_targets(self._rows), CHOOSER)
        return np.array(transfer.most_doubtful_first(texts, chooser.probabilities(texts), rng))

    def answers(self, held_out: Sequence[Example]) -> NDArray[np.float32]:
        """The teacher's answers for `unlabelled`, rescaled because it saw too few neutral rows."""
        truth = emotion_numbers(held_out)
        factor, offsets = fit_scaling(
            self._logits([row.text for row in held_out]), truth, np.ones(len(truth))
        )
        texts = self.unlabelled()
        starts = range(0, len(texts), TEXTS_PER_FILE)
        logits = np.concatenate([self._logits(texts[at : at + TEXTS_PER_FILE]) for at in starts])
        return np.asarray(softmax(factor * logits + offsets, axis=1), np.float32)

    def _logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        name = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]
        return self._kept(f"answers-{name}", lambda: self.teacher.logits(texts))

    def _kept(self, name: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        path, unfinished = self.folder / f"{name}.npy", self.folder / f"{name}.part.npy"
        if not path.exists():
            np.save(unfinished, make())
            unfinished.rename(path)
        return np.asarray(np.load(path))
