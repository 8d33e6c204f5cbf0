"""Deciding, with no I/O, whether an entry is a headline we already have."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import unquote

from monitor.core.clock import DAY
from monitor.core.hashing import key_of
from monitor.core.headline import Headline
from monitor.text.normalise import normalise, word_marks, words

SIMILAR_WORDS = 1 / 3
STANDING_LINK_AGE = timedelta(hours=12)
LONGEST_STANDING_TITLE = 5
"""In words. A column or a daily bulletin repeats a short title, and news does not."""
FEWEST_REPUBLISHED = 3

_LINK = re.compile(r"(?i)https?://(?:(?:www|m|amp)\.)?([^/?#]*)([^?#]*)\??([^#]*)#?(.*)")
_TRACKING = re.compile(
    r"(?i)(?:(?:utm|at|ns|mc|pk|mtm)_\w+|fbclid|gclid|igshid|ocid|cmpid|xtor|maca|ref|rss|oc|amp"
    r"|traffic_source|(?:source|src|from)=(?:rss|feed)\w*)(?:=|$)"
)


@dataclass(slots=True, eq=False)
class Entry:
    """A cleaned item: the headline it would become, and the keys that may identify it."""

    headline: Headline
    outlet_key_name: str
    normalised: str
    day: date
    link_key: int | None
    guid_key: int | None
    listing_key: int | None
    """For an undated item: its title in its feed, used when nothing better identifies it."""

    @property
    def may_be_standing(self) -> bool:
        return self.normalised.count(" ") < LONGEST_STANDING_TITLE

    def title_key(self, day: date | None = None) -> int:
        return key_of("title", self.outlet_key_name, self.normalised, day or self.day)

    def neighbouring_title_keys(self) -> list[int]:
        """The keys that it would have had under another `timezone`."""
        return [self.title_key(self.day - DAY), self.title_key(self.day + DAY)]

    def own_keys(self) -> list[int]:
        keys = [key for key in (self.link_key, self.guid_key) if key is not None]
        return keys or ([] if self.listing_key is None else [self.listing_key])


@dataclass
class Trust:
    """Which GUIDs and links identify nothing. Make one for each fetch or file."""

    distrusted: set[int] = field(default_factory=set)
    _titles: dict[int, int] = field(default_factory=dict)

    def vet(self, entries: Collection[Entry]) -> None:
        """Take from the entries every key that has carried two titles."""
        for entry in entries:
            title = hash(entry.normalised)
            for key in (entry.link_key, entry.guid_key):
                if key is not None and self._titles.setdefault(key, title) != title:
                    self.distrusted.add(key)
        for entry in entries:
            if entry.link_key in self.distrusted:
                entry.link_key = None
            if entry.guid_key in self.distrusted:
                entry.guid_key = None


def canonical_link(url: str) -> str:
    """One spelling for the links to an article. Empty for a home page, which identifies nothing."""
    parts = _LINK.match(url)
    if parts is None:
        return url
    host, path, query, fragment = parts.groups()
    kept = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    route = fragment if fragment.startswith(("/", "!")) else ""
    article = path.rstrip("/") + route + ("?" + "&".join(kept) if kept else "")
    return host.lower() + unquote(article) if article else ""


def is_republished(
    retold: Sequence[tuple[Entry, Headline]], seeming_new: int, known: Mapping[int, Headline]
) -> bool:
    """Whether a site has moved, or has reloaded its archive under new links and dates.

    `retold` pairs the entries that seem new with their outlet's earlier headline of the same story.
    A few such entries are news again, but half of a poll is not.
    """
    repeats = sum(
        not entry.may_be_standing or known.get(entry.guid_key or 0) is earlier
        for entry, earlier in retold
        if entry.headline.origin == "polled"
    )
    return repeats >= max(FEWEST_REPUBLISHED, seeming_new / 2)


def find(entry: Entry, known: Mapping[int, Headline], listed: Collection[str]) -> Headline | None:
    """The stored headline that an entry repeats or retitles. `listed` is its whole fetch."""
    by_link = known.get(entry.link_key or 0)
    by_guid = known.get(entry.guid_key or 0)
    if by_link and not _link_was_reused(entry, by_link, by_guid, listed):
        return by_link
    if by_title := known.get(entry.title_key()):
        return by_title
    if by_guid and not _guid_was_reused(entry, by_guid, listed):
        return by_guid
    return known.get(entry.listing_key or 0) if entry.listing_key in entry.own_keys() else None


def _link_was_reused(
    entry: Entry, stored: Headline, by_guid: Headline | None, listed: Collection[str]
) -> bool:
    """A standing page, such as /weather, carries a new article each day."""
    if _still_listed_apart(entry, stored, listed):
        return True
    later = _time_between(entry, stored) >= STANDING_LINK_AGE
    return later and by_guid is not stored and not _reads_alike(entry, stored)


def _guid_was_reused(entry: Entry, stored: Headline, listed: Collection[str]) -> bool:
    """Some feeds number their items by position, or give them all one GUID."""
    if _still_listed_apart(entry, stored, listed):
        return True
    if entry.link_key is None or not _time_between(entry, stored):
        return False
    # A new link at a new time is the same article if it reads alike, unless it is a column's next.
    same_column = entry.may_be_standing and entry.headline.story == stored.story
    return same_column or not _reads_alike(entry, stored)


def _still_listed_apart(entry: Entry, stored: Headline, listed: Collection[str]) -> bool:
    if stored.pruned or stored.title == entry.headline.title:
        return False
    title = normalise(stored.title)
    return title != entry.normalised and title in listed


def _time_between(entry: Entry, stored: Headline) -> timedelta:
    if not {entry.headline.precision, stored.precision} <= {"time", "date"}:
        return timedelta(0)
    return abs(entry.headline.published - stored.published)


def _reads_alike(entry: Entry, stored: Headline) -> bool:
    if entry.headline.story == stored.story:
        return True
    if not stored.pruned:
        ours, theirs = set(entry.normalised.split()), set(words(stored.title))
        return len(ours & theirs) >= SIMILAR_WORDS * len(ours | theirs)
    marks = word_marks(entry.normalised)
    # With nothing to compare, storing an article twice is likelier than missing a standing page.
    kept = stored.word_marks or marks
    return (marks & kept).bit_count() >= SIMILAR_WORDS * (marks | kept).bit_count()
