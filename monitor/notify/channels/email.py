"""E-mail: the message as plain text and as HTML. A report also has its whole page attached."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from unicodedata import bidirectional

import aiosmtplib
from jinja2 import Environment, PackageLoader

from monitor.config import Email
from monitor.core.clock import utc_now
from monitor.core.errors import ConfigError, DeliveryError
from monitor.core.happening import id_of
from monitor.core.report import Report
from monitor.net.links import is_web_address
from monitor.notify.parcel import Parcel
from monitor.wording.digest import report_url
from monitor.wording.message import Message

TIMEOUT_SECONDS = 18
SECONDS_TO_QUIT = 1
ENCODED_LINE_LIMIT = 76
USUAL_PORTS = {"tls": 465, "starttls": 587, "none": 587}


def _direction(title: str) -> str:
    """Right to left if it has any Arabic, because mail programs ignore dir="auto"."""
    return "rtl" if any(bidirectional(letter) in ("AL", "R") for letter in title) else "ltr"


_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
_TEMPLATES.filters["direction"] = _direction
_TEMPLATES.tests["web_address"] = is_web_address


async def send(settings: Email, parcel: Parcel) -> None:
    mail = await asyncio.to_thread(_compose, settings, parcel)
    try:
        refused = await _submit(settings, mail)
    except aiosmtplib.SMTPRecipientsRefused as error:
        permanent = all(refusal.code >= 500 for refusal in error.recipients)
        cause = "the mail server refused every recipient"
        raise DeliveryError(cause, permanent=permanent) from None
    except aiosmtplib.SMTPResponseException as error:
        if isinstance(error, aiosmtplib.SMTPAuthenticationError) and error.code >= 500:
            # This is retried, so that the mail goes out once the password has been put right.
            raise DeliveryError("the mail server refused the user name or password") from None
        cause = f"the mail server answered {error.code}"
        raise DeliveryError(cause, permanent=error.code >= 500) from None
    except TimeoutError:
        raise DeliveryError(f"the mail server took over {TIMEOUT_SECONDS} s") from None
    except (aiosmtplib.SMTPException, OSError, ConfigError) as error:
        raise DeliveryError(f"e-mail was not sent: {error}") from None
    if refused:
        cause = f"sent, but the mail server refused {', '.join(refused)}"
        raise DeliveryError(cause, permanent=True)


async def _submit(settings: Email, mail: EmailMessage) -> list[str]:
    """Send the mail, and return the recipients that were refused."""
    client = aiosmtplib.SMTP(
        hostname=settings.host,
        port=settings.port or USUAL_PORTS[settings.security],
        use_tls=settings.security == "tls",
        start_tls=settings.security == "starttls",
    )
    transport = None
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await client.connect()
            transport = client.transport
            if settings.username:
                await client.login(settings.username, settings.password.reveal() or "")
            refused, _ = await client.send_message(mail)
        # The mail has been accepted, so a failure now must not make it be sent again.
        with suppress(aiosmtplib.SMTPException, OSError):
            await client.quit(timeout=SECONDS_TO_QUIT)
        return list(refused)
    finally:
        # Closing TLS politely waits for the server, and leaves the socket open if the loop ends.
        if isinstance(transport, asyncio.Transport):
            transport.abort()
        client.close()


def _compose(settings: Email, parcel: Parcel) -> EmailMessage:
    happening, message = parcel.happening, parcel.message()
    mail = EmailMessage(policy=SMTP.clone(cte_type="7bit"))
    # EmailMessage's own folding can drop the space between two Arabic words.
    subject = Header(" ".join(message.first_line.split()), "utf-8", header_name="Subject")
    mail.set_raw("Subject", subject.encode(maxlinelen=ENCODED_LINE_LIMIT))
    mail["From"] = settings.sender
    mail["To"] = ", ".join(settings.to)
    mail["Date"] = format_datetime(utc_now())
    mail["Message-ID"] = f"<{id_of(happening)}@{settings.sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(_plain_text(message))
    if isinstance(happening, Report):
        url = report_url(happening, parcel.public_url)
        summary, whole = parcel.report_pages(happening, parcel.say.language, url)
        mail.add_alternative(summary, subtype="html")
        mail.add_attachment(whole, subtype="html", filename=f"report-{happening.days.name}.html")
    else:
        page = _TEMPLATES.get_template("email.html").render(message=message, say=parcel.say)
        mail.add_alternative(page, subtype="html")
    return mail


def _plain_text(message: Message) -> str:
    paragraphs: list[Sequence[str | None]] = [
        [message.first_line],
        [message.lead, *message.notes],
        *([each.title, each.about, each.url] for each in message.headlines),
        *([f"{fact.name}:", *fact.lines] for fact in message.facts if fact.lines),
        *([link.text, link.url] for link in message.footer),
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if any(lines))
