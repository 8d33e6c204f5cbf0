"""The daemon's footprint with as many feeds as the default config, and start-up times.

python -m benchmarks.daemon [--seconds 300]
"""

import argparse
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.polling import Press
from monitor.config import load_config
from monitor.core.resources import DEFAULT_CONFIG
from tests.support.world import COMMAND, DARK, SECRET_PATH, Install, items, open_world, wait_until

ITEMS = 300


def start_up(*arguments, text=""):
    def once():
        began = time.perf_counter()
        subprocess.run(
            [*COMMAND, *arguments], input=text, text=True, check=True, capture_output=True
        )
        return time.perf_counter() - began

    return median(once() for _ in range(7))


def footprint(install, world, seconds):
    press = Press()
    names = [f"feed{number}" for number in range(len(load_config(DEFAULT_CONFIG).feeds))]
    for name in names:
        world.feeds[f"/{name}"] = [press.item() for _ in range(ITEMS)]
    world.feeds["/feed0"] += items(DARK, 200)
    install.configure(feeds=names, interval="5m", web=True)
    # As on every start but the first, which also loads Alembic to create the tables.
    install.stored()
    daemon = psutil.Process(install.start().pid)
    wait_until(world.delivered)
    ended = install.query("SELECT max(last_success) FROM feeds")[0]
    last_feed = datetime.fromisoformat(ended).replace(tzinfo=UTC).timestamp()
    delay = world.requests_to(SECRET_PATH)[0].at - last_feed
    print(f"From reading a round's last feed to the Slack request: {delay:.2f} s")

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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=320, help="the default spans one round")
    options = parser.parse_args()
    print(f"--help: {start_up('--help'):.2f} s")
    print(f"classify, one headline: {start_up('classify', text=DARK.format(3)):.2f} s")
    with tempfile.TemporaryDirectory() as folder, open_world() as world:
        install = Install(Path(folder), world, f"sqlite:///{folder}/monitor.db")
        try:
            footprint(install, world, options.seconds)
        finally:
            install.kill_all()
