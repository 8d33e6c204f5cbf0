"""What a news rule saw, gathered for its message and for the record."""

from collections.abc import Sequence

from monitor.alerts.evaluation import Outcome
from monitor.core.emotions import EMOTIONS
from monitor.core.event import Event
from monitor.core.notice import Evidence, Part, Story
from monitor.core.share import tally, tally_by_outlet


def gather(outcome: Outcome, events: Sequence[Event]) -> Evidence:
    watcher, subject, reading, _ = outcome
    emotions, counted = watcher.emotions, tally(reading.headlines)
    return Evidence(
        window_start=subject.now - subject.window,
        window_end=subject.now,
        value=reading.value or 0,
        threshold=reading.threshold,
        normal=reading.normal,
        emotions=list(emotions),
        count=counted.stories(emotions),
        total=round(counted.stories()),
        by_emotion={emotion: counted.count([emotion]) for emotion in EMOTIONS},
        by_outlet={
            outlet: Part(count=part.stories(emotions), total=round(part.stories()))
            for outlet, part in tally_by_outlet(reading.headlines).items()
        },
        events=list(events),
        stories=[
            Story(title=event.title, url=event.url, outlets=event.outlets, emotion=event.emotion)
            for event in events
        ],
        watchlist=watcher.rule.watchlist,
        failing_outlets=sorted(watcher.history.failing(subject.outlet)),
    )
