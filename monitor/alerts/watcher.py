"""One rule, evaluated over some history. The daemon and `backtest` both run this."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Protocol

from monitor.alerts import measures
from monitor.alerts.baseline import Baseline, Span
from monitor.alerts.episode import ABOVE, Step, Timing, advance
from monitor.alerts.measures import Reading
from monitor.config import Config, Rule
from monitor.core.clock import DAY, INSTANT, round_down
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.notice import Episode
from monitor.core.share import Counted

BASELINE_STEP = timedelta(hours=1)
LAPSES_AFTER = DAY
# An outlet that stays away must not hold an alert open, or back, for ever.
LONGEST_WAIT_FOR_AN_OUTLET = DAY


class History(Protocol):
    """The headlines in a rule's scope, oldest first."""

    def window(self, start: datetime, end: datetime) -> Sequence[Counted]:
        """Those that may trigger the rule."""

    def past(self, start: datetime, end: datetime, outlet: str | None) -> Sequence[Counted]:
        """Those that may show what is normal."""

    def publishing(self, start: datetime, end: datetime) -> Collection[str]:
        """The outlets with any headline then, in the scope or not."""

    def failing(self, outlet: str | None) -> Collection[str]:
        """The outlets that have no working feed now."""

    def blind(self, since: datetime, outlet: str | None) -> bool:
        """Whether feeds that were answering at `since` no longer are."""


@dataclass(frozen=True)
class Outcome:
    subject: str
    reading: Reading
    before: Episode | None
    step: Step


def emotions_of(rule: Rule, config: Config) -> tuple[Emotion, ...]:
    return rule.emotions or (EMOTIONS if rule.kind in ("volume", "spread") else config.negative)


def memory_of(rule: Rule) -> timedelta:
    """How long an ended episode can still lie in a baseline, even that of a long open one."""
    return 2 * (rule.baseline + rule.window)


def window_of(rule: Rule, now: datetime) -> Span:
    """The last `window`, with `now` in it."""
    return now - rule.window + INSTANT, now + INSTANT


class Watcher:
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        self.rule = rule
        self.emotions = emotions
        self._history = history
        self._timing = Timing(
            rule.hold,
            rule.window,
            rule.update_every,
            rule.remind_every,
            max(rule.window, LAPSES_AFTER),
        )
        self._baselines: dict[str, tuple[tuple[datetime, list[Span]], Baseline]] = {}

    def evaluate(
        self,
        episodes: Sequence[Episode],
        now: datetime,
        silenced: Callable[[str | None], bool] = lambda outlet: False,
    ) -> Iterator[Outcome]:
        """`episodes` are the rule's open ones and those that ended within `memory_of` it."""
        current = {episode.subject: episode for episode in episodes if episode.ended is None}
        groups = self.by_subject(self._history.window(*window_of(self.rule, now)))
        for subject in sorted(groups.keys() | current.keys()):
            before = current.get(subject)
            reading = self._read(subject, groups.get(subject, []), before, episodes, now)
            if before is None and reading.level not in ABOVE:
                yield Outcome(subject, reading, None, Step(None))
                continue
            step = advance(
                before,
                (self.rule.name, subject),
                reading.level,
                self._timing,
                now,
                stories={each.story for each in reading.headlines if each.emotion in self.emotions},
                silenced=silenced(self.outlet(subject)),
            )
            yield Outcome(subject, reading, before, step)

    def by_subject(self, headlines: Sequence[Counted]) -> dict[str, Sequence[Counted]]:
        if self.rule.kind != "spread" and not self.rule.per_outlet:
            return {"": headlines}
        groups = defaultdict(list)
        for headline in headlines:
            groups[headline.outlet if self.rule.per_outlet else str(headline.story)].append(
                headline
            )
        return dict(groups)

    def outlet(self, subject: str) -> str | None:
        return subject if self.rule.per_outlet else None

    def baseline(self, subject: str, episodes: Sequence[Episode], now: datetime) -> Baseline:
        began, spans = self._calm(subject, episodes, now)
        baseline = self._baseline_before(subject, began, spans)
        if began < now and measures.normal_share(baseline, self.rule, self.emotions) is None:
            # After a change of model, only what came since can be compared with.
            closed = [episode for episode in episodes if episode.ended]
            return self._baseline_before(subject, *self._calm(subject, closed, now))
        return baseline

    def _calm(
        self, subject: str, episodes: Sequence[Episode], now: datetime
    ) -> tuple[datetime, list[Span]]:
        """Until when history shows what is normal, and the episodes to leave out of it.

        An open episode keeps the baseline that it began with, unless it outlasts `baseline`:
        then its level has become the normal.
        """
        own = [episode for episode in episodes if episode.subject == subject]
        since = [
            each.since for each in own if not each.ended and now - each.since < self.rule.baseline
        ]
        spans = [(each.since - self.rule.window, each.ended) for each in own if each.ended]
        return min(since, default=now), spans

    def _baseline_before(self, subject: str, moment: datetime, spans: list[Span]) -> Baseline:
        end = round_down(moment - self.rule.window, min(self.rule.window, BASELINE_STEP))
        if subject not in self._baselines or self._baselines[subject][0] != (end, spans):
            past = self._history.past(end - self.rule.baseline, end, self.outlet(subject))
            self._baselines[subject] = (end, spans), Baseline.of(past, spans)
        return self._baselines[subject][1]

    def _read(
        self,
        subject: str,
        headlines: Sequence[Counted],
        current: Episode | None,
        episodes: Sequence[Episode],
        now: datetime,
    ) -> Reading:
        def drop_out_effect() -> float:
            if rule.per_outlet:
                return 0.0
            lately = self._history.window(
                now - max(LONGEST_WAIT_FOR_AN_OUTLET, rule.window), now + INSTANT
            )
            return self.baseline(subject, episodes, now).drop_out_effect(
                headlines,
                emotions,
                followed={headline.outlet for headline in lately},
                failing=self._history.failing(None),
                quiet_since=now - rule.window / 4,
            )

        rule, emotions = self.rule, self.emotions
        match rule.kind:
            case "share":
                return measures.share(
                    headlines, rule, emotions, drop_out_effect, current is not None
                )
            case "shift":
                return measures.shift(
                    headlines, rule, emotions, self.baseline(subject, episodes, now)
                )
            case "count":
                reading = measures.count(headlines, rule, emotions)
            case "volume":
                days = self._same_hours_on_earlier_days(subject, episodes, now)
                reading = measures.volume(headlines, rule, emotions, days)
            case "spread":
                reading = measures.spread(headlines, rule, emotions)
        # A count also falls when feeds stop answering, and that is not good news.
        if current and reading.level == "clear":
            blind = self._history.blind(current.since - rule.window, self.outlet(subject))
            return replace(reading, level="no data") if blind else reading
        return reading

    def _same_hours_on_earlier_days(
        self, subject: str, episodes: Sequence[Episode], now: datetime
    ) -> list[tuple[Collection[str], Sequence[Counted]]]:
        began, spans = self._calm(subject, episodes, now)
        first = (now - began + self.rule.window) // DAY + 1
        days = range(first, first + self.rule.baseline // DAY)
        return [
            (
                self._history.publishing(start, end),
                self._history.past(start, end, self.outlet(subject)),
            )
            for start, end in (window_of(self.rule, now - day * DAY) for day in days)
            if not any(start <= last and earliest <= end for earliest, last in spans)
        ]
