import asyncio
import json
import subprocess
import sys
from threading import Event
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from monitor.config import Config, Webhook
from monitor.core.clock import utc_now
from monitor.core.errors import ConfigError, DeliveryError
from monitor.core.happening import Trial
from monitor.daemon.check import CheckResult, check
from monitor.daemon.startup import Setup
from monitor.notify import webhook
from monitor.notify.channels import apprise
from monitor.notify.courier import LEASE, Courier
from monitor.notify.destinations import Destinations
from monitor.store import outbox
from monitor.wording.message import Fact, Link, LinkedHeadline, Message
from tests.support.chat_services import ADDRESSES, TOKEN, chat_services, text_in
from tests.support.postgres import free_port
from tests.support.stocked import on_sqlite_only
from tests.support.world import SECRET_PATH, wait_until

TOP = "غرق عبارة قبالة الساحل"
HOSTILE = "@everyone <@123> <at>all</at> [هنا](https://evil.example) <b>x</b> **y** &#64;channel"
LINKS = [f"https://news.example/{number}/{'%D8%AE' * 50}" for number in range(30)]
LONG = Message(
    TOP,
    TOP,
    lead="الأخبار السلبية 60%",
    headlines=[
        LinkedHeadline(title, url, "3 outlets")
        for title, url in zip([TOP, HOSTILE, *["خبر طويل " * 12] * 28], LINKS, strict=True)
    ],
    facts=[Fact("By outlet", ["@here: 3"])],
    footer=[Link("12:00")],
)


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    with chat_services(monkeypatch, tmp_path) as world:
        yield world


def hook(url, name="chat"):
    return {"name": name, "kind": "apprise", "url": url}


def send(url, message=LONG):
    parcel = SimpleNamespace(message=lambda: message)
    asyncio.run(apprise.send(Webhook.model_validate(hook(url)), parcel))


def test_a_title_fits_a_service_that_counts_bytes(world):
    title = " ".join([TOP] * 40)
    send(world.url.replace("http", "ntfy") + "/news?mode=private", Message(title, title))
    (request,) = world.requests
    assert request.json["title"].startswith(TOP)
    assert 1_000 < len(request.json["title"].encode()) <= 1_024


def test_a_process_started_here_is_kept_on_loopback():
    pretend = "import sys; sys.audit('socket.getaddrinfo', 'news.example')"
    done = subprocess.run([sys.executable, "-c", pretend], capture_output=True, text=True)
    assert "tests stay on loopback" in done.stderr


@pytest.mark.parametrize("service", ["teams", "telegram", "discord", "mattermost"])
def test_one_message_leads_with_the_headline_and_keeps_outside_text_inert(services, service):
    send(ADDRESSES[service] + "?overflow=split")
    (request,) = services.requests
    text = text_in(service, request.json)
    page = BeautifulSoup(
        text if service == "telegram" else MarkdownIt().render(text), "html.parser"
    )
    links = page.find_all("a")
    assert page.get_text().startswith(TOP)
    assert len(links) >= 3
    assert [link["href"] for link in links] == LINKS[: len(links)]
    assert (links[0].string, "evil.example" in links[1].string) == (TOP, True)
    assert "@" not in page.get_text() and "://" not in page.get_text()
    assert "\n…" in page.get_text()
    assert b"github" not in request.body and b"mention" not in request.body


def test_a_plain_service_gets_a_title_and_bare_links(services):
    send(ADDRESSES["json"])
    (request,) = services.requests
    assert request.json["title"] == TOP
    assert request.json["message"].startswith(f"{TOP} {LINKS[0]}\n3 outlets\n\n{LONG.lead}\n\n")


@pytest.mark.parametrize(
    ("service", "status", "answer", "cause", "permanent"),
    [
        ("discord", 404, {"message": "Unknown Webhook", "code": 10015}, " Unknown Webhook", True),
        ("discord", 429, {"retry_after": 90, "global": False}, "", False),
        ("telegram", 400, {"ok": False, "description": "Bad Request: chat not found"},
         " Bad Request: chat not found", True),
        ("mattermost", 503, {"message": f"No hook {TOKEN}"}, "", False),
        ("teams", 302, {}, "", True),
    ],
)  # fmt: skip
def test_a_refusal_gives_its_cause_without_the_address(
    services, capfd, caplog, service, status, answer, cause, permanent
):
    headers = {"Retry-After": 90, "Location": f"https://relay.example/{TOKEN}"}
    services.always[service] = (status, headers, json.dumps(answer).encode())
    with pytest.raises(DeliveryError) as raised:
        send(ADDRESSES[service] + "?optional=yes&retry=2")
    error = raised.value
    assert (str(error), error.permanent) == (f"HTTP {status}{cause}", permanent)
    assert (error.retry_after_seconds, len(services.requests)) == (90, 1)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.parametrize(
    ("service", "answer", "cause", "permanent"),
    [
        ("json", b'{"ok": false, "error": "invalid_auth"}', "refused: invalid_auth", True),
        ("json", b'{"success": false, "error": "rate_limited"}', "refused: rate_limited", False),
        ("mattermost", b"invalid_payload", "refused: invalid_payload", True),
        ("telegram", b'{"ok": false}', "the answer does not say that it was accepted", True),
    ],
)
def test_a_refusal_under_200_is_a_refusal(services, service, answer, cause, permanent):
    services.always[service] = (200, {}, answer)
    with pytest.raises(DeliveryError) as raised:
        send(ADDRESSES[service])
    assert (str(raised.value), raised.value.permanent) == (cause, permanent)


def test_a_server_that_is_down_is_retried():
    with pytest.raises(DeliveryError, match="could not connect") as raised:
        send(f"json://127.0.0.1:{free_port()}/{TOKEN}")
    assert not raised.value.permanent


def test_an_untrusted_server_is_sent_nothing(services, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(DeliveryError, match=r"secure connection.*SSL_CERT_FILE"):
        send(ADDRESSES["telegram"])
    assert services.requests == []


def test_an_attempt_ends_within_the_lease(services, monkeypatch):
    assert LEASE.total_seconds() > apprise.TIMEOUT_SECONDS
    monkeypatch.setattr(apprise, "TIMEOUT_SECONDS", 1)
    services.gates["json"] = Event()
    with pytest.raises(DeliveryError, match="no answer within 1 s") as raised:
        send(ADDRESSES["json"])
    assert not raised.value.permanent


@on_sqlite_only
def test_a_stalled_service_holds_up_neither_others_nor_stopping(services, world, database):
    services.gates["json"] = Event()
    slack = {"name": "slack", "url": world.url + SECRET_PATH}
    config = Config.model_validate({"webhooks": [hook(ADDRESSES["json"]), slack]})

    def queue(name):
        with database.write() as connection:
            outbox.enqueue(connection, name, "subject", Trial(), utc_now())

    async def deliver():
        async with webhook.new_client() as client:
            courier = Courier(database, Destinations(config, client, None), utc_now)
            queue("chat")
            stalled = asyncio.create_task(courier.deliver_due())
            await asyncio.to_thread(wait_until, lambda: services.requests)
            queue("slack")
            await courier.deliver_due()
            assert len(world.delivered()) == 1 and not stalled.done()
            stalled.cancel()
            await asyncio.wait([stalled])

    asyncio.run(deliver())
    with database.read() as connection:
        (left,) = outbox.undelivered(connection, utc_now())
    assert (left.destination, left.state, left.error) == ("chat", "waiting", None)


def test_check_tries_every_address_and_the_daemon_refuses_a_bad_one(services, tmp_path):
    settings = {
        "web": {"enabled": False},
        "webhooks": [hook(ADDRESSES["discord"]), hook(f"tgram://{TOKEN}", "bad")],
    }
    config = Config.model_validate(settings, context={"folder": tmp_path})
    results = asyncio.run(check(config, notify=True))
    refusal = "webhook 'bad': its URL is not an address that Apprise can use"
    assert CheckResult("ok", "webhook chat", "a test message was delivered") in results
    assert CheckResult("FAILED", "webhook bad", refusal) in results
    assert [request.json["content"][:16] for request in services.requests] == ["**This is a test"]
    feeds = [{"outlet": "A", "url": services.url}]
    with pytest.raises(ConfigError, match=refusal):
        Setup.of(Config.model_validate({"feeds": feeds, "webhooks": [hook(TOKEN, "bad")]}))


def test_two_addresses_in_one_url_are_refused():
    both = Webhook.model_validate(hook(f"{ADDRESSES['json']}, {ADDRESSES['discord']}"))
    with pytest.raises(ConfigError, match="give one address"):
        apprise.verify(both)
