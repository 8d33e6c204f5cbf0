"""Fitting the tf-idf that `monitor.emotion.linear` applies, and writing its model files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import TfidfVectorizer

from monitor.emotion.linear import PIECES_LENGTH, WORDS_LENGTH
from monitor.emotion.posts import pieces, post_tokens, word_terms
from monitor.files.output import replacing

# A term seen once teaches little and doubles the file, but a small corpus has few others.
MIN_POSTS = 2
SMALL_CORPUS = 1000


def _all_pieces(tokens: list[str]) -> list[str]:
    return [piece for token in tokens for piece in pieces(token)]


class TfIdf:
    """The words and pieces of some training posts, and those posts' `vectors`."""

    def __init__(self, texts: Sequence[str]) -> None:
        min_posts = MIN_POSTS if len(texts) > SMALL_CORPUS else 1
        self._words, self._pieces = (
            TfidfVectorizer(analyzer=analyser, min_df=min_posts, sublinear_tf=True)
            for analyser in (word_terms, _all_pieces)
        )
        tokens = [post_tokens(text) for text in texts]
        self.vectors = _join(self._words.fit_transform(tokens), self._pieces.fit_transform(tokens))

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        tokens = [post_tokens(text) for text in texts]
        return _join(self._words.transform(tokens), self._pieces.transform(tokens))

    def save(self, path: Path, weights: NDArray[np.float64], bias: NDArray[np.float64]) -> None:
        """Write a model file. `weights` has a column a score; rows are terms, then extras."""
        terms = self.vectors.shape[1]
        with replacing(path) as file:
            np.savez_compressed(
                file,
                words=_lines(self._words),
                pieces=_lines(self._pieces),
                idf=np.concatenate([self._words.idf_, self._pieces.idf_]).astype(np.float16),
                weights=weights[:terms].astype(np.float16),
                extra_weights=weights[terms:].astype(np.float32),
                bias=bias.astype(np.float32),
            )


def _join(words: csr_matrix, parts: csr_matrix) -> csr_matrix:
    return hstack([words * WORDS_LENGTH, parts * PIECES_LENGTH], "csr")


def _lines(vectoriser: TfidfVectorizer) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(vectoriser.get_feature_names_out()).encode(), np.uint8)
