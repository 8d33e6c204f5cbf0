"""What a news rule saw, gathered for its message and for the record."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection

from monitor.alerts.measures import normal_share
from monitor.alerts.watcher import Outcome, Watcher
from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.headline import Headline
from monitor.core.notice import Episode, Evidence, Part, Story
from monitor.core.share import Counted, tally, tally_by_outlet
from monitor.store.listing import by_ids

STORIES_SHOWN = 5


def gather(
    connection: Connection,
    watcher: Watcher,
    outcome: Outcome,
    episodes: Sequence[Episode],
    failing_outlets: Collection[str],
    now: datetime,
) -> Evidence:
    rule, emotions, reading = watcher.rule, watcher.emotions, outcome.reading
    normal = reading.normal
    if rule.kind == "share":
        normal = normal_share(watcher.baseline(outcome.subject, episodes, now), rule, emotions)
    thresholds = {"critical": rule.critical, "clear": rule.clear_below}
    counted = tally(reading.headlines)
    return Evidence(
        window_start=now - rule.window,
        window_end=now,
        value=reading.value or 0,
        threshold=thresholds.get(reading.level) or rule.warn_at,
        normal=normal,
        emotions=list(emotions),
        count=counted.count(emotions),
        total=counted.total,
        by_emotion={emotion: counted.count([emotion]) for emotion in EMOTIONS},
        by_outlet={
            outlet: Part(count=part.count(emotions), total=part.total)
            for outlet, part in tally_by_outlet(reading.headlines).items()
        },
        stories=_driving_stories(connection, reading.headlines, emotions),
        watchlist=rule.watchlist,
        failing_outlets=sorted(failing_outlets),
    )


def _driving_stories(
    connection: Connection, window: Sequence[Counted], emotions: Collection[Emotion]
) -> list[Story]:
    """Those that most outlets carry, then those that the model is surest of."""
    counted = {each.id: each.emotion for each in window if each.emotion in emotions}
    stories = defaultdict(list)
    for headline in by_ids(connection, counted).values():
        if not headline.pruned:
            stories[headline.story].append(headline)

    def outlets(story: list[Headline]) -> list[str]:
        return sorted({headline.outlet for headline in story})

    def sureness(headline: Headline) -> float:
        return sum((headline.probabilities or {}).get(emotion, 0) for emotion in emotions)

    leads = [(max(story, key=sureness), outlets(story)) for story in stories.values()]
    leads.sort(key=lambda lead: (len(lead[1]), sureness(lead[0])), reverse=True)
    return [
        Story(title=lead.title, url=lead.url, outlets=names, emotion=counted[lead.id])
        for lead, names in leads[:STORIES_SHOWN]
    ]
