"""The texts that `classify` is given, in batches, as soon as they arrive."""

import io
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import cast

from monitor.core.errors import InputError
from monitor.files.header import TEXT_HEADERS
from monitor.files.lines import line_batches

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".json", ".gz"}
ROWS_PER_BATCH = 2000


def text_batches(path: Path | None) -> Iterator[list[str]]:
    """The lines of standard input or of a text file, or the title column of a table."""
    if path is None or str(path) == "-":
        yield from _line_batches(cast(io.BufferedIOBase, sys.stdin.buffer), "standard input")
    elif path.suffix.lower() in TABLE_SUFFIXES:
        from monitor.files.tables import read_table

        titles = (
            row.values["title"] for row in read_table(path, {"title": TEXT_HEADERS}, ["title"])
        )
        while batch := list(islice(titles, ROWS_PER_BATCH)):
            yield batch
    else:
        with path.open("rb") as file:
            yield from _line_batches(file, str(path))


def _line_batches(stream: io.BufferedIOBase, name: str) -> Iterator[list[str]]:
    try:
        for lines in line_batches(stream):
            yield [line.rstrip("\r\n") for line in lines]
    except InputError as error:
        raise InputError(f"cannot read {name}: {error}") from error
