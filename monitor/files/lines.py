"""The lines of a stream of bytes, decoded as they arrive."""

import codecs
import io
from collections.abc import Iterator

from monitor.core.errors import InputError
from monitor.text.decode import encoding_of

BLOCK_BYTES = 2**18
MAX_LINE_CHARACTERS = 1_000_000
_LONGEST_WORD_BYTES = 200


def line_batches(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """Lines with their endings, a batch for each read of the stream. Raises InputError."""
    unfinished, count = "", 0
    try:
        for text in _decoded_blocks(stream):
            if not count and "\x00" in text[:100].partition("\n")[0]:
                raise InputError("it is not text in UTF-8, UTF-16 or windows-1256")
            lines = io.StringIO(unfinished + text.replace("\x00", ""), newline="").readlines()
            if lines and len(lines[0]) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"line {count + 1}: it is longer than {MAX_LINE_CHARACTERS:,} characters"
                )
            # A line that ends in a carriage return waits too, because a line feed may follow.
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            count += len(lines)
            if lines:
                yield lines
    except UnicodeError as error:
        raise InputError(f"its encoding is broken, or changes, after line {count}") from error
    if unfinished:
        yield [unfinished]


def _decoded_blocks(stream: io.BufferedIOBase) -> Iterator[str]:
    # ASCII reads alike in every encoding, so it says nothing about what follows.
    while (block := stream.read1(BLOCK_BYTES)) and block.isascii():
        yield block.decode()
    # The encoding is told from this block, which must not end inside a letter.
    for _ in range(_LONGEST_WORD_BYTES):
        if not block[-1:].isascii():
            block += stream.read(1)
    decoder = codecs.getincrementaldecoder(encoding_of(block))()
    yield decoder.decode(block).removeprefix("\ufeff")
    while block and (block := stream.read1(BLOCK_BYTES)):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)
