"""One rule, evaluated over some history. The daemon and `backtest` both run this."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Protocol

from monitor.alerts import measures
from monitor.alerts.baseline import Baseline, Span
from monitor.alerts.episode import Episode, Step, Timing, advance
from monitor.alerts.measures import Reading
from monitor.clock import DAY, round_down
from monitor.config import Config, Rule
from monitor.emotion.labels import EMOTIONS, Emotion
from monitor.share import Labelled

BASELINE_STEP = timedelta(hours=1)
INSTANT = timedelta(microseconds=1)


class History(Protocol):
    """The headlines in a rule's scope, oldest first."""

    def window(self, start: datetime, end: datetime) -> Sequence[Labelled]:
        """Those that may trigger the rule."""

    def past(self, start: datetime, end: datetime, outlet: str | None) -> Sequence[Labelled]:
        """Those that may show what is normal."""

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


def window_of(rule: Rule, now: datetime) -> Span:
    """The last `window`, with `now` in it."""
    return now - rule.window + INSTANT, now + INSTANT


class Watcher:
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        self.rule = rule
        self.emotions = emotions
        self._history = history
        self._timing = Timing(rule.hold, rule.window, rule.update_every, rule.remind_every)
        self._baselines: dict[str, tuple[datetime, Baseline]] = {}

    def evaluate(
        self,
        episodes: Sequence[Episode],
        now: datetime,
        silenced: Callable[[str | None], bool] = lambda outlet: False,
    ) -> Iterator[Outcome]:
        """`episodes` are the rule's open ones and those that ended within its baseline."""
        current = {episode.subject: episode for episode in episodes if episode.ended is None}
        groups = self.by_subject(self._history.window(*window_of(self.rule, now)))
        for subject in sorted(groups.keys() | current.keys()):
            before = current.get(subject)
            reading = self._read(subject, groups.get(subject, []), before, episodes, now)
            if before is None and reading.level not in ("warning", "critical"):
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

    def by_subject(self, headlines: Sequence[Labelled]) -> dict[str, Sequence[Labelled]]:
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
        """While an episode lasts, its baseline stays as it was when the episode began."""
        own = [episode for episode in episodes if episode.subject == subject]
        began = min([now, *(episode.since for episode in own if episode.ended is None)])
        end = round_down(began - self.rule.window, min(self.rule.window, BASELINE_STEP))
        if subject not in self._baselines or self._baselines[subject][0] != end:
            past = self._history.past(end - self.rule.baseline, end, self.outlet(subject))
            self._baselines[subject] = end, Baseline.of(past, self._spans(own, now))
        return self._baselines[subject][1]

    def _read(
        self,
        subject: str,
        headlines: Sequence[Labelled],
        current: Episode | None,
        episodes: Sequence[Episode],
        now: datetime,
    ) -> Reading:
        def baseline() -> Baseline:
            return self.baseline(subject, episodes, now)

        rule, emotions = self.rule, self.emotions
        match rule.kind:
            case "share":
                return measures.share(headlines, rule, emotions, baseline, current is not None)
            case "shift":
                return measures.shift(headlines, rule, emotions, baseline())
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
    ) -> list[Sequence[Labelled]]:
        spans = self._spans([episode for episode in episodes if episode.subject == subject], now)
        first = self.rule.window // DAY + 1
        days = range(first, first + self.rule.baseline // DAY)
        return [
            self._history.past(start, end, self.outlet(subject))
            for start, end in (window_of(self.rule, now - day * DAY) for day in days)
            if not any(start <= ended and began <= end for began, ended in spans)
        ]

    def _spans(self, episodes: Sequence[Episode], now: datetime) -> list[Span]:
        return [
            (episode.since - self.rule.window, episode.ended or now)
            for episode in episodes
            if episode.started
        ]
