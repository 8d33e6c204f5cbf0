"""A loopback server that plays the outlets and Slack."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import format_datetime
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from monitor.core.item import Item


class Newsstand(ThreadingHTTPServer):
    """Serves `feeds` by path as RSS, refuses any other path, and keeps what is posted to it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.feeds: dict[str, list[Item]] = defaultdict(list)
        self.messages: list[dict[str, Any]] = []


@contextmanager
def open_newsstand() -> Iterator[Newsstand]:
    with Newsstand() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def as_rss(items: list[Item]) -> bytes:
    def element(name: str, text: str | None) -> str:
        return f"<{name}>{escape(text)}</{name}>" if text else ""

    entries = "".join(
        "<item>"
        + element("title", item.raw_title)
        + element("link", item.url)
        + element("guid", item.guid)
        + element("description", item.summary)
        + element("pubDate", format_datetime(item.published) if item.published else None)
        + "</item>"
        for item in items
    )
    return f'<rss version="2.0"><channel><title>Sample</title>{entries}</channel></rss>'.encode()


class _Handler(BaseHTTPRequestHandler):
    server: Newsstand

    def do_GET(self) -> None:
        if self.path in self.server.feeds:
            self._answer(HTTPStatus.OK, as_rss(self.server.feeds[self.path]))
        else:
            self._answer(HTTPStatus.FORBIDDEN, b"")

    def do_POST(self) -> None:
        self.server.messages.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self._answer(HTTPStatus.OK, b"ok")

    def log_message(self, *_: object, **__: object) -> None:
        """Requests are not logged, because they would interrupt the tour."""

    def _answer(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
