"""The daemon's footprint with as many feeds as the default config, and start-up times.

python -m benchmarks.daemon [--seconds 300] [--reloads 70]
"""

import argparse
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.polling import Press
from monitor.config import load_config
from monitor.core.resources import DEFAULT_CONFIG
from monitor.demo.newsstand import as_rss
from tests.support.world import COMMAND, DARK, SECRET_PATH, Install, items, open_world, wait_until

ITEMS, LARGE_FEEDS = 300, 130
UNGROUPED = "SELECT count(*) FROM headlines WHERE event IS NULL"
UNPOLLED = "SELECT count(*) FROM feeds WHERE last_success IS NULL AND failures = 0"


def start_up(*arguments, text=""):
    def once():
        began = time.perf_counter()
        subprocess.run(
            [*COMMAND, *arguments], input=text, text=True, check=True, capture_output=True
        )
        return time.perf_counter() - began

    return median(once() for _ in range(7))


def footprint(install, world, seconds, reloads):
    press = Press()
    names = [f"feed{number}" for number in range(len(load_config(DEFAULT_CONFIG).feeds))]
    for name in names:
        world.feeds[f"/{name}"] = [press.item() for _ in range(ITEMS)]
    world.feeds["/feed0"] += items(DARK, 200)
    install.configure(feeds=names, interval="5m", web=True)
    daemon = psutil.Process(install.start().pid)
    wait_until(world.delivered)
    ended = install.query("SELECT max(last_success) FROM feeds")[0]
    last_feed = datetime.fromisoformat(ended).replace(tzinfo=UTC).timestamp()
    delay = world.requests_to(SECRET_PATH)[0].at - last_feed
    print(f"From fetching a round's last feed to the Slack request: {delay:.2f} s")

    httpx.get(
        install.logged("dashboard is open")[0]["url"], follow_redirects=True
    ).raise_for_status()
    for name in names:
        world.feeds[f"/{name}"] = [press.item() for _ in range(3)] + world.feeds[f"/{name}"][:-3]
    before = sum(daemon.cpu_times()[:2])
    time.sleep(seconds)
    used = sum(daemon.cpu_times()[:2]) - before
    print(
        f"{len(names)} feeds of {ITEMS} items, dashboard on:"
        f" {daemon.memory_info().rss / 1e6:.0f} MB resident,"
        f" {used / seconds:.2%} of a core over {seconds} s"
    )

    for done in range(1, reloads + 1):
        world.feeds["/feed0"].append(press.item())
        stored = install.stored()
        daemon.send_signal(signal.SIGHUP)
        wait_until(lambda stored=stored: install.stored() > stored)
        wait_until(lambda: install.query(UNGROUPED) == [0])
        if done in (10, reloads):
            print(f"After {done} reloads: {daemon.memory_info().rss / 1e6:.0f} MB resident")


def peak_with_large_feeds(install, world):
    """Every feed is just under the size limit, and all are fetched at once from 33 hosts."""
    body = as_rss([replace(item, summary="word " * 50_000) for item in items(DARK, 20)])
    with ExitStack() as stack:
        hosts = [stack.enter_context(open_world()) for _ in range(33)]
        for host in hosts:
            host.feeds.default_factory = lambda: body
        urls = (f"{hosts[number % 33].url}/{number}" for number in range(LARGE_FEEDS))
        more = "".join(f'[[feeds]]\noutlet = "large"\nurl = "{url}"\n' for url in urls)
        install.configure(more, feeds="", interval="1h", timeout="5m")
        daemon, peak = psutil.Process(install.start().pid), 0
        while not install.logged("running") or install.query(UNPOLLED) != [0]:
            with suppress(psutil.NoSuchProcess):
                family = [daemon, *daemon.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    assert install.logged("feed failed") == []
    print(f"{LARGE_FEEDS} feeds of 5 MB: at most {peak / 1e6:.0f} MB resident in all its processes")


def measure(trial):
    with tempfile.TemporaryDirectory() as folder, open_world() as world:
        install = Install(Path(folder), world, f"sqlite:///{folder}/monitor.db")
        try:
            trial(install, world)
        finally:
            install.kill_all()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=320, help="the default spans one round")
    parser.add_argument("--reloads", type=int, default=70)
    options = parser.parse_args()
    print(f"--help: {start_up('--help'):.2f} s")
    print(f"classify, one headline: {start_up('classify', text=DARK.format(3)):.2f} s")
    measure(partial(footprint, seconds=options.seconds, reloads=options.reloads))
    measure(peak_with_large_feeds)
