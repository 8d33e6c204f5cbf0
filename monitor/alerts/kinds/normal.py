"""What the kinds share that compare the present with a scope's own history."""

from datetime import datetime, timedelta
from functools import cached_property

from monitor.alerts.baseline import Baseline
from monitor.alerts.episode import Reading
from monitor.alerts.history import Timeline
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.clock import round_down
from monitor.core.share import Counted, tally

FINE_STEP, COARSE_STEP = timedelta(hours=1), timedelta(hours=6)
AMPLE_HISTORY = timedelta(days=2)
"""A baseline this long moves on by the coarse step, as a few more hours would not change it."""
BASELINE_WINDOWS = 5
"""A normal level needs this many times `min_headlines`."""

Span = tuple[datetime, datetime]


class NormalWatcher(Watcher):
    @property
    def timeline(self) -> Timeline:
        return self.history.comparable

    def usual_stories(self, reading: Reading) -> float:
        return (reading.normal or 0) * tally(reading.headlines).total

    def past(self, subject: Subject, start: datetime, end: datetime) -> list[Counted]:
        past = self.history.past.between(start, end)
        return [each for each in past if each.outlet == subject.outlet] if subject.outlet else past

    def normal_share(self, baseline: Baseline) -> float | None:
        enough = baseline.overall.total >= BASELINE_WINDOWS * self.rule.min_headlines
        return baseline.share if enough else None

    def calm(self, subject: Subject) -> tuple[datetime, list[Span]]:
        """Until when history shows what is normal, and the episodes to leave out of it.

        An open episode keeps the baseline that it began with, unless it outlasts `baseline`:
        then its level has become the normal.
        """
        until = subject.episode.since if subject.episode else subject.now
        own = [episode for episode in subject.episodes if episode.subject == subject.name]
        spans = [(each.since - self.rule.window, each.ended) for each in own if each.ended]
        return until if subject.now - until < self.rule.baseline else subject.now, spans

    def baseline(self, subject: Subject) -> Baseline:
        until, spans = self.calm(subject)
        for step in (COARSE_STEP, min(self.rule.window, FINE_STEP)):
            end = round_down(until - self.rule.window, step)
            known, baseline = self._baselines.get((subject.name, step), (None, None))
            if baseline is None or known != (end, spans):
                past = self.past(subject, end - self.rule.baseline, end)
                for first, last in spans:
                    past = [each for each in past if not first <= each.published <= last]
                baseline = Baseline(past, self.emotions)
                self._baselines[subject.name, step] = (end, spans), baseline
            ample = baseline.headlines and end - baseline.headlines[0].published >= AMPLE_HISTORY
            if ample and self.normal_share(baseline) is not None:
                break
        assert baseline
        return baseline

    @cached_property
    def _baselines(self) -> dict[tuple[str, timedelta], tuple[object, Baseline]]:
        return {}
