"""One entry of a feed or an archive, before cleaning and de-duplication."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Item:
    raw_title: str
    url: str | None = None
    """An absolute http or https link."""
    guid: str | None = None
    published: datetime | None = None
    """In UTC. For a date with no time, local midnight."""
    date_only: bool = False
    summary: str = ""
    """Plain text."""
    tags: tuple[str, ...] = ()
