"""The write lock on Postgres, which a frozen process cannot keep."""

from sqlalchemy import Connection, exc, text

PATIENCE_SECONDS = 45
"""A transaction that has held the lock for this long is ended by whoever waits for it."""

_KEY = "hashtext('news-monitor')"
_LOCK_NOT_AVAILABLE = "55P03"
# A frozen process may have several connections waiting. Each gives up within a second, so that
# they cannot take the lock one after another.
_TAKE = f"""
    SET LOCAL idle_in_transaction_session_timeout = '2min';
    SET LOCAL lock_timeout = '1s';
    SELECT pg_advisory_xact_lock({_KEY});
    SET LOCAL lock_timeout = 0
"""
_DECLARE_LONG = f"SELECT pg_advisory_xact_lock({_KEY}, 0)"
# A lock with one key is listed with objsubid 1, and one with two keys with objsubid 2.
_END_STALE_HOLDER = text(f"""
    WITH held AS (
        SELECT pid, classid, objid, objsubid FROM pg_locks
        WHERE locktype = 'advisory' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ), stale AS MATERIALIZED (
        SELECT pid FROM held JOIN pg_stat_activity USING (pid)
        WHERE objsubid = 1 AND objid = {_KEY}::oid
        AND xact_start < now() - make_interval(secs => :patience)
        AND (
            pid NOT IN (SELECT pid FROM held WHERE objsubid = 2 AND classid = {_KEY}::oid)
            OR wait_event = 'ClientRead' AND state_change < now() - make_interval(secs => :patience)
        )
    )
    SELECT pg_terminate_backend(pid) FROM stale
""")


def take_write_lock(connection: Connection, *, long: bool) -> None:
    """Wait for the lock. A `long` holder is left alone for as long as it keeps working."""
    while True:
        try:
            connection.exec_driver_sql(_TAKE)
            break
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
        connection.rollback()
        connection.execute(_END_STALE_HOLDER, {"patience": PATIENCE_SECONDS})
        connection.rollback()
    if long:
        connection.exec_driver_sql(_DECLARE_LONG)
