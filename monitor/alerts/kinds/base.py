"""What every kind of rule shares: it divides a window into subjects, and reads each."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from monitor.alerts.episode import Level, Pacing, Reading
from monitor.alerts.history import History, Timeline
from monitor.config import Rule
from monitor.core.clock import DAY, INSTANT
from monitor.core.emotions import Emotion
from monitor.core.event import Event
from monitor.core.notice import Episode
from monitor.core.share import Counted, is_wanted


class Subject(NamedTuple):
    """One thing that a rule judges, as it stands at `now`: its scope, an outlet or an event."""

    name: str
    outlet: str | None
    headlines: Sequence[Counted]
    """Those in the window, oldest first."""
    episode: Episode | None
    """The open one."""
    episodes: Sequence[Episode]
    """All of the rule's that are open or ended within `memory_of` it, whatever their subject."""
    now: datetime
    window: timedelta


class Thresholds(NamedTuple):
    warning: float
    critical: float | None
    clear: float

    def level(self, value: float) -> tuple[Level, float]:
        """The level of a value, and the threshold that decides it."""
        if self.critical is not None and value >= self.critical:
            return "critical", self.critical
        if value < self.clear:
            return "clear", self.clear
        return "warning" if value >= self.warning else "easing", self.warning


def memory_of(rule: Rule) -> timedelta:
    """How long an ended episode can still lie in a baseline, even that of a long open one."""
    return 2 * (rule.baseline + rule.window)


def window_of(length: timedelta, now: datetime) -> tuple[datetime, datetime]:
    """The last stretch of this length, with `now` in it."""
    return now - length + INSTANT, now + INSTANT


class Watcher(ABC):
    """One rule at work. The daemon makes one for each round, and a backtest for its whole run."""

    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        self.rule, self.emotions, self.history = rule, emotions, history
        self.thresholds = Thresholds(rule.warn_at, rule.critical, rule.clear_below)
        self.windows = [rule.window]
        """The lengths that its window may have, the shortest first."""
        self.pacing = Pacing(
            rule.hold, rule.window, rule.update_every, rule.remind_every, max(rule.window, DAY)
        )

    @property
    def timeline(self) -> Timeline:
        return self.history.live

    @abstractmethod
    def read(self, subject: Subject) -> Reading: ...

    def subjects(self, episodes: Sequence[Episode], now: datetime) -> Iterator[Subject]:
        """An open episode that no subject claims is closed with no message."""
        window = self.timeline.between(*window_of(self.windows[-1], now))
        current = {episode.subject: episode for episode in episodes if not episode.ended}
        if not self.rule.per_outlet:
            yield self._subject("", window, current.get(""), episodes, now)
            return
        by_outlet = defaultdict[str, list[Counted]](list, {name: [] for name in current if name})
        for headline in window:
            by_outlet[headline.outlet].append(headline)
        for outlet, headlines in sorted(by_outlet.items()):
            yield self._subject(outlet, headlines, current.get(outlet), episodes, now)

    def _subject(
        self,
        outlet: str,
        headlines: list[Counted],
        episode: Episode | None,
        episodes: Sequence[Episode],
        now: datetime,
    ) -> Subject:
        """Its window is the shortest that holds enough stories, or else the longest."""
        for window in self.windows[:-1]:
            latest = headlines[bisect_right(headlines, now - window, key=attrgetter("published")) :]
            if len({headline.story for headline in latest}) >= self.rule.min_headlines:
                return Subject(outlet, outlet or None, latest, episode, episodes, now, window)
        return Subject(outlet, outlet or None, headlines, episode, episodes, now, self.windows[-1])

    def thresholds_for(self, subject: Subject) -> Thresholds | None:
        """None if they depend on a window that has too few stories."""
        return self.thresholds

    def news(self, reading: Reading) -> list[Counted]:
        """The headlines that a reading counts towards its value."""
        return [each for each in reading.headlines if is_wanted(each.emotion, self.emotions)]

    def usual_stories(self, reading: Reading) -> float:
        """How many of the stories in `news` would be there at any time."""
        return 0

    def keeps_back_own(self, event: Sequence[Counted]) -> bool:
        """Whether it keeps back what it has told itself, besides what other rules have told.

        `event` holds the window's headlines of the main event, oldest first.
        """
        return False

    def has_outgrown(self, reading: Reading, told: Event) -> bool:
        """Whether the reading is news even to those who had a message about its event."""
        return False

    def follows_a_lull(self, event: Sequence[Counted]) -> bool:
        """Whether the event had no headline for a whole window before these."""
        first, event_of = event[0], self.history.event_of
        before = self.timeline.between(
            first.published - self.rule.window + INSTANT, first.published
        )
        return event_of(first) not in map(event_of, before)

    def judge(self, value: float, subject: Subject, normal: float | None = None) -> Reading:
        level, threshold = self.thresholds.level(value)
        return Reading(level, subject.headlines, value, threshold, normal)

    def unless_blind(self, reading: Reading, subject: Subject) -> Reading:
        """A count also falls when feeds stop answering, and that must not resolve an alert."""
        since = subject.episode and subject.episode.since - self.rule.window
        if since and reading.level == "clear" and self.history.blind(since, subject.outlet):
            return replace(reading, level="no data")
        return reading


class EventWatcher(Watcher):
    """Each event is a subject, named by the id of one of its headlines."""

    _evaluated: datetime | None = None
    unsettled: Sequence[Counted] = ()
    """A backtest has these headlines' events read again, as each of the daemon's rounds would."""

    def subjects(self, episodes: Sequence[Episode], now: datetime) -> Iterator[Subject]:
        """The events that have an open episode, or a headline new since the last evaluation."""
        history, (start, end) = self.history, window_of(self.rule.window, now)
        # Where two events have merged, the older episode carries on.
        current = {
            event: episode
            for episode in reversed(episodes)
            if not episode.ended and episode.subject.isdecimal()
            for event in history.events_of([int(episode.subject)])
        }
        fresh = history.live.between(max(start, self._evaluated or start), end)
        fresh += [each for each in self.unsettled if each.published >= start]
        self._evaluated = end
        events: dict[int, list[Counted]] = {
            event: [] for event in (*current, *map(history.event_of, fresh))
        }
        for headline in history.live.between(start, end) if events else ():
            if (event := history.event_of(headline)) in events:
                events[event].append(headline)
        for event, headlines in events.items():
            episode = current.get(event)
            name = episode.subject if episode else str(headlines[0].id)
            yield Subject(name, None, headlines, episode, episodes, now, self.rule.window)

    def keeps_back_own(self, event: Sequence[Counted]) -> bool:
        return True
