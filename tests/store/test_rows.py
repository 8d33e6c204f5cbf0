from datetime import timedelta, timezone

from sqlalchemy import select

from monitor.core.clock import DAY
from monitor.store.rows import insert_many
from monitor.store.tables import day_tallies, outlets
from tests.support.newsroom import NOON

AWKWARD_TEXTS = ["", "\\N", "\\.", "قبل\tبعد", "سطر\r\nسطر", "'\"%s\\", "🙂"]


def test_text_is_stored_exactly_as_given(database):
    rows = [{"id": at, "name": text, "key_name": text} for at, text in enumerate(AWKWARD_TEXTS)]
    with database.write() as connection:
        insert_many(connection, outlets, rows)
        assert connection.execute(select(outlets).order_by("id")).mappings().all() == rows


def test_times_large_numbers_and_json_are_stored_exactly_as_given(database):
    start = NOON.replace(microsecond=7).astimezone(timezone(timedelta(hours=3)))
    rows = [
        {"start": start, "scope": -(2**63), "ticket": 1, "tallies": {"": AWKWARD_TEXTS}},
        {"start": start + DAY, "scope": 2**63 - 1, "ticket": 2, "tallies": None},
    ]
    with database.write() as connection:
        insert_many(connection, day_tallies, rows)
        stored = select(day_tallies).order_by("start")
        assert connection.execute(stored).mappings().all() == rows
        assert connection.execute(stored.where(day_tallies.c.tallies.is_(None))).one().ticket == 2
