"""The proxy settings of the environment. httpx's own reading fails on IPv6 in NO_PROXY."""

import os
import ssl
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network
from urllib.request import getproxies

import httpx


class ProxyRouter(httpx.AsyncBaseTransport):
    """Sends each request through its scheme's proxy, or directly if NO_PROXY lists its host."""

    def __init__(self, limits: httpx.Limits) -> None:
        settings = getproxies()
        self._exempt = settings.get("no", "").lower().replace(",", " ").split()
        trusted = _trusted(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        self._direct = httpx.AsyncHTTPTransport(trusted, limits=limits)
        self._proxies = {
            scheme: httpx.AsyncHTTPTransport(
                trusted, limits=limits, proxy=proxy if "://" in proxy else f"http://{proxy}"
            )
            for scheme in ("http", "https")
            if (proxy := settings.get(scheme) or settings.get("all")) and "*" not in self._exempt
        }

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = self._proxies.get(request.url.scheme)
        if proxy is None or any(_covers(entry, request.url) for entry in self._exempt):
            return await self._direct.handle_async_request(request)
        return await proxy.handle_async_request(request)

    async def aclose(self) -> None:
        for transport in (self._direct, *self._proxies.values()):
            await transport.aclose()


@cache
def _trusted(*_settings: str | None) -> ssl.SSLContext:
    """One context for all clients, because each copy of the certificates takes megabytes.

    The settings only key the cache: httpx reads them from the environment itself.
    """
    return httpx.create_ssl_context()


def _covers(entry: str, url: httpx.URL) -> bool:
    """Whether an entry of NO_PROXY, which is a domain, an address or a range, covers a URL."""
    with suppress(ValueError):
        return ip_address(url.host) in ip_network(entry.strip("[]"), strict=False)
    name = entry.removeprefix(f"{url.scheme}://").lstrip("*.")
    hosts = (url.host, url.netloc.decode())
    return any(host == name or host.endswith(f".{name}") for host in hosts)
