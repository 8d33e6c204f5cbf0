"""A message that any channel can format. Every part is plain text, which the channel escapes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    text: str
    url: str | None = None


@dataclass(frozen=True)
class LinkedHeadline:
    title: str
    url: str | None
    about: str
    """A short line under the title, such as its emotion and its outlets."""


@dataclass(frozen=True)
class Fact:
    name: str
    lines: Sequence[str]
    """A fact with no lines is left out."""


@dataclass(frozen=True)
class Message:
    """Channels show the parts in this order."""

    first_line: str
    """What a phone's notification or a mail's subject shows. Plain text starts with it."""
    heading: str
    """Stands in place of the first line where a channel has headings."""
    lead: str = ""
    notes: Sequence[str] = ()
    """Cautions about the figures."""
    headlines: Sequence[LinkedHeadline] = ()
    facts: Sequence[Fact] = ()
    footer: Sequence[Link] = ()


def at_most(lines: Sequence[str], limit: int) -> list[str]:
    """The first lines, and an ellipsis if there are more."""
    return [*lines[:limit], *(["…"] if lines[limit:] else [])]


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
