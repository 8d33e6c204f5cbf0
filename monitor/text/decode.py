"""Bytes to text, and the signs of Arabic that was decoded wrongly, here or before it reached us."""

import math
import re

from charset_normalizer import from_bytes

from monitor.core.errors import InputError

ENCODINGS = ("utf_8", "utf_16", "cp1256")
# A short windows-1256 text can pass for ISO-8859-6, so that is read only where it is declared.
_DECLARED_ISO = re.compile(rb"""(?i)\s*<\?xml[^>]{0,60}encoding=["']iso.?8859.6""")

_GARBLED = re.compile(
    "\ufffd"  # a byte that was lost
    r"|\?{3,} \?{3,}"  # saved in an encoding with no Arabic
    # UTF-8 as windows-1256
    "|(?:[طظ][\xa1-\xaa\xac-\xba\u0192\u02c6\u201a\u201e\u2020\u2021\u2030][^ ]{0,4}){2}"
    "|(?:[ØÙ][^\x00-\x7f]){2}"  # UTF-8 as Latin-1
    "|[\xc1-\xed]{5}"  # windows-1256 as Latin-1
    "|[\u0621-\u064a][çèéê][\u0621-\u064a]"  # ISO-8859-6 as windows-1256
)
# A quick test that most Arabic passes: every pattern above holds one of these.
_SUSPECT = re.compile(
    "[?\xa1-\xaa\xac-\xba\xc1-\xed\u0192\u02c6\u201a\u201e\u2020\u2021\u2030\ufffd]"
)
# UTF-8 Arabic read as windows-1256 alternates these two letters with signs: ال becomes ط§ظ„.
_DAMAGED_UTF8 = "ط§ظ„"


def is_garbled(text: str) -> bool:
    """Whether a text shows the marks of having been read in the wrong encoding."""
    return bool(_SUSPECT.search(text) and _GARBLED.search(text))


def decode(data: bytes) -> str:
    """The text of a file or a feed, whatever encoding it claims. Raises InputError."""
    return _read(data)[0]


def encoding_of(data: bytes) -> str:
    """The codec in which to stream a file that begins with `data`. Raises InputError."""
    return _read(data)[1]


def _read(data: bytes) -> tuple[str, str]:
    encodings = [*ENCODINGS, "iso8859_6"] if _DECLARED_ISO.match(data) else list(ENCODINGS)
    match = from_bytes(
        data, cp_isolation=encodings, preemptive_behaviour=False, threshold=math.inf
    ).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or windows-1256")
    text = str(match)
    if match.encoding == "cp1256" and _DAMAGED_UTF8 in text:
        raise InputError("its encoding is broken: it is UTF-8 with bytes that are not valid UTF-8")
    return text, "utf_8_sig" if match.encoding == "utf_8" else match.encoding
