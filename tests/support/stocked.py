"""History, reports and a served dashboard on top of a Newsroom."""

from contextlib import contextmanager
from datetime import timedelta

import httpx
import pytest

from monitor.core.clock import DAY, Days, day_start
from monitor.core.item import Item
from monitor.reports.build import build_report
from monitor.store.rows import insert_one
from monitor.store.tables import headlines, uptime
from monitor.web.server import serving
from tests.support.newsroom import NOON

TODAY = NOON.date()
YESTERDAY = TODAY - DAY
HOUR = timedelta(hours=1)
FEEDS = [{"outlet": name, "url": f"http://127.0.0.1:9/{name}"} for name in "AB"]
MARKUP = 'مصرع <img src=x onerror="document.title=1"> [رابط](javascript:1) <!channel> | & سائق'
BRIDGE = [
    ("B", "مصرع خمسة في انهيار جسر"),
    ("A", "مصرع ركاب حافلة سقطت من الجسر"),
    ("C", "الدفاع المدني يتفقد الجسر"),
    ("B", "مصرع سادس تحت أنقاض الجسر"),
]

on_sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def at(newsroom, day, hour):
    return day_start(day, newsroom.config.timezone) + hour * HOUR


def publish_on(newsroom, day, negative, other, **options):
    """Headlines in the ten hours before 20:00."""
    now, newsroom.now = newsroom.now, at(newsroom, day, 20)
    newsroom.publish(negative, other, over=10 * HOUR, **options)
    newsroom.now = now


def publish_days(newsroom, length, negative, other, *, last=YESTERDAY - DAY, **options):
    for day in Days.ending(last, length).each():
        publish_on(newsroom, day, negative, other, **options)


def publish_verbatim(newsroom, title, url, published=None):
    """Stored as given, as if cleaning had let it through."""
    item = Item(f"مصرع رقم {len(newsroom.headlines())}", published=published or newsroom.now)
    (stored,) = newsroom.store(item).new
    with newsroom.database.write() as connection:
        this = headlines.c.id == stored.id
        connection.execute(headlines.update().where(this).values(title=title, url=url))


def publish_event(newsroom, event, start, *reports, gravity=2.0):
    """(outlet, title) pairs, ten minutes apart and already grouped. Returns their ids."""
    ids = []
    for place, (outlet, title) in enumerate(reports):
        url = f"https://news.example/{event}/{start:%d%H}/{place}"
        item = Item(title, url, published=start + place * timedelta(minutes=10))
        ids += [each.id for each in newsroom.store(item, outlet=outlet).new]
    with newsroom.database.write() as connection:
        these = headlines.update().where(headlines.c.id.in_(ids))
        connection.execute(these.values(event=event, gravity=gravity))
    return ids


def was_running(newsroom, started, ended):
    with newsroom.database.write() as connection:
        insert_one(connection, uptime, started=started, ended=ended)


def report_of(newsroom, first=YESTERDAY, last=None):
    with newsroom.database.read() as connection:
        return build_report(connection, newsroom.config, Days(first, last or first), newsroom.now)


@contextmanager
def dashboard(newsroom, **web):
    """A client of the real server, which follows the newsroom's clock and config."""

    def config():
        chosen = newsroom.config.web.model_copy(update={"port": 0, **web})
        return newsroom.config.model_copy(update={"web": chosen})

    with (
        serving(newsroom.database, config, lambda: newsroom.now) as url,
        httpx.Client(base_url=url, headers={"Origin": url}, timeout=60) as client,
    ):
        yield client
