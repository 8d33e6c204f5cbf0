"""One evaluation of one rule. The daemon records its outcomes, and a backtest collects them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from monitor.alerts.episode import ABOVE, Reading, Transition, advance
from monitor.alerts.evidence import gather
from monitor.alerts.kinds.base import Watcher
from monitor.core.notice import Episode, Evidence, FeedTrouble, Notice


@dataclass(frozen=True)
class Outcome:
    reading: Reading
    before: Episode | None
    transition: Transition
    notice: Notice | None = None


def evaluate(
    watcher: Watcher,
    episodes: Sequence[Episode],
    now: datetime,
    silenced: Callable[[str | None], bool] = lambda outlet: False,
) -> Iterator[Outcome]:
    """`episodes` are the rule's open ones and those that ended within `memory_of` it."""
    for subject in watcher.subjects(episodes, now):
        reading = watcher.read(subject)
        if subject.episode is None and reading.level not in ABOVE:
            yield Outcome(reading, None, Transition(None))
            continue
        transition = advance(
            subject.episode,
            (watcher.rule.name, subject.name),
            reading,
            watcher.pacing,
            now,
            stories={each.story for each in reading.headlines if each.emotion in watcher.emotions},
            silenced=silenced(subject.outlet),
        )
        seen = gather(watcher, subject, reading) if transition.change else None
        notice = notice_of(transition, watcher.rule.kind, subject.outlet, seen, now)
        yield Outcome(reading, subject.episode, transition, notice)


def notice_of(
    transition: Transition,
    kind: str,
    outlet: str | None,
    seen: Evidence | FeedTrouble | None,
    now: datetime,
) -> Notice | None:
    if not (episode := transition.episode) or not transition.change:
        return None
    return Notice(
        id=str(uuid4()),
        rule=episode.rule,
        kind=kind,
        change=transition.change,
        severity=(not transition.silenced and episode.told_severity) or episode.severity,
        outlet=outlet,
        at=now,
        started=episode.started or now,
        evidence=seen if isinstance(seen, Evidence) else None,
        feed=seen if isinstance(seen, FeedTrouble) else None,
    )
