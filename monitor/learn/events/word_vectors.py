"""Word vectors whose sum over a text lies near the sums of other texts on the same happening.

They learn two tasks in turn: to pick out another text of the same article, and to rank a title's
neighbours as the teacher does. A stem's vector is built from its character n-grams, so that rare
spellings learn from common ones. Only the finished vector of each stem is shipped.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import cross_entropy, normalize

from monitor.core.progress import track
from monitor.events.lexicon import SPARE_ROWS, Array, Lexicon, unit, word_keys
from monitor.learn.events.corpus import Corpus, Vocabulary
from monitor.text.normalise import normalise

TRAINED_SIZE, SHIPPED_SIZE = 192, 128
STEPS = 1_800
BATCH_SIZE = 512
LEARNING_RATE = 0.15
TEMPERATURE = 0.06
WORDS_DROPPED = 0.1
# Articles of the same days share names, so they are the hard ones to tell apart.
NEARBY_ARTICLES = 1_500
NEIGHBOURS = 8

Words = tuple[Sequence[str], Array]
"""Some texts, and the teacher's vector of each."""


def train_lexicon(
    corpus: Corpus, vocabulary: Vocabulary, words: Words, titles: Words, steps: int = STEPS
) -> Lexicon:
    rng = np.random.default_rng(0)
    frequencies = np.array(vocabulary.frequencies)
    rarities = np.log1p(frequencies.sum() / 20 / frequencies).astype(np.float32)
    model = _Model(vocabulary, rarities, words, rng)
    texts = _stems_of(chain.from_iterable(corpus.articles), vocabulary)
    lengths = np.array([len(article) for article in corpus.articles])
    taught, targets = _stems_of(map(normalise, titles[0]), vocabulary), titles[1]
    neighbours = _neighbours(targets)

    for step in track(range(steps), "Training word vectors"):
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        nearby = step % 2 == 0
        model.step(texts[_pairs_of_texts(lengths, nearby, rng)], _matching_loss, rate)
        if nearby:
            seeds = rng.integers(len(targets), size=BATCH_SIZE // 2)
            some = rng.integers(NEIGHBOURS, size=(len(seeds), 3))
            rows = np.union1d(seeds, neighbours[seeds[:, None], some])
            model.step(taught[rows], partial(_ranking_loss, torch.from_numpy(targets[rows])), rate)

    vectors = model.vectors()
    openings = texts[np.cumsum(lengths) - lengths] @ vectors
    return _lexicon(vocabulary, vectors @ _main_axes(unit(openings), SHIPPED_SIZE), rarities, rng)


class _Model:
    """A text's vector is linear in the pieces, so the gradients are two sparse products."""

    def __init__(
        self, vocabulary: Vocabulary, rarities: Array, words: Words, rng: np.random.Generator
    ) -> None:
        self._rng = rng
        self._pieces = _pieces_of(vocabulary.stems)
        shape = self._pieces.shape[1], TRAINED_SIZE
        self._table = 0.5 * unit(rng.standard_normal(shape, np.float32))
        # The first pieces are the stems themselves, which start from the teacher's words.
        spelt = _stems_of(words[0], vocabulary).T
        known = np.flatnonzero(spelt.sum(axis=1))
        sums = spelt @ (words[1] @ _main_axes(words[1], TRAINED_SIZE))
        self._table[known] = 1.3 * unit(sums[known])
        self._log_weights = np.log(rarities / rarities.mean())
        self._table_squares = np.full(len(self._table), 1e-6, np.float32)
        self._weight_squares = np.full(len(rarities), 1e-5, np.float32)

    def vectors(self) -> Array:
        vectors: Array = self._pieces @ self._table * np.exp(self._log_weights)[:, None]
        return vectors

    def step(
        self, texts: csr_array, loss: Callable[[torch.Tensor], torch.Tensor], rate: float
    ) -> None:
        """One step of Adagrad on the stems and pieces that the texts use."""
        texts.data *= self._rng.random(texts.nnz) > WORDS_DROPPED
        stems, texts = _used_columns(texts)
        pieces, parts = _used_columns(self._pieces[stems])
        weights = np.exp(self._log_weights[stems])[:, None]
        vectors = parts @ self._table[pieces] * weights
        sums = torch.from_numpy(texts @ vectors).requires_grad_()
        (by_text,) = torch.autograd.grad(loss(normalize(sums, eps=1e-3)), sums)

        by_stem = texts.T @ by_text.numpy()
        by_piece = parts.T @ (by_stem * weights)
        self._table_squares[pieces] += np.einsum("pd,pd->p", by_piece, by_piece)
        by_piece *= rate / np.sqrt(self._table_squares[pieces, None])
        self._table[pieces] -= by_piece
        by_weight = np.einsum("sd,sd->s", by_stem, vectors)
        self._weight_squares[stems] += by_weight**2
        self._log_weights[stems] -= 0.3 * rate * by_weight / np.sqrt(self._weight_squares[stems])


def _pairs_of_texts(lengths: Array, nearby: bool, rng: np.random.Generator) -> Array:
    """The rows of one text of each of some articles, and then of another text of each."""
    pool = min(NEARBY_ARTICLES, len(lengths)) if nearby else len(lengths)
    drawn = rng.choice(pool, min(BATCH_SIZE, pool), replace=False)
    articles = (rng.integers(len(lengths)) + drawn) % len(lengths)
    starts, lengths = (np.cumsum(lengths) - lengths)[articles], lengths[articles]
    # Titles and the sentences near them say most about the event.
    first = np.where(rng.random(len(articles)) < 0.6, 0, rng.integers(lengths))
    second = (first + 1 + (rng.random(len(articles)) ** 1.5 * (lengths - 1)).astype(int)) % lengths
    return np.concatenate([starts + first, starts + second])


def _matching_loss(vectors: torch.Tensor) -> torch.Tensor:
    first, second = vectors.chunk(2)
    scores, own = first @ second.T / TEMPERATURE, torch.arange(len(first))
    return (cross_entropy(scores, own) + cross_entropy(scores.T, own)) / 2


def _ranking_loss(targets: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
    itself = torch.eye(len(vectors)) * -1e4
    wanted, scores = (each @ each.T / TEMPERATURE + itself for each in (targets, vectors))
    return cross_entropy(scores, wanted.softmax(1))


def _neighbours(vectors: Array) -> Array:
    reduced = torch.from_numpy(vectors @ _main_axes(vectors, TRAINED_SIZE))
    nearest = [
        (some @ reduced.T).topk(NEIGHBOURS + 1).indices for some in torch.split(reduced, 2_000)
    ]
    return torch.cat(nearest)[:, 1:].numpy()


def _main_axes(vectors: Array, count: int) -> Array:
    axes: Array = np.linalg.eigh(vectors.T @ vectors).eigenvectors
    return axes[:, ::-1][:, :count]


def _stems_of(texts: Iterable[str], vocabulary: Vocabulary) -> csr_array:
    numbers = vocabulary.numbers
    rows = [sorted({numbers[word] for word in text.split() if word in numbers}) for text in texts]
    return _ones(rows, len(vocabulary.stems))


def _pieces_of(stems: Sequence[str]) -> csr_array:
    """Each stem as half itself and half the 3- and 4-grams that it shares with other stems."""
    grams = [
        [f"<{stem}>"[at : at + size] for size in (3, 4) for at in range(len(stem) + 3 - size)]
        * (not stem.isdigit())
        for stem in stems
    ]
    shared = [gram for gram, count in Counter(chain.from_iterable(grams)).items() if count > 2]
    columns = {gram: column for column, gram in enumerate(shared, len(stems))}
    width = len(stems) + len(shared)
    of_grams = _ones([[columns[gram] for gram in each if gram in columns] for each in grams], width)
    itself = _ones([[row] for row in range(len(stems))], width)
    return csr_array(0.7 * (itself + of_grams / np.sqrt(of_grams.sum(axis=1).clip(1))[:, None]))


def _ones(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def _used_columns(matrix: csr_array) -> tuple[Array, csr_array]:
    used, columns = np.unique(matrix.indices, return_inverse=True)
    return used, csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used)))


def _lexicon(
    vocabulary: Vocabulary, vectors: Array, rarities: Array, rng: np.random.Generator
) -> Lexicon:
    def table(known: Array, spare: Array) -> Array:
        return np.concatenate([spare[:1], known, spare])

    keys, first = np.unique(word_keys(list(vocabulary.numbers)), return_index=True)
    weights = np.linalg.norm(vectors, axis=1)
    weights /= np.median(weights)
    directions = unit(table(vectors, rng.standard_normal((SPARE_ROWS, vectors.shape[1]))))
    # An unknown term is taken to be like the rarest tenth of the known ones.
    rare_weight = np.median(weights[-len(weights) // 10 :])
    return Lexicon(
        keys=keys,
        key_terms=np.array(list(vocabulary.numbers.values()), np.uint16)[first] + 1,
        directions=np.rint(127 * directions).astype(np.int8),
        weights=table(weights, np.full(SPARE_ROWS, rare_weight)),
        rarities=table(rarities, np.full(SPARE_ROWS, rarities.max())),
    )
