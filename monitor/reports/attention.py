"""What a subject's page shows: how much is said of it, by whom, and how darkly."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import Days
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
from monitor.reports.series import daily_series, during, gather
from monitor.reports.subjects import Daily, events_of, mentions_of
from monitor.reports.trends import NOTHING, by_outlet, figure_of, overall, scope_tallies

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
    series: Series
    """All the news at each point of the chart, which shows when nothing was collected."""
    over_time: list[Mentions]
    events: list[Event]
    event_days: Days
    """The last of the days, if they hold too many mentions to rank."""


def build_subject(connection: Connection, config: Config, scope: Scope, days: Days) -> Subject:
    zone, negative = config.timezone, config.negative
    before = days.before(NORMAL_DAYS)
    shown = Days.ending(days.last, max(days.length, HISTORY_DAYS))
    needed = Days(min(before.first, shown.first), days.last)
    own, news = (
        scope_tallies(connection, each, needed, zone)
        for each in (scope, replace(scope, query=None))
    )
    subject, everything, nothing = overall(own), overall(news), dict.fromkeys(own, NOTHING)

    def days_watched(tallies: Daily) -> int:
        return sum(tallies[day].mentions > 0 for day in before.each())

    def mentions(part: Daily, whole: Daily, period: Days) -> Mentions:
        known = days_watched(whole) >= MIN_NORMAL_DAYS
        return mentions_of(part, whole, period, (part, whole, before) if known else None)

    def attention(part: Daily, whole: Daily) -> Attention:
        return Attention(mentions(part, whole, days), figure_of(part, days, negative))

    news_of = by_outlet(news)
    outlets = [
        (name, attention(nothing | tallies, nothing | news_of[name]))
        for name, tallies in by_outlet(own).items()
    ]
    outlets.sort(key=lambda pair: -pair[1].mentions.headlines)
    normal_days, event_days = days_watched(everything), _latest_days(subject, days)
    return Subject(
        whole=attention(subject, everything),
        outlets={name: each for name, each in outlets if each.mentions.headlines},
        normal=figure_of(subject, before, negative) if normal_days >= MIN_NORMAL_DAYS else None,
        normal_days=normal_days,
        series=daily_series({day: everything[day] for day in shown.each()}, negative, (), zone),
        over_time=[
            mentions(subject, everything, Days(group[0], group[-1]))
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
