import asyncio
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC
from email import message_from_bytes, policy
from functools import partial
from types import SimpleNamespace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from bs4 import BeautifulSoup

from monitor.config import Config, Email, load_config
from monitor.core.errors import DeliveryError
from monitor.core.happening import Trial
from monitor.core.item import Item
from monitor.daemon.check import CheckResult, check
from monitor.notify.channels import email as mail
from monitor.notify.destinations import Destinations
from monitor.reports.render import mail_pages, render_report
from monitor.wording.message import Message
from monitor.wording.speaker import Speaker
from tests.support.newsroom import FIXED_SHARE, SLACK
from tests.support.postgres import free_port
from tests.support.stocked import YESTERDAY, on_sqlite_only, publish_on, report_of

pytestmark = [
    on_sqlite_only,
    pytest.mark.filterwarnings("ignore:Session.login_data:DeprecationWarning"),
]

PASSWORD = "correct horse"


class Mailbox:
    def __init__(self, answer="250 OK"):
        self.answer, self.received = answer, []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("nobody"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.answer


@contextmanager
def mail_server(mailbox, **options):
    controller = Controller(mailbox, hostname="127.0.0.1", port=free_port(), **options)
    controller.start()
    try:
        yield controller.port
    finally:
        controller.stop()


@pytest.fixture
def send(newsroom):
    publish_on(newsroom, YESTERDAY, 4, 6)
    report = report_of(newsroom)

    def send(port, **settings):
        defaults = {"security": "none", "sender": "m@news.example", "to": ["desk@news.example"]}
        email = {"host": "127.0.0.1", "port": port, **defaults, **settings}
        config = Config.model_validate({"email": email, "language": "ar"})
        asyncio.run(Destinations(config, None, mail_pages).send("email", report))
        return report

    return send


@pytest.fixture
def tls(tmp_path):
    """A server's context, and the file of the authority that vouches for it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    return context, str(tmp_path / "authority.pem")


def test_the_mail_has_a_summary_and_the_whole_report(send):
    with mail_server(mailbox := Mailbox()) as port:
        report = send(port)
        send(port)
    first, repeat = mailbox.received
    assert first["Subject"] == report.events[0].title
    assert all("4 من 10" in first.get_body([kind]).get_content() for kind in ("plain", "html"))
    (attachment,) = first.iter_attachments()
    whole = render_report(report, ".html", "ar").decode()
    assert attachment.get_content().splitlines() == whole.splitlines()
    assert first["Message-ID"] == repeat["Message-ID"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_password_goes_only_to_a_server_with_a_trusted_certificate(
    send, tls, monkeypatch, security
):
    context, authority = tls
    passwords = []

    def verify(server, session, envelope, mechanism, login):
        passwords.append(login.password.decode())
        return AuthResult(success=passwords[-1] == PASSWORD, handled=False)

    options = {"tls_context" if security == "starttls" else "ssl_context": context}
    account = {"security": security, "username": "monitor", "password": PASSWORD}
    mailbox = Mailbox()
    with mail_server(mailbox, authenticator=verify, auth_require_tls=False, **options) as port:
        with pytest.raises(DeliveryError, match="certificate"):
            send(port, **account)
        assert passwords == []
        monkeypatch.setenv("SSL_CERT_FILE", authority)
        with pytest.raises(DeliveryError, match="password") as refusal:
            send(port, **{**account, "password": "mistyped"})
        assert "mistyped" not in str(refusal.value)
        send(port, **account)
    assert len(mailbox.received) == 1


def test_mail_is_not_sent_in_the_clear_when_the_server_lacks_starttls(send):
    with mail_server(mailbox := Mailbox()) as port, pytest.raises(DeliveryError, match="STARTTLS"):
        send(port, security="starttls")
    assert mailbox.received == []


@pytest.mark.parametrize(("answer", "permanent"), [("451 later", False), ("554 never", True)])
def test_only_a_temporary_refusal_is_worth_another_attempt(send, answer, permanent):
    with mail_server(Mailbox(answer)) as port, pytest.raises(DeliveryError) as refusal:
        send(port)
    assert refusal.value.permanent == permanent


def test_one_bad_address_is_named_and_the_others_get_the_mail_once(send):
    with mail_server(mailbox := Mailbox()) as port, pytest.raises(DeliveryError) as refusal:
        send(port, to=["nobody@news.example", "desk@news.example"])
    assert "nobody@news.example" in str(refusal.value)
    assert (refusal.value.permanent, len(mailbox.received)) == (True, 1)


def test_a_dripping_server_is_hung_up_on(send, monkeypatch):
    monkeypatch.setattr(mail, "TIMEOUT_SECONDS", 0.3)
    done = threading.Event()

    def drip(listener):
        with listener.accept()[0] as connection, suppress(OSError):
            while not done.wait(0.02):
                connection.send(b"220-wait\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=drip, args=[listener])
        server.start()
        with pytest.raises(DeliveryError) as refusal:
            send(listener.getsockname()[1])
        done.set()
        server.join()
    assert not refusal.value.permanent


def test_a_passing_failure_to_sign_in_is_not_called_a_wrong_password(send):
    def busy(*_):
        return AuthResult(success=False, handled=False, message="454 try again later")

    with (
        mail_server(Mailbox(), authenticator=busy, auth_require_tls=False) as port,
        pytest.raises(DeliveryError, match="answered 454") as refusal,
    ):
        send(port, username="monitor", password=PASSWORD)
    assert not refusal.value.permanent


def test_tls_goes_to_its_own_port_by_default(send, tls, monkeypatch):
    assert mail.USUAL_PORTS["tls"] == 465
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    with mail_server(mailbox := Mailbox(), ssl_context=tls[0]) as port:
        monkeypatch.setitem(mail.USUAL_PORTS, "tls", port)
        send(None, security="tls")
    assert len(mailbox.received) == 1


def test_check_sends_a_test_mail(install):
    with mail_server(mailbox := Mailbox()) as port:
        install.configure(
            f'[email]\nhost = "127.0.0.1"\nport = {port}\nsecurity = "none"\n'
            'sender = "m@news.example"\nto = ["desk@news.example"]'
        )
        results = asyncio.run(check(load_config(install.path), notify=True))
    assert results[-1] == CheckResult("ok", "e-mail", "a test message was delivered")
    assert "test message" in mailbox.received[0].get_body(["plain"]).get_content()


DESK = {"host": "127.0.0.1", "security": "none", "sender": "m@n.example", "to": ["desk@n.example"]}


@pytest.mark.parametrize(
    ("email", "rule", "told"),
    [
        ({}, {}, ["slack"]),
        ({"alerts": True}, {}, ["slack", "email"]),
        ({"alerts": True}, {"webhooks": ["slack"]}, ["slack"]),
        ({}, {"webhooks": ["email"]}, ["email"]),
    ],
)
def test_alerts_are_mailed_only_when_asked_for_and_once_between_rules(newsroom, email, rule, told):
    rules = [FIXED_SHARE | rule | {"name": name} for name in ("first", "second")]
    newsroom.configure(email=DESK | email, alerts=rules, webhooks=[SLACK | {"name": "slack"}])
    newsroom.publish(20, 5)
    assert len(newsroom.notices()) == 2
    assert [row.destination for row in newsroom.messages()] == told


def test_a_rule_cannot_name_email_without_its_section(newsroom):
    with pytest.raises(ValueError, match=r"there is no \[email\] section"):
        newsroom.configure(alerts=[FIXED_SHARE | {"webhooks": ["email"]}])


def test_an_alert_is_mailed_with_its_headlines_as_links_from_right_to_left(newsroom):
    title = 'CNN: مصرع بحار <img src="x">'
    for outlet in "AB":
        story = Item(title, f"https://{outlet}.example/1", published=newsroom.now)
        newsroom.store(story, outlet=outlet)
    newsroom.publish(15, 5)
    (notice,) = newsroom.notices()
    events = [notice.lead.model_copy(update={"title": title}), *notice.evidence.events[1:]]
    evidence = notice.evidence.model_copy(update={"events": events})
    notice = notice.model_copy(update={"lead": events[0], "evidence": evidence})
    with mail_server(mailbox := Mailbox()) as port:
        config = Config.model_validate({"email": DESK | {"port": port}})
        asyncio.run(Destinations(config, None, mail_pages).send("email", notice))
    (received,) = mailbox.received
    page = BeautifulSoup(received.get_body(["html"]).get_content(), "html.parser")
    assert received["Subject"] == page.a.string == title
    assert (page.a["href"], page.a.parent["dir"], page.img) == (notice.lead.url, "rtl", None)
    assert notice.lead.url in received.get_body(["plain"]).get_content()


@pytest.mark.usefixtures("database_url")
def test_a_subject_keeps_every_space_wherever_it_is_folded():
    words = ("غرق عبارة قبالة رأس النورس وفرق الإنقاذ تبحث عن 20 راكبا منذ الفجر " * 3).split()
    titles = [" ".join(words[start:]) for start in range(len(words))]
    mailbox = Mailbox()
    with mail_server(mailbox) as port:
        email = {"host": "127.0.0.1", "port": port, "security": "none"}
        settings = Email.model_validate(email | {"sender": "m@a.example", "to": ["d@a.example"]})
        for title in titles:
            parcel = SimpleNamespace(
                happening=Trial(), message=partial(Message, title, title), say=Speaker("ar", UTC)
            )
            asyncio.run(mail.send(settings, parcel))
    assert [each["Subject"] for each in mailbox.received] == titles
