"""What the config and the wording must know of each kind of rule. alerts/kinds has the rest."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from monitor.core.emotions import EMOTIONS

Unit = Literal["share", "standard errors", "stories", "times normal", "outlets", "strength"]
SHARE_UNITS = ("share", "standard errors")
"""The units of the kinds that measure a share."""


class Scale(NamedTuple):
    unit: Unit
    warning: float
    """The default threshold."""
    lowest: float
    """The lowest threshold that makes sense."""
    clear: float
    """The default clearing threshold, as a part of the warning threshold."""
    step: float
    """The difference between thresholds that `backtest --suggest` tries."""
    defaults: Mapping[str, Any] = {}
    """The config keys whose default differs for this kind."""
    refused: tuple[str, ...] = ("per_week",)
    """The config keys that make no sense for this kind."""


_THRESHOLD_KEYS = ("warning", "critical", "clear", "min_headlines")

SCALES = {
    "share": Scale("share", 0.47, 0, 0.75, 0.01),
    "shift": Scale("standard errors", 3.8, 1, 0.5, 0.1),
    "count": Scale("stories", 5, 1, 0.5, 1),
    "volume": Scale("times normal", 2.5, 1.1, 0.75, 0.1, {"emotions": EMOTIONS}),
    "spread": Scale(
        "outlets", 3, 2, 0.5, 1, {"emotions": EMOTIONS}, refused=("per_outlet", "per_week")
    ),
    "event": Scale(
        "strength",
        warning=1,
        lowest=0,
        clear=1,
        step=1,
        defaults={"emotions": EMOTIONS, "window": "4h", "baseline": "14d"},
        refused=(*_THRESHOLD_KEYS, "hold", "remind_every", "update_every", "per_outlet"),
    ),
}
SCALES["watchlist"] = SCALES["event"]._replace(
    defaults={"emotions": EMOTIONS, "window": "24h", "baseline": "28d", "per_week": 2},
    refused=(*SCALES["event"].refused, "emotions"),
)
