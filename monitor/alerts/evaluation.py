"""One evaluation of one rule. The daemon records its outcomes, and a backtest collects them."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from monitor.alerts.episode import ABOVE, Reading, Transition, advance
from monitor.alerts.kinds.base import Subject, Watcher

INACTIVE = Transition(None)


class Outcome(NamedTuple):
    watcher: Watcher
    subject: Subject
    reading: Reading
    transition: Transition


def evaluate(
    watcher: Watcher,
    subjects: Iterable[Subject],
    silenced: Callable[[str | None], bool] = lambda outlet: False,
) -> Iterator[Outcome]:
    for subject in subjects:
        reading, transition = watcher.read(subject), INACTIVE
        if subject.episode or reading.level in ABOVE:
            transition = advance(
                subject.episode,
                (watcher.rule.name, subject.name),
                reading,
                watcher.pacing,
                subject.now,
                stories={headline.story for headline in watcher.news(reading)},
                silenced=silenced(subject.outlet),
            )
        yield Outcome(watcher, subject, reading, transition)
