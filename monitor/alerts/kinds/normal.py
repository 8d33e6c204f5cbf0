"""What the kinds share that compare the present with a scope's own history."""

from datetime import datetime, timedelta
from functools import cached_property

from monitor.alerts.baseline import Baseline
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.clock import round_down
from monitor.core.share import Counted

BASELINE_STEP = timedelta(hours=1)
BASELINE_WINDOWS = 5
"""A normal level needs this many times `min_headlines`."""

Span = tuple[datetime, datetime]


class NormalWatcher(Watcher):
    def past(self, subject: Subject, start: datetime, end: datetime) -> list[Counted]:
        past = self.history.past.between(start, end)
        return [each for each in past if each.outlet == subject.outlet] if subject.outlet else past

    def normal_share(self, baseline: Baseline) -> float | None:
        return baseline.overall.share(self.emotions, BASELINE_WINDOWS * self.rule.min_headlines)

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
        end = round_down(until - self.rule.window, min(self.rule.window, BASELINE_STEP))
        known, baseline = self._baselines.get(subject.name, (None, None))
        if baseline is None or known != (end, spans):
            past = self.past(subject, end - self.rule.baseline, end)
            for first, last in spans:
                past = [each for each in past if not first <= each.published <= last]
            baseline = Baseline.of(past)
            self._baselines[subject.name] = (end, spans), baseline
        if subject.episode and self.normal_share(baseline) is None:
            # After a change of model, only what came since can be compared with.
            return self.baseline(subject._replace(episode=None))
        return baseline

    @cached_property
    def _baselines(self) -> dict[str, tuple[tuple[datetime, list[Span]], Baseline]]:
        return {}
