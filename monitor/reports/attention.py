"""What a subject's page shows: how much is said of it, by whom, and how darkly."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import WHOLE_DAY, Days
from monitor.core.event import Event
from monitor.core.report import (
    HISTORY_DAYS,
    MIN_NORMAL_DAYS,
    NORMAL_DAYS,
    Figure,
    Mentions,
    Series,
)
from monitor.core.selection import Scope
from monitor.reports.series import bounds, daily_series, during, gather, hours_compared
from monitor.reports.subjects import (
    Daily,
    days_watched,
    days_with_text,
    events_of,
    mentions_of,
    part_to_come,
)
from monitor.reports.trends import NOTHING, by_outlet, figure_of, overall, scope_tallies
from monitor.store.listing import begins_pruned
from monitor.store.tallies import DayTally

MOST_EVENTS = 8
MOST_MENTIONS_RANKED = 5_000


@dataclass(frozen=True)
class Attention:
    mentions: Mentions
    figure: Figure


@dataclass(frozen=True)
class Subject:
    whole: Attention
    outlets: dict[str, Attention]
    """Those that mention it most come first."""
    normal: Figure | None
    normal_days: int
    normal_pruned: bool
    """Whether it counts pruned days, which lack the words that a watchlist has gained since."""
    series: Series
    """All the news at each point of the chart, which shows when nothing was collected."""
    over_time: list[Mentions]
    events: list[Event]
    event_days: Days
    """The last of the days, if they hold too many mentions to rank."""


def build_subject(
    connection: Connection, config: Config, scope: Scope, days: Days, now: datetime
) -> Subject:
    zone, negative = config.timezone, config.negative
    before = days.before(NORMAL_DAYS)
    # Pruning keeps the words of watchlists, and any other query finds nothing in pruned days.
    if scope.query not in {watchlist.scope.query for watchlist in config.watchlists}:
        before = days_with_text(connection, before, zone)
    hours, to_come = hours_compared(days, zone, now), part_to_come(connection, days, zone, now)
    shown = Days.ending(days.last, max(days.length, HISTORY_DAYS))
    needed = Days(min(before.first, shown.first), days.last)

    def tallies(of: Scope) -> tuple[dict[date, DayTally], dict[date, DayTally]]:
        """Whole days, and the same with the earlier ones cut to the hours compared."""
        whole = scope_tallies(connection, of, needed, zone)
        cut = {} if hours == WHOLE_DAY else scope_tallies(connection, of, before, zone, hours)
        return whole, whole | cut

    (all_own, own), (all_news, news) = tallies(scope), tallies(replace(scope, query=None))
    subject, everything, nothing = overall(all_own), overall(all_news), dict.fromkeys(own, NOTHING)

    def attention(part: Daily, whole: Daily, all_day: Daily) -> Attention:
        mentions = mentions_of(part, whole, days, days_watched(all_day, before), to_come)
        return Attention(mentions, figure_of(part, days, negative))

    news_of, all_news_of = by_outlet(news), by_outlet(all_news)
    outlets = [
        (name, attention(nothing | part, nothing | news_of[name], nothing | all_news_of[name]))
        for name, part in by_outlet(own).items()
    ]
    outlets.sort(key=lambda pair: -pair[1].mentions.headlines)
    watched, event_days = days_watched(everything, before), _latest_days(subject, days)
    normal = figure_of(overall(own), before, negative)
    return Subject(
        whole=attention(overall(own), overall(news), everything),
        outlets={name: each for name, each in outlets if each.mentions.headlines},
        normal=normal if len(watched) >= MIN_NORMAL_DAYS else None,
        normal_days=len(watched),
        normal_pruned=begins_pruned(connection, *bounds(before, zone)),
        series=daily_series({day: everything[day] for day in shown.each()}, negative, (), zone),
        over_time=[
            mentions_of(subject, everything, Days(group[0], group[-1]), watched)
            for group in gather(shown.each())[1]
        ],
        events=events_of(connection, replace(during(event_days, zone), scope=scope), MOST_EVENTS),
        event_days=event_days,
    )


def _latest_days(tallies: Daily, days: Days) -> Days:
    mentions = 0
    for day in reversed(days.each()):
        mentions += tallies[day].mentions
        if mentions >= MOST_MENTIONS_RANKED:
            return Days(day, days.last)
    return days
