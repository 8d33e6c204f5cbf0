"""Building the grouping model from nothing, and cross-validating it by labelled part."""

from collections.abc import Sequence
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from monitor.core.progress import track
from monitor.events.grouping import EventModel
from monitor.events.lexicon import Lexicon
from monitor.files.output import write_whole
from monitor.learn.events import teacher
from monitor.learn.events.corpus import choose_vocabulary, read_corpus
from monitor.learn.events.scorer import labelled_pairs, train_scorer
from monitor.learn.events.streams import StreamRow, by_part, read_streams, score_table
from monitor.learn.events.word_vectors import train_lexicon
from monitor.learn.results import ResultTable

TITLES_TAUGHT = 40_000


def rebuild(
    streams: Path, titles: Sequence[Path], sentences: Path, cache: Path, out: Path
) -> ResultTable:
    rows = read_streams(streams)
    corpus = read_corpus(rows, titles, sentences)
    taught = teacher.title_vectors(corpus.titles, TITLES_TAUGHT, cache / "event-titles.npz")
    lexicon = train_lexicon(corpus, choose_vocabulary(corpus), teacher.word_table(), taught)
    return finish(lexicon, by_part(rows), out)


def finish(lexicon: Lexicon, parts: dict[str, list[StreamRow]], out: Path) -> ResultTable:
    """Write a model that has learnt every part, and score each part with one that has not."""
    pairs = {
        name: list(labelled_pairs(lexicon, part))
        for name, part in parts.items()
        if part[0].trainable
    }

    def model_file(left_out: str = "") -> BytesIO:
        learnt = [each for name in pairs if name != left_out for each in pairs[name]]
        arrays: dict[str, Any] = asdict(lexicon) | train_scorer(learnt)
        np.savez_compressed(file := BytesIO(), **arrays)
        return BytesIO(file.getvalue())

    write_whole(out, model_file().getvalue())
    scored = [name for name, part in parts.items() if part[0].scored]
    models = ((EventModel(model_file(name)), parts[name]) for name in scored)
    title = "B-cubed of each part, by a scorer that has not learnt it"
    return score_table(title, track(models, "Cross-validating", len(scored)))
