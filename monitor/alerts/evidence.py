"""What a news rule saw, gathered for its message and for the record."""

from monitor.alerts.episode import Reading
from monitor.alerts.kinds.base import Subject, Watcher
from monitor.core.emotions import EMOTIONS
from monitor.core.notice import Evidence, Part, Story
from monitor.core.share import tally, tally_by_outlet
from monitor.events.main_events import main_events

EVENTS_SHOWN = 5


def gather(watcher: Watcher, subject: Subject, reading: Reading) -> Evidence:
    emotions, history, counted = watcher.emotions, watcher.history, tally(reading.headlines)
    news = [headline for headline in reading.headlines if headline.emotion in emotions]
    return Evidence(
        window_start=subject.now - watcher.rule.window,
        window_end=subject.now,
        value=reading.value or 0,
        threshold=reading.threshold,
        normal=reading.normal,
        emotions=list(emotions),
        count=counted.count(emotions),
        total=counted.total,
        by_emotion={emotion: counted.count([emotion]) for emotion in EMOTIONS},
        by_outlet={
            outlet: Part(count=part.count(emotions), total=part.total)
            for outlet, part in tally_by_outlet(reading.headlines).items()
        },
        stories=[
            Story(title=event.title, url=event.url, outlets=event.outlets, emotion=event.emotion)
            for event in main_events(news, history.headlines, EVENTS_SHOWN)
        ],
        watchlist=watcher.rule.watchlist,
        failing_outlets=sorted(history.failing(subject.outlet)),
    )
