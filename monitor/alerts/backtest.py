"""Replaying history through the very rule code that the daemon runs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median

from sqlalchemy import Connection

from monitor.alerts.evaluation import Outcome, evaluate
from monitor.alerts.history import History
from monitor.alerts.kinds import watcher_of
from monitor.alerts.kinds.base import memory_of
from monitor.config import Config, Rule
from monitor.core.clock import DAY, INSTANT, round_down
from monitor.core.errors import InputError
from monitor.core.notice import Episode
from monitor.store.tallies import count_timed_days, stored_span

WEEK = timedelta(days=7)
FINEST_STEP = timedelta(minutes=1)
MOST_TIME_FIRING = 0.25
CRITICAL_RARITY = 4
"""A suggested critical threshold is reached this many times less often than the warning."""


@dataclass
class Fired:
    episode: Episode
    peak: float
    title: str = ""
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
    history: History
    config: Config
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
        history = History(connection, config.scope_of(rule), end)
        history.live = history.past
        days = count_timed_days(connection, start, end, config.timezone)
        step = max(min(config.polling.interval, rule.window), FINEST_STEP)
        return cls(
            history,
            config,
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
                episode, value = outcome.transition.episode, outcome.reading.value or 0
                if episode and episode.started:
                    fired = latest.setdefault(
                        (episode.subject, episode.since), Fired(episode, value)
                    )
                    fired.episode, fired.peak = episode, max(fired.peak, value)
                    if outcome.notice and outcome.notice.evidence:
                        fired.messages += 1
                        stories = outcome.notice.evidence.stories
                        fired.title = fired.title or (stories[0].title if stories else "")
        result.fired = list(latest.values())
        return result

    def suggest(self, rule: Rule, values: Sequence[float], per_week: float) -> Rule:
        """The rule with the lowest thresholds that fire no more often, given what it measures."""
        step = rule.scale.step
        usual, highest = (max(round(value / step), 0) for value in (median(values), max(values)))
        candidates = [round(place * step, 2) for place in range(usual + 1, highest + 2)]
        if rule.scale.unit == "share":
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
        watcher = watcher_of(rule, self.config, self.history)
        ended: list[Episode] = []
        current: list[Episode] = []
        now = round_down(self.start, self.step) + self.step
        while now < self.end + self.step:
            outcomes = list(evaluate(watcher, ended + current, now))
            yield outcomes
            steps = [outcome.transition for outcome in outcomes]
            episodes = [each for step in steps for each in (step.lapsed, step.episode) if each]
            current = [episode for episode in episodes if not episode.ended]
            forgotten = now - memory_of(rule)
            ended = [each for each in ended + episodes if each.ended and each.ended > forgotten]
            now += self.step


def _with_thresholds(rule: Rule, warning: float, critical: float | None = None) -> Rule:
    return rule.model_copy(update={"warning": warning, "critical": critical, "clear": None})
