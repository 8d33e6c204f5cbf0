"""How the product names itself to servers, and how it reads their refusals."""

import socket
import ssl
from datetime import UTC
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

from monitor.core.clock import utc_now

MAX_RETRY_AFTER_SECONDS = 24 * 3600
USER_AGENT = f"news-monitor/{version('news-monitor')} (feed reader)"


def retry_after_seconds(response: httpx.Response) -> float | None:
    """How long the server asks us to stay away, whether it gave seconds or a date."""
    value: str = response.headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            seconds = (parsedate_to_datetime(value).replace(tzinfo=UTC) - utc_now()).total_seconds()
    except ValueError:
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


_CAUSES: tuple[tuple[type[BaseException] | tuple[type[BaseException], ...], str], ...] = (
    (ssl.SSLCertVerificationError, "the server's certificate is not trusted (see SSL_CERT_FILE)"),
    (ssl.SSLError, "a secure connection could not be set up"),
    (socket.gaierror, "the host name is not found"),
    (httpx.ProxyError, "the proxy refused the connection"),
    (httpx.ConnectError, "could not connect: the connection was refused or there is no route"),
    ((httpx.UnsupportedProtocol, httpx.InvalidURL), "the address, or a redirect, is not a web URL"),
    (httpx.RemoteProtocolError, "the server hung up early or did not answer in HTTP"),
    (ValueError, "the address, or a redirect, is not a web URL"),
)


def cause_of(error: BaseException) -> str:
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    return next(
        (cause for kind, cause in _CAUSES if any(isinstance(link, kind) for link in chain)),
        "the connection broke",
    )
