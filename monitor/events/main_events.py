"""Counted headlines as ranked, named events, for alerts, reports and the dashboard alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

from monitor.core.event import Event
from monitor.core.headline import event_name
from monitor.core.share import Counted, tally
from monitor.events.importance import importance
from monitor.events.lead import FetchTitles, Titled, lead_of


def main_events(headlines: Iterable[Counted], fetch: FetchTitles, limit: int) -> list[Event]:
    """The most important events among these headlines, the most important first."""
    return named_events(nlargest(limit, by_event(headlines), key=importance), fetch)


def by_event(headlines: Iterable[Counted]) -> list[list[Counted]]:
    """Each event's headlines. A story that waits to be grouped stands as an event of its own."""
    groups = defaultdict(list)
    for headline in headlines:
        groups[headline.event, headline.story if headline.event is None else 0].append(headline)
    return list(groups.values())


def named_events(groups: Iterable[Sequence[Counted]], fetch: FetchTitles) -> list[Event]:
    """An event for each group of headlines, except those whose titles have all been pruned."""
    return [_event(group, *lead) for group in groups if (lead := lead_of(group, fetch))]


def _event(headlines: Sequence[Counted], lead: Counted, text: Titled) -> Event:
    in_order = sorted(headlines, key=lambda headline: (headline.published, headline.id))
    weights = tally(headlines).weights.items()
    # Of emotions that are equally common, the lead headline's comes first.
    commonest = sorted(weights, key=lambda pair: (-pair[1], pair[0] != lead.emotion))
    return Event(
        event=None if lead.event is None else event_name(lead.event),
        lead=lead.id,
        title=text.title,
        url=text.url,
        outlet=lead.outlet,
        headlines=len(headlines),
        outlets=list(dict.fromkeys(headline.outlet for headline in in_order)),
        emotions={emotion: round(weight, 9) for emotion, weight in commonest},
        gravity=max((each.gravity for each in headlines if each.gravity is not None), default=None),
        first=in_order[0].published,
    )
