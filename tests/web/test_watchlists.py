import json
from datetime import UTC, datetime

import pytest

from monitor.alerts.watchlists import with_stored_watchlists
from monitor.config import load_config
from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.store.backup import back_up, open_backup
from monitor.store.watchlists import WatchlistChange, record_change
from tests.support.clockwork import running
from tests.support.newsroom import Newsroom, minutes
from tests.support.stocked import dashboard, on_sqlite_only

PORT, FIRE = "ميناء الشمال", "مصرع عاملين في حريق كبير في ميناء الشمال"


def send(client, old=None, action="save", **fields):
    fields = {"name": "port", "query": PORT, "person": "Sara", "action": action, **fields}
    return client.post("/watchlists/edit", params={"name": old} if old else None, data=fields)


def in_force(database, config):
    watchlists = with_stored_watchlists(database, config).watchlists
    return [(each.name, each.query, each.alert) for each in watchlists]


def test_a_watchlist_is_tried_made_changed_backed_up_and_deleted(newsroom, client, tmp_path):
    newsroom.store(Item(FIRE, published=newsroom.now), Item("افتتاح معرض", published=newsroom.now))
    tried = send(client, action="preview").text
    assert "last 30 days: 1" in tried and "حريق" in tried and "معرض" not in tried
    assert in_force(newsroom.database, newsroom.config) == []

    assert send(client).status_code == 303
    listed = client.get("/api/headlines?watchlist=port").json()["items"]
    assert [each["title"] for each in listed] == [FIRE]
    send(client, "port", name="الميناء", query="ميناء", alert="on", person="Omar")
    assert in_force(newsroom.database, newsroom.config) == [("الميناء", "ميناء", True)]
    back_up(newsroom.database, tmp_path / "backup.db")

    send(client, "الميناء", action="delete", query="(", person="Huda")
    assert in_force(newsroom.database, newsroom.config) == []
    log = client.get("/watchlists").text
    assert all(f"<bdi>{name}</bdi> · 13 Oct" in log for name in ("Sara", "Omar", "Huda"))
    with open_backup(tmp_path / "backup.db") as backup:
        assert in_force(backup, newsroom.config) == [("الميناء", "ميناء", True)]


@on_sqlite_only
@pytest.mark.parametrize(
    ("fields", "english", "arabic"),
    [
        ({"query": "(ميناء"}, "never closed", "لم يُغلق"),
        ({"query": " "}, "no word", "ليس في الاستعلام"),
        ({"name": ""}, "Give it a name", "اكتب لها اسمًا"),
        ({"name": "Roads"}, "has that name", "بهذا الاسم"),
        ({"person": ""}, "Give your name", "اكتب اسمك"),
    ],
)
def test_a_mistake_shows_beside_the_form_as_typed(newsroom, client, fields, english, arabic):
    newsroom.configure(watchlists=[{"name": "roads", "include": ["سائق"]}])
    for language, words in (("en", english), ("ar", arabic)):
        client.cookies["lang"] = language
        refused = send(client, **fields)
        assert refused.status_code == 400 and words in refused.text
        assert f'value="{fields.get("query", PORT).strip()}"' in refused.text
    assert len(in_force(newsroom.database, newsroom.config)) == 1


@on_sqlite_only
def test_the_config_s_watchlists_are_read_only_and_win_a_name(newsroom, client):
    send(client)
    configured = [{"name": name, "query": "سائق"} for name in ("roads", "port")]
    newsroom.configure(watchlists=configured)
    assert client.get("/watchlists/edit?name=roads").status_code == 404
    send(client, "roads", action="delete")
    assert {query for _, query, _ in in_force(newsroom.database, newsroom.config)} == {"سائق"}
    listing = client.get("/watchlists").text
    assert (listing.count("changed only there"), listing.count("Not in use")) == (2, 1)


@on_sqlite_only
def test_a_running_daemon_alerts_on_a_new_watchlist_in_its_next_round(install, world):
    install.configure("alerts = []", interval="5m")
    config, now = load_config(install.path), datetime.now(UTC)
    world.feeds["/a"] = [Item("افتتاح معرض الكتاب", published=now)]
    with running(config, now) as daemon:
        daemon.tick()
        with dashboard(Newsroom(daemon.database, feeds=[])) as client:
            send(client, alert="on")
        world.feeds["/a"] = [Item(FIRE, published=now + minutes(4))]
        daemon.tick(minutes(5))
    assert install.query("SELECT subject FROM outbox") == ["port firing"]


@on_sqlite_only
def test_commands_know_a_stored_watchlist(install, newsroom):
    newsroom.now = datetime.now(UTC) - 3 * DAY
    newsroom.store(Item(FIRE, published=newsroom.now))
    with newsroom.database.write() as connection:
        record_change(connection, WatchlistChange("port", PORT, True, "Sara", newsroom.now))
    install.run("silence", "add", "--rule", "port")
    install.run("backtest", "--rule", "port")
    install.run("prune", "--older-than", "1d")
    day = newsroom.now.astimezone(newsroom.config.timezone).date()
    install.run("report", "--date", day, "--out", file := install.folder / "report.json")
    (counted,) = json.loads(file.read_bytes())["watchlists"]
    assert (counted["name"], counted["figure"]["total"]) == ("port", 1)
