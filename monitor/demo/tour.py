"""The demo's script. Everything it prints is read back from the database or the receiver."""

import asyncio
import html
import os
import re
import webbrowser
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.alerts.current import current_shares
from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.core.item import Item
from monitor.daemon.service import Service
from monitor.demo.newsstand import Newsstand, open_newsstand
from monitor.demo.samples import HISTORY_DAYS, USUAL_NEGATIVE_SHARE, Samples
from monitor.store.database import Database, open_database
from monitor.store.feeds import feed_states, last_round
from monitor.store.headlines import count_headlines
from monitor.store.listing import by_ids
from monitor.wording import notices as wording

CALM_HEADLINES = 30
DARK_HEADLINES = 48
HEADLINES_SHOWN = 6
LIVE_SPAN = timedelta(minutes=80)
REFUSING_OUTLET = "أخبار الحصن"


def run_tour(port: int, say: Callable[..., None], *, stay: bool, open_browser: bool) -> None:
    # A proxy could not reach this machine's loopback.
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
        self.say(
            "The outlets and headlines here are invented. The daemon and the model are real.", "dim"
        )
        samples = Samples()
        calm = [samples.item(0.2, reusable=False) for _ in range(CALM_HEADLINES)]
        dark = [samples.item(1, reusable=False) for _ in range(DARK_HEADLINES)]
        samples.store_history(self.database, self.config, utc_now() - LIVE_SPAN)
        history = self._stored()
        self.say(f"Imported {history:,} headlines as {HISTORY_DAYS} days of history.")
        self._publish(calm, LIVE_SPAN)

        service = Service(lambda: self.config)
        running = asyncio.create_task(service.run())
        telling = asyncio.create_task(self._tell(history, dark))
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

    async def _tell(self, history: int, dark: list[Item]) -> None:
        await self._rounds(1)
        self._step(f"1. The first poll stores {self._stored() - history} headlines.")
        with self.database.read() as connection:
            shown = by_ids(connection, range(history + 1, history + 1 + HEADLINES_SHOWN)).values()
            feeds = feed_states(connection, self.config.feeds)
        for headline in shown:
            self.say(f"  {headline.emotion:<10}{headline.title}")
        self.say("One feed is refused, and the others go on:")
        for state in feeds:
            self.say(f"  {state.error or 'ok':<22}{state.feed.outlet}")
        self._say_share()

        before = self._stored()
        await self._rounds(1)
        self._step(f"2. Polling again stores {self._stored() - before} more.")

        self._publish(dark, timedelta(minutes=10))
        await self._rounds(3)
        self._step(f"3. A burst of {self._stored() - before} dark headlines arrives.")
        self._say_share()
        self.say(f"Slack messages received, three polls later: {len(self.newsstand.messages)}")
        self.say()
        for message in self.newsstand.messages:
            for block in message["blocks"]:
                for text in block.get("fields") or block.get("elements") or [block["text"]]:
                    self.say(f"  | {_without_markup(text['text'])}")
        self.say()

    def _step(self, text: str) -> None:
        self.say()
        self.say(text, "bold")

    def _publish(self, items: list[Item], span: timedelta) -> None:
        now = utc_now()
        for place, item in enumerate(items):
            feed = self.newsstand.feeds[f"/{place % len(USUAL_NEGATIVE_SHARE)}"]
            feed.append(replace(item, published=now - span * place / len(items)))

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

    def _say_share(self) -> None:
        with self.database.read() as connection:
            current = current_shares(connection, self.config, utc_now(), with_thresholds=True)[0]
        warns = (
            current.thresholds
            and f"; the rule warns at {wording.percent(current.thresholds.warning)}"
        )
        self.say(f"Negative share: {current.describe()}{warns or ''}.")


def _without_markup(mrkdwn: str) -> str:
    return html.unescape(re.sub(r"<[^|]*\||[>*]", "", mrkdwn)).replace("\n", " · ")


def _open_in_graphical_browser(url: str) -> None:
    """Without TERM no text browser is chosen, which would take over the terminal."""
    os.environ.pop("TERM", None)
    webbrowser.open(url)
