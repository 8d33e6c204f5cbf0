"""The product contacts only the addresses in its config, and leaves nothing in the home folder."""

import os
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.world import COMMAND, DARK, SECRET_PATH, Install, items

USE_THE_API = f"from monitor import Classifier; print(Classifier().classify({DARK!r}).emotion)"


class Refuser(socketserver.StreamRequestHandler):
    """A proxy that notes what it is asked for, and passes nothing on."""

    def handle(self):
        self.server.asked.append(self.rfile.readline().decode().strip())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


@pytest.fixture
def watched(tmp_path):
    """Run a program as a new user behind the proxy, and fail if it leaves or asks for anything."""
    home = tmp_path / "home"
    home.mkdir()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refuser) as proxy:
        proxy.asked = []
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        proxies = dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], address)
        # Nothing is inherited, because a variable such as CI can turn telemetry off by itself.
        environment = {
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            "no_proxy": "127.0.0.1",
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(Path(__file__).parents[1]),
        }

        def run(*command, stdin=""):
            done = subprocess.run(
                command, input=stdin, capture_output=True, text=True, env=environment, cwd=tmp_path
            )
            assert done.returncode == 0, done.stderr
            assert (proxy.asked, list(home.rglob("*"))) == ([], [])
            return done.stdout

        yield run
        proxy.shutdown()


def test_classify_contacts_nobody(watched):
    assert watched(*COMMAND, "classify", stdin=DARK.format(7)).startswith("sadness")


def test_a_poll_asks_only_for_its_feed_and_its_webhook(watched, world, tmp_path):
    install = Install(tmp_path, world, f"sqlite:///{tmp_path / 'monitor.db'}")
    world.feeds["/a"] = items(DARK, 30)
    watched(*COMMAND, "run", "--once", "--config", install.path)
    assert install.stored() == 30
    assert {request.path for request in world.requests} == {"/a", SECRET_PATH}


def test_the_python_api_contacts_nobody(watched):
    # Telemetry is sent in batches, so a program that ends at once would never show it.
    assert (
        watched(sys.executable, "-c", f"{USE_THE_API}; import time; time.sleep(12)") == "sadness\n"
    )
