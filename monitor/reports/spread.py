"""How one event spread: who reported it when, and in what words."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from monitor.core.clock import DAY, INSTANT
from monitor.core.event import Event
from monitor.core.headline import TIMED_PRECISIONS, Headline
from monitor.core.selection import Selection
from monitor.events.main_events import main_events
from monitor.store.events import event_members
from monitor.store.listing import by_ids
from monitor.store.tallies import counted

MOST_HEADLINES = 500


@dataclass(frozen=True)
class EventSpread:
    lead: Headline
    event: Event | None
    """None if the headline waits to be grouped, or the event has no Arabic title left."""
    by_outlet: dict[str, list[Headline]]
    """Outlets in the order in which they reported it. Pruned headlines keep their place."""
    size: int
    """How many headlines it has. A very large event has more than `by_outlet` holds."""

    @property
    def headlines(self) -> list[Headline]:
        return [headline for own in self.by_outlet.values() for headline in own]

    @property
    def timed(self) -> list[Headline]:
        """The headlines whose hour is known, oldest first."""
        known = (each for each in self.headlines if each.precision in TIMED_PRECISIONS)
        return sorted(known, key=_published_by)


def spread_of(connection: Connection, headline: Headline) -> EventSpread:
    """The event that a headline belongs to now."""
    if headline.event is None:
        return EventSpread(headline, None, {headline.outlet: [headline]}, 1)
    ids = event_members(connection, headline.event)
    by_outlet = defaultdict(list)
    for each in sorted(by_ids(connection, ids[:MOST_HEADLINES]).values(), key=_published_by):
        by_outlet[each.outlet].append(each)
    labelled = counted(connection, Selection(event=headline.event))
    event = next(iter(main_events(labelled, partial(by_ids, connection), 1)), None)
    lead = by_ids(connection, [event.lead])[event.lead] if event else headline
    return EventSpread(lead, event, dict(by_outlet), len(ids))


def _published_by(headline: Headline) -> tuple[datetime, int]:
    """A headline with only a date counts as that day's last, so that it is not called first."""
    date_only = headline.precision == "date"
    return headline.published + DAY - INSTANT if date_only else headline.published, headline.id
