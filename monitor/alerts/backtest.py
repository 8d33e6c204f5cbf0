"""Replaying history through the very rule code that the daemon runs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median
from typing import Self

from sqlalchemy import Connection

from monitor.alerts.watcher import Outcome, Watcher, emotions_of, memory_of
from monitor.config import Config, Rule
from monitor.core.clock import DAY, INSTANT, round_down
from monitor.core.emotions import Emotion
from monitor.core.errors import InputError
from monitor.core.notice import Episode, Kind
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Counted
from monitor.store.tallies import count_timed_days, counted, stored_span

WEEK = timedelta(days=7)
FINEST_STEP = timedelta(minutes=1)
THRESHOLD_STEP: dict[Kind, float] = {
    "share": 0.01,
    "shift": 0.1,
    "count": 1,
    "volume": 0.1,
    "spread": 1,
}
MOST_TIME_FIRING = 0.25
CRITICAL_RARITY = 4
"""A suggested critical threshold is reached this many times less often than the warning."""


class RecordedHistory:
    def __init__(self, headlines: Sequence[Counted], unscoped: Self | None = None) -> None:
        """`headlines` are those in the rule's scope, oldest first."""
        self._headlines = headlines
        self._unscoped = unscoped or self
        self._times = [headline.published for headline in headlines]

    def window(self, start: datetime, end: datetime) -> Sequence[Counted]:
        return self._headlines[bisect_left(self._times, start) : bisect_left(self._times, end)]

    def past(self, start: datetime, end: datetime, outlet: str | None) -> Sequence[Counted]:
        window = self.window(start, end)
        return [headline for headline in window if headline.outlet == outlet] if outlet else window

    def publishing(self, start: datetime, end: datetime) -> set[str]:
        return {headline.outlet for headline in self._unscoped.window(start, end)}

    def failing(self, outlet: str | None) -> list[str]:
        return []

    def blind(self, since: datetime, outlet: str | None) -> bool:
        return False

    def first_from(self, moment: datetime) -> datetime | None:
        place = bisect_left(self._times, moment)
        return self._times[place] if place < len(self._times) else None


@dataclass
class Fired:
    episode: Episode
    peak: float
    headline_id: int | None
    """For a spread rule, a headline of the story."""
    messages: int = 0

    @property
    def length(self) -> timedelta:
        return self.episode.checked - (self.episode.started or self.episode.since)


@dataclass
class Result:
    fired: list[Fired] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    """Every value that the rule measured."""


@dataclass(frozen=True)
class Backtest:
    history: RecordedHistory
    emotions: Sequence[Emotion]
    start: datetime
    end: datetime
    step: timedelta
    weeks: float
    """What rates are counted over: the days that have headlines, in weeks."""

    @classmethod
    def of_stored(
        cls,
        connection: Connection,
        rule: Rule,
        config: Config,
        start: datetime | None,
        end: datetime | None,
    ) -> "Backtest":
        """Imports are included. Headlines with no known hour are not."""
        if not (span := stored_span(connection)):
            raise InputError("no headlines are stored yet; run the daemon or import an archive")
        oldest, after_newest = span[0], span[1] + INSTANT
        start, end = max(start or oldest, oldest), min(end or after_newest, after_newest)
        since = start - rule.baseline - 2 * rule.window - DAY

        def recorded(scope: Scope) -> list[Counted]:
            return counted(connection, Selection(scope, since, end, timed=True))

        unscoped = RecordedHistory(recorded(EVERYTHING)) if rule.kind == "volume" else None
        history = RecordedHistory(recorded(config.scope_of(rule)), unscoped)
        days = count_timed_days(connection, start, end, config.timezone)
        step = max(min(config.polling.interval, rule.window), FINEST_STEP)
        return cls(
            history,
            emotions_of(rule, config),
            start,
            end,
            step,
            max(min(days, (end - start) / DAY), 1) / 7,
        )

    def run(self, rule: Rule) -> Result:
        result = Result()
        latest: dict[tuple[str, datetime], Fired] = {}
        for outcomes in self._rounds(rule):
            result.values += [
                each.reading.value for each in outcomes if each.reading.value is not None
            ]
            for outcome in outcomes:
                episode, value = outcome.step.episode, outcome.reading.value or 0
                if episode and episode.started:
                    key = (episode.subject, episode.since)
                    if key not in latest:
                        story = outcome.reading.headlines[0].id if rule.kind == "spread" else None
                        latest[key] = Fired(episode, value, story)
                    fired = latest[key]
                    fired.episode, fired.peak = episode, max(fired.peak, value)
                    fired.messages += outcome.step.change is not None
        result.fired = list(latest.values())
        return result

    def suggest(self, rule: Rule, values: Sequence[float], per_week: float) -> Rule:
        """The rule with the lowest thresholds that fire no more often, given what it measures."""
        step = THRESHOLD_STEP[rule.kind]
        usual, highest = (max(round(value / step), 0) for value in (median(values), max(values)))
        candidates = [round(place * step, 2) for place in range(usual + 1, highest + 2)]
        if rule.kind == "share":
            candidates = [min(candidate, 1) for candidate in candidates]

        def lowest(rate: float) -> float:
            place = bisect_left(
                candidates, True, key=lambda each: self._is_rare(_with_thresholds(rule, each), rate)
            )
            return candidates[min(place, len(candidates) - 1)]

        warning, critical = lowest(per_week), lowest(per_week / CRITICAL_RARITY)
        return _with_thresholds(rule, warning, critical if critical > warning else None)

    def _is_rare(self, rule: Rule, per_week: float) -> bool:
        result = self.run(rule)
        # A threshold so low that the alert never clears also fires only once.
        firing = defaultdict[str, timedelta](timedelta)
        for fired in result.fired:
            firing[fired.episode.subject] += fired.length
        mostly_clear = all(time <= MOST_TIME_FIRING * self.weeks * WEEK for time in firing.values())
        return mostly_clear and len(result.fired) <= per_week * self.weeks

    def _rounds(self, rule: Rule) -> Iterator[list[Outcome]]:
        watcher = Watcher(rule, self.emotions, self.history)
        ended: list[Episode] = []
        current: list[Episode] = []
        now = round_down(self.start, self.step) + self.step
        while now < self.end + self.step:
            outcomes = list(watcher.evaluate(ended + current, now))
            yield outcomes
            steps = [outcome.step for outcome in outcomes]
            episodes = [each for step in steps for each in (step.lapsed, step.episode) if each]
            current = [episode for episode in episodes if not episode.ended]
            forgotten = now - memory_of(rule)
            ended = [each for each in ended + episodes if each.ended and each.ended > forgotten]
            # Nothing can change while the window is empty, so gaps in an archive are skipped.
            upcoming = self.history.first_from(now - rule.window)
            if upcoming is None:
                return
            now = max(now + self.step, round_down(upcoming, self.step))


def _with_thresholds(rule: Rule, warning: float, critical: float | None = None) -> Rule:
    return rule.model_copy(update={"warning": warning, "critical": critical, "clear": None})
