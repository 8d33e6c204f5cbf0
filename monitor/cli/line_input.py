"""The texts that `classify` is given, in batches, as soon as they arrive."""

import codecs
import io
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import cast

from monitor.core.errors import InputError
from monitor.files.header import TEXT_HEADERS
from monitor.text.decode import encoding_of

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".json", ".gz"}
BLOCK_BYTES = 2**18
ROWS_PER_BATCH = 2000
MAX_LINE_CHARACTERS = 1_000_000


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
    unfinished = ""
    try:
        for text in _decoded_blocks(stream):
            *lines, unfinished = (unfinished + text).split("\n")
            if len(unfinished) > MAX_LINE_CHARACTERS:
                raise InputError(f"a line is longer than {MAX_LINE_CHARACTERS:,} characters")
            if lines:
                yield lines
    except UnicodeError as error:
        raise InputError(f"cannot read {name}: its encoding changes part of the way in") from error
    except InputError as error:
        raise InputError(f"cannot read {name}: {error}") from error
    if unfinished:
        yield [unfinished]


def _decoded_blocks(stream: io.BufferedIOBase) -> Iterator[str]:
    block = stream.read1(BLOCK_BYTES)
    # An even offset beside a line break or a space splits no character of UTF-8 or of UTF-16.
    whole = (max(block.rfind(b"\n"), block.rfind(b" ")) + 1) // 2 * 2
    encoding = encoding_of(block[:whole] or block)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    while block:
        yield decoder.decode(block)
        block = stream.read1(BLOCK_BYTES)
    yield decoder.decode(b"", final=True)
