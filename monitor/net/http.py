"""The HTTP client that all requests use, and how its failures are read."""

import socket
import ssl
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version

import httpx

from monitor.core.clock import utc_now
from monitor.core.errors import ConfigError
from monitor.net.proxies import ProxyRouter

MAX_RETRY_AFTER_SECONDS = 24 * 3600
USER_AGENT = f"news-monitor/{version('news-monitor')} (feed reader)"


def new_client(
    headers: Mapping[str, str], transport: httpx.AsyncBaseTransport | None = None
) -> httpx.AsyncClient:
    """A client that keeps no cookies. The caller limits time and connections."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=32)
    try:
        transport = transport or ProxyRouter(limits)
    except OSError as error:
        raise ConfigError("SSL_CERT_FILE does not name a file of certificates") from error
    except (ValueError, ImportError, httpx.InvalidURL):
        raise ConfigError("a *_PROXY variable does not name an http or https proxy") from None
    return httpx.AsyncClient(
        headers={"User-Agent": USER_AGENT, **headers},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=None,
        transport=transport,
    )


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
    (
        (httpx.ConnectError, ConnectionRefusedError),
        "could not connect: the connection was refused or there is no route",
    ),
    ((httpx.UnsupportedProtocol, httpx.InvalidURL), "the address, or a redirect, is not a web URL"),
    (httpx.RemoteProtocolError, "the server hung up early or did not answer in HTTP"),
    (ValueError, "the address, or a redirect, is not a web URL"),
)


def cause_of(error: BaseException) -> str:
    """Why a request failed, in words that never quote its address."""
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    return next(
        (cause for kind, cause in _CAUSES if any(isinstance(link, kind) for link in chain)),
        "the connection broke",
    )
