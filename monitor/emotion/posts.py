"""What the social and irony models read in a post, the same in training and in use."""

import re
from itertools import pairwise

from monitor.text.normalise import fold
from monitor.text.prefixes import BI, FA, LI, WA

PIECE_LENGTHS = range(2, 6)
# A longer run of letters is cut, because its beginning says as much as the whole.
LONGEST_WORD = 24

_LINK_OR_MENTION = re.compile(r"(?:https?://|www\.)\S+|@<username>|@[a-z0-9_]+|\brt\b", re.I)
STRETCHED = re.compile(r"(.)\1{2,}")
_LONE_CLITICS = re.compile(rf"(?<!\S)(?:[{WA}{FA}{BI}{LI}] +){{1,3}}(?=[\u0621-\u064a])")
_TOKEN = re.compile(
    r"[^\W\d_]+|\.\.|[!?]{1,2}|[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
)


def without_links(post: str) -> str:
    """The post less its links, mentions and RT."""
    return _LINK_OR_MENTION.sub(" ", post)


def attach_clitics(text: str) -> str:
    """Join a lone و, ف, ب or ل to the next word: people and corpora write it both ways."""
    joined = _LONE_CLITICS.sub(lambda match: match[0].replace(" ", ""), text)
    return joined.replace("لالله", "لله")


def post_tokens(text: str) -> list[str]:
    """The words, emoji and expressive punctuation of a post, less links and mentions."""
    plain = STRETCHED.sub(r"\1\1", without_links(fold(text)))
    return _TOKEN.findall(attach_clitics(plain))


def word_terms(tokens: list[str]) -> list[str]:
    """Each token, and each pair of neighbours."""
    return tokens + [f"{first} {second}" for first, second in pairwise(tokens)]


def pieces(token: str) -> list[str]:
    """The character n-grams of a token, which survive dialect spellings and affixes."""
    padded = f" {token[:LONGEST_WORD]} "
    return [
        padded[start : start + length]
        for length in PIECE_LENGTHS
        for start in range(len(padded) - length + 1)
    ]
