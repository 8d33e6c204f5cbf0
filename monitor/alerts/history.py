"""A rule's view of the stored headlines and of the feeds."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection

from monitor.core.clock import DAY, INSTANT
from monitor.core.feed import FeedState, failing_outlets
from monitor.core.headline import Headline
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted
from monitor.store.listing import by_ids
from monitor.store.tallies import counted

# An outlet that stays away must not hold an alert open, or back, for ever.
LONGEST_WAIT_FOR_AN_OUTLET = DAY


class Timeline:
    """Headlines up to `now`, oldest first. Each stretch of time is loaded only once."""

    def __init__(self, load: Callable[[datetime, datetime], list[Counted]], now: datetime) -> None:
        self._load, self._loaded_from = load, now + INSTANT
        self._headlines: list[Counted] = []

    def between(self, start: datetime, end: datetime) -> list[Counted]:
        if start < self._loaded_from:
            self._headlines[:0] = self._load(start, self._loaded_from)
            self._loaded_from = start
        first = bisect_left(self._headlines, start, key=attrgetter("published"))
        after = bisect_left(self._headlines, end, first, key=attrgetter("published"))
        return self._headlines[first:after]


class History:
    def __init__(
        self,
        connection: Connection,
        scope: Scope,
        now: datetime,
        feeds: Sequence[FeedState] = (),
        model: str | None = None,
    ) -> None:
        """The past holds only labels comparable with `model`'s, if one is given."""

        def timeline(scope: Scope, model: str | None = None, live: bool = False) -> Timeline:
            def load(start: datetime, end: datetime) -> list[Counted]:
                selection = Selection(scope, start, end, timed=not live, model=model)
                return counted(connection, selection, live=live)

            return Timeline(load, now)

        self._connection, self._now = connection, now
        self._feeds = [state for state in feeds if scope.has_outlet(state.feed.outlet)]
        self._headlines: dict[int, Headline] = {}
        self.live = timeline(scope, live=True)
        """The headlines in the scope that may trigger a rule."""
        self.past = timeline(scope, model)
        """The headlines in the scope that may show what is normal."""
        self.unscoped = timeline(EVERYTHING)

    def headlines(self, ids: Collection[int]) -> dict[int, Headline]:
        """Whole records, for their titles and links."""
        self._headlines |= by_ids(self._connection, set(ids).difference(self._headlines))
        return {key: self._headlines[key] for key in ids if key in self._headlines}

    def event_of(self, headline: Counted | Headline) -> int:
        """A story stands in for the event of a headline that waits to be grouped."""
        return headline.story if headline.event is None else headline.event

    def events_of(self, ids: Collection[int]) -> set[int]:
        """Events merge, so an event is remembered by its headlines' ids and found again here."""
        return set(map(self.event_of, self.headlines(ids).values()))

    def failing(self, outlet: str | None) -> list[str]:
        """The outlets that have no working feed now."""
        return [name for name in failing_outlets(self._feeds) if outlet in (None, name)]

    def blind(self, since: datetime, outlet: str | None) -> bool:
        """Whether feeds that were answering at `since` no longer are."""
        feeds = [state for state in self._feeds if outlet in (None, state.feed.outlet)]
        lately = max(since, self._now - LONGEST_WAIT_FOR_AN_OUTLET)
        dropped_out = any(failed >= lately for failed in failing_outlets(feeds).values())
        return dropped_out or (bool(feeds) and not any(state.answering for state in feeds))
