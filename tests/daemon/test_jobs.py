import asyncio
import multiprocessing
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from monitor.config import load_config
from monitor.core.clock import DAY
from monitor.core.errors import MonitorError
from monitor.daemon import intake, readers, reading
from monitor.daemon.once import run_once
from monitor.demo.newsstand import as_rss
from monitor.notify import courier
from monitor.store import tables
from tests.support.clockwork import running
from tests.support.newsroom import NOON, minutes
from tests.support.stocked import on_sqlite_only
from tests.support.world import (
    CALM,
    DARK,
    SECRET_PATH,
    SHARE_RULE_ONLY,
    items,
    open_world,
    wait_until,
)

ROUND = minutes(6)


@pytest.fixture(autouse=True)
def no_pace(monkeypatch):
    monkeypatch.setattr(courier, "PACE", timedelta(0))


@pytest.fixture
def start(install):
    def start(more="", now=NOON, **settings):
        install.configure(SHARE_RULE_ONLY + more, interval="5m", **settings)
        return running(load_config(install.path), now)

    return start


def news(template, amount, published):
    return [replace(item, published=published) for item in items(template, amount)]


def reported_days(install):
    return list(map(str, install.query("SELECT last_day FROM reports ORDER BY last_day")))


def test_old_and_recent_headlines_get_events_and_a_report_waits_for_them(start, install, world):
    with start(now=NOON - 5 * DAY) as daemon:
        daemon.tick()
        world.feeds["/a"] = news(DARK, 3, NOON - 4 * DAY) + news(CALM, 2, NOON)
        daemon.tick(5 * DAY, skip=["upkeep"])
        waiting = "SELECT count(*) FROM headlines WHERE event IS NULL"
        assert (install.query(waiting), reported_days(install)) == ([3], [])
        assert daemon.health() == "the report on 2026-10-12 is overdue"
        daemon.tick()
        assert (install.query(waiting), len(reported_days(install))) == ([0], 5)
        assert daemon.health() == "ok"


@on_sqlite_only
def test_once_issues_the_reports_that_are_due(install, world):
    world.feeds["/a"] = news(CALM, 12, NOON)
    for now in (NOON, NOON + DAY, NOON + DAY):
        run_once(load_config(install.path), lambda now=now: now)
    [digest] = world.delivered()
    assert "0 of 12" in digest["text"]
    assert (install.folder / "reports" / "2026-10-13.html").exists()


@on_sqlite_only
def test_entries_that_cannot_be_read_are_counted_until_they_go(start, install, world):
    good, bad = news(CALM, 2, NOON), replace(items(CALM, 1)[0], raw_title="...")
    world.feeds["/a"] = [*good, bad]
    with start() as daemon:
        daemon.tick()
        daemon.tick(ROUND)
        shown = " ".join(install.run("status").stdout.split())
        assert "1 of its entries could not be read: the title has no words" in shown
        world.feeds["/a"] = good
        daemon.tick(ROUND)
    assert install.query("SELECT unread FROM feeds") == [0]


@pytest.mark.parametrize("ahead", [timedelta(hours=3), 30 * DAY])
def test_everything_resumes_in_one_tick_when_a_clock_that_ran_ahead_is_put_right(
    start, install, world, ahead
):
    with start(feeds="ab") as daemon:
        daemon.tick()
        world.always["/b"] = world.always[SECRET_PATH] = (503, {}, b"")
        world.feeds["/a"] = news(DARK, 20, NOON + ahead)
        for step in (ahead, ROUND, ROUND):
            daemon.tick(step)
        daemon.now = NOON + ROUND
        assert daemon.health() != "ok"

        world.always.clear()
        daemon.tick()
        assert "20 of 20" in str(world.delivered())
        assert "report" not in str(world.delivered())
        assert world.requests_to("/b")[-1].status in (200, 304)
        assert (daemon.health(), reported_days(install)) == ("ok", [])
        assert list(install.folder.glob("reports/*")) == []

        daemon.tick(DAY)
        assert reported_days(install) == ["2026-10-13"]


@on_sqlite_only
def test_a_clock_that_was_never_set_withdraws_no_report(start, install):
    with start() as daemon:
        daemon.tick()
        daemon.tick(DAY)
    with pytest.raises(MonitorError, match="has not been set"), start(now=NOON.replace(year=1970)):
        pass
    assert reported_days(install) == ["2026-10-13"]


def test_a_feed_that_a_restore_took_from_the_database_is_polled_again(start, install, world):
    with start(feeds="ab") as daemon:
        daemon.tick()
        with daemon.database.write() as connection:
            connection.execute(tables.feeds.delete().filter_by(address=f"{world.url}/b"))
        assert daemon.health() == "a feed of b is not being polled"
        world.feeds["/b"] = news(CALM, 2, NOON)
        daemon.tick()
        assert (install.stored(), daemon.health()) == (2, "ok")


@on_sqlite_only
def test_a_feed_that_asks_for_a_day_gets_it_and_is_still_called_failing_on_time(start, world):
    world.always["/b"] = (429, {"Retry-After": "86400"}, b"")
    with start(feeds="ab") as daemon:
        daemon.tick()
        daemon.tick(minutes(54))
        assert world.delivered() == []
        daemon.tick(ROUND)
    assert "feed failing" in world.delivered()[0]["text"]
    assert len(world.requests_to("/b")) == 1


@on_sqlite_only
def test_a_message_that_waits_makes_the_monitor_unhealthy(start, world):
    world.feeds["/a"], world.always[SECRET_PATH] = news(DARK, 20, NOON), (503, {}, b"")
    with start() as daemon:
        daemon.tick()
        assert daemon.health() == "ok"
        daemon.tick(minutes(16))
        assert daemon.health() == "a message has waited over 15m for delivery"


@on_sqlite_only
def test_a_host_that_hangs_delays_the_others_alerts_by_one_time_out_at_most(start, install, world):
    world.feeds["/a"] = news(DARK, 20, NOON)
    with open_world() as slow:
        slow.gates = {f"/{number}": threading.Event() for number in range(24)}
        hanging = "".join(f'[[feeds]]\noutlet = "s"\nurl = "{slow.url}{p}"\n' for p in slow.gates)
        with start(hanging, timeout="50s") as daemon:
            polling = daemon.runner.get_loop().create_task(daemon.jobs.poller.poll_due())
            daemon.runner.run(asyncio.to_thread(wait_until, install.stored))
            daemon.tick(timedelta(seconds=49))
            assert world.delivered() == []
            daemon.tick(timedelta(seconds=2))
            assert (len(world.delivered()), polling.done()) == (1, False)
            polling.cancel()


@on_sqlite_only
def test_bodies_are_taken_in_no_faster_than_they_are_stored(start, install, world, monkeypatch):
    monkeypatch.setattr(intake, "MOST_BACKLOG_BYTES", 1)
    take, overlapped = intake.Intake.take, []

    async def watched(self, *answer):
        overlapped.append(not self.is_idle)
        await take(self, *answer)

    monkeypatch.setattr(intake.Intake, "take", watched)
    world.feeds |= {f"/{name}": news(CALM, 3, NOON) for name in "abcdefgh"}
    with start(feeds="abcdefgh") as daemon:
        daemon.tick()
    assert (install.stored(), overlapped) == (24, [False] * 8)


@on_sqlite_only
def test_a_body_that_has_not_changed_is_not_read_again(start, install, world, monkeypatch):
    listed = news(CALM, 2, NOON)
    world.always["/a"] = (200, {}, as_rss(listed))
    with start() as daemon:
        daemon.tick()
        with monkeypatch.context() as patch:
            patch.delattr(intake, "read_body")
            daemon.tick(ROUND)
        assert install.query("SELECT failures FROM feeds") == [0]
        world.always["/a"] = (200, {}, as_rss(listed + news(CALM, 1, NOON)))
        daemon.tick(ROUND)
    assert install.stored() == 3


@on_sqlite_only
def test_a_large_round_is_read_by_processes_that_end_with_it(start, install, world, monkeypatch):
    monkeypatch.setattr(readers, "LARGE_QUEUE", 1)
    monkeypatch.setattr(reading, "parse_feed", None)  # Only another process can now read a body.
    world.feeds |= {"/a": news(CALM, 3, NOON), "/b": b"<!doctype html><html>Just a moment</html>"}
    with start(feeds="ab") as daemon:
        daemon.tick()
        assert multiprocessing.active_children() == []
    [error] = install.query("SELECT error FROM feeds WHERE failures > 0")
    assert (install.stored(), "web page" in error) == (3, True)


def test_a_reading_process_ends_when_its_daemon_is_killed():
    script = (
        "import asyncio, os; from monitor.daemon import readers; readers.LARGE_QUEUE = 1;"
        "pool = readers.Readers(None); print(asyncio.run(pool.run(os.getpid)), flush=True);"
        "os.kill(os.getpid(), 9)"
    )
    # The output ends only when every process that shares it has gone.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout.strip().isdigit()) == (-9, True)
