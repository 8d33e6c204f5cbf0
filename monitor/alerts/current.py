"""The open alerts and the present shares, for `status`, the dashboard and the metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from monitor.alerts.history import stored_history
from monitor.alerts.kinds import watcher_of
from monitor.alerts.kinds.base import Thresholds, memory_of
from monitor.config import Config, Rule
from monitor.core.clock import INSTANT
from monitor.core.emotions import Emotion
from monitor.core.kinds import SCALES, SHARE_UNITS
from monitor.core.notice import Episode, Notice
from monitor.core.share import Tally, tally
from monitor.store import episodes as store
from monitor.wording import notices as wording

STAYS_NEWS = timedelta(hours=12)


@dataclass(frozen=True)
class CurrentShare:
    rule: Rule
    outlet: str | None
    emotions: Sequence[Emotion]
    tally: Tally
    window: timedelta
    end: datetime
    thresholds: Thresholds | None = None
    """Only if they were asked for, are shares, and can be known."""

    @property
    def start(self) -> datetime:
        return self.end - self.window

    @property
    def share(self) -> float | None:
        return self.tally.share(self.emotions, self.rule.min_headlines)

    def describe(self) -> str:
        if self.share is None:
            return f"no data ({self.tally.total} of the {self.rule.min_headlines} stories needed)"
        count = wording.number(self.tally.count(self.emotions))
        return f"{wording.percent(self.share)} ({count} of {self.tally.total} stories)"


def current_shares(
    connection: Connection, config: Config, now: datetime, *, with_thresholds: bool = False
) -> list[CurrentShare]:
    """The present window of each share and shift rule, as the rule counts it."""
    shares = []
    for rule in config.alerts:
        if rule.scale.unit not in SHARE_UNITS:
            continue
        watcher = watcher_of(rule, config, stored_history(connection, config.scope_of(rule), now))
        wanted = with_thresholds and rule.scale.unit == "share"
        episodes = store.recent_episodes(connection, now - memory_of(rule)) if wanted else []
        shares += [
            CurrentShare(
                rule,
                subject.outlet,
                watcher.emotions,
                tally(subject.headlines),
                subject.window,
                now + INSTANT,
                watcher.thresholds_for(subject) if wanted else None,
            )
            for subject in watcher.subjects([e for e in episodes if e.rule == rule.name], now)
        ] or [CurrentShare(rule, None, watcher.emotions, Tally(), rule.window, now + INSTANT)]
    return shares


def open_alerts(connection: Connection, now: datetime) -> list[tuple[Episode, Notice | None]]:
    """Each pending or firing episode, with its last notice.

    A kind that never resolves keeps an episode for days in case it grows, so that is listed only
    while it is news.
    """
    episodes = [each for each in store.recent_episodes(connection, now) if not each.ended]
    notices = [store.latest_notice(connection, episode) for episode in episodes]
    return [
        (episode, notice)
        for episode, notice in zip(episodes, notices, strict=True)
        if not notice or _resolves(notice.kind) or now - notice.at < STAYS_NEWS
    ]


def _resolves(kind: str) -> bool:
    return kind not in SCALES or "clear" not in SCALES[kind].refused
