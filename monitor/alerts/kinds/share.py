"""The share of stories with the rule's emotions, against the thresholds in the config."""

from monitor.alerts.episode import ABOVE, Reading
from monitor.alerts.history import LONGEST_WAIT_FOR_AN_OUTLET, Timeline
from monitor.alerts.kinds.base import Subject, window_of
from monitor.alerts.kinds.normal import NormalWatcher
from monitor.core.share import tally


class Share(NormalWatcher):
    @property
    def timeline(self) -> Timeline:
        return self.history.live

    def read(self, subject: Subject) -> Reading:
        """A threshold is crossed only if it would also be with a missing outlet allowed for."""
        value = tally(subject.headlines).share(self.emotions, self.rule.min_headlines)
        if value is None:
            return Reading("no data", subject.headlines)
        level, threshold = self.thresholds.level(value)
        if level not in ABOVE and subject.episode is None:
            return Reading(level, subject.headlines, value, threshold)
        adjusted = value - self._drop_out_effect(subject)
        if level in ABOVE:
            level, threshold = self.thresholds.level(
                max(min(adjusted, value), self.thresholds.clear)
            )
        elif adjusted >= self.thresholds.clear:
            level, threshold = "easing", self.thresholds.warning
        normal = self.normal_share(self.baseline(subject))
        return Reading(level, subject.headlines, value, threshold, normal)

    def _drop_out_effect(self, subject: Subject) -> float:
        if subject.outlet:
            return 0.0
        lately = window_of(max(LONGEST_WAIT_FOR_AN_OUTLET, self.rule.window), subject.now)
        return self.baseline(subject).drop_out_effect(
            subject.headlines,
            followed={headline.outlet for headline in self.history.live.between(*lately)},
            failing=self.history.failing(None),
            quiet_since=subject.now - self.rule.window / 4,
        )
