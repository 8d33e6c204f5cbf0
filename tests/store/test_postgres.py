import getpass
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from monitor.core.clock import DAY
from monitor.core.errors import StoreError
from monitor.store import write_lock
from monitor.store.database import open_database
from monitor.store.episodes import add_silence
from monitor.store.rows import insert_many
from monitor.store.tables import reports
from tests.support.newsroom import NOON, Newsroom
from tests.support.postgres import free_port
from tests.support.world import wait_until


def write_something(database):
    with database.write() as connection:
        return add_silence(connection, None, None, "", NOON, NOON + DAY)


@pytest.fixture
def impatient(postgres_url, monkeypatch):
    with open_database(postgres_url) as database:
        monkeypatch.setattr(write_lock, "PATIENCE_SECONDS", 2)
        yield database


@pytest.mark.parametrize("long", [False, True])
def test_a_writer_that_freezes_loses_the_lock_and_its_work(impatient, long):
    with pytest.raises(StoreError), impatient.write(long=long) as frozen:
        add_silence(frozen, None, None, "", NOON, NOON + DAY)
        assert write_something(impatient) == 1
    assert write_something(impatient) == 2


@pytest.mark.parametrize("long", [False, True])
def test_a_writer_that_freezes_while_copying_rows_loses_the_lock(impatient, long):
    written = []

    class Freezing(dict):
        def items(self):
            written.append(write_something(impatient))
            return super().items()

    row = {"first_day": NOON.date(), "last_day": NOON.date(), "issued": NOON}
    with pytest.raises(StoreError), impatient.write(long=long) as frozen:
        insert_many(frozen, reports, [{**row, "content": Freezing(headlines=1)}])
    assert written == [1]
    assert write_something(impatient) == 2


def test_a_long_writer_that_keeps_working_keeps_the_lock(impatient):
    with ThreadPoolExecutor(1) as pool:
        with impatient.write(long=True) as connection:
            waiting = pool.submit(write_something, impatient)
            connection.exec_driver_sql("SELECT pg_sleep(4)")
            add_silence(connection, None, None, "", NOON, NOON + DAY)
        assert waiting.result() == 2


@pytest.fixture
def pooled_url(postgres_url):
    """The database behind PgBouncer in transaction mode, with one server connection for all."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        pytest.skip("PgBouncer is not installed")
    url, port = make_url(postgres_url), free_port()
    password = f"password={url.password}" if url.password else ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (settings := Path(folder) / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={url.host} port={url.port} user={url.username} {password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        user = "nobody" if os.geteuid() == 0 else getpass.getuser()  # It refuses to run as root.
        with subprocess.Popen([program, "-q", "-u", user, settings]) as bouncer:
            pooled = url.set(port=port).render_as_string(hide_password=False)
            try:
                wait_until(lambda: answers(pooled))
                yield pooled
            finally:
                bouncer.kill()


def answers(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


@pytest.mark.parametrize("route", ["postgres_url", "pooled_url"])
def test_neither_a_pooler_nor_the_servers_date_style_matters(postgres_url, route, request):
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"ALTER DATABASE {make_url(postgres_url).database} SET DateStyle = German")
    for _ in range(2):
        with open_database(request.getfixturevalue(route)) as database:
            newsroom = Newsroom(database)
            for _ in range(8):
                newsroom.publish(1, 0)
            assert [headline.published for headline in newsroom.headlines()] == [NOON] * 8
