"""Running studies on one labelled file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.learn.labelled import Example, labels_of, read_labelled
from monitor.learn.results import ResultTable
from monitor.research import headlines, irony, splits, tweets
from monitor.research.corpora import read_irony


@dataclass(frozen=True)
class StudyOptions:
    methods: Sequence[str]
    features: Sequence[str]
    folds: int
    sample: int | None
    """The most rows to use: 0 for all, None for as many as each paper had."""
    seed: int


def run_studies(path: Path, studies: Sequence[str], options: StudyOptions) -> list[ResultTable]:
    """Each study's tables, after a count of the rows it used."""
    methods = headlines.methods_named(options.methods)
    # Every study's rows are read and checked before minutes are spent on the first.
    drawn = {study: _draw(path, study, options) for study in studies}
    tables = []
    for study, (rows, counts) in drawn.items():
        tables.append(counts)
        if study == "headlines":
            tables += headlines.study(rows, methods, options.features, options.folds, options.seed)
        else:
            tables += (tweets.study if study == "tweets" else irony.study)(rows, options.seed)
    return tables


def _draw(path: Path, study: str, options: StudyOptions) -> tuple[list[Example], ResultTable]:
    if study == "headlines":
        rows, usual = read_labelled(path, any_labels=True), headlines.PAPER_ROWS
    elif study == "tweets":
        rows, usual = read_labelled(path, any_labels=True, clean=str.strip), tweets.PAPER_ROWS
    else:
        rows, usual = read_irony(path), 0
    drawn = splits.sample(rows, usual if options.sample is None else options.sample, options.seed)
    splits.require_enough(drawn)
    title = f"Rows for the {study} study: {len(drawn):,} of {len(rows):,}"
    hint = " (--sample 0 takes all)" if len(drawn) < len(rows) else ""
    counts = Counter(labels_of(drawn)).most_common()
    return drawn, ResultTable(title + hint, ("label", "rows"), counts)
