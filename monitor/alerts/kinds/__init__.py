"""One class for each kind of rule. A new kind is listed here, and its scale in core/kinds.py."""

from collections.abc import Iterable

from monitor.alerts.history import History
from monitor.alerts.kinds.auto_share import AutoShare
from monitor.alerts.kinds.base import Watcher
from monitor.alerts.kinds.count import Count
from monitor.alerts.kinds.event import GraveEvent
from monitor.alerts.kinds.share import Share
from monitor.alerts.kinds.shift import Shift
from monitor.alerts.kinds.spread import Spread
from monitor.alerts.kinds.volume import Volume
from monitor.alerts.kinds.watchlist import WatchlistNews
from monitor.config import Config, Rule

# Rules speak in this order, so the message about one event is the one that a channel gets.
KINDS: dict[str, type[Watcher]] = {
    "watchlist": WatchlistNews,
    "event": GraveEvent,
    "spread": Spread,
    "count": Count,
    "share": Share,
    "shift": Shift,
    "volume": Volume,
}


def watcher_of(rule: Rule, config: Config, history: History) -> Watcher:
    kind = AutoShare if rule.sets_own_thresholds else KINDS[rule.kind]
    return kind(rule, rule.emotions or config.negative, history)


def in_speaking_order(rules: Iterable[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: list(KINDS).index(rule.kind))
