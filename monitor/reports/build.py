"""Working out a report from the store."""

from datetime import date, datetime

from sqlalchemy import Connection

from monitor.config import Config, Watchlist
from monitor.core.clock import WHOLE_DAY, Days
from monitor.core.notice import Story
from monitor.core.report import (
    HISTORY_DAYS,
    MIN_NORMAL_DAYS,
    NORMAL_DAYS,
    Coverage,
    Figure,
    Overview,
    Report,
    Segment,
    Watched,
)
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Tally
from monitor.reports import news, subjects
from monitor.reports.coverage import absent_outlets, find_gaps, notable_share
from monitor.reports.outlet_mix import with_present_mix
from monitor.reports.series import bounds, daily_series, during, hourly_series, hours_compared
from monitor.reports.trends import by_outlet, count_empty, figure_of, has_gap, overall, segment
from monitor.store.history import first_run, notices_between, uptime_during
from monitor.store.listing import count_pruned
from monitor.store.reports import issued_content
from monitor.store.stories import model_changed
from monitor.store.tallies import DayTally, counted, daily_tallies

MOST_ALERTS = 20


def build_report(connection: Connection, config: Config, days: Days, now: datetime) -> Report:
    overview = build_overview(connection, config, days, now, thorough=True)
    alerts, more = notices_between(connection, *bounds(days, config.timezone), MOST_ALERTS)
    terms = subjects.terms_of(connection, config, days)
    watched = bool(alerts or uptime_during(connection, *bounds(days, config.timezone)))
    return Report(**dict(overview), terms=terms, alerts=alerts, more_alerts=more, watched=watched)


def issued_report(connection: Connection, days: Days) -> Report | None:
    content = issued_content(connection, days)
    return Report.model_validate(content) if content else None


def build_overview(
    connection: Connection,
    config: Config,
    days: Days,
    now: datetime,
    *,
    thorough: bool = False,
    news_start: datetime | None = None,
) -> Overview:
    """`thorough` adds the slow checks of coverage. `news_start` lets the events reach back."""
    zone, negative, single = config.timezone, config.negative, days.length == 1
    start, end = bounds(days, zone)
    previous, normal = days.before(days.length), days.before(NORMAL_DAYS)
    history = Days.ending(days.last, max(days.length, HISTORY_DAYS))
    needed = Days(min(previous.first, normal.first, history.first), days.last)
    hours = hours_compared(days, zone, now)

    def tallies(scope: Scope) -> tuple[dict[date, DayTally], dict[date, DayTally]]:
        """Whole days, and the parts of days that are compared with."""
        whole = daily_tallies(connection, scope, *needed, zone)
        if hours == WHOLE_DAY:
            return whole, whole
        return whole, daily_tallies(connection, scope, *normal, zone, hours)

    whole, compared = tallies(EVERYTHING)
    by_day, of_outlet, of_outlet_compared = overall(whole), by_outlet(whole), by_outlet(compared)
    normal_days = sum(by_day[day].total > 0 for day in normal.each())
    has_normal = normal_days >= MIN_NORMAL_DAYS
    gaps = find_gaps(connection, config, start, end, now)
    past_gaps = find_gaps(connection, config, *bounds(history, zone), now)
    past = daily_series({day: by_day[day] for day in history.each()}, negative, past_gaps, zone)

    def segment_of(
        name: str, own: dict[date, Tally], earlier: dict[date, Tally], *, gap: bool = False
    ) -> Segment:
        usual = figure_of(earlier, normal, negative) if has_normal else None
        return segment(name, own, days, negative, past, zone, normal=usual, gap=gap)

    def watched(watchlist: Watchlist) -> Watched:
        own, earlier = map(overall, tallies(watchlist.scope))
        before = subjects.days_watched(by_day, normal) if has_normal else []
        everything = by_day | overall(compared)
        to_come = subjects.part_to_come(connection, days, zone, now)
        return Watched(
            **dict(segment_of(watchlist.name, own, earlier)),
            mentions=subjects.mentions_of(own | earlier, everything, days, before, to_come),
            events=subjects.events_of(connection, Selection(watchlist.scope, start, end)),
        )

    began = first_run(connection)
    configured = {feed.outlet for feed in config.feeds if began and began < end}
    outlets = [
        segment_of(name, of_outlet[name], of_outlet_compared[name], gap=has_gap(name, gaps))
        for name in sorted(configured.union(of_outlet))
    ]

    def baseline(earlier: Days) -> tuple[Figure, Figure]:
        """The figure of some earlier days: as counted, and with the present mix of outlets."""
        as_counted = figure_of(overall(compared), earlier, negative)
        pairs = [
            (outlet.figure, figure_of(of_outlet_compared[outlet.name], earlier, negative))
            for outlet in outlets
        ]
        return as_counted, with_present_mix(as_counted, pairs, negative)

    figure = figure_of(by_day, days, negative)
    previous_figure, previous_for_mix = baseline(previous)
    normal_figure, expected = baseline(normal) if has_normal else (None, None)
    verdict = figure.against(expected)

    timed = counted(connection, Selection(start=start, end=end, timed=True)) if single else []
    headlines = news.candidates(connection, Selection(start=news_start or start, end=end), figure)
    events = news.reported_events(connection, headlines)
    in_period = [headline for headline in headlines if headline.published >= start]
    return Overview(
        first_day=days.first,
        last_day=days.last,
        timezone=zone,
        generated=now,
        finished=end <= now,
        negative_emotions=negative,
        events=events,
        movers=news.movers(connection, in_period, figure, negative, verdict),
        figure=figure,
        previous=previous_figure,
        normal=normal_figure,
        expected=expected,
        versus_previous=figure.against(previous_for_mix),
        versus_normal=verdict,
        normal_days=normal_days,
        hours_compared=hours,
        detail=hourly_series(timed, start, end, negative, gaps)
        if single
        else daily_series({day: by_day[day] for day in days.each()}, negative, gaps, zone),
        history=past,
        outlets=[each for each in outlets if each.figure.total or each.gap],
        watchlists=list(map(watched, config.watchlists)),
        stories=[Story(**dict(event), emotion=event.emotion) for event in events],
        coverage=Coverage(
            gaps=gaps,
            absent_outlets=absent_outlets(outlets, configured, normal_days) if figure.total else (),
            empty_days=0 if single else count_empty(by_day, days, now, config),
            untimed=figure.headlines - len(timed) if single else 0,
            pruned=count_pruned(connection, during(days, zone)) if thorough else 0,
            normal_for_mix=notable_share(expected, normal_figure) if verdict else None,
            model_changed=model_changed(connection, during(needed, zone), thorough=thorough),
        ),
    )
