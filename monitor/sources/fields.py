"""The limits on a feed and on what comes with a headline, polled or imported."""

from collections.abc import Iterable
from itertools import islice

from monitor.text.clean import plain_text
from monitor.text.decode import is_garbled

MAX_FEED_BYTES = 15 * 2**20
MAX_SUMMARY_CHARACTERS = 1_000
MAX_TAGS = 20
MAX_TAG_CHARACTERS = 100
MAX_GUID_CHARACTERS = 2_000


def summary_of(markup: str) -> str:
    if not markup:
        return ""
    # Room for the tags around the text that is kept.
    summary = plain_text(markup[: 8 * MAX_SUMMARY_CHARACTERS])[:MAX_SUMMARY_CHARACTERS].rstrip()
    return "" if is_garbled(summary) else summary


def tags_of(written: Iterable[str]) -> tuple[str, ...]:
    short = (tag for tag in written if 0 < len(tag) <= MAX_TAG_CHARACTERS)
    tags = map(plain_text, islice(short, MAX_TAGS))
    return tuple(dict.fromkeys(tag for tag in tags if tag and not is_garbled(tag)))


def guid_of(text: str) -> str | None:
    return text if 0 < len(text) <= MAX_GUID_CHARACTERS else None
