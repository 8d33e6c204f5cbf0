"""Bytes to text: by a byte-order mark, else as UTF-8, else as declared, else as windows-1256."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from email.message import EmailMessage

from bs4.dammit import EncodingDetector, UnicodeDammit

from monitor.core.errors import InputError

# UnicodeDammit would warn of an empty text, which it takes for a failure.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

# A document is split where a tag starts. UTF-16 writes that differently, so it stays whole.
_TAG_START = re.compile(rb"(?=<[!-~])")
# One byte outside ASCII in a link is damage, which another encoding would read as a letter.
_SPOILT_LINK = re.compile(
    rb"<(?:(?:\w+:)?(?:link|loc)\b|!\[CDATA\[\s*http)[\0-\x7f]*+[\x80-\xff][\0-\x7f]*+"
)
# This is what ال becomes when UTF-8 is read as windows-1256.
_MISREAD_ARTICLE = "ط§ظ„"
# This is a word that starts with ال, when windows-1256 is read as Latin-1.
_ARABIC_AS_LATIN = re.compile("Çá[\xc1-\xed]{2}")


def decode_xml(data: bytes, content_type: str = "") -> str:
    """The text of an XML document. Each field is decoded alone, so a bad byte spoils only one."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    headers = EmailMessage()
    headers["Content-Type"] = content_type
    declared = (EncodingDetector.find_declared_encoding(data), headers.get_content_charset())
    text = _by_field(data, declared)
    # Servers and templates say Latin-1 by default, whatever the text is in.
    return _by_field(data, ()) if _ARABIC_AS_LATIN.search(text) else text


def _by_field(data: bytes, declared: Iterable[str | None]) -> str:
    return "".join(
        field.decode("ascii", "replace")
        if field.isascii() or _SPOILT_LINK.fullmatch(field)
        else _read(field, declared).unicode_markup or ""
        for field in _TAG_START.split(data)
    )


def decode(data: bytes) -> str:
    """The text of a whole file. Raises InputError."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    """The encoding of a file that begins with `data`. Raises InputError."""
    reading = _read(data)
    if reading.original_encoding == "cp1256" and _MISREAD_ARTICLE in str(reading.unicode_markup):
        raise InputError("its encoding is broken: it is UTF-8 with bytes that are not valid UTF-8")
    return reading.detector.sniffed_encoding or reading.original_encoding or "utf-8"


def _read(data: bytes, declared: Iterable[str | None] = ()) -> UnicodeDammit:
    # UTF-8 comes first whatever is declared: text in another encoding is not valid UTF-8.
    return UnicodeDammit(data, user_encodings=["utf-8", *filter(None, declared), "cp1256"])
