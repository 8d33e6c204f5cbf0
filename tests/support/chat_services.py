"""Stand-ins for Teams, Telegram, Discord and Mattermost, behind a proxy that forwards nothing."""

import json
import os
import ssl
import threading
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.support.world import Handler, World

TOKEN = "verySecretToken0123456789"
ADDRESSES = {
    "teams": f"workflows://flows.example/0a1b2c3d/{TOKEN}",
    "telegram": f"tgram://123456789:{TOKEN}/-1001234567890",
    "discord": f"discord://123456789012345678/{TOKEN}",
    "mattermost": f"mmosts://chat.example/{TOKEN}",
    "json": f"jsons://relay.example/{TOKEN}",
}
HOSTS = {
    "flows.example": "teams",
    "api.telegram.org": "telegram",
    "discord.com": "discord",
    "chat.example": "mattermost",
    "relay.example": "json",
}
_ACCEPTED = {
    "teams": (202, {}, b""),
    "telegram": (200, {}, b'{"ok": true, "result": {"message_id": 1}}'),
    "discord": (204, {}, b""),
    "mattermost": (200, {}, b"ok"),
    "json": (200, {}, b""),
}


def text_in(service, body):
    if service == "teams":
        return "\n".join(block["text"] for block in body["attachments"][0]["content"]["body"])
    return body[{"discord": "content", "json": "message"}.get(service, "text")]


def _is_too_long(service, body):
    if service == "teams":
        return len(body) > 28_000
    limit = {"telegram": 4_096, "discord": 2_000}.get(service, 16_383)
    return len(text_in(service, json.loads(body))) > limit


class _Tunnel(Handler):
    """Answers inside the tunnel itself. A request's path is recorded as the service's name."""

    def do_CONNECT(self):  # noqa: N802
        self.service = HOSTS[self.path.partition(":")[0]]
        self.send_response(200)
        self.end_headers()
        super().finish()
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        with self.request:
            self.setup()
            self.handle_one_request()
        self.close_connection = True

    def do_POST(self):  # noqa: N802
        body = self.rfile.read(int(self.headers["Content-Length"]))
        usual = (400, {}, b"") if _is_too_long(self.service, body) else _ACCEPTED[self.service]
        if TOKEN not in self.path:
            usual = (404, {}, b"")
        self.path = self.service
        self._answer(body, usual)


@contextmanager
def chat_services(monkeypatch, folder):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    with World() as world:
        world.RequestHandlerClass = _Tunnel
        world.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(*HOSTS).configure_cert(world.tls)
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, world.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("loopback_only")), os.pathsep)
        threading.Thread(target=world.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield world
        finally:
            for gate in world.gates.values():
                gate.set()
            world.shutdown()
