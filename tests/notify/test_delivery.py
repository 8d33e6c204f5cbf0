import asyncio
import hashlib
import hmac
from datetime import timedelta
from types import SimpleNamespace
from typing import get_args

import pytest

from monitor.config import Config
from monitor.config.sections import WebhookKind
from monitor.core.clock import utc_now
from monitor.core.errors import DeliveryError
from monitor.core.happening import Trial
from monitor.notify import courier, webhook
from monitor.notify.channels import json as json_channel
from monitor.notify.channels.json import EVENT_HEADER
from monitor.notify.destinations import Destinations
from monitor.store import outbox, tables
from tests.support.newsroom import NOON
from tests.support.postgres import free_port
from tests.support.world import SECRET_PATH


@pytest.fixture
def quick_pace(monkeypatch):
    monkeypatch.setattr(courier, "PACE", timedelta(milliseconds=20))


def queue(database, *ids):
    with database.write() as connection:
        for each in ids:
            outbox.enqueue(connection, "hook", "subject", Trial(id=each), utc_now())


def deliver(database, url, couriers=1, **settings):
    config = Config.model_validate(
        {"webhooks": [{"name": "hook", "url": url, "kind": "json", **settings}]}
    )

    async def drain():
        async with webhook.new_client() as client:
            senders = Destinations(config, client, None)
            await courier.Courier(database, senders, utc_now).deliver_due()

    async def together():
        await asyncio.gather(*(drain() for _ in range(couriers)))

    asyncio.run(together())
    with database.read() as connection:
        return outbox.undelivered(connection, NOON), outbox.due_times(connection).get("hook")


def test_messages_go_in_order_a_second_apart_and_once_with_two_couriers(database, world):
    queue(database, "1", "2")
    assert deliver(database, world.url + SECRET_PATH, couriers=2) == ([], None)
    first, second = world.requests
    assert (first.json["id"], second.json["id"]) == ("1", "2")
    assert second.at - first.at >= courier.PACE.total_seconds()


@pytest.mark.parametrize("status", [302, 400, 403, 404, 410])
def test_a_permanent_refusal_is_kept_and_holds_up_nothing(database, world, status, quick_pace):
    queue(database, "1", "2")
    world.answers[SECRET_PATH] = [(status, {}, b"channel_is_archived")]
    [failed], _ = deliver(database, world.url + SECRET_PATH)
    assert (failed.state, failed.error) == ("failed", f"HTTP {status} channel_is_archived")
    assert world.delivered() == [{"type": "test", "id": "2"}]


def test_retry_after_is_obeyed_and_later_messages_wait_their_turn(database, world):
    queue(database, "1", "2")
    world.answers[SECRET_PATH] = [(429, {"Retry-After": "600"}, b"")]
    waiting, due = deliver(database, world.url + SECRET_PATH)
    assert [(row.state, row.attempts) for row in waiting] == [("waiting", 1), ("waiting", 0)]
    assert (due - waiting[0].last_attempt).total_seconds() >= 600


@pytest.mark.parametrize("fault", ["echo", "page", "unreachable"])
def test_no_error_holds_the_address(database, world, fault, quick_pace):
    queue(database, "1")
    answers = {"echo": (500, {}, SECRET_PATH.encode()), "page": (200, {}, b"<html>")}
    world.always[SECRET_PATH] = answers.get(fault)
    host = world.url if fault in answers else f"http://127.0.0.1:{free_port()}"
    [row], _ = deliver(database, host + SECRET_PATH, kind="slack")
    assert "secret" not in row.error and "127.0.0.1" not in row.error
    assert row.state == ("failed" if fault == "page" else "waiting")


def test_an_hour_of_faults_is_ridden_out_with_growing_waits():
    now, waits = NOON, []
    while now < NOON + timedelta(hours=1):
        message = outbox.Queued(1, "hook", "", {}, NOON, attempts=len(waits) + 1)
        state, resume = courier.after_attempt(message, DeliveryError("HTTP 503"), now)
        assert state == "waiting"
        waits.append((resume - now).total_seconds())
        now = resume
    assert waits[:8] == [2, 4, 8, 16, 32, 64, 120, 120]


def test_a_json_webhook_is_signed_and_its_event_id_is_the_same_on_every_attempt(database, world):
    queue(database, "event-1")
    world.answers["/json"] = [(503, {"Retry-After": "0"}, b"")]
    for _ in range(2):
        deliver(database, world.url + "/json", kind="json", signing_key="key")
    assert [each.headers[EVENT_HEADER] for each in world.requests] == ["event-1"] * 2
    request = world.requests[-1]
    expected = hmac.new(b"key", request.body, hashlib.sha256).hexdigest()
    assert request.headers[webhook.SIGNATURE_HEADER] == f"sha256={expected}"


def test_an_attempt_is_recorded_before_it_is_sent(database):
    queue(database, "1")

    async def die(*_):
        raise SystemError

    with pytest.raises(SystemError):
        destinations = SimpleNamespace(send=die, without_address=set)
        asyncio.run(courier.Courier(database, destinations, utc_now).deliver_due())
    with database.write() as connection:
        assert outbox.claim(connection, "hook", utc_now(), courier.LEASE) is None
        retried = outbox.claim(connection, "hook", utc_now() + courier.LEASE, courier.LEASE)
    assert retried.attempts == 2


def test_a_call_ends_although_the_server_always_asks_for_a_quick_retry(database, world):
    queue(database, "1")
    world.always[SECRET_PATH] = (429, {"Retry-After": "1"}, b"")
    [row], _ = deliver(database, world.url + SECRET_PATH)
    assert (row.state, row.attempts) == ("waiting", 1)


@pytest.mark.parametrize(
    ("kind", "answer", "outcome"),
    [
        ("slack", b"invalid_payload", ("failed", "refused: invalid_payload")),
        ("json", b"invalid_payload", ("failed", "refused: invalid_payload")),
        ("slack", b'{"ok": false, "error": "no_text"}', ("failed", "refused: no_text")),
        ("json", b'{"ok": false}', ("failed", "the answer does not say that it was accepted")),
        ("slack", b'{"ok": false, "error": "ratelimited"}', ("waiting", "refused: ratelimited")),
        ("slack", b'{"success": true}', None),
        ("json", b"event_received", None),
    ],
)
def test_a_refusal_is_a_refusal_under_status_200(database, world, kind, answer, outcome):
    queue(database, "1")
    world.always[SECRET_PATH] = (200, {}, answer)
    rows, _ = deliver(database, world.url + SECRET_PATH, kind=kind)
    assert [(row.state, row.error) for row in rows] == ([outcome] if outcome else [])


def test_a_message_that_breaks_its_channel_or_cannot_be_read_holds_up_nothing(
    database, world, monkeypatch, quick_pace
):
    queue(database, "1", "2", "3")
    with database.write() as connection:
        connection.execute(tables.outbox.update().filter_by(id=1).values(payload={"text": "?"}))
    send = json_channel.send

    async def fail_on_the_second(hook, parcel):
        if parcel.happening.id == "2":
            raise KeyError(SECRET_PATH)
        await send(hook, parcel)

    monkeypatch.setattr(json_channel, "send", fail_on_the_second)
    rows, _ = deliver(database, world.url + SECRET_PATH)
    assert [(row.state, row.error) for row in rows] == [
        ("failed", "the stored message cannot be read"),
        ("failed", "sending it caused an internal error (KeyError)"),
    ]
    assert [body["id"] for body in world.delivered()] == ["3"]


@pytest.mark.parametrize(("attempts", "state"), [(2, "waiting"), (2_000, "failed")])
def test_a_message_is_given_up_only_when_it_is_old_and_often_tried(attempts, state):
    message = outbox.Queued(1, "hook", "", {}, NOON, attempts)
    later = NOON + timedelta(days=30)
    assert courier.after_attempt(message, DeliveryError("HTTP 503"), later)[0] == state


@pytest.mark.parametrize("kind", get_args(WebhookKind))
def test_every_kind_of_webhook_has_a_channel(database, world, kind):
    queue(database, "1")
    url = world.url.replace("http", "json") if kind == "apprise" else world.url
    assert deliver(database, url + SECRET_PATH, kind=kind) == ([], None)
