"""Linear scores over the tf-idf of a post's words and pieces, from a file of plain arrays."""

import zipfile
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.core.errors import ModelError
from monitor.emotion.posts import pieces, post_tokens, word_terms

# Words and pieces are each scaled to a fixed length, so the many pieces do not drown the words.
WORDS_LENGTH = 0.7
PIECES_LENGTH = 1.0
CACHED_TOKENS = 50_000


class LinearScorer:
    """Scores posts. Its file has a row of `idf` and `weights` for each word, then each piece."""

    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                self._word_rows = _numbered(arrays["words"], 0)
                self._piece_rows = _numbered(arrays["pieces"], len(self._word_rows))
                self._idf = arrays["idf"].astype(np.float32)
                self._weights = arrays["weights"].astype(np.float32)
                self._extra_weights = arrays["extra_weights"]
                self._bias = arrays["bias"]
        except FileNotFoundError as error:
            raise ModelError(f"there is no model file at {path}") from error
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(f"{path} is not a model file, or is damaged") from error
        self._known_pieces = lru_cache(CACHED_TOKENS)(self._look_up_pieces)

    def scores(
        self, texts: Sequence[str], extras: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """One row a text. `extras` holds each text's other features, if the model has any."""
        if isinstance(texts, str):
            raise TypeError("expected a sequence of texts, not one text")
        result = np.tile(self._bias, (len(texts), 1))
        for row, text in enumerate(texts):
            tokens = post_tokens(text)
            words = [at for at in map(self._word_rows.get, word_terms(tokens)) if at is not None]
            result[row] += WORDS_LENGTH * self._score(words)
            known = list(chain.from_iterable(map(self._known_pieces, tokens)))
            result[row] += PIECES_LENGTH * self._score(known)
            if extras is not None:
                result[row] += extras[row] @ self._extra_weights
        return result

    def _look_up_pieces(self, token: str) -> list[int]:
        return [at for at in map(self._piece_rows.get, pieces(token)) if at is not None]

    def _score(self, occurrences: list[int]) -> NDArray[np.float32]:
        if not occurrences:
            return np.zeros(self._bias.shape, np.float32)
        rows, counts = np.unique(occurrences, return_counts=True)
        values = (1 + np.log(counts, dtype=np.float32)) * self._idf[rows]
        return np.asarray(values @ self._weights.take(rows, axis=0) / np.sqrt(values @ values))


def _numbered(lines: NDArray[np.uint8], start: int) -> dict[str, int]:
    return {term: row for row, term in enumerate(lines.tobytes().decode().split("\n"), start)}
