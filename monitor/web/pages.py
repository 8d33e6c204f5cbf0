"""The pages for reading: now, trends, headlines, an event, alerts and feeds."""

from datetime import timedelta

from flask import Blueprint, abort, current_app
from sqlalchemy import Connection

from monitor.alerts.current import CurrentShare, current_shares, open_alerts
from monitor.core.clock import Days, day_start, local_day, round_down
from monitor.core.notice import Notice
from monitor.core.period import LONGEST_DAYS
from monitor.core.report import Coverage
from monitor.health.verdict import FAILURES_SHOWN_FOR
from monitor.reports.build import build_overview
from monitor.reports.coverage import find_gaps
from monitor.reports.spread import spread_of
from monitor.reports.trends import build_trend
from monitor.store import outbox
from monitor.store.episodes import active_silences
from monitor.store.events import event_sizes
from monitor.store.feeds import feed_states, last_round
from monitor.store.headlines import count_headlines
from monitor.store.history import notices_before
from monitor.store.listing import by_ids
from monitor.store.outlets import stored_outlets
from monitor.store.tallies import stored_span
from monitor.web.filters import MAX_NUMBER, Filters, newest_day, number, text
from monitor.web.links import Links
from monitor.web.visit import Visit, current_visit, page

HEADLINES_PER_PAGE = 50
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
    since = min(day_start(visit.today, visit.config.timezone), visit.now - RECENT_NEWS)
    with visit.database.read() as connection:
        return page(
            "now.html",
            report=build_overview(connection, visit.config, today, visit.now, news_start=since),
            since=since,
            links=Links(visit.say, today),
            shares=_shares(connection, visit),
            firing=_firing(connection, visit),
            span=stored_span(connection),
            newest=newest_day(connection, visit),
            yesterday=today.before(1),
        )


@routes.get("/trends")
def trends() -> str:
    visit = current_visit()
    filters, config = Filters.of(visit), visit.config
    with visit.database.read() as connection:
        days = filters.days(connection)
        emotions = filters.selection.emotions or config.negative
        span, last = stored_span(connection), newest_day(connection, visit)
        stored_days = (last - local_day(span[0], config.timezone)).days + 1 if span else 1
        kept = {name: text(name) for name in ("outlet", "watchlist", "q")}
        kept["emotion"] = text("emotion") or "negative"
        return page(
            "trends.html",
            trend=build_trend(
                connection, config, filters.selection.scope, emotions, days, visit.now
            ),
            days=days,
            links=Links(visit.say, days, kept),
            outlets=stored_outlets(connection),
            presets=[
                Days.ending(last, length)
                for length in (1, 7, 30, 90, 365, min(stored_days, LONGEST_DAYS))
            ],
        )


@routes.get("/headlines")
def headlines() -> str:
    visit = current_visit()
    filters = Filters.of(visit)
    with visit.database.read() as connection:
        found, cursor = filters.page(connection, HEADLINES_PER_PAGE)
        return page(
            "headlines.html",
            headlines=found,
            sizes=event_sizes(connection, {headline.event for headline in found}),
            cursor=cursor,
            filters=filters,
            outlets=stored_outlets(connection),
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
            coverage=Coverage(gaps=gaps),
        )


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
