"""The life of an alert, with no I/O: inactive, pending for the hold time, firing, resolved."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from monitor.core.notice import Change, Episode, Severity

Level = Literal["critical", "warning", "easing", "clear", "no data"]
"""Easing lies between the warning and clearing thresholds. Like no data, it changes nothing."""
ABOVE = ("warning", "critical")


@dataclass(frozen=True)
class Timing:
    hold: timedelta = timedelta(0)
    longest_gap: timedelta = timedelta.max
    """A hold starts again if the rule has not been evaluated for this long."""
    update_every: timedelta | None = None
    remind_every: timedelta | None = None
    lapses_after: timedelta = timedelta.max
    """After this long with no data, a value over the threshold is a new episode."""


@dataclass(frozen=True)
class Step:
    episode: Episode | None
    """None while inactive."""
    change: Change | None = None
    silenced: bool = False
    """The change is recorded but nobody is told."""
    lapsed: Episode | None = None
    """The episode before, now closed, though it was never seen to resolve."""


def advance(
    before: Episode | None,
    identity: tuple[str, str],
    level: Level,
    timing: Timing,
    now: datetime,
    *,
    stories: Collection[int] = (),
    silenced: bool = False,
) -> Step:
    """One evaluation of the rule and subject named by `identity`."""
    if before and before.started and level in ABOVE and now - before.checked > timing.lapses_after:
        fresh = advance(None, identity, level, timing, now, stories=stories, silenced=silenced)
        return replace(fresh, lapsed=replace(before, ended=before.checked))
    episode, change = _next_state(before, identity, level, timing, now)
    if episode is None or episode.started is None:
        return Step(episode)
    if episode.ended:
        # Whoever heard it begin hears it end, even in a silence.
        return Step(episode, change, silenced=episode.told_at is None)
    if silenced or level == "no data":
        return Step(episode, change, silenced)
    change = _what_to_tell(episode, level, timing, stories, now)
    if change:
        told: Severity = "critical" if level == "critical" else episode.told_severity or "warning"
        episode = replace(episode, told_severity=told, told_at=now, told_stories=sorted(stories))
    return Step(episode, change)


def _next_state(
    before: Episode | None, identity: tuple[str, str], level: Level, timing: Timing, now: datetime
) -> tuple[Episode | None, Change | None]:
    if before and before.started:
        episode = before if level == "no data" else replace(before, checked=now)
        if level == "clear":
            return replace(episode, ended=now), "resolved"
        if level == "critical" and before.severity == "warning":
            return replace(episode, severity="critical"), "escalated"
        return episode, None

    if level != "warning" and level != "critical":
        return None, None
    held = before is not None and now - before.checked <= timing.longest_gap
    since = before.since if before and held else now
    episode = Episode(*identity, since, now, level, id=before.id if before else None)
    if now - since < timing.hold:
        return episode, None
    return replace(episode, started=now), "firing"


def _what_to_tell(
    episode: Episode, level: Level, timing: Timing, stories: Collection[int], now: datetime
) -> Change | None:
    """Compares with what people were last told, so a silence that ends leaves nothing untold."""
    above = level in ABOVE
    if episode.told_at is None:
        return "firing" if above else None
    if level == "critical" and episode.told_severity != "critical":
        return "escalated"
    quiet_for = now - episode.told_at
    taken_over = len(set(stories).difference(episode.told_stories)) > len(stories) / 2
    if above and taken_over and timing.update_every and quiet_for >= timing.update_every:
        return "update"
    if timing.remind_every and quiet_for >= timing.remind_every:
        return "reminder"
    return None
