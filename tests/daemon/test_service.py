import signal
import socket
import threading
from pathlib import Path

import httpx
import pytest

from tests.support.world import CALM, DARK, SECRET_PATH, SHARE_RULE_ONLY, items, wait_until

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
postgres_only = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


def test_a_burst_sends_one_message_and_a_restart_adds_nothing(install, world):
    world.feeds["/a"] = items(CALM, 10)
    daemon = install.start()
    install.wait_for_polls()
    world.feeds["/a"] += items(DARK, 30)
    wait_until(world.delivered)
    daemon.terminate()
    assert daemon.wait(30) == 0
    install.start()
    install.wait_for_polls()
    assert (install.stored(), len(world.delivered())) == (40, 1)
    assert install.logged("internal error") == []


@sqlite_only
def test_a_hanging_feed_holds_up_the_rules_but_no_other_feed_and_no_exit(install, world):
    install.configure(feeds="ab", timeout="50s")
    world.feeds["/a"], world.feeds["/b"] = items(DARK, 20), items(CALM, 60)
    world.gates["/b"] = threading.Event()
    daemon = install.start()
    install.wait_for_polls(4)
    assert (install.stored(), world.delivered()) == (20, [])
    daemon.terminate()
    assert daemon.wait(30) == 0
    assert install.logged("stopped")
    assert "Traceback" not in install.log_path.read_text()


@sqlite_only
def test_a_feed_that_asks_for_a_pause_gets_it(install, world):
    install.configure(feeds="ab")
    world.always["/b"] = (429, {"Retry-After": "3600"}, b"")
    install.start()
    install.wait_for_polls(5)
    assert len(world.requests_to("/b")) == 1


@sqlite_only
def test_sighup_reloads_and_a_bad_config_leaves_the_old_one_running(install, world):
    daemon = install.start()
    install.wait_for_polls(1)
    install.configure("nonsense = 1")
    daemon.send_signal(signal.SIGHUP)
    wait_until(lambda: install.logged("reload refused; the old config stays in use"))
    install.wait_for_polls()
    install.configure(feeds="ab")
    daemon.send_signal(signal.SIGHUP)
    install.wait_for_polls(path="/b")
    daemon.terminate()
    assert daemon.wait(30) == 0
    assert "Traceback" not in install.log_path.read_text()


@sqlite_only
def test_signals_are_heard_while_the_start_waits_for_the_write_lock(install, database):
    with database.write():
        daemon = install.start()
        wait_until(Path(f"{database.file}.lock").exists)
        daemon.send_signal(signal.SIGHUP)
        daemon.terminate()
        assert daemon.wait(30) == 0
    assert install.logged("running") == []


@sqlite_only
def test_sighup_is_survived_while_the_command_is_still_loading(install):
    daemon = install.start()
    # `run` imports this long before the daemon exists.
    wait_until(lambda: "pydantic" in Path(f"/proc/{daemon.pid}/maps").read_text())
    daemon.send_signal(signal.SIGHUP)
    install.wait_for_polls(1)


@sqlite_only
def test_systemd_hears_ready_watchdog_reloading_and_stopping(install):
    name = f"news-monitor-test-{install.world.server_port}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(60)

        def hear(expected):
            return wait_until(lambda: systemd.recv(200).startswith(expected))

        daemon = install.start(NOTIFY_SOCKET=f"@{name}", WATCHDOG_USEC="400000")
        hear(b"READY=1")
        hear(b"WATCHDOG=1")
        daemon.send_signal(signal.SIGHUP)
        hear(b"RELOADING=1\nMONOTONIC_USEC=")
        hear(b"READY=1")
        daemon.terminate()
        hear(b"STOPPING=1")
    assert daemon.wait(30) == 0


@sqlite_only
def test_health_metrics_and_the_heartbeat_follow_the_feeds(install, world):
    install.configure(f'health.heartbeat_url = "{world.url}/beat"', web=True)
    world.feeds["/a"] = items(DARK, 5) + items(CALM, 15)
    install.start()
    wait_until(lambda: world.requests_to("/beat"))
    url = install.logged("dashboard is open")[0]["url"]
    assert httpx.get(f"{url}/healthz").status_code == 200
    assert (
        'news_monitor_share{outlet="",rule="negative-share"} 0.25'
        in httpx.get(f"{url}/metrics").text
    )

    world.always["/a"] = (500, {}, b"")
    install.wait_for_polls(2)
    beats = len(world.requests_to("/beat"))
    install.wait_for_polls(1)
    assert httpx.get(f"{url}/healthz").status_code == 503
    assert len(world.requests_to("/beat")) == beats


@sqlite_only
def test_a_second_daemon_on_one_sqlite_file_is_refused(install):
    install.start()
    install.wait_for_polls(1)
    assert "already running" in install.run("run", succeeds=False).stderr


@sqlite_only
def test_an_alert_raised_while_slack_is_down_survives_a_kill(install, world):
    world.always[SECRET_PATH] = (503, {}, b"")
    world.feeds["/a"] = items(DARK, 20)
    install.start()
    wait_until(lambda: install.logged("message will be retried"))
    install.kill_all()
    del world.always[SECRET_PATH]
    install.start()
    assert len(wait_until(world.delivered)) == 1


@postgres_only
def test_daemons_on_one_postgres_alert_once_and_take_over_from_a_dead_one(install, world):
    install.configure(SHARE_RULE_ONLY, feeds="abcd", timeout="2s")
    first, _ = install.start(), install.start()
    wait_until(lambda: len(install.logged("running")) == 2)
    world.feeds["/a"] += items(DARK, 20)
    wait_until(lambda: install.logged("message delivered"))
    first.kill()
    world.feeds["/b"] += items(CALM, 60)
    wait_until(lambda: len(world.delivered()) == 2)
    install.wait_for_polls()
    assert ["Resolved" in message["text"] for message in world.delivered()] == [False, True]
    assert install.stored() == 80
