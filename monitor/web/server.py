"""Running the dashboard beside whatever else the process does."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from threading import Thread
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from waitress import wasyncore
from waitress.server import create_server

from monitor.config import Config
from monitor.core.clock import utc_now
from monitor.store.database import Database
from monitor.web.access import required_token
from monitor.web.app import create_app
from monitor.web.visit import Site

THREADS = 3
MAX_REQUEST_BYTES = 32 * 1024
IDLE_WAKE_SECONDS = 30
STOP_SECONDS = 0.4


@contextmanager
def serving(
    database: Database,
    current_config: Callable[[], Config],
    clock: Callable[[], datetime] = utc_now,
) -> Iterator[str]:
    """Serve from background threads, and yield the address. Host and port are read only once."""
    config = current_config()
    host = config.web.host.strip("[]")
    required_token(config, host)
    # Waitress warns whenever a request waits for a thread, which a browser's burst always does.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    with _listen(host, config.web.port) as listener:
        port = listener.getsockname()[1]
        server: Any = create_server(  # Waitress's published types leave out how to stop it.
            create_app(Site(database, current_config, clock, host)),
            channels,
            sockets=[listener],
            threads=THREADS,
            ident="news-monitor",
            url_prefix=_path_of(config.public_url or ""),
            trusted_proxy=config.web.proxy,
            trusted_proxy_headers={"x-forwarded-for"},
            max_request_header_size=MAX_REQUEST_BYTES,
            max_request_body_size=MAX_REQUEST_BYTES,
            asyncore_loop_timeout=IDLE_WAKE_SECONDS,
            # select() cannot watch a descriptor above 1023, and polling feeds may hold that many.
            asyncore_use_poll=True,
        )
        loop = Thread(target=server.run, name="dashboard", daemon=True)
        loop.start()
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            server.task_dispatcher.shutdown(timeout=STOP_SECONDS)
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
            loop.join(STOP_SECONDS)


def _path_of(url: str) -> str:
    """The path as WSGI holds it: its bytes read as Latin-1."""
    # Without the slash, Waitress would strip the last byte of a letter such as م as white space.
    return unquote_to_bytes(urlsplit(url).path).decode("latin-1") + "/"


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise OSError(f"the dashboard cannot listen on {host}:{port}: {error.strerror}") from None
