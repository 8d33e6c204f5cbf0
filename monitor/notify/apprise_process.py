"""The process that hands one message to Apprise, for the channel of that name.

It reads a pickled address, message and time limit, and prints a Failure or null as JSON.
With no message, it only tries whether Apprise can use the address.
"""

import json
import os
import pickle
import re
import signal
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, dataclass, replace
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

import requests
from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode
from requests.adapters import HTTPAdapter

from monitor.net.http import cause_of
from monitor.notify.answers import refusal_in
from monitor.notify.markup import HTML, MARKDOWN, PLAIN, write
from monitor.wording.message import Message, shorten

SECONDS_TO_ANSWER = 10
NAME = "news-monitor"

_MARKUPS = {NotifyFormat.TEXT: PLAIN, NotifyFormat.MARKDOWN: MARKDOWN, NotifyFormat.HTML: HTML}
# Apprise treats these services as plain text, but they show Markdown.
_MARKUP_OF_SCHEME = {
    "mmost": MARKDOWN,
    "mmosts": MARKDOWN,
    # Angle brackets keep Discord from adding a preview of each link.
    "discord": replace(MARKDOWN, link="[{text}](<{url}>)"),
}
# Apprise allows Teams 1,000 characters. Teams takes 28 KB, and JSON spends six bytes on a letter.
_LIMIT_OF_SCHEME = {"workflow": 4_000, "workflows": 4_000}
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z']{0,13}[:,.]?(?: |\Z)){1,16}")


@dataclass(frozen=True)
class Failure:
    cause: str
    permanent: bool = False
    status: int | None = None
    retry_after: str = ""


class _Witness(HTTPAdapter):
    """Notes how the last request went, since Apprise tells only whether it succeeded."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address
        self._refused = False
        self.last_refused = False
        self.failure = Failure("Apprise could not send it, and gives no cause that is safe to show")

    def send(self, *args: Any, **kwargs: Any) -> requests.Response:
        try:
            response = super().send(*args, **kwargs)
            answer = response.content.decode(errors="replace").strip()
        except OSError as error:
            self._note(Failure(_cause_of(error)))
            raise
        status, self.last_refused = response.status_code, False
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            wait = response.headers.get("Retry-After", "").encode("ascii", "ignore").decode()
            self._note(Failure(_reason(response, self._address), status=status, retry_after=wait))
        elif refusal := refusal_in(answer, unquote(self._address)):
            # For most services, Apprise looks only at the status.
            self._note(Failure(str(refusal), refusal.permanent))
            self.last_refused = True
        elif not self._refused:
            self.failure = Failure("the answer does not say that it was accepted", permanent=True)
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            # Apprise would sleep and try again, which is the outbox's job.
            raise requests.RequestException
        return response

    def _note(self, failure: Failure) -> None:
        self.failure, self._refused = failure, True


def _cause_of(error: OSError) -> str:
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy refused the connection"
    if isinstance(error, requests.exceptions.SSLError):
        return "a secure connection could not be set up (see SSL_CERT_FILE)"
    return "no answer in time" if isinstance(error, requests.Timeout) else cause_of(error)


def _reason(response: requests.Response, address: str) -> str:
    """The service's explanation, if it is a few plain words and none is part of the address."""
    with suppress(ValueError, AttributeError, OSError, RecursionError):
        answer = response.json()
        reason = str(answer.get("description") or answer.get("message") or "")
        words = re.findall(r"\w{4,}", reason.lower())
        if _PLAIN_WORDS.fullmatch(reason) and not any(w in unquote(address).lower() for w in words):
            return reason
    return ""


def _attempt(address: str, message: Message | None) -> Failure | None:
    if len(address.split()) > 1:
        # Apprise would send the second address to the first one's server, as part of a path.
        return Failure("its URL has a space; give one address, and write a space as %20")
    # With no image addresses, no reader's app fetches Apprise's icons from another host.
    asset = AppriseAsset(
        app_id=NAME,
        app_desc=NAME,
        app_url="",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
    )
    service = Apprise.instantiate(address, asset)
    if service is None:
        return Failure("its URL is not an address that Apprise can use")
    if message is None:
        return None
    witness = _Witness(address)
    # Apprise makes its own sessions, and nothing else in this process uses requests.
    requests.Session.get_adapter = lambda self, url: witness  # type: ignore[method-assign]
    return None if _notify(service, message) and not witness.last_refused else witness.failure


def _notify(service: NotifyBase, message: Message) -> bool:
    scheme = service.url().partition(":")[0]  # type: ignore[no-untyped-call]
    body_format = service.resolve_format()
    markup = _MARKUP_OF_SCHEME.get(scheme, _MARKUPS[body_format])
    limit = _LIMIT_OF_SCHEME.get(scheme, service.body_maxlen)
    # In Markdown the body begins with a bold line, and a title would only repeat it.
    has_title = service.title_maxlen > 0 and not service.overflow_amalgamate_title
    titled = has_title and markup is not MARKDOWN
    title = PLAIN.text(message.first_line) if titled else ""

    def size(text: str) -> int:
        return len(text.encode()) if service.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2

    while title and size(title) > service.title_maxlen:
        title = shorten(title, len(title) - 1)
    body = write(message, markup, lambda text: limit <= 0 or size(text) <= limit)
    service.socket_read_timeout = max(service.socket_read_timeout, SECONDS_TO_ANSWER)
    return service.notify(
        body=body, title=title, body_format=body_format, overflow=OverflowMode.UPSTREAM
    )


def main() -> None:
    address, message, seconds = pickle.load(sys.stdin.buffer)
    # This ends the attempt in time even if the daemon has been killed.
    signal.alarm(seconds)
    if authorities := os.environ.get("SSL_CERT_FILE"):
        os.environ["REQUESTS_CA_BUNDLE"] = authorities
    try:
        with redirect_stdout(sys.stderr):
            failure = _attempt(address or "", message)
    except Exception as error:
        # The error's own text is left out, because it may quote the address.
        failure = Failure(f"Apprise raised an error ({type(error).__name__})", permanent=True)
    print(json.dumps(failure and asdict(failure)))


if __name__ == "__main__":
    main()
