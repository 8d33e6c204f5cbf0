"""A random sample of what the cleaner changes, and of what is merged, to be read and judged.

    python benchmarks/title_audit.py ARCHIVE [--size 300] [--seed 2]

The archive is a table in which `import` refuses no row but for its date. Nothing is stored.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from monitor.archive.rows import ArchiveReader, ImportOptions
from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.ingest.identity import Entry

STORY_SPAN = timedelta(days=2)


def neighbours(entries: list[Entry], key: Callable[[Entry], Hashable]) -> list[tuple[Entry, Entry]]:
    groups = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.row["published"]):
        groups[key(entry)].append(entry)
    return [pair for group in groups.values() for pair in pairwise(group)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    reader = ArchiveReader(ImportOptions(keep_undated=True), Config().timezone, [], utc_now())
    survey = reader.survey(options.archive)
    entries = [reader.from_row(r.values, survey).entry for r in reader.rows(options.archive, print)]
    rows = [entry.row for entry in entries]
    stories = [
        (one, other)
        for one, other in neighbours(entries, lambda entry: entry.row["story"])
        if one.title_key() != other.title_key()
        and other.row["published"] - one.row["published"] <= STORY_SPAN
    ]
    found = {
        "cleaned": [(r["raw_title"], r["title"]) for r in rows if r["raw_title"] != r["title"]],
        "one headline": [
            (one.row["raw_title"], other.row["raw_title"])
            for one, other in neighbours(entries, Entry.title_key)
        ],
        "one story": [(one.row["title"], other.row["title"]) for one, other in stories],
    }
    for what, pairs in found.items():
        sample = random.Random(options.seed).sample(pairs, min(options.size, len(pairs)))
        print(f"# {what}: {len(sample)} of {len(pairs)}")
        for one, other in sample:
            print(f"{one!r}\t{other!r}")


if __name__ == "__main__":
    main()
