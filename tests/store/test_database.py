import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select

from monitor.core.clock import DAY, local_day
from monitor.core.errors import InputError, StoreError
from monitor.core.item import Item
from monitor.core.query import Words
from monitor.core.resources import MIGRATIONS, SQLITE_PREFIX
from monitor.core.selection import EVERYTHING, Scope
from monitor.query.reading import read_query
from monitor.store import tallies
from monitor.store.backup import PARTIAL_PREFIX, back_up, copy_all, open_backup
from monitor.store.database import open_database
from monitor.store.episodes import active_silences, add_silence
from monitor.store.labels import add_label, training_labels
from monitor.store.pruning import prune
from monitor.store.tables import SCHEMA_VERSION, headline_words, metadata
from monitor.store.tallies import cache_tallies, daily_tallies
from tests.support.newsroom import NOON, Newsroom
from tests.support.postgres import free_port


def everything(database):
    with database.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in [*metadata.sorted_tables, headline_words]
        }


def sad_of_total(newsroom, scope=EVERYTHING):
    zone = newsroom.config.timezone
    day = local_day(NOON, zone)
    with newsroom.database.read() as connection:
        counted = daily_tallies(connection, scope, day, day, zone)[day].overall
    return counted.count(["sadness"]), counted.total


def test_the_migrations_build_the_declared_schema(database):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_VERSION
    options = {"include_name": lambda name, *_: not (name or "").startswith("headline_words")}
    with database.read() as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )


def test_a_database_from_a_newer_release_is_refused_untouched(database, database_url):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer release"), open_database(database_url):
        pass
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT * FROM alembic_version").all() == [("9999",)]


def test_processes_starting_together_migrate_once_and_write_in_turn(database_url):
    def start(_):
        with open_database(database_url) as database, database.write() as connection:
            return add_silence(connection, None, None, "", NOON, NOON + DAY)

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(start, range(4))) == [1, 2, 3, 4]


def test_a_time_with_an_offset_keeps_its_instant(database):
    ends = NOON.astimezone(timezone(timedelta(hours=3)))
    with database.write() as connection:
        add_silence(connection, None, None, "", NOON - DAY, ends)
        assert active_silences(connection, NOON - DAY)[0].ends == NOON


@pytest.mark.parametrize(
    "form", ["u:hunter2@{}/db", "u@{}/db?password=hunter2", "u:a@hunter2@{}/db"]
)
def test_no_error_shows_the_database_password(form):
    url = "postgresql://" + form.format(f"127.0.0.1:{free_port()}")
    with pytest.raises(StoreError) as refusal, open_database(url):
        pass
    assert "hunter2" not in str(refusal.value)


def test_cached_days_follow_late_arrivals_and_corrections(newsroom):
    newsroom.publish(1, 3)
    cache_tallies(
        newsroom.database, newsroom.config.counted_scopes, newsroom.config.timezone, NOON + 2 * DAY
    )
    newsroom.publish(1, 0)
    assert sad_of_total(newsroom) == (2, 5)
    cache_tallies(
        newsroom.database, newsroom.config.counted_scopes, newsroom.config.timezone, NOON + 2 * DAY
    )
    with newsroom.database.write() as connection:
        add_label(connection, 1, "Huda", "sadness", NOON)
    assert sad_of_total(newsroom) == (3, 5)


def test_peoples_majority_wins_and_audited_stories_are_never_trained_on(newsroom):
    newsroom.publish(0, 2)
    newsroom.store(Item(newsroom.titles()[1], published=NOON), outlet="B")
    with newsroom.database.write() as connection:
        for place, emotion in enumerate(["fear", "fear", "anger"]):
            add_label(connection, 1, f"person {place}", emotion, NOON + place * DAY)
        add_label(connection, 2, "Huda", "anger", NOON, audit=True)
        add_label(connection, 3, "Huda", "anger", NOON)
        assert training_labels(connection) == [(newsroom.titles()[0], "fear")]


def test_a_backup_restores_whole_into_either_kind_of_database(
    newsroom, tmp_path, postgres_server_url, request
):
    newsroom.publish(20, 0, about="بجدة")
    newsroom.notices()
    before = everything(newsroom.database)
    back_up(newsroom.database, tmp_path / "backup.db")
    with pytest.raises(InputError, match="already exists"):
        back_up(newsroom.database, tmp_path / "backup.db")

    other = (
        request.getfixturevalue("postgres_url")
        if newsroom.database.file
        else f"{SQLITE_PREFIX}{tmp_path}/new.db"
    )
    with (
        open_database(f"{SQLITE_PREFIX}{tmp_path}/backup.db") as backup,
        open_database(other) as target,
    ):
        copy_all(backup, target)
        assert everything(target) == before
        with pytest.raises(InputError, match="not empty"):
            copy_all(backup, target)
        moved = Newsroom(target)
        moved.publish(0, 1)
        assert sad_of_total(moved, Scope(query=Words("جدة"))) == (20, 20)
        assert moved.changes() == []


def test_pruning_keeps_trends_and_peoples_labels_and_nothing_comes_back(newsroom):
    watched = Scope(query=read_query('"ميناء جدة" -مسلسل'))
    titles = ["مصرع عامل بميناء جدة", "مسلسل عن ميناء جدة", "افتتاح معرض", "توقيع اتفاق"]
    old = [Item(title, f"https://a.example/{n}", published=NOON) for n, title in enumerate(titles)]
    newsroom.store(*old)
    with newsroom.database.write() as connection:
        add_label(connection, 4, "Huda", "happiness", NOON)
    assert sum(prune(newsroom.database, NOON + DAY, [watched])) == 3
    assert newsroom.store(*old).new == []
    assert newsroom.titles() == ["", "", "", titles[3]]
    assert (sad_of_total(newsroom), sad_of_total(newsroom, watched)) == ((1, 4), (1, 1))
    assert "عامل" not in str(everything(newsroom.database))


def test_a_backup_clears_away_what_a_killed_one_left(database, tmp_path):
    (abandoned := tmp_path / "saved" / f"{PARTIAL_PREFIX}x").mkdir(parents=True)
    (abandoned / "partial.db").write_bytes(b"half")
    back_up(database, tmp_path / "saved" / "new.db")
    assert [path.name for path in (tmp_path / "saved").iterdir()] == ["new.db"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_an_empty_foreign_or_damaged_file_is_not_restored(newsroom, tmp_path):
    newsroom.publish(300, 0)
    back_up(newsroom.database, file := tmp_path / "backup.db")
    whole = file.read_bytes()
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE alembic_version AS SELECT '0001' AS version_num")
    middle = len(whole) // 2 // 4096 * 4096
    damaged = whole[:middle] + bytes(8192) + whole[middle + 8192 :]
    for content in (
        b"",
        b"title,date",
        (tmp_path / "other.db").read_bytes(),
        damaged,
        whole[:middle],
    ):
        file.write_bytes(content)
        with pytest.raises(InputError, match=r"backup\.db"), open_backup(file):
            pass
        assert file.read_bytes() == content


def test_a_count_that_a_late_headline_outdates_is_not_cached(newsroom, monkeypatch):
    newsroom.publish(1, 3)
    count = tallies.tally

    def count_and_be_overtaken(*arguments):
        monkeypatch.setattr(tallies, "tally", count)
        found = count(*arguments)
        newsroom.publish(1, 0)
        return found

    monkeypatch.setattr(tallies, "tally", count_and_be_overtaken)
    cache_tallies(newsroom.database, [EVERYTHING], newsroom.config.timezone, NOON + 2 * DAY)
    assert sad_of_total(newsroom) == (2, 5)
