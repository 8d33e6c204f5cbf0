"""What comes with a headline, polled or imported, and the limits on it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from monitor.text.clean import plain_text
from monitor.text.garbled import is_garbled

MAX_FEED_BYTES = 15 * 2**20
MAX_SUMMARY_CHARACTERS = 1_000
MAX_TAGS = 20
MAX_TAG_CHARACTERS = 100
MAX_GUID_CHARACTERS = 2_000


class RawEntry(NamedTuple):
    """An entry's fields as its feed writes them."""

    title: str
    link: str
    dates: tuple[str, ...]
    """The best one comes first: when it was published, before when it was changed."""
    guid: str = ""
    permalink: str = ""
    """The GUID again, unless the feed says that it is not a link."""
    summary: str = ""
    categories: tuple[str, ...] = ()
    keywords: str = ""
    source: str = ""


def summary_of(markup: str) -> str:
    if not markup:
        return ""
    # The slice is generous because most of it may be HTML tags.
    summary = plain_text(markup[: 8 * MAX_SUMMARY_CHARACTERS])[:MAX_SUMMARY_CHARACTERS].rstrip()
    return "" if is_garbled(summary) else summary


def tags_of(written: Iterable[str]) -> tuple[str, ...]:
    short = (tag for tag in written if 0 < len(tag) <= MAX_TAG_CHARACTERS)
    tags = map(plain_text, islice(short, MAX_TAGS))
    return tuple(dict.fromkeys(tag for tag in tags if tag and not is_garbled(tag)))


def guid_of(text: str) -> str | None:
    return text if 0 < len(text) <= MAX_GUID_CHARACTERS else None
