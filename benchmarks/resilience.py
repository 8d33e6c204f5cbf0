"""Trials of the real daemon under abuse, on both databases. Each fails loudly.

python -m benchmarks.resilience [TRIAL...]    (full-disk mounts a tmpfs, so it needs root)
"""

import argparse
import random
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from monitor.core.clock import DAY, utc_now
from monitor.store.database import open_database
from tests.support.postgres import running_server
from tests.support.simulation.stage import LETTERS
from tests.support.world import (
    CALM,
    DARK,
    SECRET_PATH,
    SHARE_RULE_ONLY,
    Install,
    items,
    open_world,
    wait_until,
)

KILLS = 100
CYCLES = 10_000
SLACK_DOWN_SECONDS = 3600
ARCHIVE_ROWS = 30_000
MANY_FEEDS = 3_000
TAKE_OVER_SECONDS = 120
PATIENCE_SECONDS = 600
SPREAD_RULE = """
alerts = [{{name = "spread", kind = "spread", warning = 3, window = "1d", webhooks = ["json"]}}]
[[webhooks]]
name = "json"
kind = "json"
url = "{url}/json"
"""


def kills(install, world, _):
    """Before each start, three outlets publish ten headlines each and one story in common."""
    chance = random.Random(0)
    install.configure(
        SPREAD_RULE.format(url=world.url), feeds="abc", interval="100ms", timeout="1s"
    )
    start_up, stories = 1.0, []
    for done in range(KILLS):
        if done and install.stored() == done * 33:
            world.feeds.clear()
        stories.append(_unlike_any_other(chance))
        for path in ("/a", "/b", "/c"):
            titles = [stories[-1], *(_unlike_any_other(chance) for _ in range(10))]
            world.feeds[path] += [item for title in titles for item in items(title, 1)]
        began = time.monotonic()
        install.start()
        if chance.random() < 0.15:
            time.sleep(chance.uniform(0, start_up))
        else:
            install.wait_for_polls(1)
            start_up = time.monotonic() - began
            # Storing, grouping, alerting and sending take about half as long as starting does.
            time.sleep(chance.uniform(0, start_up / 2))
        install.kill_all()
    before_the_end = len(world.delivered("/json"))
    install.start()

    def alerts():
        return {message["id"]: message["lead"]["title"] for message in world.delivered("/json")}

    wait_until(lambda: len(alerts()) >= KILLS, PATIENCE_SECONDS)
    wait_until(lambda: not install.query("SELECT id FROM outbox WHERE state = 'waiting'"))
    distinct = install.query("SELECT count(DISTINCT url) FROM headlines")
    assert install.stored() == distinct[0] == KILLS * 33
    assert sorted(alerts().values()) == sorted(stories)
    repeats = len(world.delivered("/json")) - KILLS
    unsettled = sum(install.query("SELECT attempts - 1 FROM outbox"))
    assert repeats <= unsettled
    return (
        f"{KILLS} kills; {install.stored()} headlines once each; {KILLS} of {KILLS} alerts"
        f" ({before_the_end} messages came between kills);"
        f" {repeats} repeats from {unsettled} attempts that a kill cut short"
    )


def frozen(install, world, server):
    """A daemon is stopped while it holds the write lock, and another must raise the alert."""
    if server is None:
        return "does not apply"
    install.configure(SHARE_RULE_ONLY, timeout="30s")
    first = install.start()
    install.wait_for_polls()
    with psycopg.connect(server.url, autocommit=True) as watcher:
        holder = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted"
        while True:
            if watcher.execute(holder).fetchone():
                first.send_signal(signal.SIGSTOP)
                time.sleep(1)
                if watcher.execute(holder).fetchone():
                    break
                first.send_signal(signal.SIGCONT)
    world.feeds["/a"], began = items(DARK, 30), time.monotonic()
    install.start()
    wait_until(world.delivered, TAKE_OVER_SECONDS)
    seconds = time.monotonic() - began
    first.send_signal(signal.SIGCONT)
    install.wait_for_polls(10)
    _recovered(install, world, first, 30)
    return f"another daemon alerted after {seconds:.0f} s; thawed, the first repeated nothing"


def write_lock(install, world, _):
    """The longest that a writer waits while each heavy command runs."""
    archive, chance = install.folder / "archive.csv", random.Random(0)
    words = " ".join(_unlike_any_other(chance) for _ in range(3000)).split()
    rows = (
        f"{row % 10},{utc_now() - 2 * DAY - row * DAY / 2000},{' '.join(chance.sample(words, 9))}"
        for row in range(ARCHIVE_ROWS)
    )
    archive.write_text("\n".join(["outlet,published,title", *rows]), encoding="utf-8")
    with open_database(install.database_url) as database:

        def longest_wait(work, *arguments):
            with ThreadPoolExecutor(1) as pool:
                working, longest = pool.submit(work, *arguments), 0
                while not wait([working], timeout=0.05).done:
                    began = time.monotonic()
                    with database.write():
                        longest = max(longest, time.monotonic() - began)
                working.result()
            return longest

        def start_with_many_feeds():
            install.configure(feeds=["a", *map(str, range(MANY_FEEDS - 1))], interval="5m")
            install.start()
            wait_until(lambda: len(world.requests) >= MANY_FEEDS, PATIENCE_SECONDS)

        waits = {"import and grouping": longest_wait(install.run, "import", archive)}
        with database.write() as connection:
            connection.exec_driver_sql("UPDATE headlines SET model = 'an older one'")
        waits["reclassify"] = longest_wait(install.run, "reclassify")
        waits["prune"] = longest_wait(install.run, "prune", "--older-than", "1d")
        waits[f"a start with {MANY_FEEDS} feeds"] = longest_wait(start_with_many_feeds)
    found = "; ".join(f"{name} {seconds:.2f} s" for name, seconds in waits.items())
    assert max(waits.values()) < 1, found
    return found


def restart(install, world, server):
    if server is None:
        return "does not apply"
    install.configure(SHARE_RULE_ONLY)
    daemon = install.start()
    install.wait_for_polls()
    server.stop()
    world.feeds["/a"] = items(DARK, 30)
    wait_until(lambda: install.logged("work postponed"))
    time.sleep(10)
    server.start()
    return _recovered(install, world, daemon, 30)


def full_disk(install, world, server):
    install.configure(SHARE_RULE_ONLY, timeout="2s")
    daemon = install.start()
    install.wait_for_polls()
    filler = install.disk / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**16))
    world.feeds["/a"] = items(DARK, 1500)
    complaints = wait_until(
        lambda: install.logged("work postponed") + install.logged("feed failed")
    )
    cause = complaints[0]["cause"]
    time.sleep(10)
    filler.unlink()
    if server and not server.is_running():
        server.start()
    return f"{_recovered(install, world, daemon, 1500)} (it logged: {cause})"


def slack_down(install, world, _):
    install.configure(SHARE_RULE_ONLY, interval="20s")
    world.always[SECRET_PATH] = (503, {}, b"")
    world.feeds["/a"] = items(DARK, 30)
    install.start()
    wait_until(lambda: world.requests_to(SECRET_PATH), PATIENCE_SECONDS)
    world.feeds["/a"] += items(CALM, 90)
    time.sleep(SLACK_DOWN_SECONDS)
    refused = len(world.requests_to(SECRET_PATH))
    del world.always[SECRET_PATH]
    wait_until(lambda: len(world.delivered()) >= 2, PATIENCE_SECONDS)
    time.sleep(5)
    assert ["Resolved" in message["text"] for message in world.delivered()] == [False, True]
    return f"{refused} attempts refused in an hour; then the start and the end, in order, once"


def memory(install, world, _):
    """Every cycle brings a new headline, of words seen before so that the word caches settle."""
    install.configure('alerts = [{name = "share", window = "2s"}]', interval="20ms", web=True)
    daemon = psutil.Process(install.start().pid)
    sizes = {}
    for cycle in range(1, CYCLES + 1):
        words = f"{cycle // 100} من {cycle % 100}"
        fresh = items((DARK if cycle % 5 == 0 else CALM).format(words), 1)
        world.feeds["/a"] = (fresh + world.feeds["/a"])[:20]
        world.requests.clear()
        while not world.requests_to("/a"):
            time.sleep(0.004)
        if cycle % (CYCLES // 10) == 0:
            sizes[cycle] = daemon.memory_info().rss / 1e6
    assert sizes[CYCLES] < 1.05 * sizes[CYCLES // 5], sizes
    return "MB resident after each 1,000 cycles: " + " ".join(f"{mb:.0f}" for mb in sizes.values())


def _unlike_any_other(chance):
    """A title of made-up words. Those from one template would all be grouped as one event."""
    return " ".join("".join(chance.choices(LETTERS, k=6)) for _ in range(7))


def _recovered(install, world, daemon, headlines):
    wait_until(world.delivered, PATIENCE_SECONDS)
    install.wait_for_polls()
    assert (daemon.poll(), install.stored(), len(world.delivered())) == (None, headlines, 1)
    assert install.logged("internal error") == []
    return f"the same process stored all {headlines} headlines and sent one alert"


@contextmanager
def _small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def run(trial, kind):
    with ExitStack() as stack:
        folder, disk = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        disk.chmod(0o755)
        if trial is full_disk:
            stack.enter_context(_small_disk(disk))
        server = stack.enter_context(running_server(disk)) if kind == "postgres" else None
        world = stack.enter_context(open_world())
        install = Install(folder, world, server.url if server else f"sqlite:///{disk}/monitor.db")
        install.disk = disk
        stack.callback(install.kill_all)
        return trial(install, world, server)


if __name__ == "__main__":
    trials = {
        each.__name__.replace("_", "-"): each
        for each in (restart, full_disk, frozen, write_lock, kills, memory, slack_down)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    parser.add_argument("--database", choices=["sqlite", "postgres"])
    parser.add_argument("--kills", type=int, default=KILLS)
    options = parser.parse_args()
    KILLS = options.kills
    for name in options.trials:
        for kind in [options.database] if options.database else ["sqlite", "postgres"]:
            print(f"{name}, {kind}: {run(trials[name], kind)}", flush=True)
