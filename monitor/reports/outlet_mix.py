"""Allowing for the mix of outlets.

Outlets differ by more than days do, so a missing or a new one could pass for a dark day.
"""

from collections.abc import Collection, Sequence

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.report import MIN_STORIES, Figure
from monitor.core.share import Tally


def with_present_mix(
    earlier: Figure, outlets: Sequence[tuple[Figure, Figure]], emotions: Collection[Emotion]
) -> Figure:
    """The earlier figure, had each outlet weighed then what it weighs now.

    `outlets` holds each outlet's present and earlier figure. An outlet with too few earlier
    stories is taken to have been as it is now, or like all outlets together if it is still small.
    """
    stories_now = sum(now.total for now, _ in outlets)
    stories_then = sum(then.total for _, then in outlets)
    if earlier.share is None or not stories_now:
        return earlier
    shares = {name: earlier.emotions[name] / earlier.total for name in EMOTIONS}
    variance = 0.0
    for now, then in outlets:
        known = next(each for each in (then, now, earlier) if each.share is not None)
        weight = now.total / stories_now
        for name in EMOTIONS:
            shares[name] += (
                (weight - then.total / stories_then) * known.emotions[name] / known.total
            )
        variance += 0 if known is now else weight**2 / known.total
    # Giving much weight to an outlet with a short history makes the figure less sure.
    total = max(round(1 / max(variance, 1 / earlier.total)), MIN_STORIES)
    scale = total / sum(max(share, 0) for share in shares.values())
    weights = {name: max(share, 0) * scale for name, share in shares.items()}
    return Figure.of(Tally(weights, total, earlier.headlines), emotions)
