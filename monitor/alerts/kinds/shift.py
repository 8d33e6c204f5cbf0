"""How many standard errors a share lies above normal, among the outlets whose normal is known."""

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import Subject
from monitor.alerts.kinds.normal import NormalWatcher
from monitor.core.share import tally, z_score

SMALLEST_SHIFT = 0.05
"""In a very busy scope, smaller rises pass any test and matter to nobody."""


class Shift(NormalWatcher):
    def read(self, subject: Subject) -> Reading:
        fewest = self.rule.min_headlines
        if len(subject.headlines) < fewest:
            return Reading("no data", subject.headlines)
        baseline = self.baseline(subject)
        known = {name for name, stories in baseline.stories.items() if stories >= fewest}
        headlines = [headline for headline in subject.headlines if headline.outlet in known]
        present, past = tally(headlines), baseline.overall.total
        share = present.share(self.emotions, fewest)
        if share is None or self.normal_share(baseline) is None:
            return Reading("no data", headlines)
        normal = baseline.expected_share(headlines)
        value = z_score(share * present.total, present.total, normal * past, past)
        level, threshold = self.thresholds.level(value if share - normal >= SMALLEST_SHIFT else 0)
        return Reading(level, headlines, value, threshold, normal)
