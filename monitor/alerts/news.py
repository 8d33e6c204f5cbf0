"""What an alert has to tell, and whether a channel has already been told it."""

from collections.abc import Collection, Iterable
from functools import cached_property

from monitor.alerts.evaluation import Outcome
from monitor.alerts.evidence import gather
from monitor.alerts.kinds.base import EventWatcher
from monitor.core.clock import DAY
from monitor.core.notice import Episode, Evidence, Telling
from monitor.core.share import Counted
from monitor.events.importance import importance
from monitor.events.main_events import by_event, named_events

EVENTS_SHOWN = 5
HEADLINES_REMEMBERED = 10
STAYS_TOLD = DAY
"""News that was told longer than this before an episode began may be told again."""

Heard = Collection[tuple[Episode, Telling]]


class News:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome, self._watcher = outcome, outcome.watcher
        self._history = outcome.watcher.history

    @cached_property
    def _events(self) -> list[list[Counted]]:
        """The headlines of each event behind the reading, the most important event first."""
        headlines = self._watcher.news(self._outcome.reading)
        known_now = [each._replace(event=self._history.event_of(each)) for each in headlines]
        return sorted(by_event(known_now), key=importance, reverse=True)

    def told_by(self, heard: Heard) -> str | None:
        """The rule that has told this news to a channel which has heard these tellings."""
        if not self._events or not (episode := self._outcome.transition.episode):
            return None
        others = [
            (each, telling)
            for each, telling in self._lately(heard)
            if self._binds(each) and not self._has_outgrown(telling)
        ]
        led_with = self._events_led_with(others)
        if (rule := led_with.get(self._events[0][0].event)) and self._explained_by(led_with):
            return rule
        if isinstance(self._watcher, EventWatcher):
            return None
        # Two rules may see one broad rise, which no single event explains.
        stories = set(episode.told_stories)
        for other, telling in others:
            shared = len(stories.intersection(telling.stories))
            if shared > max(len(stories), len(telling.stories)) / 2:
                return other.rule
        return None

    def evidence(self, heard: Heard) -> Evidence:
        """It leads with the most important event that is new to those who heard these tellings."""
        led_with = self._events_led_with(self._lately(heard))
        untold = [group for group in self._events if group[0].event not in led_with][:1]
        groups = [*untold, *(group for group in self._events if group not in untold)]
        return gather(self._outcome, named_events(groups[:EVENTS_SHOWN], self._history.headlines))

    def headlines_of(self, lead: int) -> list[int]:
        """Enough of an event's headlines to find it again, though some be retitled."""
        groups = ([headline.id for headline in group] for group in self._events)
        return next(ids for ids in groups if lead in ids)[:HEADLINES_REMEMBERED]

    def _lately(self, heard: Heard) -> Heard:
        _, subject, reading, transition = self._outcome
        assert transition.episode
        since = transition.episode.since - STAYS_TOLD
        if transition.change == "update" and reading.grown and subject.episode:
            # An event that has clearly grown since the last message is news again.
            since = subject.episode.told_at or since
        return [(episode, telling) for episode, telling in heard if telling.at > since]

    def _binds(self, episode: Episode) -> bool:
        """Whether what this episode told must not be told again."""
        if episode.rule != self._watcher.rule.name:
            return True
        same_outlet = self._outcome.subject.outlet in (None, episode.subject)
        return same_outlet and self._watcher.keeps_back_own(self._events[0])

    def _has_outgrown(self, telling: Telling) -> bool:
        told = telling.lead
        return told is not None and self._watcher.has_outgrown(self._outcome.reading, told)

    def _events_led_with(self, heard: Iterable[tuple[Episode, Telling]]) -> dict[int | None, str]:
        return {
            event: episode.rule
            for episode, telling in heard
            for event in self._history.events_of(telling.headlines)
        }

    def _explained_by(self, events: Collection[int | None]) -> bool:
        """Whether these events have at least half of the stories above the usual number."""
        headlines = [headline for group in self._events for headline in group]
        stories = len({headline.story for headline in headlines})
        rise = max(stories - self._watcher.usual_stories(self._outcome.reading), stories / 2)
        return len({each.story for each in headlines if each.event in events}) >= rise / 2
