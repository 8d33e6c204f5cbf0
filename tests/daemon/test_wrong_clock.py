from dataclasses import replace

import pytest

from monitor.config import load_config
from monitor.core.clock import DAY
from monitor.store.episodes import active_silences, add_silence
from monitor.store.history import first_run
from monitor.store.listing import by_ids
from monitor.store.reports import issued_days
from tests.support.clockwork import running
from tests.support.newsroom import NOON, minutes
from tests.support.world import CALM, DARK, SHARE_RULE_ONLY, items


@pytest.fixture
def daemon(install):
    install.configure(SHARE_RULE_ONLY + "reports = {webhooks = []}", feeds="ab", interval="12h")
    with running(load_config(install.path), NOON) as started:
        started.tick()
        yield started


def live_until(moment, daemon, world, step=0 * DAY):
    """One round, with a dated and an undated headline, on a clock that is wrong by `step`."""
    world.feeds["/a"] += [replace(item, published=moment) for item in items(CALM, 1)]
    world.feeds["/b"] += items(CALM, 1, dated=False)
    daemon.now = moment + step
    daemon.tick()


def read(daemon, query, *arguments):
    with daemon.database.read() as connection:
        return query(connection, *arguments)


def silence(daemon):
    with daemon.database.write() as connection:
        add_silence(connection, None, None, "", daemon.now, daemon.now + minutes(30))


def test_nothing_keeps_a_time_from_a_clock_that_was_ahead(daemon, world, install):
    for days in (1, 2):
        live_until(NOON + days * DAY, daemon, world, 5 * DAY)
    silence(daemon)
    daemon.tick(-5 * DAY)

    now, stored = daemon.now, read(daemon, by_ids, range(1, 5)).values()
    assert {each.first_seen for each in stored} == {now}
    assert sorted((each.outlet, each.published, each.precision) for each in stored) == [
        ("a", NOON + DAY, "time"),
        ("a", NOON + 2 * DAY, "time"),
        ("b", now, "unknown"),
        ("b", now, "unknown"),
    ]
    assert [each.ends for each in read(daemon, active_silences, now)] == [now + minutes(30)]
    assert read(daemon, issued_days)[0].last == (now - DAY).date()
    # This one had been issued before the day's headline was published.
    report = (install.folder / "reports" / f"{(now - DAY).date()}.json").read_text("utf-8")
    assert f"{now:%Y-%m-%dT%H}" in report


@pytest.mark.parametrize("behind", [2 * DAY, 200 * DAY])
def test_a_clock_that_is_behind_rewrites_no_history(daemon, world, behind):
    for days in (1, 2, 3):
        live_until(NOON + days * DAY, daemon, world)
    silence(daemon)
    history = read(daemon, by_ids, range(1, 7)), read(daemon, issued_days)
    daemon.tick(-behind)
    assert (daemon.health(), read(daemon, active_silences, daemon.now)) == ("ok", [])
    daemon.tick(behind)
    assert (read(daemon, by_ids, range(1, 7)), read(daemon, issued_days)) == history
    assert read(daemon, first_run) == NOON


def test_a_clock_that_is_behind_tells_new_news_and_not_the_old_again(daemon, world):
    def firings():
        return [each["text"] for each in world.delivered() if "20 of 20" in each["text"]]

    world.feeds["/a"] = [replace(item, published=NOON + DAY) for item in items(DARK, 20)]
    daemon.tick(DAY)
    told = firings()
    world.feeds["/a"] = [replace(item, published=NOON + 2 * DAY) for item in items(CALM, 20)]
    daemon.tick(DAY)
    daemon.tick(-DAY)
    assert told and firings() == told

    world.feeds["/b"] = items("مقتل {} جنديا في قصف على معسكر", 20, dated=False)
    daemon.tick(DAY / 2)
    assert len(firings()) > len(told)
