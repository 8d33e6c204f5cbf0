import os
import uuid

import psycopg
import pytest
from hypothesis import settings
from sqlalchemy import make_url

from monitor.config import Config
from monitor.emotion.classifier import Classifier
from monitor.store.database import open_database
from tests.support.newsroom import Newsroom
from tests.support.postgres import find_programs, running_server
from tests.support.world import Install, open_world

# On a busy machine torch's threads wait for each other, and a tiny model takes minutes.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in ("SLACK_WEBHOOK_URL", "NEWS_MONITOR_CONFIG", "NOTIFY_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(scope="session")
def postgres_server_url():
    if url := os.environ.get("TEST_POSTGRES_URL"):
        yield url
    elif find_programs():
        with running_server() as server:
            yield server.url
    else:
        pytest.skip("Postgres is not installed and TEST_POSTGRES_URL is not set")


@pytest.fixture
def postgres_url(postgres_server_url):
    """An empty Postgres database."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield make_url(postgres_server_url).set(database=name).render_as_string(hide_password=False)
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'monitor.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def database(database_url):
    with open_database(database_url) as opened:
        yield opened


@pytest.fixture
def config(database_url, tmp_path):
    return Config.model_validate({"database": database_url}, context={"folder": tmp_path})


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


@pytest.fixture
def newsroom(database):
    return Newsroom(database)


@pytest.fixture
def world():
    with open_world() as opened:
        yield opened


@pytest.fixture
def install(tmp_path, world, database_url):
    installed = Install(tmp_path, world, database_url)
    yield installed
    installed.kill_all()
