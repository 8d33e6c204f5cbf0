"""How far the model is from a team, on the random sample that the team has audited."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from monitor.core.emotions import Emotion
from monitor.core.report import Figure
from monitor.core.share import Z_95, Tally, tally
from monitor.store.review import Audited


@dataclass(frozen=True)
class OutletAudit:
    """One outlet. `bias` is the model's negative share less the team's."""

    outlet: str
    same_emotion: Figure
    same_side: Figure
    model: Figure
    team: Figure
    bias: float | None
    bias_interval: tuple[float, float] | None


def outlet_audits(audited: Iterable[Audited], negative: Collection[Emotion]) -> list[OutletAudit]:
    by_outlet = defaultdict(list)
    for each in audited:
        by_outlet[each.model.outlet].append(each)
    return [_audit_of(outlet, sample, negative) for outlet, sample in sorted(by_outlet.items())]


def _audit_of(outlet: str, sample: list[Audited], negative: Collection[Emotion]) -> OutletAudit:
    sides = [(model.emotion in negative, team.emotion in negative) for model, team in sample]
    over, under, size = sides.count((True, False)), sides.count((False, True)), len(sample)
    model = Figure.of(tally([each.model for each in sample]), negative)
    team = Figure.of(tally([each.team for each in sample]), negative)
    same = sum(each.model.emotion == each.team.emotion for each in sample)
    bias = None if model.share is None or team.share is None else model.share - team.share
    return OutletAudit(
        outlet,
        _proportion(same, size),
        _proportion(size - over - under, size),
        model,
        team,
        bias,
        None if bias is None else paired_interval(over, under, size),
    )


def paired_interval(over: int, under: int, size: int) -> tuple[float, float]:
    """Bonett and Price's 95% interval for the difference of two shares of the same items."""
    above, below = (over + 1) / (size + 2), (under + 1) / (size + 2)
    margin = Z_95 * math.sqrt((above + below - (above - below) ** 2) / (size + 2))
    return max(above - below - margin, -1), min(above - below + margin, 1)


def _proportion(count: int, size: int) -> Figure:
    # A tally counts only emotions, so "neutral" stands in for the headlines that were agreed on.
    return Figure.of(Tally({"neutral": count}, size, size), ["neutral"])
