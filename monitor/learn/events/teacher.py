"""What LaBSE, a large multilingual encoder, knows of words and titles. It is never shipped."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from monitor.core.progress import track
from monitor.events.lexicon import Array, unit
from monitor.text.normalise import fold

ENCODER = "sentence-transformers/LaBSE"
BATCH_SIZE = 32
MAX_SUBWORDS = 32


def word_table() -> tuple[list[str], Array]:
    """The whole Arabic words in the encoder's input table, folded, and their centred vectors."""
    rows = {
        word: row
        for word, row in sorted(AutoTokenizer.from_pretrained(ENCODER).get_vocab().items())
        if all("ء" <= letter <= "ي" for letter in word)
    }
    table = AutoModel.from_pretrained(ENCODER).get_input_embeddings().weight.detach()
    return [fold(word) for word in rows], _centred(table[list(rows.values())].numpy())


def title_vectors(titles: Sequence[str], count: int, cache: Path) -> tuple[list[str], Array]:
    """Centred vectors for `count` of the titles: those in the cache, and then the first others."""
    known: dict[str, Array] = {}
    if cache.exists():
        with np.load(cache) as arrays:
            known = dict(zip(arrays["titles"].tolist(), arrays["vectors"], strict=True))
    chosen = sorted(titles, key=lambda title: title not in known)[:count]
    if missing := sorted((title for title in chosen if title not in known), key=len):
        known.update(zip(missing, _encode(missing), strict=True))
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(cache, titles=list(known), vectors=list(known.values()))
    return chosen, _centred(unit(np.array([known[title] for title in chosen], np.float32)))


def _encode(titles: Sequence[str]) -> Array:
    tokenizer, network = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    vectors = []
    with torch.inference_mode():
        for start in track(range(0, len(titles), BATCH_SIZE), "Asking the teacher"):
            subwords = tokenizer(
                titles[start : start + BATCH_SIZE],
                padding=True,
                truncation=True,
                max_length=MAX_SUBWORDS,
                return_tensors="pt",
            )
            vectors.append(network(**subwords).pooler_output.half().numpy())
    return np.concatenate(vectors)


def _centred(vectors: Array) -> Array:
    return unit(vectors - vectors.mean(axis=0))
