"""What the network reads: six hashed views of each word, shared by training and serving.

Arabic glues clitics and endings onto a stem, so most written forms are rare. A word's vector is the
sum of the vectors of its views, and a form never seen before still has most of them.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from monitor.text.names import STAND_INS, join_phrases
from monitor.text.normalise import tokens
from monitor.text.prefixes import ARTICLE, BI, LI, WA, attach, definite_prefixes, particles

# Each model file stores this version. Raise it with any change that gives a text other keys.
FEATURES_VERSION = "1"
VIEWS = 6
MAX_WORDS = 64
# A daemon fills the cache within days, so it is kept small.
CACHED_WORDS = 2**14
MAX_WORD_LENGTH = 24

_KEYS = struct.Struct(f"={VIEWS}I")
_DEFINITE = "|".join([*definite_prefixes(), *(prefix + ARTICLE for prefix in particles())])
_PARTS = re.compile(
    f"({_DEFINITE}|{WA}(?=....)|)(.{{3,}}?)(هما|تها|ات|ان|ون|ين|يه|ها|هم|كم|نا|وا|ته|[هيات]|)"
)
_WEAK_LETTERS = re.compile("^[بلس]?(?:[ايتنم]ست|[ايتنم])(?=...)|[اويء]")
_REPEATS = re.compile(r"(.)\1\1+")
_PROCLITICS = frozenset([WA, BI, LI, *definite_prefixes([], [BI, LI]), WA + ARTICLE])


def model_words(text: str) -> list[str]:
    """The words of a text as the model reads them. There is always at least one."""
    words = tokens(text)
    if not _PROCLITICS.isdisjoint(words):
        words = _reattach_proclitics(words)
    return join_phrases(words)[:MAX_WORDS] or [""]


def _reattach_proclitics(words: list[str]) -> list[str]:
    """Rejoin a preposition that a quotation mark parts from its word, as in بـ«الفساد»."""
    joined = words[:1]
    for word in words[1:]:
        if joined[-1] in _PROCLITICS and word.isalpha():
            joined[-1] = attach(LI, word) if joined[-1] == LI else joined[-1] + word
        else:
            joined.append(word)
    return joined


def views(word: str) -> tuple[str, ...]:
    """The word, its light stem, its consonants, the stem's start and end, and its affixes."""
    if word.isdigit():
        size = "0" * len(word)
        return word, size, "0", size + word[0], "0", "0"
    word = STAND_INS.get(word) or _REPEATS.sub(r"\1\1", word)
    parts = _PARTS.fullmatch(word)
    prefix, stem, suffix = parts.groups() if parts else ("", word, "")
    affixes = f"{prefix or word[:1]}-{suffix}"
    return word, stem, _WEAK_LETTERS.sub("", stem), stem[:4], stem[-4:], affixes


@lru_cache(CACHED_WORDS)
def word_keys(word: str) -> bytes:
    # Each view starts its checksum from another value, so a stem and a word never share a key.
    return _KEYS.pack(*map(crc32, map(str.encode, views(word)), range(VIEWS)))


def encode(text: str, subject: str | None = None) -> bytes:
    """The keys of a text's words, packed.

    A text on a subject is read twice: as usual, and under keys that belong to that subject. What
    a model learns under those keys touches no other text.
    """
    keys = b"".join([word_keys(word[:MAX_WORD_LENGTH]) for word in model_words(text)])
    if subject is None:
        return keys
    # An empty word is added, so that every text on the subject has one vector in common.
    # The checksum starts where no view's does, or that vector would be the subject word's own.
    own = np.frombuffer(word_keys("") + keys, np.uint32) ^ np.uint32(crc32(subject.encode(), VIEWS))
    return keys + own.tobytes()


def unpack(encoded: Sequence[bytes]) -> NDArray[np.int64]:
    """Encoded texts of one length, as keys by text, word and view."""
    keys = np.frombuffer(b"".join(encoded), np.uint32)
    return keys.reshape(len(encoded), -1, VIEWS).astype(np.int64)


def groups_of_one_length(encoded: Sequence[bytes], max_words: int) -> Iterator[list[int]]:
    """Positions of equally long texts. With no padding, no text's result depends on another."""
    by_size = defaultdict(list)
    for position, keys in enumerate(encoded):
        by_size[len(keys)].append(position)
    for size, positions in by_size.items():
        step = max(1, max_words * _KEYS.size // size)
        for start in range(0, len(positions), step):
            yield positions[start : start + step]
