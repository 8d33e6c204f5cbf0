"""The one definition of a share, used by alerts, backtests, reports and the dashboard.

Within a scope and window each story weighs 1, split equally among its headlines there.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from monitor.core.emotions import EMOTIONS, Emotion

Z_95 = 1.959964


class Counted(NamedTuple):
    """As much of a headline as counting needs."""

    id: int
    published: datetime
    outlet: str
    story: int
    emotion: Emotion | None
    """None if it is not in Arabic. It is then a mention, but enters no share."""
    event: int | None = None
    gravity: float | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    """Stories by emotion. A weight is fractional where a story's headlines differ in emotion."""

    weights: Mapping[Emotion, float] = field(default_factory=dict)
    total: int = 0
    headlines: int = 0
    """`total` and `headlines` count only what has an emotion."""
    unlabelled_stories: int = 0
    unlabelled_headlines: int = 0

    @property
    def mentions(self) -> int:
        """Headlines in any language."""
        return self.headlines + self.unlabelled_headlines

    def stories(self, emotions: Collection[Emotion] = EMOTIONS) -> float:
        """Like `count`, but asking for every emotion also gives the stories that have none."""
        return self.count(emotions) + self.unlabelled_stories * is_wanted(None, emotions)

    def count(self, emotions: Collection[Emotion]) -> float:
        return round(math.fsum(self.weights.get(emotion, 0) for emotion in emotions), 9)

    def share(self, emotions: Collection[Emotion], minimum: int = 1) -> float | None:
        """The part of the stories with these emotions, or None for fewer than `minimum`."""
        return self.count(emotions) / self.total if self.total >= max(minimum, 1) else None

    def interval(self, emotions: Collection[Emotion]) -> tuple[float, float]:
        """Wilson's 95% interval for the share."""
        count, total, z_squared = self.count(emotions), self.total, Z_95**2
        centre = (count + z_squared / 2) / (total + z_squared)
        spread = count * (total - count) / total if total else 0
        margin = Z_95 * math.sqrt(spread + z_squared / 4) / (total + z_squared)
        return max(centre - margin, 0.0), min(centre + margin, 1.0)


def is_wanted(emotion: Emotion | None, emotions: Collection[Emotion]) -> bool:
    """Whoever asks for every emotion wants every headline, even one that has none."""
    return emotion in emotions or len(emotions) == len(EMOTIONS)


def tally(headlines: Sequence[Counted]) -> Tally:
    sizes = Counter([each.story for each in headlines if each.emotion])
    groups = Counter([(each.emotion, sizes[each.story]) for each in headlines if each.emotion])
    unlabelled = [each.story for each in headlines if not each.emotion]
    weights: dict[Emotion, float] = defaultdict(float)
    # The groups are sorted, so that not even rounding depends on the order of arrival.
    for (emotion, size), count in sorted(groups.items()):
        weights[emotion] += count / size
    labelled, other_stories = len(headlines) - len(unlabelled), set(unlabelled).difference(sizes)
    return Tally(dict(weights), len(sizes), labelled, len(other_stories), len(unlabelled))


def tally_by_outlet(headlines: Iterable[Counted]) -> dict[str, Tally]:
    """A tally for each outlet, in which a story that outlets share counts whole for each."""
    groups = defaultdict(list)
    for headline in headlines:
        groups[headline.outlet].append(headline)
    return {outlet: tally(group) for outlet, group in sorted(groups.items())}


def pooled(tallies: Iterable[Tally]) -> Tally:
    """Windows that do not overlap, added up. A range of days is the sum of its days."""
    parts = list(tallies)
    if len(parts) == 1:
        return parts[0]
    return Tally(
        {name: math.fsum([part.weights.get(name, 0) for part in parts]) for name in EMOTIONS},
        sum(part.total for part in parts),
        sum(part.headlines for part in parts),
        sum(part.unlabelled_stories for part in parts),
        sum(part.unlabelled_headlines for part in parts),
    )


def z_score(count: float, total: float, other_count: float, other_total: float) -> float:
    """How many standard errors one share lies above another.

    This is the signed root of the likelihood-ratio statistic, which stays honest for small
    counts where the usual normal approximation overstates a rise.
    """
    if not total or not other_total:
        return 0.0
    common = (count + other_count) / (total + other_total)
    cells = [
        (count, total * common),
        (total - count, total * (1 - common)),
        (other_count, other_total * common),
        (other_total - other_count, other_total * (1 - common)),
    ]
    statistic = 2 * sum(seen * math.log(seen / due) for seen, due in cells if seen > 0 and due > 0)
    return math.copysign(math.sqrt(max(statistic, 0)), count / total - other_count / other_total)
