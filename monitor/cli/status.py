"""What `status` shows."""

from datetime import datetime

from sqlalchemy import Connection

from monitor.alerts.current import current_shares, open_alerts
from monitor.cli.terminal import print_table, say
from monitor.config import Config
from monitor.core.clock import format_duration
from monitor.core.feed import FeedState, failing_outlets, unread_note
from monitor.health.verdict import FAILURES_SHOWN_FOR, health
from monitor.store import episodes, outbox
from monitor.store.database import Database
from monitor.store.feeds import feed_states
from monitor.store.headlines import count_headlines
from monitor.store.history import notices_before
from monitor.wording import notices as wording

EVENTS_SHOWN = 5


def print_status(database: Database, config: Config, now: datetime) -> None:
    healthy, why = health(database, config, now)
    say(f"Health: {why}", "green" if healthy else "red")
    with database.read() as connection:
        say(f"Database: {database}, {count_headlines(connection):,} headlines")
        say()
        feeds = feed_states(connection, config.feeds)
        print_table(
            "Feeds",
            ("Outlet", "Feed", "State"),
            [(each.feed.outlet, each.feed.address, _feed_state(each, now)) for each in feeds],
        )
        missing = ", ".join(sorted(failing_outlets(feeds)))
        print_table(
            "Shares" + (f" (not answering: {missing})" if missing else ""),
            ("Rule", "Outlet", "Window", "Share"),
            [
                (
                    each.rule.name,
                    each.outlet or "all",
                    format_duration(each.window),
                    each.describe(),
                )
                for each in current_shares(connection, config, now)
            ],
        )
        _print_alerts(connection, config, now)
        print_table(
            "Undelivered messages",
            ("To", "Subject", "Created", "State", "Attempts", "Cause"),
            [
                (
                    row.destination,
                    row.subject,
                    _ago(row.created, now),
                    row.state,
                    row.attempts,
                    row.error,
                )
                for row in outbox.undelivered(connection, now - FAILURES_SHOWN_FOR)
            ],
        )


def print_silences(connection: Connection, config: Config, now: datetime) -> None:
    print_table(
        "Silences",
        ("Id", "Rule", "Outlet", "Until", "Reason"),
        [
            (
                row.id,
                row.rule or "all",
                row.outlet or "all",
                wording.local_time(row.ends, config.timezone),
                row.reason,
            )
            for row in episodes.active_silences(connection, now)
        ],
    )


def _print_alerts(connection: Connection, config: Config, now: datetime) -> None:
    zone = config.timezone
    rows = []
    for episode, notice in open_alerts(connection, now):
        rows.append(
            (
                episode.rule,
                notice and notice.outlet,
                f"firing, {episode.severity}" if episode.started else "pending",
                _ago(episode.started or episode.since, now),
                notice and wording.sentence(notice, "en", zone),
                notice and notice.lead and notice.lead.title,
            )
        )
    print_table("Open alerts", ("Rule", "Outlet", "State", "Began", "Last finding", "About"), rows)
    print_table(
        "Latest notices",
        ("Time", "Notice", "Finding", "About"),
        [
            (
                wording.local_time(event.notice.at, zone),
                wording.heading(event.notice, "en") + (" (silenced)" if event.silenced else ""),
                wording.sentence(event.notice, "en", zone),
                event.notice.lead and event.notice.lead.title,
            )
            for event in notices_before(connection, None, EVENTS_SHOWN)
        ],
    )
    print_silences(connection, config, now)


def _feed_state(state: FeedState, now: datetime) -> str:
    if state.failing_since:
        wait = max(state.next_poll or now, now) - now
        next_try = f"next try in {format_duration(wait)}" if wait else "next try is due"
        failing = f"failing for {format_duration(now - state.failing_since)}"
        return f"{failing}: {state.error}; {next_try}"
    if state.last_success is None:
        return "not polled yet"
    polled = f"ok, polled {_ago(state.last_success, now)}"
    return "; ".join(filter(None, [polled, unread_note(state.unread, state.unread_cause)]))


def _ago(moment: datetime, now: datetime) -> str:
    return f"{format_duration(max(now, moment) - moment)} ago"
