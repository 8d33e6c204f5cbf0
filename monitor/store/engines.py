"""Connecting to SQLite and to Postgres."""

import json
import sqlite3
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from monitor.core.errors import StoreError
from monitor.store.tables import SCHEMA_VERSION

SQLITE_BUSY_SECONDS = 60
POSTGRES_CONNECTION = {
    "connect_timeout": "10",
    "tcp_user_timeout": "30000",
    "keepalives_idle": "30",
    "client_encoding": "utf8",
    # Before it migrates, a release looks for connections that name another schema.
    "application_name": f"news-monitor {SCHEMA_VERSION}",
}

_create_engine = partial(
    create_engine,
    hide_parameters=True,
    json_serializer=json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode,
)


def sqlite_engine(file: Path) -> Engine:
    engine = _create_engine(
        URL.create("sqlite", database=str(file)), connect_args={"timeout": SQLITE_BUSY_SECONDS}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # The driver would begin transactions too late to take the write lock up front.
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def postgres_engine(url: str) -> Engine:
    try:
        if not url.startswith("postgres"):
            raise ValueError
        parsed = make_url(url).set(drivername="postgresql+psycopg")
        if "@" in (parsed.host or ""):
            raise StoreError("write an @ in the database password as %40")
        engine = _create_engine(
            parsed.set(query={**POSTGRES_CONNECTION, **parsed.query}),
            pool_pre_ping=True,
            # Behind PgBouncer a prepared statement may belong to another client's connection.
            connect_args={"prepare_threshold": None},
        )
    except (exc.ArgumentError, ValueError):
        raise StoreError("write sqlite:///FILE or postgresql://USER@HOST:PORT/NAME") from None
    except ImportError:
        raise StoreError("Postgres needs the `postgres` extra: pip install '.[postgres]'") from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # psycopg can read times only in the ISO style.
        connection.execute("SET DateStyle = ISO")
        connection.commit()

    return engine
