"""How much is said of a subject, which is any scope: its mentions, its normal and its events."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import DAY, WHOLE_DAY, Days, local_day, nearest_hour
from monitor.core.event import Event
from monitor.core.report import (
    MIN_NORMAL_DAYS,
    NORMAL_DAYS,
    TERM_BASELINE_DAYS,
    Mentions,
    Term,
    Verdict,
)
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Z_95, Tally, pooled, z_score
from monitor.events.main_events import main_events
from monitor.query.reading import read_query
from monitor.reports.series import bounds, during
from monitor.reports.terms import rising_terms
from monitor.store.listing import by_ids, last_pruned
from monitor.store.stories import story_titles
from monitor.store.tallies import counted, daily_tallies

MOST_EVENTS = 3
NOTABLE_CHANGE = 1.5
# The test against chance is too eager where a subject is hardly ever named.
NOTABLE_MENTIONS = 3
MOST_TITLES_FOR_TERMS = 3_000
TERM_TIMES_USUAL = 1.5

Daily = Mapping[date, Tally]


def days_watched(everything: Daily, days: Days) -> list[date]:
    """A day with no headline at all was not watched, so it counts in no normal."""
    return [day for day in days.each() if everything[day].mentions]


def days_with_text(connection: Connection, days: Days, zone: ZoneInfo) -> Days:
    """The last of some days, in which a search still finds every headline. There may be none."""
    pruned = last_pruned(connection, *bounds(days, zone))
    return Days(local_day(pruned, zone) + DAY, days.last) if pruned else days


def part_to_come(connection: Connection, days: Days, zone: ZoneInfo, now: datetime) -> float:
    """How much of a usual day's news is still to come, if several days end with today."""
    if days.length == 1 or days.last != local_day(now, zone):
        return 0
    before = Days.ending(days.last - DAY, NORMAL_DAYS)

    def headlines(hours: int) -> int:
        by_day = daily_tallies(connection, EVERYTHING, *before, zone, hours)
        return sum(day.overall.mentions for day in by_day.values())

    whole = headlines(WHOLE_DAY)
    return 1 - headlines(nearest_hour(now, zone)) / whole if whole else 0


def mentions_of(
    own: Daily, everything: Daily, days: Days, before: Sequence[date], to_come: float = 0
) -> Mentions:
    """`before` holds the days of the normal, whose tallies may be of their first hours only.

    `to_come` is the part of the last day that the normal leaves out.
    """
    watched = days_watched(everything, days)
    mentions, total = _counts(own, everything, watched)
    if len(before) < MIN_NORMAL_DAYS or not watched:
        return Mentions(headlines=mentions)
    earlier, earlier_total = _counts(own, everything, before)
    usual = earlier / len(before) * (len(watched) - to_come * (days.last in watched))
    # Its part of all headlines must have moved too, or a new feed would look like a rise.
    z = z_score(mentions, total, earlier, earlier_total)
    verdict: Verdict = "chance"
    if z >= Z_95 and mentions >= max(NOTABLE_CHANGE * usual, usual + NOTABLE_MENTIONS):
        verdict = "higher"
    if z <= -Z_95 and mentions <= usual / NOTABLE_CHANGE:
        verdict = "lower"
    return Mentions(headlines=mentions, normal=usual, versus_normal=verdict)


def _counts(own: Daily, everything: Daily, days: Sequence[date]) -> tuple[int, int]:
    return sum(own[day].mentions for day in days), sum(everything[day].mentions for day in days)


def events_of(
    connection: Connection, selection: Selection, limit: int = MOST_EVENTS
) -> list[Event]:
    """The main events among a subject's mentions, in any language."""
    mentions = counted(connection, selection, unlabelled=True)
    return main_events(mentions, partial(by_ids, connection), limit)


def terms_of(connection: Connection, config: Config, days: Days) -> list[Term]:
    """Terms are found in titles, and then counted by their queries, so that links bear them out."""
    zone, before = config.timezone, days.before(max(TERM_BASELINE_DAYS, days.length))
    periods = days, days_with_text(connection, before, zone)

    def tallies(scope: Scope) -> list[Tally]:
        by_day = daily_tallies(connection, scope, periods[1].first, days.last, zone)
        return [pooled(by_day[day].overall for day in period.each()) for period in periods]

    total, earlier_total = (round(each.stories()) for each in tallies(EVERYTHING))
    titles, earlier_titles = (
        story_titles(connection, during(period, zone), 1 + size // MOST_TITLES_FOR_TERMS)
        for period, size in zip(periods, (total, earlier_total), strict=True)
    )
    terms = []
    for term, query in rising_terms(titles, earlier_titles):
        now, earlier = tallies(Scope(query=read_query(query)))
        stories, expected = round(now.stories()), earlier.stories() * total / earlier_total
        if stories >= TERM_TIMES_USUAL * expected:
            negative = now.count(config.negative)
            terms.append(
                Term(
                    term=term,
                    query=query,
                    stories=stories,
                    negative=negative,
                    total=total,
                    expected=expected,
                )
            )
    return sorted(terms, key=lambda term: term.expected - term.stories)
