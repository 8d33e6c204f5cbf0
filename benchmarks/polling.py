"""`run --once` beside the `reader` library, as whole commands on the same loopback feeds.

python -m benchmarks.polling [--feeds 30 300] [--database postgres]

reader only fetches and stores; we also clean, de-duplicate, label, group and evaluate the rules.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from statistics import median

from monitor.core.clock import utc_now
from monitor.core.item import Item
from monitor.demo.newsstand import as_rss
from monitor.demo.samples import Samples
from tests.support.postgres import running_server
from tests.support.world import COMMAND, Install, open_world

ITEMS, NEW_ITEMS, CONNECTIONS = 100, 3, 4
WORKS = {"all new": ITEMS, "3 new a feed": NEW_ITEMS, "unchanged": 0}
READER = """
import sys, reader
with reader.make_reader(sys.argv[1], session_timeout=60) as feeds:
    for url in sys.argv[2:]:
        feeds.add_feed(url)
    if len(sys.argv) == 2:
        feeds.update_feeds(scheduled=False, workers={connections})
"""


class Press:
    """Distinct headlines with summaries, spliced from the sample ones."""

    def __init__(self):
        samples, self.chance, self.made = Samples(), random.Random(0), 0
        self.titles = [samples.item(0.22).raw_title.split() for _ in range(8000)]

    def item(self):
        self.made += 1
        first, second, *lead = self.chance.sample(self.titles, 6)
        return Item(
            " ".join(first[:5] + second[-5:]),
            f"https://news.example/article/{self.made}",
            f"id-{self.made}",
            utc_now().replace(microsecond=0) - timedelta(days=self.chance.uniform(0, 2)),
            summary=" ".join(word for title in lead for word in title),
        )


def timed(command):
    """Seconds on the clock, and seconds of processor time in all of its processes."""
    began, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system
    return time.perf_counter() - began, used - before.children_user - before.children_system


def one_run(feeds, kind):
    press, names = Press(), [f"feed{number}" for number in range(feeds)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        world = stack.enter_context(open_world())
        url = stack.enter_context(running_server()).url if kind == "postgres" else None
        install = Install(folder, world, url or f"sqlite:///{folder}/monitor.db")
        install.configure(feeds=names, interval="5m")
        # Both databases are created outside the timing.
        install.stored()
        peer = [sys.executable, "-c", READER.format(connections=CONNECTIONS), folder / "reader.db"]
        timed([*peer, *(f"{world.url}/{name}" for name in names)])
        ours = [*COMMAND, "run", "--once", "--config", install.path]

        listed = {name: [] for name in names}
        for new in WORKS.values():
            for name in names:
                listed[name] = ([press.item() for _ in range(new)] + listed[name])[:ITEMS]
                # No validators, so every poll gets the whole body.
                headers = {"Content-Type": "application/rss+xml"}
                world.always[f"/{name}"] = (200, headers, as_rss(listed[name]))
            yield *timed(ours), *timed(peer)
        count = f"import reader; print(reader.make_reader('{peer[-1]}').get_entry_counts().total)"
        assert int(subprocess.check_output([sys.executable, "-c", count])) == press.made
        assert install.stored() > 0.999 * press.made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"reader {version('reader')}; {options.database}; median of {options.runs} runs")
    for feeds in options.feeds:
        runs = [list(one_run(feeds, options.database)) for _ in range(options.runs)]
        for work, times in zip(WORKS, zip(*runs, strict=True), strict=True):
            ours, our_cpu, peer, peer_cpu = map(median, zip(*times, strict=True))
            print(f"{feeds:>4} feeds, {work:<12} {ours:6.2f} s, reader {peer:6.2f} s", end=", ")
            print(f"{peer / ours:.1f} times (processor: {our_cpu:.2f} s and {peer_cpu:.2f} s)")
