"""Working out a report from the store."""

from datetime import date, datetime

from sqlalchemy import Connection

from monitor.config import Config
from monitor.core.clock import Days
from monitor.core.report import (
    HISTORY_DAYS,
    NORMAL_DAYS,
    TERM_BASELINE_DAYS,
    Coverage,
    Overview,
    Report,
    Segment,
    Term,
)
from monitor.core.selection import EVERYTHING, Scope, Selection
from monitor.core.share import Tally
from monitor.reports.coverage import absent_outlets, find_gaps, normal_for_mix
from monitor.reports.series import bounds, by_hour, daily_series, hourly_series
from monitor.reports.terms import rising_terms
from monitor.reports.trends import by_outlet, count_empty, figure_of, has_gap, segment
from monitor.store.history import first_run, notices_between
from monitor.store.listing import count_pruned
from monitor.store.reports import issued_content
from monitor.store.stories import leading_stories, model_changed, story_titles
from monitor.store.tallies import counted, daily_tallies

MIN_NORMAL_DAYS = 7
STORIES_PER_EMOTION = 4
MOST_ALERTS = 20
MOST_TITLES_FOR_TERMS = 10_000


def build_report(connection: Connection, config: Config, days: Days, now: datetime) -> Report:
    overview = build_overview(connection, config, days, now, thorough=True)
    alerts, more = notices_between(connection, *bounds(days, config.timezone), MOST_ALERTS)
    terms = _terms(connection, config, days, overview.figure.count)
    return Report(**dict(overview), terms=terms, alerts=alerts, more_alerts=more)


def issued_report(connection: Connection, days: Days) -> Report | None:
    content = issued_content(connection, days)
    return Report.model_validate(content) if content else None


def build_overview(
    connection: Connection, config: Config, days: Days, now: datetime, *, thorough: bool = False
) -> Overview:
    zone, negative = config.timezone, config.negative
    previous, normal = days.before(days.length), days.before(NORMAL_DAYS)
    history = Days.ending(days.last, max(days.length, HISTORY_DAYS))
    needed = Days(min(previous.first, normal.first, history.first), days.last)
    start, end = bounds(days, zone)

    days_counted = daily_tallies(connection, EVERYTHING, *needed, zone)
    overall = {day: each.overall for day, each in days_counted.items()}
    figure = figure_of(overall, days, negative)
    normal_days = sum(overall[day].total > 0 for day in normal.each())
    # A few days are not a normal.
    usual = normal if normal_days >= MIN_NORMAL_DAYS else None
    normal_figure = figure_of(overall, usual, negative) if usual else None
    previous_figure = figure_of(overall, previous, negative)

    gaps = find_gaps(connection, config, start, end, now)
    timed = (
        counted(connection, Selection(EVERYTHING, start, end, timed=True))
        if days.length == 1
        else []
    )
    detail = (
        hourly_series(by_hour(timed, start, end), negative, gaps)
        if days.length == 1
        else daily_series({day: overall[day] for day in days.each()}, negative, gaps, zone)
    )

    past_gaps = find_gaps(connection, config, *bounds(history, zone), now)
    past = daily_series({day: overall[day] for day in history.each()}, negative, past_gaps, zone)

    def segment_of(name: str, tallies: dict[date, Tally], *, gap: bool = False) -> Segment:
        return segment(name, tallies, days, negative, past, zone, normal=usual, gap=gap)

    def watched(scope: Scope) -> dict[date, Tally]:
        found = daily_tallies(connection, scope, *needed, zone)
        return {day: each.overall for day, each in found.items()}

    began = first_run(connection)
    configured = {feed.outlet for feed in config.feeds if began and began < end}
    of_outlet = by_outlet(days_counted)
    outlets = [
        segment_of(name, of_outlet[name], gap=has_gap(name, gaps))
        for name in sorted(configured.union(of_outlet))
    ]
    return Overview(
        first_day=days.first,
        last_day=days.last,
        timezone=zone,
        generated=now,
        finished=end <= now,
        negative_emotions=negative,
        figure=figure,
        previous=previous_figure,
        normal=normal_figure,
        versus_previous=figure.against(previous_figure),
        versus_normal=figure.against(normal_figure),
        normal_days=normal_days,
        detail=detail,
        history=past,
        outlets=[each for each in outlets if each.figure.total or each.gap],
        watchlists=[segment_of(w.name, watched(w.scope)) for w in config.watchlists],
        stories=leading_stories(connection, start, end, STORIES_PER_EMOTION),
        coverage=Coverage(
            gaps=gaps,
            absent_outlets=absent_outlets(outlets, configured, normal_days) if figure.total else (),
            empty_days=count_empty(overall, days, now, config) if days.length > 1 else 0,
            untimed=figure.headlines - len(timed) if days.length == 1 else 0,
            pruned=count_pruned(connection, Selection(start=start, end=end)) if thorough else 0,
            normal_for_mix=normal_for_mix(figure, normal_figure, outlets),
            model_changed=model_changed(
                connection, bounds(needed, zone)[0], end, thorough=thorough
            ),
        ),
    )


def _terms(connection: Connection, config: Config, days: Days, negative: float) -> list[Term]:
    one_in = 1 + int(negative) // MOST_TITLES_FOR_TERMS
    now, earlier = (
        story_titles(connection, config.negative, *bounds(period, config.timezone), one_in)
        for period in (days, days.before(max(TERM_BASELINE_DAYS, days.length)))
    )
    return rising_terms(now, earlier)
