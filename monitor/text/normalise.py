"""Spelling-blind forms of Arabic text, shared by matching, search, training and serving."""

import re
import unicodedata
from zlib import crc32

_MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640"
_INVISIBLE = "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_UNSPOKEN = re.compile(f"[{_MARKS}{_INVISIBLE}]")

_ONE_SPELLING = {
    **dict.fromkeys("أإآٱ", "ا"),
    **dict.fromkeys("ىئیے", "ي"),
    **dict.fromkeys("ةھۀ", "ه"),
    "ؤ": "و",
    "ک": "ك",
    "؟": "?",
    "٪": "%",
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)},
}
# Replacing each common variant in turn is several times quicker than str.translate on Arabic.
_COMMON_VARIANTS = [(letter, _ONE_SPELLING[letter]) for letter in "أإآىئةؤ"]
_VARIANT = re.compile(f"[{''.join(_ONE_SPELLING)}]")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_TOKEN = re.compile(r"\d+|[^\W\d_]+|[?!%:]")
_ARABIC_LETTERS = re.compile("[\u0621-\u064a]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_PERSIAN_OR_URDU_LETTER = re.compile("[پچژگکیٹڈڑںہھے]")


def strip_marks(text: str) -> str:
    """Drop diacritics, tatweel and invisible characters, and unfold presentation forms."""
    return _UNSPOKEN.sub("", unicodedata.normalize("NFKC", text))


def fold(text: str) -> str:
    """Give each letter and digit one spelling. Punctuation and spacing stay."""
    text = strip_marks(text).lower()
    for variant, spelling in _COMMON_VARIANTS:
        text = text.replace(variant, spelling)
    return _VARIANT.sub(lambda match: _ONE_SPELLING[match[0]], text)


def words(text: str) -> list[str]:
    """The folded words and numbers of a text."""
    return _WORD.findall(fold(text))


def normalise(text: str) -> str:
    """The form in which two spellings of one headline are equal."""
    return " ".join(words(text))


def tokens(text: str) -> list[str]:
    """What the models read: the words, and the few signs that carry feeling."""
    return _TOKEN.findall(fold(text))


def is_arabic(text: str) -> bool:
    """Whether a text is Arabic, allowing for Latin names and borrowed letters inside it."""
    plain = strip_marks(text)
    arabic = len("".join(_ARABIC_LETTERS.findall(plain)))
    # The other letters need counting only if they could be enough to matter.
    if arabic <= 0.3 * len(plain):
        letters = len("".join(_LETTERS.findall(plain)))
        if arabic == 0 or arabic < 0.3 * letters:
            return False
    # Arabic borrows these letters for a name or two; Persian and Urdu use them throughout.
    borrowed = len(_PERSIAN_OR_URDU_LETTER.findall(plain))
    return borrowed < 0.08 * arabic or any(letter in plain for letter in "ةيى")


def word_marks(text: str) -> int:
    """A bit for each word. It shows roughly how many words two texts share, but not which."""
    return sum({1 << crc32(word.encode()) % 63 for word in words(text)})
