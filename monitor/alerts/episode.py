"""The life of an alert, with no I/O: inactive, pending for the hold time, firing, resolved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from monitor.core.notice import Change, Episode, Severity
from monitor.core.share import Counted

Level = Literal["critical", "warning", "easing", "clear", "no data"]
"""Easing lies between the warning and clearing thresholds. Like no data, it changes nothing."""
ABOVE = ("warning", "critical")


@dataclass(frozen=True)
class Reading:
    """What a rule measured for one subject."""

    level: Level
    headlines: Sequence[Counted] = ()
    value: float | None = None
    threshold: float = 0
    """The one that the level was decided by."""
    normal: float | None = None
    grown: bool = False
    """The news has grown enough for one of the updates that `Pacing.most_updates` allows."""
    state: Mapping[str, Any] | None = None
    """Becomes the episode's state when the episode has none, and whenever it is told of."""


@dataclass(frozen=True)
class Pacing:
    hold: timedelta = timedelta(0)
    longest_gap: timedelta = timedelta.max
    """A hold starts again if the rule has not been evaluated for this long."""
    update_every: timedelta | None = None
    remind_every: timedelta | None = None
    lapses_after: timedelta = timedelta.max
    """After this long with no data, a value over the threshold is a new episode."""
    most_updates: int | None = None
    """With a limit, an episode sends its first message and these updates, and nothing else."""


@dataclass(frozen=True)
class Transition:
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
    reading: Reading,
    pacing: Pacing,
    now: datetime,
    *,
    stories: Collection[int] = (),
    silenced: bool = False,
) -> Transition:
    """One evaluation of the rule and subject named by `identity`."""
    level = reading.level
    if before and before.started and level in ABOVE and now - before.checked > pacing.lapses_after:
        fresh = advance(None, identity, reading, pacing, now, stories=stories, silenced=silenced)
        return replace(fresh, lapsed=replace(before, ended=before.checked))
    episode, change = _next_state(before, identity, level, pacing, now)
    if episode and reading.state and not episode.state:
        episode = replace(episode, state=reading.state)
    if episode is None or episode.started is None:
        return Transition(episode)
    if pacing.most_updates is not None and change != "firing":
        change = None
    if episode.ended:
        return Transition(episode, change, silenced=episode.told_at is None)
    if silenced or level == "no data":
        return Transition(episode, change, silenced)
    if change := _what_to_tell(episode, reading, pacing, stories, now):
        told: Severity = "critical" if level == "critical" else episode.told_severity or "warning"
        episode = replace(
            episode,
            told_severity=told,
            told_at=now,
            told_stories=sorted(stories),
            updates=episode.updates + (change == "update"),
            state=reading.state or episode.state,
        )
    return Transition(episode, change)


def _next_state(
    before: Episode | None, identity: tuple[str, str], level: Level, pacing: Pacing, now: datetime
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
    held = before is not None and abs(now - before.checked) <= pacing.longest_gap
    since = min(before.since, now) if before and held else now
    episode = Episode(*identity, since, now, level, id=before.id if before else None)
    if now - since < pacing.hold:
        return episode, None
    return replace(episode, started=now), "firing"


def _what_to_tell(
    episode: Episode, reading: Reading, pacing: Pacing, stories: Collection[int], now: datetime
) -> Change | None:
    """Compares with what people were last told, so a silence that ends leaves nothing untold."""
    above = reading.level in ABOVE
    if episode.told_at is None:
        return "firing" if above else None
    if pacing.most_updates is not None:
        return "update" if reading.grown and episode.updates < pacing.most_updates else None
    if reading.level == "critical" and episode.told_severity != "critical":
        return "escalated"
    # The last message may lie in the future, if the clock has been put back.
    quiet_for = abs(now - episode.told_at)
    taken_over = len(set(stories).difference(episode.told_stories)) > len(stories) / 2
    if above and taken_over and pacing.update_every and quiet_for >= pacing.update_every:
        return "update"
    if pacing.remind_every and quiet_for >= pacing.remind_every:
        return "reminder"
    return None
