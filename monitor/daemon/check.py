"""What `check` tries: each thing the daemon depends on, for real, storing no headline."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from statistics import mode
from typing import Literal

from monitor.config import Config, Webhook
from monitor.config.sections import EMAIL_DESTINATION
from monitor.core.clock import utc_now
from monitor.core.errors import ConfigError, MonitorError
from monitor.core.feed import Feed, unread_note
from monitor.core.happening import Trial
from monitor.core.schedule import CLOCK_SKEW
from monitor.daemon.reading import parse_answer
from monitor.emotion.classifier import Classifier
from monitor.notify import webhook
from monitor.notify.destinations import Destinations, verify_address
from monitor.reports.render import mail_pages
from monitor.sources.fetch import Fetcher
from monitor.store.database import Database, open_database
from monitor.web.server import serving

Mark = Literal["ok", "note", "FAILED"]

_AL_ARABIYA_REFUSES = (
    "it refuses some servers. Google News carries its headlines; reading them there is your choice,"
    " under Google's terms: news-monitor feeds --outlet Al-Arabiya --add"
    " 'https://news.google.com/rss/search?q=site:alarabiya.net&hl=ar&gl=SA&ceid=SA:ar'"
)


@dataclass(frozen=True)
class CheckResult:
    verdict: Mark
    subject: str
    detail: str


class _NoteError(MonitorError):
    """Works, but probably not as the operator means it to."""


async def check(config: Config, notify: bool) -> list[CheckResult]:
    polling = config.polling
    async with (
        Fetcher(polling.timeout.total_seconds(), polling.connections_per_host) as fetcher,
        webhook.new_client() as client,
    ):
        destinations = Destinations(config, client, mail_pages)
        trials: list[tuple[str, Awaitable[str]]] = [
            ("database", asyncio.to_thread(_database, config)),
            ("model", asyncio.to_thread(lambda: Classifier(config.model).version)),
            ("dashboard", asyncio.to_thread(_dashboard, config)),
            *(
                (f"{feed.outlet} {feed.address}", _feed(fetcher, feed, config))
                for feed in config.feeds
            ),
            *(
                (f"webhook {hook.name}", _webhook(destinations, hook, notify))
                for hook in config.webhooks
            ),
        ]
        if config.email:
            trials.append(("e-mail", _send_test(destinations, EMAIL_DESTINATION, notify)))
        results = await asyncio.gather(*(_result(*trial) for trial in trials))
    if any("alarabiya.net/" in each.subject and "HTTP 403" in each.detail for each in results):
        results.append(CheckResult("note", "Al-Arabiya", _AL_ARABIYA_REFUSES))
    if not config.feeds:
        results.append(CheckResult("FAILED", "feeds", "the config lists none"))
    if not config.webhooks:
        nothing_to_test = notify and not config.email
        verdict: Mark = "FAILED" if nothing_to_test else "note"
        results.append(CheckResult(verdict, "webhooks", "the config lists none"))
    return results


async def _result(subject: str, trial: Awaitable[str]) -> CheckResult:
    try:
        return CheckResult("ok", subject, await trial)
    except _NoteError as note:
        return CheckResult("note", subject, str(note))
    except (MonitorError, OSError) as error:
        return CheckResult("FAILED", subject, str(error))


def _database(config: Config) -> str:
    with open_database(config.database) as database:
        database.verify()
        with database.write():
            return str(database)


def _dashboard(config: Config) -> str:
    if not config.web.enabled:
        return "turned off"
    try:
        with serving(Database(config.database), lambda: config) as url:
            return f"can listen at {url}"
    except OSError as error:
        raise _NoteError(f"{error.strerror}; that is expected if the daemon is running") from None


async def _feed(fetcher: Fetcher, feed: Feed, config: Config) -> str:
    fetched = await fetcher.fetch(feed.url)
    parsed = fetched and parse_answer(fetched, feed, config.timezone, (), utc_now())
    if not parsed or not (items := parsed.items):
        raise _NoteError("the feed is valid but empty")
    if parsed.refused:
        raise _NoteError(unread_note(len(parsed.refused), mode(parsed.refused)))
    dates = [item.published for item in items if item.published]
    if ahead := sum(date > utc_now() + CLOCK_SKEW for date in dates):
        raise _NoteError(
            f"{ahead} of {len(items)} items are dated in the future;"
            " if the feed mislabels local time, set its `timezone`"
        )
    return f"{len(items)} items, {len(dates)} with a date"


async def _webhook(destinations: Destinations, hook: Webhook, notify: bool) -> str:
    if not await asyncio.to_thread(verify_address, hook):
        cause = f"{hook.url.env or 'its URL'} is not set, so nothing is sent"
        raise ConfigError(cause) if notify else _NoteError(cause)
    return await _send_test(destinations, hook.name, notify)


async def _send_test(destinations: Destinations, name: str, notify: bool) -> str:
    if not notify:
        return "its address is set; --notify sends a test message"
    await destinations.send(name, Trial())
    return "a test message was delivered"
