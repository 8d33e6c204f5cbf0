"""One evaluation of one rule. The daemon records its outcomes, and a backtest collects them."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from monitor.alerts.episode import ABOVE, Reading, Transition, advance
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.notice import Episode

INACTIVE = Transition(None)


class Outcome(NamedTuple):
    watcher: Watcher
    subject: Subject
    reading: Reading
    transition: Transition


def evaluate(
    watcher: Watcher,
    episodes: Sequence[Episode],
    now: datetime,
    silenced: Callable[[str | None], bool] = lambda outlet: False,
) -> Iterator[Outcome]:
    """`episodes` are the rule's open ones and those that ended within `memory_of` it."""
    for subject in watcher.subjects(episodes, now):
        reading, transition = watcher.read(subject), INACTIVE
        if subject.episode or reading.level in ABOVE:
            transition = advance(
                subject.episode,
                (watcher.rule.name, subject.name),
                reading,
                watcher.pacing,
                now,
                stories={headline.story for headline in watcher.news(reading)},
                silenced=silenced(subject.outlet),
            )
        yield Outcome(watcher, subject, reading, transition)
