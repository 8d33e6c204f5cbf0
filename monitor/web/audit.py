"""How far the model is from a team, and the team from itself, on the audited sample."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from monitor.core.emotions import Emotion
from monitor.core.report import Figure
from monitor.core.share import Z_95, Tally
from monitor.store.review import Audited

Pairs = Sequence[tuple[Emotion, Emotion]]
"""The pairs of labels that are compared on one headline."""


@dataclass(frozen=True)
class Comparison:
    """Two sides' labels. `bias` is the first side's negative share less the second's."""

    same_emotion: Figure
    same_side: Figure
    first: Figure
    second: Figure
    bias: float | None
    bias_interval: tuple[float, float] | None


@dataclass(frozen=True)
class AuditResults:
    """`among_people` compares auditors with each other, and the rest the model with them."""

    overall: Comparison
    among_people: Comparison
    by_person: dict[str, Comparison]
    by_outlet: dict[str, Comparison]


def audit_results(audited: Sequence[Audited], negative: Collection[Emotion]) -> AuditResults:
    def against_model(outlet: str | None = None, person: str | None = None) -> Comparison:
        pairs = [
            [(each.model, label) for name, label in each.people.items() if person in (None, name)]
            for each in audited
            if outlet in (None, each.outlet)
        ]
        return _compare(pairs, negative)

    people = sorted({name for each in audited for name in each.people})
    outlets = sorted({each.outlet for each in audited})
    return AuditResults(
        against_model(),
        _compare([list(combinations(each.people.values(), 2)) for each in audited], negative),
        {name: against_model(person=name) for name in people},
        {name: against_model(outlet=name) for name in outlets},
    )


def _compare(headlines: Sequence[Pairs], negative: Collection[Emotion]) -> Comparison:
    """Each headline counts once, shared equally among its pairs of labels."""
    compared = [pairs for pairs in headlines if pairs]

    def figure(holds: Callable[[Emotion, Emotion], bool]) -> Figure:
        count = math.fsum(fmean([holds(*pair) for pair in pairs]) for pairs in compared)
        return _proportion(count, len(compared))

    first, second = figure(lambda one, _: one in negative), figure(lambda _, two: two in negative)
    over = figure(lambda one, two: one in negative and two not in negative).count
    under = figure(lambda one, two: one not in negative and two in negative).count
    bias = None if first.share is None or second.share is None else first.share - second.share
    return Comparison(
        figure(lambda one, two: one == two),
        figure(lambda one, two: (one in negative) == (two in negative)),
        first,
        second,
        bias,
        None if bias is None else paired_interval(over, under, len(compared)),
    )


def paired_interval(over: float, under: float, size: int) -> tuple[float, float]:
    """Bonett and Price's 95% interval for the difference of two shares of the same items."""
    above, below = (over + 1) / (size + 2), (under + 1) / (size + 2)
    margin = Z_95 * math.sqrt((above + below - (above - below) ** 2) / (size + 2))
    return max(above - below - margin, -1), min(above - below + margin, 1)


def _proportion(count: float, size: int) -> Figure:
    # A tally counts only emotions, so "neutral" stands in for the headlines that are counted.
    return Figure.of(Tally({"neutral": count}, size, size), ["neutral"])
