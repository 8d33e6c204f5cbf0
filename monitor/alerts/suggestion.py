"""Finding the window and the thresholds that make a rule fire as often as someone wants."""

import math
from bisect import bisect_left
from collections import defaultdict
from datetime import timedelta
from functools import cache
from statistics import fmean, median

from monitor.alerts.backtest import FINEST_STEP, Backtest, Fired
from monitor.config import Rule
from monitor.core.clock import DAY, round_down

HOUR = timedelta(hours=1)
LONGER_WINDOWS = [hours * HOUR for hours in (3, 6, 12, 24, 48)]
SELDOM, OFTEN = 0.5, 0.75
"""Parts of the time: a window that has data less than the first is offered one with the second."""
MOST_TIME_FIRING = 0.25
CRITICAL_RARITY = 4
"""A suggested critical threshold is reached this many times less often than the warning."""
SEARCH_STEPS = 18
"""The search evaluates a rule at most this often in the length of its window, to save time."""


def time_with_data(backtest: Backtest, rule: Rule) -> float:
    """The part of the hours, on days with headlines, when the window holds enough stories."""
    if rule.scale.unit in ("stories", "outlets"):
        return 1
    watcher = backtest.watcher(rule)
    headlines = watcher.history.unscoped.between(backtest.start, backtest.end)
    days = {round_down(headline.published, DAY) for headline in headlines}
    hours = [day + hour * HOUR for day in days for hour in range(24)]
    enough = [
        any(
            len({headline.story for headline in subject.headlines}) >= rule.min_headlines
            for subject in watcher.subjects((), now)
        )
        for now in hours
        if backtest.start <= now <= backtest.end
    ]
    return fmean(enough or [1])


def with_longer_window(backtest: Backtest, rule: Rule) -> Rule | None:
    """The rule with the shortest window that often has data. None if every window seldom has."""
    longer = [
        rule.model_copy(update={"window": each}) for each in LONGER_WINDOWS if each > rule.window
    ]
    for needed in (OFTEN, SELDOM):
        for candidate in longer:
            if time_with_data(backtest, candidate) >= needed:
                return candidate
    return None


def fitted(backtest: Backtest, rule: Rule, per_week: float) -> Rule | None:
    """The rule with the lowest fixed thresholds that fire no more often. None if it has no data."""
    rule, step = with_thresholds(rule, rule.warn_at), rule.scale.step
    coarse = max(rule.window / SEARCH_STEPS, FINEST_STEP)
    if not (values := backtest.run([rule], with_messages=False, finest=coarse)[rule.name].values):
        return None
    usual, highest = (max(round(value / step), 0) for value in (median(values), max(values)))
    candidates = [round(place * step, 2) for place in range(usual + 1, highest + 2)]
    candidates = [max(candidate, rule.scale.lowest) for candidate in candidates]
    if rule.scale.unit == "share":
        candidates = [min(candidate, 1) for candidate in candidates]

    @cache
    def rate_at(warning: float, finest: timedelta = coarse) -> float:
        fired = alerts_of(backtest, with_thresholds(rule, warning), finest)
        firing = defaultdict[str, timedelta](timedelta)
        for each in fired:
            firing[each.episode.subject] += each.length
        # A threshold so low that the alert never clears also fires only once.
        stuck = any(time > MOST_TIME_FIRING * backtest.days * DAY for time in firing.values())
        return math.inf if stuck else backtest.a_week(len(fired))

    def lowest(rate: float) -> float:
        place = bisect_left(candidates, True, key=lambda each: rate_at(each) <= rate)
        return candidates[min(place, len(candidates) - 1)]

    warning, critical = lowest(per_week), lowest(per_week / CRITICAL_RARITY)
    # The coarse search can miss short peaks, so the warning is checked at the polling interval.
    higher = (each for each in candidates if each >= warning)
    warning = next((w for w in higher if rate_at(w, FINEST_STEP) <= per_week), candidates[-1])
    return with_thresholds(rule, warning, critical if critical > warning else None)


def alerts_of(backtest: Backtest, rule: Rule, finest: timedelta = FINEST_STEP) -> list[Fired]:
    """The episodes that a rule would have by itself."""
    return list(backtest.run([rule], with_messages=False, finest=finest)[rule.name].fired.values())


def with_thresholds(rule: Rule, warning: float, critical: float | None = None) -> Rule:
    return rule.model_copy(update={"warning": warning, "critical": critical, "clear": None})
