"""The report as an e-mail: a summary in the body, and the whole report attached."""

import smtplib
import socket
import ssl
from collections.abc import Mapping
from contextlib import suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from threading import Timer
from typing import Any

from monitor.config import Email
from monitor.core.errors import ConfigError, DeliveryError
from monitor.core.report import Report
from monitor.reports.render import render_report, render_template
from monitor.wording import sentences
from monitor.wording.speaker import Speaker

STEP_SECONDS = 9
WHOLE_SECONDS = 18


def compose(settings: Email, payload: Mapping[str, Any]) -> EmailMessage:
    report, language = Report.model_validate(payload["report"]), payload["language"]
    say = Speaker(language, report.timezone)
    message = EmailMessage(policy=SMTP.clone(cte_type="7bit"))
    message["Subject"] = f"{sentences.heading(say, report)} · {sentences.verdict(say, report)}"
    message["From"] = settings.sender
    message["To"] = ", ".join(settings.to)
    message["Date"] = format_datetime(report.generated)
    # The same on every attempt, so that a mail program can drop a repeat.
    domain = settings.sender.rpartition("@")[2]
    message["Message-ID"] = f"<{report.days.name}.{report.generated.timestamp()}@{domain}>"
    message["Auto-Submitted"] = "auto-generated"
    lines = [sentences.lead(say, report), *sentences.coverage_notes(say, report.coverage)]
    lines += [say.gettext("The full report is attached."), payload["url"] or ""]
    message.set_content("\n\n".join(lines))
    summary = render_template("mail.html", report, language, url=payload["url"])
    message.add_alternative(summary, subtype="html")
    message.add_attachment(
        render_report(report, ".html", language).decode(),
        subtype="html",
        filename=f"report-{report.days.name}.html",
    )
    return message


def send_mail(settings: Email, payload: dict[str, Any]) -> None:
    """Raises DeliveryError, permanent where trying again would repeat or could not help."""
    message = compose(settings, payload)
    try:
        refused = _send(settings, message)
    except smtplib.SMTPRecipientsRefused as error:
        permanent = all(code >= 500 for code, _ in error.recipients.values())
        raise DeliveryError(
            "the mail server refused every recipient", permanent=permanent
        ) from None
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError("the mail server refused the user name or password") from None
    except smtplib.SMTPResponseException as error:
        code = error.smtp_code
        raise DeliveryError(f"the mail server answered {code}", permanent=code >= 500) from None
    except (OSError, ConfigError) as error:
        raise DeliveryError(f"e-mail was not sent: {error}") from None
    except UnicodeError:
        raise DeliveryError("the mail host, user name and password must be ASCII") from None
    if refused:
        cause = f"sent, but the mail server refused {', '.join(refused)}"
        raise DeliveryError(cause, permanent=True)


def _send(settings: Email, message: EmailMessage) -> list[str]:
    client = (
        smtplib.SMTP_SSL(timeout=STEP_SECONDS, context=ssl.create_default_context())
        if settings.security == "tls"
        else smtplib.SMTP(timeout=STEP_SECONDS)
    )
    # The name to check the certificate against. Given to the constructor, it would also connect.
    client._host = settings.host  # type: ignore[attr-defined]
    # The socket's time-out is for each read, which a dripping server never reaches.
    deadline = Timer(WHOLE_SECONDS, _hang_up, [client])
    deadline.start()
    try:
        client.connect(settings.host, settings.port)
        if settings.security == "starttls":
            client.starttls(context=ssl.create_default_context())
        if settings.username:
            client.login(settings.username, settings.password.reveal() or "")
        refused = client.send_message(message)
        with suppress(OSError):  # The message has been accepted, so it must not be sent again.
            client.quit()
        return list(refused)
    finally:
        deadline.cancel()
        client.close()


def _hang_up(client: smtplib.SMTP) -> None:
    with suppress(OSError):
        if connection := client.sock:
            connection.shutdown(socket.SHUT_RDWR)
