"""One class for each kind of rule. A new kind is listed here, and its scale in core/kinds.py."""

from monitor.alerts.history import History
from monitor.alerts.kinds.base import Watcher
from monitor.alerts.kinds.count import Count
from monitor.alerts.kinds.share import Share
from monitor.alerts.kinds.shift import Shift
from monitor.alerts.kinds.spread import Spread
from monitor.alerts.kinds.volume import Volume
from monitor.config import Config, Rule

KINDS: dict[str, type[Watcher]] = {
    "spread": Spread,
    "count": Count,
    "share": Share,
    "shift": Shift,
    "volume": Volume,
}


def watcher_of(rule: Rule, config: Config, history: History) -> Watcher:
    return KINDS[rule.kind](rule, rule.emotions or config.negative, history)
