"""The signs of Arabic that was decoded wrongly, here or before it reached us."""

import re

_GARBLED = re.compile(
    "\ufffd"  # a byte that was lost
    # Arabic saved in an encoding that lacks it: two words of question marks, or one and no Arabic
    r"|\?{3} \?\?|\?\? \?{3}|^[^\u0621-\u064a?]*(?<![A-Za-z])\?{3}[^\u0621-\u064a]*$"
    # UTF-8 as windows-1256
    "|(?:[طظ][\xa1-\xaa\xac-\xba\u0192\u02c6\u201a\u201e\u2020\u2021\u2030][^ ]{0,4}){2}"
    "|(?:[ØÙ][^\x00-\x7f]){2}"  # UTF-8 as Latin-1
    "|[\xc1-\xed]{5}"  # windows-1256 as Latin-1
    "|[\u0621-\u064a][çèéê][\u0621-\u064a]"  # ISO-8859-6 as windows-1256
)
# Every garbled text holds one of these characters, and looking for them is much quicker.
_SUSPECT = re.compile(
    "[?\xa1-\xaa\xac-\xba\xc1-\xed\u0192\u02c6\u201a\u201e\u2020\u2021\u2030\ufffd]"
)


def is_garbled(text: str) -> bool:
    """Whether a text shows the marks of having been read in the wrong encoding."""
    return bool(_SUSPECT.search(text) and _GARBLED.search(text))
