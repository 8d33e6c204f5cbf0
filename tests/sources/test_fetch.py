import asyncio
import gzip
import socket
import threading
import time
import tracemalloc
import zlib
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from monitor.core.errors import FeedError
from monitor.sources.fetch import MAX_FEED_BYTES, MAX_REDIRECTS, Fetcher

BODY = b"<rss><channel/></rss>"


@pytest.fixture
def serve(monkeypatch):
    """Serves `answer(request)`, which gives a status, headers and the chunks of a body."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, chunks = answer(self)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                with suppress(OSError):
                    self.end_headers()
                    for chunk in chunks:
                        self.wfile.write(chunk)

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def fetch(url, etag=None, last_modified=None, timeout=20, **options):
    async def once():
        async with Fetcher(timeout, 4, **options) as fetcher:
            return await fetcher.fetch(url, etag, last_modified)

    return asyncio.run(once())


def test_an_unchanged_feed_is_not_downloaded_again(serve):
    validators = {"ETag": '"1"', "Last-Modified": formatdate(0, usegmt=True)}

    def answer(request):
        sent = [request.headers["If-None-Match"], request.headers["If-Modified-Since"]]
        return (304, {}, []) if sent == [*validators.values()] else (200, validators, [BODY])

    first = fetch(url := serve(answer))
    assert first.body == BODY
    assert fetch(url, first.etag, first.last_modified) is None


def test_the_user_agent_is_honest(serve):
    url = serve(lambda request: (200, {}, [request.headers["User-Agent"].encode()]))
    assert fetch(url).body.startswith(b"news-monitor/")


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(BODY)),
        ("gzip", gzip.compress(gzip.compress(BODY))),
        ("gzip", BODY),
        ("identity", gzip.compress(BODY)),
        ("deflate", zlib.compress(BODY)),
        ("deflate", zlib.compress(BODY, wbits=-15)),
    ],
    ids=range(6),
)
def test_compression_is_undone_however_it_is_labelled(serve, encoding, body):
    assert fetch(serve(lambda _: (200, {"Content-Encoding": encoding}, [body]))).body == BODY


def test_a_compression_bomb_is_refused_in_bounded_memory(serve):
    bomb = gzip.compress(bytes(10 * 2**20)) * 100
    url = serve(lambda _: (200, {"Content-Encoding": "gzip"}, [bomb]))
    tracemalloc.start()
    try:
        with pytest.raises(FeedError, match="larger than 15 MiB once decompressed"):
            fetch(url)
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_FEED_BYTES
    finally:
        tracemalloc.stop()


def test_an_endless_body_is_refused(serve):
    with pytest.raises(FeedError, match="larger than 15 MiB"):
        fetch(serve(lambda _: (200, {}, iter(lambda: bytes(2**16), None))))


def test_a_dripping_body_meets_the_deadline(serve):
    drips = iter(lambda: time.sleep(0.02) or b" ", None)
    with pytest.raises(FeedError, match=r"no complete answer within 0\.2 s"):
        fetch(serve(lambda _: (200, {}, drips)), timeout=0.2)


def test_a_body_cut_short_is_a_failure(serve):
    with pytest.raises(FeedError, match="hung up early"):
        fetch(serve(lambda _: (200, {"Content-Length": "999"}, [BODY])))


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [(429, "120", 120), (503, "9" * 400, 86_400), (429, "soon", None), (403, "120", None)],
    ids=range(4),
)
def test_retry_after_is_passed_on_within_a_day(serve, status, header, seconds):
    with pytest.raises(FeedError, match=f"HTTP {status}") as failure:
        fetch(serve(lambda _: (status, {"Retry-After": header}, [])))
    assert failure.value.retry_after_seconds == seconds


def test_retry_after_may_be_a_date(serve):
    header = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    with pytest.raises(FeedError) as failure:
        fetch(serve(lambda _: (503, header, [])))
    assert 3000 < failure.value.retry_after_seconds <= 3600


def test_redirects_are_followed_up_to_the_limit(serve):
    def answer(request):
        left = int(request.path[1:])
        return (302, {"Location": f"/{left - 1}"}, []) if left else (200, {}, [BODY])

    url = serve(answer)
    assert fetch(f"{url}/{MAX_REDIRECTS}").url == f"{url}/0"
    with pytest.raises(FeedError, match="redirects more than"):
        fetch(f"{url}/{MAX_REDIRECTS + 1}")


def test_a_password_is_sent_and_never_repeated(serve):
    def answer(request):
        allowed = request.headers["Authorization"] == "Basic dXNlcjpzZWNyZXQ="
        return (200 if allowed and request.path == "/" else 403), {}, [BODY]

    url = serve(answer).replace("//", "//user:secret@")
    assert "secret" not in fetch(url).url
    with pytest.raises(FeedError, match="HTTP 403") as failure:
        fetch(f"{url}/?key=secret")
    assert "secret" not in str(failure.value)


def test_a_refused_connection_is_put_plainly(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(FeedError, match="could not connect"):
            fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/")


def test_the_environments_proxy_is_used(serve, monkeypatch):
    origin = serve(lambda _: (200, {}, [b"direct"]))
    monkeypatch.setenv("http_proxy", serve(lambda request: (200, {}, [request.path.encode()])))
    monkeypatch.setenv("no_proxy", "")
    assert fetch(f"{origin}/feed").body == f"{origin}/feed".encode()


def fetch_redirected(source, target):
    """Through a mock transport and resolver: nothing here touches a network."""
    addresses = {
        "news.example": ["8.8.8.8"],
        "cdn.example": ["8.8.4.4"],
        "in.example": ["10.0.0.5"],
    }

    async def resolver(host):
        return addresses.get(host, [])

    def answer(request):
        if request.url.path == "/start":
            return httpx.Response(302, headers={"Location": f"http://{target}/feed"})
        return httpx.Response(200, stream=httpx.ByteStream(BODY))

    return fetch(f"http://{source}/start", transport=httpx.MockTransport(answer), resolver=resolver)


@pytest.mark.parametrize(
    "target",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.9",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "in.example",
        "localhost",
    ],
)
def test_a_public_feed_may_not_redirect_to_a_private_address(target):
    with pytest.raises(FeedError, match="private address"):
        fetch_redirected("news.example", target)


@pytest.mark.parametrize(
    ("source", "target"), [("news.example", "cdn.example"), ("in.example", "10.1.2.3")]
)
def test_other_redirects_are_followed(source, target):
    assert fetch_redirected(source, target).body == BODY


def test_a_host_gets_few_connections_and_waiting_for_one_costs_no_time():
    active, most = set(), 0

    async def answer(request):
        nonlocal most
        active.add(request)
        most = max(most, len(active))
        await asyncio.sleep(0.05)
        active.remove(request)
        return httpx.Response(200, stream=httpx.ByteStream(BODY))

    async def fetch_all():
        async with Fetcher(1, 2, transport=httpx.MockTransport(answer)) as fetcher:
            return await asyncio.gather(*(fetcher.fetch("http://a.example/") for _ in range(50)))

    assert [fetched.body for fetched in asyncio.run(fetch_all())] == [BODY] * 50
    assert most == 2


@pytest.mark.parametrize("trailer", [b"\n", b"<!-- cached -->", b"\x00\x00"])
def test_what_follows_a_gzip_body_is_ignored(serve, trailer):
    members = [gzip.compress(BODY[:5]), gzip.compress(BODY[5:]), trailer]
    assert fetch(serve(lambda _: (200, {"Content-Encoding": "gzip"}, members))).body == BODY


def test_the_content_type_comes_with_the_body(serve):
    kind = "text/xml; charset=windows-1252"
    assert fetch(serve(lambda _: (200, {"Content-Type": kind}, [BODY]))).content_type == kind


@pytest.mark.parametrize(
    ("value", "returned"),
    [("1", b"city=1"), *(("الرياض".encode(e).decode("latin-1"), b"") for e in ("utf-8", "cp1256"))],
)
def test_a_cookie_lasts_through_redirects_but_not_to_the_next_poll(serve, value, returned):
    first_cookies = []

    def answer(request):
        headers = {"Set-Cookie": f"city={value}"}
        if request.path == "/feed":
            return 200, headers, [request.headers.get("Cookie", "").encode()]
        first_cookies.append(request.headers["Cookie"])
        return 302, headers | {"Location": "/feed"}, []

    async def twice(url):
        async with Fetcher(20, 4) as fetcher:
            return [(await fetcher.fetch(url)).body for _ in range(2)]

    assert asyncio.run(twice(serve(answer))) == [returned] * 2
    assert first_cookies == [None, None]


@pytest.mark.parametrize(
    ("exempt", "route"),
    [
        ("[::1], fd00::/8,::1,.example", b"proxy"),
        ("[::1],127.0.0.1", b"direct"),
        ("fd00::/8,127.0.0.0/8", b"direct"),
        ("localhost,*", b"direct"),
    ],
)
def test_no_proxy_may_hold_any_address_or_range(serve, monkeypatch, exempt, route):
    origin = serve(lambda _: (200, {}, [b"direct"]))
    monkeypatch.setenv("http_proxy", serve(lambda _: (200, {}, [b"proxy"])))
    monkeypatch.setenv("no_proxy", exempt)
    assert fetch(origin).body == route
