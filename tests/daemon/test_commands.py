import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from monitor.core.clock import DAY, utc_now
from tests.support.world import CALM, COMMAND, DARK, SECRET_PATH, SHARE_RULE_ONLY, items

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def test_feeds_in_emotions_stored_slack_alerted_once(install, world):
    install.configure(SHARE_RULE_ONLY, feeds="abc", interval="5m")
    world.feeds["/a"], world.feeds["/b"] = items(CALM, 10), items(DARK, 20)
    world.always["/c"] = (403, {}, b"")
    outputs = [install.run("run", "--once") for _ in range(2)]

    exported = [json.loads(line) for line in install.run("export").stdout.splitlines()]
    assert sorted(row["emotion"] for row in exported) == ["neutral"] * 10 + ["sadness"] * 20
    [message] = world.delivered()
    assert "20 of 30" in message["text"] and "Not answering" in str(message)
    assert [request.status for request in world.requests_to("/a")] == [200, 304]
    assert any(json.loads(line)["event"] == "alert" for line in outputs[0].stderr.splitlines())

    outputs.append(install.run("status"))
    for fact in ("HTTP 403", "67% (20 of 30 stories)", "not answering: c", "firing, critical"):
        assert fact in outputs[-1].stdout
    assert not any("very-secret" in each.stdout + each.stderr for each in outputs)


@sqlite_only
def test_once_fails_only_when_every_feed_does(install, world):
    world.feeds["/a"] = b"<!doctype html><html><title>Just a moment</title></html>"
    assert "every feed failed" in install.run("run", "--once", succeeds=False).stderr


@sqlite_only
def test_a_new_item_sharing_a_guid_with_an_unchanged_one_is_no_retitling(install, world):
    for item in items(CALM, 2):
        world.feeds["/a"].append(replace(item, url=None, guid="same"))
        install.run("run", "--once")
    assert install.stored() == 2


@sqlite_only
def test_a_permanent_failure_shows_in_status(install, world):
    world.feeds["/a"] = items(DARK, 20)
    world.always[SECRET_PATH] = (404, {}, b"no_service")
    install.run("run", "--once")
    assert "HTTP 404 no_service" in install.run("status").stdout


@sqlite_only
def test_check_tries_everything_and_notify_sends_a_message(install, world):
    install.configure(feeds="ab")
    world.feeds["/a"], world.always["/b"] = items(CALM, 3), (404, {}, b"")
    lines = install.run("check", "--notify", succeeds=False).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["ok"] * 5 + ["FAILED", "ok"]
    assert (len(world.delivered()), install.stored()) == (1, 0)


@sqlite_only
def test_silences_are_added_listed_and_ended(install):
    assert (
        "negative-share"
        in install.run("silence", "add", "--rule", "negative", succeeds=False).stderr
    )
    install.run("silence", "add", "--for", "1h", "--reason", "[red]election\x1b[2J")
    assert "[red]election [2J" in install.run("silence", "list").stdout
    install.run("silence", "end", "1")
    assert "Silences: none" in install.run("silence", "list").stdout


@sqlite_only
def test_history_is_replayed_backed_up_restored_and_pruned(install, world, tmp_path):
    world.feeds["/a"] = [
        replace(each, published=each.published - 2 * DAY) for each in items(DARK, 20)
    ]
    install.run("run", "--once")
    lines = install.run("backtest", "--format", "jsonl").stdout.splitlines()
    first = json.loads(lines[0])
    assert first.keys() >= {"at", "rule", "kind", "change", "title", "url"}
    assert first["title"] in install.run("backtest").stdout
    assert "warning = " in install.run("backtest", "--suggest", "1").stdout
    assert install.run("reclassify").stdout.startswith("0 headlines")
    install.run("backup", "saved.db")
    install.run("backup", "nightly/")
    assert len(list((tmp_path / "nightly").glob("monitor-*.db"))) == 1
    assert "at least" in install.run("prune", "--older-than", "6m", succeeds=False).stderr
    assert install.run("prune", "--older-than", "1d").stdout.startswith("20 headlines")
    assert (
        "Pruned headlines"
        in install.run(
            "report", "--from", utc_now().date() - 4 * DAY, "--to", utc_now().date()
        ).stdout
    )
    install.database_url = f"sqlite:///{tmp_path}/restored.db"
    install.configure()
    install.run("copy", "--from", "saved.db")
    assert len(install.run("export").stdout.splitlines()) == 20


@sqlite_only
def test_init_writes_a_config_and_never_overwrites_one(install):
    assert "already exists" in install.run("init", succeeds=False).stderr
    install.path.unlink()
    install.run("init")
    assert "Al-Riyadh" in install.run("status").stdout


def test_the_demo_shows_the_whole_path_and_leaves_nothing_behind(tmp_path):
    shown = subprocess.check_output([*COMMAND, "demo"], cwd=tmp_path, text=True, timeout=120)
    for fact in ("stores 30 headlines", "HTTP 403", "stores 0 more", "8 headlines · 4 outlets"):
        assert fact in shown
    message = shown.partition("Messages that Slack has received: 1\n")[2]
    assert "المرجان" in message.splitlines()[0]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("module", "forbidden"),
    [
        ("monitor.cli", {"numpy", "sqlalchemy", "pydantic", "httpx"}),
        ("monitor.daemon.service, monitor.web.server", {"torch", "sklearn", "alembic"}),
    ],
)
def test_commands_import_only_what_they_need(module, forbidden):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert forbidden.isdisjoint(loaded)


def test_the_systemd_unit_is_valid_and_hardened():
    unit = Path(__file__).parents[2] / "deploy" / "news-monitor.service"
    try:
        verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True)
    except FileNotFoundError:
        pytest.skip("systemd is not installed")
    assert verified.returncode == 0 and unit.name.encode() not in verified.stderr
    scoring = ["systemd-analyze", "security", "--offline=true", "--threshold=20", unit]
    assert subprocess.run(scoring, capture_output=True).returncode == 0
