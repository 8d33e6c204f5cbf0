"""What release 0.1.0 stored opens whole.

The files in released/ were written by that release's own commands: it imported archive.csv, pruned
one headline, polled coast.xml and hill.xml, raised two alerts and issued a report. The JSON webhook
was down throughout. The archive and the config spell one outlet in two ways.
"""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from filelock import FileLock
from sqlalchemy import MetaData, Table, create_engine, select

from monitor.config import load_config
from monitor.core.clock import Days
from monitor.reports.build import issued_report
from monitor.reports.render import FORMATS, render_report
from monitor.store.database import Database, migrate, open_database, stored_version
from monitor.store.headlines import count_headlines
from tests.support.newsroom import Newsroom, minutes
from tests.support.stocked import on_sqlite_only

RELEASED = Path(__file__).parent / "released"
COAST, COAST_IN_ARCHIVE = "أخبار الساحل", "اخبار الساحل"
SLACK_HOOK, JSON_HOOK = "http://hooks.example/slack", "http://hooks.example/json"
# The time since the files were made would otherwise bring reports and alerts of silent feeds.
QUIET_SINCE_THEN = 'reports = {enabled = false}\nhealth = {silent_after = "30000d"}\n'
EXPORTED = [json.loads(line) for line in (RELEASED / "export.jsonl").read_bytes().splitlines()]
MADE_AT = max(datetime.fromisoformat(record["first_seen"]) for record in EXPORTED)


@pytest.fixture
def backup(tmp_path):
    file = tmp_path / "backup.db"
    file.write_bytes(gzip.decompress((RELEASED / "backup.db.gz").read_bytes()))
    return file


@pytest.fixture
def configured(install, world, monkeypatch):
    """The released config. Its made-up hosts are reached through the loopback server as a proxy."""
    text = (RELEASED / "config.toml").read_text(encoding="utf-8")
    text = text.replace("sqlite:///monitor.db", install.database_url)
    install.path.write_text(QUIET_SINCE_THEN + text, encoding="utf-8")
    monkeypatch.setenv("http_proxy", world.url)
    world.feeds["http://coast.example/rss"] = (RELEASED / "coast.xml").read_bytes()
    world.feeds["http://hill.example/rss?key=1"] = (RELEASED / "hill.xml").read_bytes()
    world.always["http://gate.example/rss"] = (403, {}, b"")
    return install


@pytest.fixture
def released(configured, backup):
    """The configured database, as the release left it."""
    database = Database(configured.database_url)
    if database.file:
        shutil.copy(backup, database.file)
    else:
        with database.write() as target, reflected(backup) as (source, tables):
            migrate(target, "0001")
            for table in tables:
                if rows := [as_written(row) for row in source.execute(select(table))]:
                    target.execute(
                        Table(table.name, MetaData(), autoload_with=target).insert(), rows
                    )
    database.close()
    return configured


@contextmanager
def reflected(file):
    engine, schema = create_engine(f"sqlite:///{file}"), MetaData()
    schema.reflect(engine, only=lambda name, _: not name.startswith(("headline_words", "alembic")))
    with engine.connect() as connection:
        yield connection, schema.sorted_tables
    engine.dispose()


def as_written(row):
    return {
        name: value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
        for name, value in row._asdict().items()
    }


def assert_everything_is_exported(install):
    now = [json.loads(line) for line in install.run("export").stdout.splitlines()]
    assert all(record.pop("event") for record in now)
    assert all((record.pop("gravity") is None) == (record["emotion"] is None) for record in now)
    spelt = {COAST_IN_ARCHIVE: COAST}
    assert now == [old | {"outlet": spelt.get(old["outlet"], old["outlet"])} for old in EXPORTED]


def test_a_database_opens_whole_and_its_history_gets_events(released):
    assert_everything_is_exported(released)
    assert (
        len(set(released.query("SELECT event FROM headlines WHERE title LIKE '%%مستودع%%'"))) == 1
    )
    assert "refuses us" in released.run("silence", "list").stdout
    with open_database(released.database_url) as database, database.read() as connection:
        report = issued_report(connection, Days(MADE_AT.date(), MADE_AT.date()))
    assert len(report.alerts) == 2
    for extension in FORMATS:
        assert "انقلاب حافلة" in render_report(report, extension, "ar").decode()


def test_the_next_poll_stores_nothing_twice_and_sends_only_what_was_waiting(released, world):
    released.run("run", "--once")
    assert released.stored() == 30
    assert released.query("SELECT count(*) FROM headlines WHERE event IS NULL") == [0]
    sent = [(m["type"], m.get("rule"), m.get("change")) for m in world.delivered(JSON_HOOK)]
    assert sent[:3] == [
        ("alert", "negative-share", "firing"),
        ("alert", "widely-carried", "firing"),
        ("report", None, None),
    ]
    # The headlines have since left the rules' windows, which may end an alert but begins none.
    assert {change for _, _, change in sent[3:]} <= {"resolved"}
    assert len(world.delivered(SLACK_HOOK)) == 1 + len(sent[3:])
    assert released.run("import", RELEASED / "archive.csv").stdout.startswith("0 new, 5 already")


def test_messages_already_worded_for_slack_are_sent_once(released, world):
    with closing(Database(released.database_url)) as database, database.write() as connection:
        connection.exec_driver_sql("UPDATE outbox SET state = 'waiting'")
        worded = "SELECT subject FROM outbox WHERE CAST(payload AS TEXT) LIKE '%%blocks%%'"
        subjects = connection.exec_driver_sql(f"{worded} ORDER BY id").scalars().all()
    for _ in range(2):
        released.run("run", "--once")
    texts = [body["text"] for body in world.delivered(SLACK_HOOK) if "✅" not in body["text"]]
    assert len(texts) == len(subjects) > 1
    for subject, text in zip(subjects, texts, strict=True):
        assert subject.startswith("report") or subject.split()[0] in text
    assert released.query("SELECT count(*) FROM outbox WHERE state != 'sent'") == [0]


def test_open_alerts_are_not_raised_again(released):
    with open_database(released.database_url) as database:
        newsroom = Newsroom(database)
        newsroom.config, newsroom.now = load_config(released.path), MADE_AT
        newsroom.find_events()
        assert newsroom.changes(minutes(1)) == []


@on_sqlite_only
def test_stored_labels_take_their_present_meaning_and_the_rules_see_no_change(released):
    with closing(sqlite3.connect(Database(released.database_url).file)) as old, old:
        old.execute("DELETE FROM labels")
        old.execute("UPDATE headlines SET emotion = model_emotion")
        first_copy = "SELECT min(id), story FROM headlines GROUP BY story HAVING count(*) > 1"
        copied, story = old.execute(first_copy).fetchone()
        others = "SELECT id FROM headlines WHERE story != ? AND live_emotion != 'disgust'"
        (audited,), (retitled,) = old.execute(others, [story]).fetchmany(2)
        for headline, title, audit in (
            (copied, None, 0),
            (audited, None, 1),
            (retitled, "قديم", 0),
        ):
            old.execute(
                "INSERT INTO labels SELECT id, 'Huda', 'disgust', coalesce(?, title), ?, first_seen"
                " FROM headlines WHERE id = ?",
                [title, audit, headline],
            )
            old.execute("UPDATE headlines SET emotion = 'disgust' WHERE id = ?", [headline])
        live = [row[0] for row in old.execute("SELECT live_emotion FROM headlines ORDER BY id")]
    with open_database(released.database_url) as database:
        stored = Newsroom(database).headlines()
    assert [each.emotion for each in stored] == [
        "disgust" if each.story == story else each.model_emotion for each in stored
    ]
    assert [each.live_emotion for each in stored] == live
    assert released.query("SELECT count(*) FROM labels") == [3]


def test_taking_a_backup_leaves_the_way_back_to_the_release(released, tmp_path):
    is_sqlite, file = released.database_url.startswith("sqlite"), tmp_path / "before.db"
    done = released.run("backup", file, succeeds=is_sqlite)
    with closing(Database(released.database_url)) as database, database.read() as connection:
        assert stored_version(connection) == "0001"
    if is_sqlite:
        with closing(Database(f"sqlite:///{file}")) as saved, saved.read() as connection:
            assert (stored_version(connection), count_headlines(connection)) == ("0001", 30)
    else:
        assert "pg_dump" in done.stderr and not file.exists()


def test_nothing_is_migrated_under_a_running_daemon_of_the_release(released):
    url = released.database_url
    if url.startswith("sqlite"):
        old_daemon = FileLock(f"{url.removeprefix('sqlite:///')}.lock")
    else:
        old_daemon = psycopg.connect(url, application_name="news-monitor")
    with old_daemon:
        assert "older release is still using" in released.run("status", succeeds=False).stderr
        with closing(Database(url)) as database, database.read() as connection:
            assert stored_version(connection) == "0001"
    assert_everything_is_exported(released)


def test_a_database_that_was_never_used_gives_no_backup(configured):
    assert "no database" in configured.run("backup", "empty.db", succeeds=False).stderr


def test_a_backup_is_restored_and_left_as_it_was(configured, backup):
    before = backup.read_bytes()
    backup.chmod(0o400)
    configured.run("copy", "--from", backup)
    assert_everything_is_exported(configured)
    assert configured.run("export", "--term", "الكورنيش").stdout.count("\n") == 1
    assert (backup.read_bytes(), len(list(backup.parent.glob("backup.db*")))) == (before, 1)


@on_sqlite_only
@pytest.mark.parametrize("name", ["export.jsonl", "export.csv"])
def test_an_export_imports_whole(configured, name):
    configured.run("import", RELEASED / name)
    assert_everything_is_exported(configured)
