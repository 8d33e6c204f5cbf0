"""The outlets and channels of a simulation. They keep true time, whatever the daemon's says."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from monitor.core.item import Item
from monitor.demo.newsstand import as_rss

WIRE, DATED, UNDATED = OUTLETS = ("wire", "dated", "undated")
CHANNELS = ("first", "second")
REFUSALS = {
    "fails": (503, {}, b""),
    "asks for a pause": (429, {"Retry-After": "600"}, b""),
    "refuses": (404, {}, b""),
    "refuses under 200": (200, {}, b'{"ok": false}'),
}
LETTERS = "بتجحخدرزسشصضطعغفقكمن"


class Stage(ThreadingHTTPServer):
    def __init__(self, chance, on_hang, on_message):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.on_hang, self.on_message = on_hang, on_message
        self.listed = {outlet: [] for outlet in OUTLETS}
        self.published = 0
        self.troubles = {}
        """By outlet or channel: one of the REFUSALS, "hangs" or "hangs up"."""
        self.answered = {}
        """By outlet: whether its last request got the feed."""
        self._chance, self._numbers = chance, count(1)
        self._words = ["".join(chance.choices(LETTERS, k=5)) for _ in range(500)]

    def publish(self, outlet, now):
        """Lists a headline that resembles no other, and returns its link."""
        self.published = next(self._numbers)
        title, link = " ".join(self._chance.sample(self._words, 7)), link_of(self.published)
        self.listed[outlet].append(Item(title, link, published=None if outlet == UNDATED else now))
        return link

    def drop_old_items(self):
        for items in self.listed.values():
            del items[:-2]

    def handle_error(self, request, client_address):
        """A daemon that has crashed or given up is part of the play."""


def link_of(number):
    return f"https://news.example/{number}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        stage, outlet = self.server, self.path[1:]
        stage.answered[outlet] = outlet not in stage.troubles
        body = as_rss(stage.listed[outlet])
        etag = f'"{hash(body)}"'
        unchanged = self.headers.get("If-None-Match") == etag
        self._answer((304, {}, b"") if unchanged else (200, {"ETag": etag}, body))

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.on_message(self.path[1:], message, self.server.troubles.get(self.path[1:]))
        self._answer((200, {}, b"ok"))

    def _answer(self, usual):
        trouble = self.server.troubles.get(self.path[1:])
        if trouble == "hangs":
            time.sleep(0.02)
            self.server.on_hang()
            self.rfile.read()
        if trouble in ("hangs", "hangs up"):
            self.close_connection = True
            return
        status, headers, body = REFUSALS.get(trouble, usual)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def open_stage(chance, on_hang, on_message):
    with Stage(chance, on_hang, on_message) as stage:
        threading.Thread(target=stage.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield stage
        finally:
            stage.shutdown()
