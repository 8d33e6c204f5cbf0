"""The share of stories with the rule's emotions, against thresholds from the scope's history."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from monitor.alerts.baseline import Baseline
from monitor.alerts.episode import Reading
from monitor.alerts.history import History
from monitor.alerts.kinds.base import Subject, Thresholds
from monitor.alerts.kinds.normal import NormalWatcher
from monitor.config import Rule
from monitor.core.clock import round_down
from monitor.core.emotions import Emotion
from monitor.core.share import tally, z_score

WARNING_ERRORS, CRITICAL_ERRORS = 3.4, 5.5
"""How many standard errors above normal each threshold lies, where stories are independent."""
SMALLEST_RISE = 0.1
"""Above the whole scope's usual share. In a busy scope, smaller rises pass any test."""
CLEAR_PART = 0.5
"""The clearing threshold lies this far along the way from normal to the warning."""
# A new scope is taken to have this share, with the weight of this many stories.
PRIOR_SHARE, PRIOR_STORIES = 0.35, 20
WINDOW_MULTIPLES = (1, 2, 4)


class AutoShare(NormalWatcher):
    def __init__(self, rule: Rule, emotions: Sequence[Emotion], history: History) -> None:
        super().__init__(rule, emotions, history)
        self.windows = [multiple * rule.window for multiple in WINDOW_MULTIPLES]
        self._clustering: dict[str, tuple[Baseline, float]] = {}

    def read(self, subject: Subject) -> Reading:
        present = tally(subject.headlines)
        share = present.share(self.emotions, self.rule.min_headlines)
        if share is None:
            return Reading("no data", subject.headlines)
        baseline = self.baseline(subject)
        # Most windows are too near normal for their thresholds to be worth working out.
        if not subject.episode and share < self._lowest_warning(baseline):
            return Reading("clear", subject.headlines, share)
        normal = self._normal(subject, baseline)
        if not subject.episode and _errors(share, present.total, normal, baseline) < WARNING_ERRORS:
            return Reading("clear", subject.headlines, share)
        level, threshold = self._thresholds(subject, baseline).level(share)
        return Reading(level, subject.headlines, share, threshold, normal)

    def thresholds_for(self, subject: Subject) -> Thresholds | None:
        if tally(subject.headlines).total < self.rule.min_headlines:
            return None
        thresholds = self._thresholds(subject, self.baseline(subject))
        return thresholds if thresholds.warning <= 1 else None

    def _thresholds(self, subject: Subject, baseline: Baseline) -> Thresholds:
        """They rise as the window shrinks, as history shortens, and as the news comes in bursts."""
        total, normal = tally(subject.headlines).total, self._normal(subject, baseline)
        known, clustering = self._clustering.get(subject.name, (None, 0))
        if known is not baseline:
            clustering = self._clustering_of(baseline)
            self._clustering[subject.name] = baseline, clustering
        widening = math.sqrt(1 + (total - 1) * clustering)

        def share_at(errors: float) -> float:
            """In whole points. It is above 1 if even 100% of so few stories would prove nothing."""
            points = bisect_left(
                range(101),
                errors * widening,
                key=lambda points: _errors(points / 100, total, normal, baseline),
            )
            return max(points / 100, self._lowest_warning(baseline))

        warning, critical = share_at(WARNING_ERRORS), share_at(CRITICAL_ERRORS)
        clear = round(normal + CLEAR_PART * (min(warning, 1) - normal), 2)
        return Thresholds(warning, critical if warning < critical <= 1 else None, clear)

    def _lowest_warning(self, baseline: Baseline) -> float:
        return round(baseline.share + SMALLEST_RISE, 2)

    def _normal(self, subject: Subject, baseline: Baseline) -> float:
        """What the window's mix of outlets usually has."""
        past = baseline.overall.total
        expected = baseline.expected_share(subject.headlines)
        return (expected * past + PRIOR_SHARE * PRIOR_STORIES) / (past + PRIOR_STORIES)

    def _clustering_of(self, baseline: Baseline) -> float:
        """The correlation between two stories of one window, less one standard error of it.

        Real shares swing more than chance explains, with the hour and with the day's events.
        """
        share = baseline.share
        windows = defaultdict(list)
        for headline in baseline.headlines:
            windows[round_down(headline.published, self.rule.window)].append(headline)
        products = pairs = 0.0
        for window in map(tally, windows.values()):
            count, total = window.count(self.emotions), window.total
            squares = count * (1 - share) ** 2 + (total - count) * share**2
            products += (count - share * total) ** 2 - squares
            pairs += total * (total - 1)
        if not pairs or share in (0, 1):
            return 0
        return max(products / (pairs * share * (1 - share)) - math.sqrt(2 / pairs), 0)


def _errors(share: float, total: int, normal: float, baseline: Baseline) -> float:
    """How many standard errors a share lies above normal, if stories are independent."""
    past = baseline.overall.total + PRIOR_STORIES
    return z_score(share * total, total, normal * past, past)
