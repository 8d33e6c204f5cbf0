"""The demo's script. Its headlines and messages are read back from the database and newsstand."""

import asyncio
import html
import os
import re
import webbrowser
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.item import Item
from monitor.daemon.service import Service
from monitor.demo.newsstand import Newsstand, open_newsstand
from monitor.demo.samples import HISTORY_DAYS, USUAL_NEGATIVE_SHARE, Samples
from monitor.reports.spread import spread_of
from monitor.store.database import Database, open_database
from monitor.store.feeds import feed_states, last_round
from monitor.store.headlines import count_headlines
from monitor.store.listing import by_ids
from monitor.wording import news
from monitor.wording.speaker import Speaker, plain

ROUTINE_HEADLINES = 30
ROUTINE_NEGATIVE_SHARE = 0.1
HEADLINES_SHOWN = 6
# Each poll finds this many headlines of the breaking event.
WAVES = (1, 3, 4)
LIVE_SPAN = timedelta(minutes=80)
BREAKING_SPAN = timedelta(minutes=24)
REFUSING_OUTLET = "أخبار الحصن"


def run_tour(port: int, say: Callable[..., None], *, stay: bool, open_browser: bool) -> None:
    # The sample feeds are on loopback, which a proxy could not reach.
    os.environ["no_proxy"] = "127.0.0.1"
    with TemporaryDirectory(prefix="news-monitor-demo-") as folder, open_newsstand() as newsstand:
        config = _config(newsstand, Path(folder), port)
        with open_database(config.database) as database:
            tour = _Tour(config, database, newsstand, say)
            asyncio.run(tour.run(stay, open_browser))


def _config(newsstand: Newsstand, folder: Path, port: int) -> Config:
    outlets = [*USUAL_NEGATIVE_SHARE, REFUSING_OUTLET]
    settings = {
        "polling": {"interval": "1s"},
        "web": {"port": port},
        "reports": {"webhooks": []},
        "feeds": [
            {"outlet": name, "url": f"{newsstand.url}/{n}"} for n, name in enumerate(outlets)
        ],
        "webhooks": [{"name": "newsroom", "url": f"{newsstand.url}/slack"}],
        "watchlists": [
            {"name": "الطقس", "include": ["أمطار", "سيول", "عاصفة", "إعصار", "فيضانات"]},
            {"name": "الصحة", "include": ["مستشفى", "الصحة", "لقاح", "وباء", "مرضى"]},
        ],
    }
    return Config.model_validate(settings, context={"folder": folder})


@dataclass
class _Tour:
    config: Config
    database: Database
    newsstand: Newsstand
    say: Callable[..., None]

    async def run(self, stay: bool, open_browser: bool) -> None:
        self.say("The outlets and headlines are invented. The daemon and models are real.", "dim")
        samples = Samples()
        routine = [samples.item(ROUTINE_NEGATIVE_SHARE) for _ in range(ROUTINE_HEADLINES)]
        samples.store_history(self.database, self.config, utc_now() - LIVE_SPAN)
        history = self._stored()
        self.say(f"Imported {history:,} headlines as {HISTORY_DAYS} days of history.")
        self._publish(_spread_over(routine, LIVE_SPAN))

        service = Service(lambda: self.config)
        running = asyncio.create_task(service.run())
        telling = asyncio.create_task(self._tell(history, samples.breaking))
        await asyncio.wait([running, telling], return_when=asyncio.FIRST_COMPLETED)
        if telling.done():
            telling.result()
            if stay and service.dashboard_url:
                self.say(
                    f"The dashboard is at {service.dashboard_url} until you press Ctrl-C.", "bold"
                )
                if open_browser:
                    await asyncio.to_thread(_open_in_graphical_browser, service.dashboard_url)
            else:
                self.say("`news-monitor demo --stay` keeps the dashboard open.")
                service.stop()
        await running

    async def _tell(self, history: int, breaking: list[Item]) -> None:
        await self._rounds(1)
        self._step(f"1. The first poll stores {self._stored() - history} headlines, such as:")
        self._say_headlines(history, HEADLINES_SHOWN)
        self.say("One feed is refused, and the others go on:")
        with self.database.read() as connection:
            for state in feed_states(connection, self.config.feeds):
                self.say(f"  {state.feed.outlet}: {state.error or 'ok'}")

        before = self._stored()
        await self._rounds(1)
        self._step(f"2. Polling again stores {self._stored() - before} more.")

        self._step("3. Something grave happens, and each outlet words it in its own way.")
        reports = iter(_spread_over(breaking, BREAKING_SPAN))
        for size in WAVES:
            stored = self._stored()
            self._publish(islice(reports, size))
            await self._rounds(2)
            self._say_headlines(stored, size)
            self._say_event(before + 1)

        await self._rounds(1)
        self._step(f"4. Messages that Slack has received: {len(self.newsstand.messages)}")
        for message in self.newsstand.messages:
            for line in _without_markup(message["text"]).splitlines():
                self.say(f"  | {line}")
            self.say()

    def _step(self, text: str) -> None:
        self.say()
        self.say(text, "bold")

    def _publish(self, items: Iterable[Item]) -> None:
        """Each item goes to the outlet that has published least."""
        feeds = [self.newsstand.feeds[f"/{n}"] for n in range(len(USUAL_NEGATIVE_SHARE))]
        for item in items:
            min(feeds, key=len).append(item)

    async def _rounds(self, count: int) -> None:
        ends = {None, self._last_round_end()}
        for _ in range(count):
            while (end := self._last_round_end()) in ends:
                await asyncio.sleep(0.05)
            ends.add(end)

    def _last_round_end(self) -> object:
        with self.database.read() as connection:
            latest = last_round(connection)
        return latest and latest.ended

    def _stored(self) -> int:
        with self.database.read() as connection:
            return count_headlines(connection)

    def _say_headlines(self, after: int, count: int) -> None:
        with self.database.read() as connection:
            found = by_ids(connection, range(after + 1, after + 1 + count))
        for headline in sorted(found.values(), key=lambda each: each.published):
            self.say(f"  {headline.emotion:<10}{headline.outlet}: {headline.title}")

    def _say_event(self, headline_id: int) -> None:
        with self.database.read() as connection:
            event = spread_of(connection, by_ids(connection, [headline_id])[headline_id]).event
        if event:
            size = news.event_size(Speaker("en", self.config.timezone), event)
            self.say(f"The event has {size}, and a gravity of {event.gravity:.1f} of 3.", "dim")


def _spread_over(items: list[Item], span: timedelta) -> list[Item]:
    """The items, dated evenly over the time that ends now."""
    start, gap = utc_now() - span, span / len(items)
    return [replace(item, published=start + gap * place) for place, item in enumerate(items)]


def _without_markup(mrkdwn: str) -> str:
    return html.unescape(re.sub(r"<[^|]*\||[>*]", "", plain(mrkdwn)))


def _open_in_graphical_browser(url: str) -> None:
    """TERM is hidden so that no text browser is chosen, which would take over the terminal."""
    os.environ.pop("TERM", None)
    webbrowser.open(url)
