"""Causes of failures in the reader's language.

A cause is raised, logged and stored as English text. It is translated when it is shown, by finding
the message of causes.po that it was made from, so causes stored long ago are translated too.
"""

import re
from functools import cache
from string import Formatter

from monitor.wording.i18n import LOCALE, Language


def translatable(cause: str, language: Language) -> tuple[str, dict[str, str]] | None:
    """The message that a cause was made from, and what stands in its blanks."""
    for pattern, message in _patterns(language):
        if match := pattern.fullmatch(cause):
            return message, match.groupdict()
    return None


@cache
def _patterns(language: Language) -> list[tuple[re.Pattern[str], str]]:
    """The longest message first, since it is the most specific."""
    from babel.messages.pofile import read_po  # Babel is slow to import.

    path = LOCALE / language / "causes.po"
    if not path.exists():
        return []
    with path.open("rb") as file:
        messages = [str(message.id) for message in read_po(file) if message.id]
    return [(_pattern(each), each) for each in sorted(messages, key=len, reverse=True)]


def _pattern(message: str) -> re.Pattern[str]:
    parts = (
        re.escape(literal) + (f"(?P<{blank}>.*?)" if blank else "")
        for literal, blank, _, _ in Formatter().parse(message)
    )
    return re.compile("".join(parts), re.DOTALL)
