"""The pages for reading: now, trends, a subject, an event, alerts and feeds."""

from dataclasses import replace
from datetime import timedelta

from flask import Blueprint, abort, current_app
from sqlalchemy import Connection

from monitor.alerts.current import CurrentShare, current_shares, open_alerts
from monitor.archive.filters import read_outlet
from monitor.core.clock import Days, day_start, local_day, round_down
from monitor.core.notice import Notice
from monitor.core.period import LONGEST_DAYS
from monitor.core.report import Coverage
from monitor.health.verdict import FAILURES_SHOWN_FOR
from monitor.reports.attention import build_subject
from monitor.reports.build import build_overview
from monitor.reports.coverage import find_gaps
from monitor.reports.series import during, hours_compared
from monitor.reports.spread import spread_of
from monitor.reports.trends import build_trend
from monitor.store import outbox
from monitor.store.episodes import active_silences
from monitor.store.feeds import feed_states, last_round
from monitor.store.headlines import count_headlines
from monitor.store.history import notices_before
from monitor.store.listing import by_ids, newest_headlines
from monitor.store.outlets import stored_outlets
from monitor.store.tallies import stored_span
from monitor.web.filters import MAX_NUMBER, Filters, newest_day, number, texts
from monitor.web.forms import keeps_its_form, what_is_missing
from monitor.web.links import Links
from monitor.web.matches import commonest_forms, marked
from monitor.web.visit import Visit, current_visit, page

PRESETS = (1, 7, 30, 90, 365)
SUBJECT_DAYS = 7
SAMPLED_FOR_FORMS = 100
NOTICES_PER_PAGE = 25
SHARES_KEPT_FOR = timedelta(minutes=5)
GAPS_SHOWN_FOR = timedelta(days=7)
# Soon after midnight the day has no news of its own yet, so Now's events reach back this far.
RECENT_NEWS = timedelta(hours=12)

routes = Blueprint("pages", __name__)


@routes.get("/")
def now() -> str:
    visit = current_visit()
    today = Days(visit.today, visit.today)
    midnight = day_start(visit.today, visit.config.timezone)
    since = min(midnight, visit.now - RECENT_NEWS)
    with visit.database.read() as connection:
        report = build_overview(connection, visit.config, today, visit.now, news_start=since)
        links = Links(visit.say, today, hours_compared=report.hours_compared)
        return page(
            "now.html",
            report=report,
            running=_running(connection, visit),
            since=since,
            links=replace(links, news_start=since) if since < midnight else links,
            shares=_shares(connection, visit),
            firing=_firing(connection, visit),
            span=stored_span(connection),
            newest=newest_day(connection, visit),
            yesterday=today.before(1),
        )


@routes.get("/trends")
@keeps_its_form("trends.html")
def trends() -> str:
    visit = current_visit()
    filters, config = Filters.of_page(visit), visit.config
    scope, shown = filters.selection.scope, filters.selection.emotions
    with visit.database.read() as connection:
        days = filters.days(connection)
        compare = [read_outlet(connection, config, name) for name in texts("compare")]
        kept = {**filters.scope_as_given, "emotion": ",".join(shown) or "negative"}
        return page(
            "trends.html",
            trend=build_trend(
                connection, config, scope, shown or config.negative, days, visit.now, compare
            ),
            links=Links(visit.say, days, kept),
            **_about_days(connection, filters, days),
        )


@routes.get("/subject")
@keeps_its_form("subject.html")
def subject() -> str:
    visit = current_visit()
    filters = Filters.of_page(visit)
    scope = filters.selection.scope
    with visit.database.read() as connection:
        days = filters.days(connection, SUBJECT_DAYS)
        hours = hours_compared(days, visit.config.timezone, visit.now)
        return page(
            "subject.html",
            subject=scope.query and build_subject(connection, visit.config, scope, days, visit.now),
            links=Links(visit.say, days, hours_compared=hours).within(**filters.scope_as_given),
            **_about_days(connection, filters, days),
        )


@routes.get(f"/events/<int(max={MAX_NUMBER}):headline>")
def event(headline: int) -> str:
    """Events can merge, so an event is addressed by any of its headlines."""
    with current_visit().database.read() as connection:
        found = by_ids(connection, [headline]).get(headline) or abort(404)
        return page("event.html", spread=spread_of(connection, found))


@routes.get("/alerts")
def alerts() -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        history = notices_before(connection, number("cursor"), NOTICES_PER_PAGE + 1)
        return page(
            "alerts.html",
            running=_running(connection, visit),
            history=history[:NOTICES_PER_PAGE],
            cursor=history[NOTICES_PER_PAGE - 1].id if history[NOTICES_PER_PAGE:] else None,
            firing=_firing(connection, visit),
            silences=active_silences(connection, visit.now),
            undelivered=outbox.undelivered(connection, visit.now - FAILURES_SHOWN_FOR),
        )


@routes.get("/feeds")
def feeds() -> str:
    visit = current_visit()
    with visit.database.read() as connection:
        gaps = find_gaps(connection, visit.config, visit.now - GAPS_SHOWN_FOR, visit.now, visit.now)
        states = feed_states(connection, visit.config.feeds)
        return page(
            "feeds.html",
            feeds=sorted(states, key=lambda state: (state.answering, state.feed.outlet)),
            latest=last_round(connection),
            running=_running(connection, visit),
            coverage=Coverage(gaps=gaps),
        )


def _about_days(connection: Connection, filters: Filters, days: Days) -> dict[str, object]:
    """What a page with charts shows around them: its form's choices, and notes on its data."""
    visit, scope = filters.visit, filters.selection.scope
    span, last = stored_span(connection), newest_day(connection, visit)
    stored_days = (last - local_day(span[0], visit.config.timezone)).days + 1 if span else 1
    period = replace(during(days, visit.config.timezone), scope=scope)
    latest = newest_headlines(connection, period, SAMPLED_FOR_FORMS) if scope.query else []
    return {
        "days": days,
        "stored": bool(span),
        "outlets": stored_outlets(connection),
        "presets": [Days.ending(last, each) for each in (*PRESETS, min(stored_days, LONGEST_DAYS))],
        "missing": what_is_missing(connection, visit, period.start, period.end),
        "forms": commonest_forms(marked(scope.query, latest).values()),
    }


def _running(connection: Connection, visit: Visit) -> bool:
    latest = last_round(connection)
    return bool(latest and visit.config.polling.schedule.follows_on(latest.ended, visit.now))


def _shares(connection: Connection, visit: Visit) -> list[CurrentShare]:
    """Self-set thresholds read a week of headlines, so they are kept until something changes."""
    state = (visit.config, count_headlines(connection), round_down(visit.now, SHARES_KEPT_FOR))
    kept_for, shares = current_app.extensions.get("shares", (None, []))
    if kept_for != state:
        shares = current_shares(connection, visit.config, visit.now, with_thresholds=True)
        current_app.extensions["shares"] = state, shares
    return list(shares)


def _firing(connection: Connection, visit: Visit) -> list[Notice]:
    """The last notice of each open alert, newest first."""
    current = [told for _, told in open_alerts(connection, visit.now) if told]
    return sorted(current, key=lambda told: told.at, reverse=True)
