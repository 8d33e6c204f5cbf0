"""How long each page and the daily report take with a million headlines stored.

    python benchmarks/pages.py DATABASE_URL

An empty database is first filled, which takes minutes: a year of made-up headlines from twelve
outlets, with words drawn by Zipf's law. A filled one is reused. Pages are fetched over loopback
HTTP from the real server.
"""

import argparse
import gc
import random
import statistics
import time
from datetime import timedelta
from itertools import accumulate

import httpx

from monitor.config import Config
from monitor.core.clock import DAY, Days, local_day, nearest_hour, utc_now
from monitor.core.emotions import EMOTIONS
from monitor.reports.build import build_report
from monitor.reports.render import render_report
from monitor.store.database import open_database
from monitor.store.outlets import add_outlets, outlet_id
from monitor.store.rows import chunks, insert_many
from monitor.store.search import searchable
from monitor.store.tables import headline_words, headlines
from monitor.store.tallies import cache_tallies, stored_span
from monitor.web.server import serving

HEADLINES = 1_000_000
DAYS = 365
OUTLETS = [f"Outlet {number:02}" for number in range(1, 13)]
EMOTION_WEIGHTS = [9, 2, 10, 10, 56, 9, 4]
LETTERS = "بتثجحخدذرزسشصضطظعغقمنه"
# By rank: in a half of all titles, in a twentieth, in a two-hundredth, and in almost none.
COMMON, FREQUENT, MODERATE, RARE = "في", "السعودية", "النفط", "زلزال"
RANKS = {COMMON: 0, FREQUENT: 15, MODERATE: 150, RARE: 30_000}
ABSENT = "أوبك،أرامكو،غاز،برنت،أسعار الوقود،وزير الطاقة،مصفاة،كهرباء،خام،ناقلة،برميل،حقل"
WATCHLISTS = [
    {"name": "kingdom", "include": [FREQUENT]},
    {"name": "energy", "include": [MODERATE, RARE, *ABSENT.split("،")], "exclude": [FREQUENT]},
]


def made_up_rows(now):
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(LETTERS, k=chance.randint(4, 7))) for _ in range(50_000)]
    for word, rank in RANKS.items():
        vocabulary[rank] = word
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    for number in range(1, HEADLINES + 1):
        title = " ".join(chance.choices(vocabulary, cum_weights=zipf, k=9))
        published = now - timedelta(days=DAYS * (1 - number / HEADLINES))
        emotion = chance.choices(EMOTIONS, EMOTION_WEIGHTS)[0]
        sure = chance.uniform(0.3, 1)
        yield {
            "id": number,
            "outlet_id": outlet_id(chance.choice(OUTLETS)),
            "url": f"https://news.example/{number}",
            "topics": "|",
            "precision": "time",
            "origin": "polled",
            "model": "benchmark",
            "story": max(1, number - chance.randrange(20)) if chance.random() < 0.2 else number,
            "event": max(1, number - int(chance.expovariate(0.02))) // 3,
            "gravity": 3 * chance.random() ** 4,
            "summary": "",
            **dict.fromkeys(("title", "raw_title"), title),
            **dict.fromkeys(("published", "first_seen"), published),
            **dict.fromkeys(("emotion", "live_emotion", "model_emotion"), emotion),
            **{f"p_{name}": sure if name == emotion else (1 - sure) / 6 for name in EMOTIONS},
        }


def fill(database):
    with database.write() as connection:
        add_outlets(connection, OUTLETS)
    for rows in chunks(made_up_rows(utc_now()), 20_000):
        words = [{"rowid": row["id"], "words": searchable(row["title"])} for row in rows]
        with database.write() as connection:
            insert_many(connection, headlines, rows)
            insert_many(connection, headline_words, words)
    if not database.file:
        # What autovacuum would have done in a year.
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as alone:
            alone.exec_driver_sql("VACUUM ANALYZE")


def paths(first, last, hours):
    year, day = f"from={first}&to={last}", last - DAY
    return [
        "/",
        "/trends",
        f"/trends?from={day}&to={last}",
        f"/trends?{year}",
        f"/trends?{year}&outlet={OUTLETS[0]}&emotion=fear",
        f"/trends?{year}&watchlist=kingdom",
        *(f"/trends?q={word}" for word in RANKS),
        f"/trends?{year}&q={FREQUENT}",
        f"/trends?{year}&q={MODERATE}",
        f"/trends?q={MODERATE}",
        f"/subject?q={MODERATE}",
        f"/subject?q={FREQUENT}",
        f"/subject?{year}&watchlist=kingdom",
        f"/headlines?from={day - 27 * DAY}&to={day}&hours={min(hours, 23)}&emotion=negative",
        "/headlines",
        f"/headlines?from={day}&to={day}&emotion=negative",
        f"/headlines?outlet={OUTLETS[0]}&emotion=disgust",
        "/headlines?watchlist=energy",
        *(f"/headlines?q={word}" for word in RANKS),
        f"/headlines?q={COMMON}+{FREQUENT}",
        f"/headlines?q=-{FREQUENT}",
        f"/headlines?q=({MODERATE}+OR+{RARE}+OR+أمريكا)+-{FREQUENT}",
        f"/headlines?q={MODERATE}&outlet={OUTLETS[0]}&emotion=disgust",
        f"/headlines?q={COMMON}&outlet={OUTLETS[0]}&emotion=disgust",
        f"/headlines?q={FREQUENT}&from={first}&to={first + 30 * DAY}",
        f"/events/{HEADLINES // 2}",
        "/alerts",
        "/feeds",
        "/reports",
        f"/reports/{day}",
        "/label",
        "/audit",
        "/audit/results",
        "/calm",
        "/calm.atom",
        "/api/headlines",
        f"/api/trend?{year}",
    ]


def timed(name, job, repeats):
    times = []
    for _ in range(repeats):
        started, cpu_started = time.perf_counter(), time.process_time()
        job()
        times.append((time.perf_counter() - started, time.process_time() - cpu_started))
    wall, cpu = ([1000 * value for value in column] for column in zip(*times, strict=True))
    median = statistics.median
    print(f"{wall[0]:7.0f}{median(wall):8.0f}{median(cpu):7.0f}  {name}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="sqlite:///FILE or postgresql://...")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    gc.freeze()  # As `run` does.
    config = Config.model_validate({"database": arguments.database, "watchlists": WATCHLISTS})

    with open_database(config.database) as database:
        with database.read() as connection:
            empty = stored_span(connection) is None
        if empty:
            fill(database)
        with database.read() as connection:
            oldest, newest = stored_span(connection)
        cache_tallies(database, config.counted_scopes, config.timezone, newest)
        first, last = (local_day(moment, config.timezone) for moment in (oldest, newest))

        def report(days):
            with database.read() as connection:
                built = build_report(connection, config, Days.ending(last - DAY, days), newest)
            render_report(built, ".html", config.language)

        print("  first  median    CPU  (milliseconds; CPU leaves out a Postgres server's)")
        # The clock stands at the newest headline, so that "today" is never empty.
        with (
            serving(database, lambda: config, clock=lambda: newest) as url,
            httpx.Client(base_url=url, cookies={"person": "benchmark"}, timeout=60) as client,
        ):
            for path in paths(first, last, nearest_hour(newest, config.timezone)):
                timed(path, lambda at=path: client.get(at).raise_for_status(), arguments.repeats)
        timed("daily report", lambda: report(1), arguments.repeats)
        timed("weekly report", lambda: report(7), arguments.repeats)


if __name__ == "__main__":
    main()
