"""Outlets and webhooks on loopback, and the real command in a process of its own."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from monitor.core.clock import utc_now
from monitor.core.item import Item
from monitor.demo.newsstand import as_rss
from monitor.store.database import open_database

COMMAND = [sys.executable, "-m", "monitor"]
SECRET_PATH = "/services/T0/B0/very-secret-token"
DARK = "مصرع {} شخصا وإصابة آخرين في حادث انقلاب حافلة"
CALM = "اللجنة تعقد اجتماعها الدوري رقم {} لبحث جدول الأعمال"
SHARE_RULE_ONLY = 'alerts = [{name = "negative-share", warning = 0.47, critical = 0.6}]\n'

_numbers = count(11)


def items(template, amount, *, dated=True):
    published = utc_now() - timedelta(seconds=1) if dated else None
    return [
        Item(template.format(number), f"https://news.example/{number}", published=published)
        for number in (next(_numbers) for _ in range(amount))
    ]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never became true"
        time.sleep(0.03)
    return result


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes
    status: int
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class World(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.feeds = defaultdict(list)
        """By path: a list of items, or a body."""
        self.answers = defaultdict(list)
        """By path: (status, headers, body) to give, one a request, before behaving normally."""
        self.always = {}
        self.gates = {}
        """By path: an event that answers wait for."""
        self.requests = []

    def requests_to(self, path):
        return [request for request in self.requests if request.path == path]

    def delivered(self, path=SECRET_PATH):
        return [request.json for request in self.requests_to(path) if request.status == 200]

    def handle_error(self, request, client_address):
        """A killed client is part of many tests."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Else the last packet of each answer waits 40 ms for an acknowledgement.
    disable_nagle_algorithm = True

    def do_GET(self):
        feed = self.server.feeds[self.path]
        body = feed if isinstance(feed, bytes) else as_rss(list(feed))
        etag = f'"{hash(body)}"'
        unchanged = self.headers.get("If-None-Match") == etag
        self._answer(b"", (304, {}, b"") if unchanged else (200, {"ETag": etag}, body))

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) == length:
            self._answer(body, (200, {}, b"ok"))

    def _answer(self, received, usual):
        world = self.server
        scripted = world.answers[self.path]
        status, headers, body = scripted.pop(0) if scripted else world.always.get(self.path, usual)
        world.requests.append(Request(self.path, dict(self.headers), received, status, time.time()))
        if self.path in world.gates:
            world.gates[self.path].wait(60)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def open_world():
    with World() as world:
        threading.Thread(target=world.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield world
        finally:
            for gate in world.gates.values():
                gate.set()
            world.shutdown()


class Install:
    """A config file and the commands that use it. Feed /a belongs to outlet a."""

    def __init__(self, folder, world, database_url):
        self.folder, self.world, self.database_url = folder, world, database_url
        self.path, self.log_path = folder / "config.toml", folder / "daemon.log"
        self.processes = []
        self.configure()

    def configure(self, more="", *, feeds="a", interval="300ms", timeout="20s", web=False):
        self.path.write_text(
            f'database = "{self.database_url}"\n'
            f'polling = {{interval = "{interval}", timeout = "{timeout}"}}\n'
            f"web = {{enabled = {str(web).lower()}, port = 0}}\n{more}\n"
            f'[[webhooks]]\nname = "newsroom"\nurl = "{self.world.url}{SECRET_PATH}"\n'
            + "".join(f'[[feeds]]\noutlet = "{n}"\nurl = "{self.world.url}/{n}"\n' for n in feeds),
            encoding="utf-8",
        )

    def run(self, *arguments, succeeds=True):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments), "--config", self.path],
            capture_output=True,
            text=True,
            cwd=self.folder,
            timeout=120,
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def start(self, **environment):
        with self.log_path.open("ab") as log:
            command = [*COMMAND, "run", "--config", self.path]
            self.processes.append(
                subprocess.Popen(command, stderr=log, env=os.environ | environment)
            )
        return self.processes[-1]

    def logged(self, event):
        lines = self.log_path.read_text(encoding="utf-8").split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"event": "{event}"' in line]

    def query(self, sql):
        with open_database(self.database_url) as database, database.read() as connection:
            return connection.exec_driver_sql(sql).scalars().all()

    def stored(self):
        return self.query("SELECT count(*) FROM headlines")[0]

    def wait_for_polls(self, amount=3, path="/a"):
        wanted = len(self.world.requests_to(path)) + amount
        wait_until(lambda: len(self.world.requests_to(path)) >= wanted)

    def kill_all(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                process.kill()
            process.wait()
