"""What each kind of rule measures in a window."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import median

from monitor.alerts.baseline import Baseline
from monitor.alerts.episode import ABOVE, Level
from monitor.config import Rule
from monitor.core.emotions import Emotion
from monitor.core.share import Counted, tally, tally_by_outlet, z_score

BASELINE_WINDOWS = 5
"""A normal level needs this many times `min_headlines`."""
SMALLEST_SHIFT = 0.05
"""In a very busy scope, smaller rises pass any test and matter to nobody."""
FEWEST_DAYS = 3


@dataclass(frozen=True)
class Reading:
    level: Level
    headlines: Sequence[Counted]
    value: float | None = None
    normal: float | None = None


def level_of(value: float, rule: Rule) -> Level:
    if rule.critical is not None and value >= rule.critical:
        return "critical"
    if value >= rule.warn_at:
        return "warning"
    return "clear" if value < rule.clear_below else "easing"


def normal_share(baseline: Baseline, rule: Rule, emotions: Collection[Emotion]) -> float | None:
    return baseline.overall.share(emotions, BASELINE_WINDOWS * rule.min_headlines)


def share(
    headlines: Sequence[Counted],
    rule: Rule,
    emotions: Collection[Emotion],
    drop_out_effect: Callable[[], float],
    firing: bool,
) -> Reading:
    """A threshold is crossed only if it would also be with a missing outlet allowed for."""
    value = tally(headlines).share(emotions, rule.min_headlines)
    if value is None:
        return Reading("no data", headlines)
    level = level_of(value, rule)
    if level in ABOVE or (firing and level == "clear"):
        effect = drop_out_effect()
        if level != "clear":
            level = level_of(max(value - max(effect, 0), rule.clear_below), rule)
        elif value - effect >= rule.clear_below:
            level = "easing"
    return Reading(level, headlines, value)


def shift(
    headlines: Sequence[Counted], rule: Rule, emotions: Collection[Emotion], baseline: Baseline
) -> Reading:
    """Standard errors above normal, among the outlets whose normal is known."""
    known = {name for name, past in baseline.by_outlet.items() if past.total >= rule.min_headlines}
    headlines = [headline for headline in headlines if headline.outlet in known]
    present = tally(headlines)
    observed = present.share(emotions, rule.min_headlines)
    if observed is None or normal_share(baseline, rule, emotions) is None:
        return Reading("no data", headlines)
    normal, past = baseline.expected_share(tally_by_outlet(headlines), emotions), baseline.overall
    value = z_score(present.count(emotions), present.total, normal * past.total, past.total)
    level = level_of(value, rule) if observed - normal >= SMALLEST_SHIFT else "clear"
    return Reading(level, headlines, value, normal)


def count(headlines: Sequence[Counted], rule: Rule, emotions: Collection[Emotion]) -> Reading:
    value = tally(headlines).count(emotions)
    return Reading(level_of(value, rule), headlines, value)


def volume(
    headlines: Sequence[Counted],
    rule: Rule,
    emotions: Collection[Emotion],
    earlier_days: Sequence[tuple[Collection[str], Sequence[Counted]]],
) -> Reading:
    """Stories as a multiple of the median for the same hours on earlier days.

    Each day comes with the outlets that published anything then. Days with none are left out, as
    are outlets missing on most days, so that neither downtime nor a new outlet looks like a surge.
    """
    days = [day for publishing, day in earlier_days if publishing]
    if len(days) < FEWEST_DAYS:
        return Reading("no data", headlines)
    presence = Counter(outlet for publishing, _ in earlier_days for outlet in publishing)

    def regular(window: Sequence[Counted]) -> list[Counted]:
        return [headline for headline in window if presence[headline.outlet] > len(days) / 2]

    normal = max(median(tally(regular(day)).count(emotions) for day in days), 1)
    stories = tally(regular(headlines)).count(emotions)
    level = level_of(stories / normal, rule)
    if level != "clear" and stories < rule.min_headlines:
        level = "easing"
    return Reading(level, regular(headlines), stories / normal, normal)


def spread(headlines: Sequence[Counted], rule: Rule, emotions: Collection[Emotion]) -> Reading:
    """The outlets that carry one story."""
    value = len({headline.outlet for headline in headlines if headline.emotion in emotions})
    return Reading(level_of(value, rule), headlines, value)
