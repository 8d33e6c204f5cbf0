"""A rule's view of the stored headlines and of the feeds."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache, partial

from sqlalchemy import Connection

from monitor.core.clock import DAY, INSTANT
from monitor.core.emotions import Emotion
from monitor.core.feed import FeedState, failing_outlets
from monitor.core.headline import Headline
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted
from monitor.emotion.classifier import Classifier
from monitor.store.listing import by_ids
from monitor.store.rows import chunks
from monitor.store.tallies import counted
from monitor.store.titles import labelled_by_other_models

# An outlet that stays away must not hold an alert open, or back, for ever.
LONGEST_WAIT_FOR_AN_OUTLET = DAY


class Timeline:
    """Headlines up to `now`, oldest first. Each stretch of time is loaded only once."""

    def __init__(self, load: Callable[[datetime, datetime], list[Counted]], now: datetime) -> None:
        self._load, self._loaded_from = load, now + INSTANT
        self._headlines: list[Counted] = []
        self._times: list[datetime] = []

    def between(self, start: datetime, end: datetime) -> list[Counted]:
        if start < self._loaded_from:
            earlier = self._load(start, self._loaded_from)
            self._headlines[:0] = earlier
            self._times[:0] = [headline.published for headline in earlier]
            self._loaded_from = start
        return self._headlines[bisect_left(self._times, start) : bisect_left(self._times, end)]


@dataclass
class History:
    live: Timeline
    """The headlines in the scope that may trigger a rule, with the labels they arrived with."""
    comparable: Timeline
    """The same headlines, labelled as `past` is."""
    past: Timeline
    """The headlines in the scope that may show what is normal, as one model labels them."""
    unscoped: Timeline
    fetch: Callable[[Collection[int]], Mapping[int, Headline]]
    now: datetime
    feeds: Sequence[FeedState] = ()
    scope: Scope = EVERYTHING
    _fetched: dict[int, Headline] = field(default_factory=dict)

    def headlines(self, ids: Collection[int]) -> dict[int, Headline]:
        """Whole records, for their titles and links."""
        if unknown := [key for key in ids if key not in self._fetched]:
            self._fetched.update(self.fetch(unknown))
        return {key: self._fetched[key] for key in ids if key in self._fetched}

    def event_of(self, headline: Counted | Headline) -> int:
        """A story stands in for the event of a headline that waits to be grouped."""
        return headline.story if headline.event is None else headline.event

    def events_of(self, ids: Collection[int]) -> set[int]:
        """Events merge, so an event is remembered by its headlines' ids and found again here."""
        return set(map(self.event_of, self.headlines(ids).values()))

    def failing(self, outlet: str | None) -> list[str]:
        """The outlets that have no working feed now."""
        return [name for name in failing_outlets(self.feeds) if outlet in (None, name)]

    def blind(self, since: datetime, outlet: str | None) -> bool:
        """Whether feeds that were answering at `since` no longer are."""
        feeds = [state for state in self.feeds if outlet in (None, state.feed.outlet)]
        lately = max(since, self.now - LONGEST_WAIT_FOR_AN_OUTLET)
        dropped_out = any(failed >= lately for failed in failing_outlets(feeds).values())
        return dropped_out or (bool(feeds) and not any(state.answering for state in feeds))


def stored_history(
    connection: Connection,
    scope: Scope,
    now: datetime,
    feeds: Sequence[FeedState] = (),
    model: Classifier | None = None,
    *,
    unlabelled: bool = False,
    live_after_id: int = 0,
) -> History:
    """What other models labelled is labelled again by `model`, in memory only.

    So a change of model neither looks like a change in the news nor loses what was normal.
    """

    load = partial(counted, connection, unlabelled=unlabelled)

    def relabelled(selection: Selection) -> list[Counted]:
        labels = _labels_by(model, connection, selection) if model else {}
        return [
            each._replace(emotion=labels[each.id]) if each.id in labels else each
            for each in load(selection)
        ]

    def comparable(start: datetime, end: datetime) -> list[Counted]:
        ids = {headline.id for headline in live.between(start, end)}
        return [each for each in relabelled(Selection(scope, start, end)) if each.id in ids]

    def arrived(start: datetime, end: datetime) -> list[Counted]:
        found = load(Selection(scope, start, end), live=True)
        return [each for each in found if each.id > live_after_id]

    live = Timeline(arrived, now)
    return History(
        live,
        Timeline(comparable, now),
        Timeline(lambda start, end: relabelled(Selection(scope, start, end, timed=True)), now),
        Timeline(
            lambda start, end: load(Selection(EVERYTHING, start, end, timed=True)),
            now,
        ),
        partial(by_ids, connection),
        now,
        [state for state in feeds if scope.has_outlet(state.feed.outlet)],
        scope,
    )


def _labels_by(
    model: Classifier, connection: Connection, selection: Selection
) -> dict[int, Emotion]:
    titles = labelled_by_other_models(connection, selection, model.version)
    known = _labels_known_to(model)
    for batch in chunks({title for title in titles.values() if hash(title) not in known}):
        for title, prediction in zip(batch, model.classify_many(batch), strict=True):
            known[hash(title)] = prediction.emotion
    return {key: known[hash(title)] for key, title in titles.items()}


@lru_cache(maxsize=1)
def _labels_known_to(model: Classifier) -> dict[int, Emotion]:
    """Labels by the hash of their title, kept so that only the first round pays for them."""
    return {}
