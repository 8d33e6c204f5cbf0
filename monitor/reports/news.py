"""The events that a report opens with, and those that moved its share."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from heapq import nlargest

from sqlalchemy import Connection

from monitor.core.emotions import Emotion
from monitor.core.report import MIN_STORIES, Figure, Mover, ReportedEvent, Verdict
from monitor.core.selection import Selection
from monitor.core.share import Counted, tally
from monitor.events.main_events import by_event, main_events, named_events
from monitor.store.events import event_start, shortlisted_events
from monitor.store.listing import by_ids
from monitor.store.tallies import counted

MOST_EVENTS = 10
MOST_MOVERS = 3
MIN_MOVER_STORIES = 3
MIN_EFFECT = 0.01
MOST_HEADLINES_RANKED = 20_000
SHORTLIST = 200


def candidates(connection: Connection, period: Selection, figure: Figure) -> list[Counted]:
    """The headlines to choose events from: all of a period's, or a shortlist if it has many."""
    if figure.headlines <= MOST_HEADLINES_RANKED:
        return counted(connection, period)
    return [
        headline
        for event in shortlisted_events(connection, period, SHORTLIST)
        for headline in counted(connection, replace(period, event=event))
    ]


def reported_events(connection: Connection, headlines: Sequence[Counted]) -> list[ReportedEvent]:
    event_of = {headline.id: headline.event for headline in headlines}
    reported = []
    for event in main_events(headlines, partial(by_ids, connection), MOST_EVENTS):
        key = event_of[event.lead]
        began = None if key is None else event_start(connection, key)
        reported.append(ReportedEvent(**dict(event), began=began or event.first))
    return reported


def movers(
    connection: Connection,
    headlines: Sequence[Counted],
    figure: Figure,
    negative: Collection[Emotion],
    verdict: Verdict | None,
) -> list[Mover]:
    """The events without which the share would differ most, in the verdict's direction if any."""

    def effect(group: Sequence[Counted]) -> float:
        own = tally(group)
        others = figure.total - own.total
        if figure.share is None or own.total < MIN_MOVER_STORIES or others < MIN_STORIES:
            return 0
        return figure.share - (figure.count - own.count(negative)) / others

    def strength(group: Sequence[Counted]) -> float:
        moved = effect(group)
        return moved if verdict == "higher" else -moved if verdict == "lower" else abs(moved)

    # An event with fewer headlines than this cannot have a notable effect.
    fewest = max(MIN_MOVER_STORIES, figure.total * MIN_EFFECT / (1 + MIN_EFFECT))
    groups = [group for group in by_event(headlines) if len(group) >= fewest]
    return [
        Mover(**dict(event), effect=effect(group))
        for group in nlargest(MOST_MOVERS, groups, key=strength)
        if strength(group) >= MIN_EFFECT
        for event in named_events([group], partial(by_ids, connection))
    ]
