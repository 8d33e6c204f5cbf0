"""Fetching feeds within limits of time, size and reach. No message quotes a feed's address."""

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Self

import httpx

from monitor.core.errors import FeedError
from monitor.net.addresses import Resolver, leads_inside, resolve
from monitor.net.http import cause_of, new_client, retry_after_seconds
from monitor.sources.fields import MAX_FEED_BYTES

MAX_REDIRECTS = 5
MAX_CONNECTIONS = 128
# A longer body waits in a temporary file, since every connection may be receiving one.
BYTES_IN_MEMORY = 2**18
MAX_VALIDATOR_CHARACTERS = 250
MAX_GZIP_MEMBERS = 100

_HEADERS = {
    "Accept": "application/rss+xml, application/atom+xml, application/xml, text/xml, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_GZIP = b"\x1f\x8b"
_TOO_LARGE = f"the feed is larger than {MAX_FEED_BYTES // 2**20} MiB"
_STATUS_MEANINGS = {
    304: "the server says nothing changed, but was not asked",
    401: "the feed needs a user name and password",
    403: "the outlet refuses this server or this program",
    404: "there is no feed at this address",
    407: "the proxy needs a user name and password",
    410: "the outlet has removed this feed",
    429: "the outlet asks for fewer requests",
    451: "the feed is blocked for legal reasons",
}


@dataclass(frozen=True, slots=True)
class Fetched:
    body: bytes
    url: str
    """Where the body came from after redirects, without user name and password."""
    etag: str | None
    last_modified: str | None
    content_type: str = ""


class Fetcher:
    """Shares connections among feeds. Follows the proxy and CA settings of the environment."""

    def __init__(
        self,
        timeout_seconds: float,
        connections_per_host: int,
        *,
        transport: httpx.AsyncBaseTransport | None = None,
        resolver: Resolver = resolve,
        wait_for_room: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0),
    ) -> None:
        """`wait_for_room` returns when the caller can afford to hold one more body in memory."""
        self._wait_for_room = wait_for_room
        self._timeout_seconds = timeout_seconds
        self._resolver = resolver
        self._slots = asyncio.Semaphore(MAX_CONNECTIONS)
        self._host_slots: defaultdict[bytes, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(connections_per_host)
        )
        self._client = new_client(_HEADERS, transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._client.aclose()

    async def fetch(
        self,
        url: str,
        etag: str | None = None,
        last_modified: str | None = None,
        *,
        named_by: str | None = None,
    ) -> Fetched | None:
        """The feed, or None if it has not changed since those validators. Raises FeedError.

        `named_by` is the address of the page that gave this one, if the operator did not.
        """
        conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        headers = {name: value for name, value in conditions.items() if value}
        try:
            request = self._client.build_request("GET", url, headers=headers)
            source = httpx.URL(named_by).host if named_by else request.url.host
            if await leads_inside(source, request.url.host, self._resolver):
                raise FeedError("a public page names this private address, which is not read")
            async with self._host_slots[request.url.netloc], self._slots:
                with SpooledTemporaryFile(BYTES_IN_MEMORY) as body:
                    async with asyncio.timeout(self._timeout_seconds):
                        response = await self._follow(request, body, conditional=bool(headers))
                    await self._wait_for_room()
                    return _fetched(response, body) if response else None
        except TimeoutError:
            raise FeedError(f"no complete answer within {self._timeout_seconds:g} s") from None
        # The error is not chained, because httpx's messages can hold the whole address.
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
            raise FeedError(cause_of(error)) from None

    async def _follow(
        self, request: httpx.Request, body: IO[bytes], *, conditional: bool
    ) -> httpx.Response | None:
        # Some sites redirect until they get a cookie back. It is kept for this request only.
        cookies = httpx.Cookies()
        for _ in range(MAX_REDIRECTS + 1):
            if (request.url.port or 0) >= 2**16:
                raise httpx.InvalidURL("no such port")
            async with aclosing(await self._client.send(request, stream=True)) as response:
                if response.status_code == httpx.codes.NOT_MODIFIED and conditional:
                    await response.aread()  # Reading to the end frees the connection for reuse.
                    return None
                if response.next_request is None:
                    await _download(response, body)
                    return response
            source, request = request.url.host, response.next_request
            cookies.extract_cookies(response)
            for cookie in list(cookies.jar):
                # httpx cannot send a cookie that is not ASCII.
                if not f"{cookie.name}{cookie.value}".isascii():
                    cookies.jar.clear(cookie.domain, cookie.path, cookie.name)
            cookies.set_cookie_header(request)
            if await leads_inside(source, request.url.host, self._resolver):
                raise FeedError("the feed redirects to a private address, which is not followed")
        raise FeedError(f"the feed redirects more than {MAX_REDIRECTS} times")


async def _download(response: httpx.Response, body: IO[bytes]) -> None:
    if not response.is_success:
        raise _refusal(response)
    # The bytes are read raw, because httpx would inflate a chunk to any size.
    async for chunk in response.aiter_raw():
        body.write(chunk)
        if body.tell() > MAX_FEED_BYTES:
            raise FeedError(_TOO_LARGE)


def _fetched(response: httpx.Response, body: IO[bytes]) -> Fetched:
    body.seek(0)
    return Fetched(
        body=_inflate(body.read(), response.headers.get("Content-Encoding", "").lower()),
        url=str(response.url.copy_with(userinfo=b"")),
        etag=_validator(response, "ETag"),
        last_modified=_validator(response, "Last-Modified"),
        content_type=response.headers.get("Content-Type", ""),
    )


def _inflate(body: bytes, encoding: str) -> bytes:
    if encoding in ("br", "zstd"):
        raise FeedError(f"the server compressed the feed with {encoding}, which was not offered")
    try:
        if encoding == "deflate":
            window = zlib.MAX_WBITS if body.startswith(b"\x78") else -zlib.MAX_WBITS
            body = zlib.decompressobj(window).decompress(body, MAX_FEED_BYTES + 1)
        # A sitemap.xml.gz has no header that says so, and may be compressed again in transit.
        for _ in range(2):
            if body.startswith(_GZIP) and len(body) <= MAX_FEED_BYTES:
                body = _gunzip(body)
    except zlib.error:
        raise FeedError("the feed's compression is broken") from None
    if len(body) > MAX_FEED_BYTES:
        raise FeedError(f"{_TOO_LARGE} once decompressed")
    return body


def _gunzip(data: bytes) -> bytes:
    """Decompress up to the size limit. The gzip module fails on the text that some servers add."""
    body = b""
    for _ in range(MAX_GZIP_MEMBERS):
        if not data.startswith(_GZIP) or len(body) > MAX_FEED_BYTES:
            return body
        member = zlib.decompressobj(16 + zlib.MAX_WBITS)
        body += member.decompress(data, MAX_FEED_BYTES + 1 - len(body))
        if not member.eof and len(body) <= MAX_FEED_BYTES:
            break
        data = member.unused_data
    raise zlib.error


def _validator(response: httpx.Response, name: str) -> str | None:
    value: str = response.headers.get(name, "")
    sendable = value.isascii() and value.isprintable() and len(value) <= MAX_VALIDATOR_CHARACTERS
    return value if value and sendable else None


def _refusal(response: httpx.Response) -> FeedError:
    status = response.status_code
    usual = "the outlet's server has a fault" if status >= 500 else "the server gave no feed"
    wait = retry_after_seconds(response) if status in (429, 503) else None
    return FeedError(f"HTTP {status}: {_STATUS_MEANINGS.get(status, usual)}", wait)
