"""The dashboard behind a real nginx with TLS, configured as docs/dashboard.md says."""

import html
import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.stocked import dashboard, on_sqlite_only
from tests.support.world import wait_until

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
MANUAL = Path(__file__).parents[2] / "docs" / "dashboard.md"
TOKEN = "a-long-shared-secret"

pytestmark = [
    on_sqlite_only,
    pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="nginx is not installed"),
]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def behind_nginx(newsroom, folder, path):
    """A browser-like client of the public address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    origin = f"https://127.0.0.1:{port}"
    newsroom.configure(public_url=origin + path, web={"token": TOKEN})
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        " -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with dashboard(newsroom) as direct:
        location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)[1]
        location = location.replace("/mood", path).replace("8750", str(direct.base_url.port))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
            + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem;"
            + f" ssl_certificate_key key.pem; {location} }} }}",
            encoding="utf-8",
        )
        trust = ssl.create_default_context(cafile=folder / "cert.pem")
        headers = {"Accept": "text/html", "Origin": origin}
        with (
            subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx,
            httpx.Client(base_url=origin, verify=trust, headers=headers, timeout=60) as client,
        ):
            try:
                wait_until(lambda: is_listening(port))
                yield client
            finally:
                nginx.terminate()


def submit(client, page, action, **typed):
    form = re.search(rf'<form[^>]* action="([^"]*{action})">(.*?)</form>', page.text, re.S)
    hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form[2])
    fields = {name: html.unescape(value) for name, value in hidden} | typed
    return client.post(form[1], data=fields, follow_redirects=True)


@pytest.mark.parametrize("path", ["/mood", "/رصد/الإعلام"])
def test_an_alert_s_link_opens_it_through_signing_in(newsroom, tmp_path, path):
    with behind_nginx(newsroom, tmp_path, path) as client:
        newsroom.publish(20, 0)
        newsroom.notices()
        link = re.search(r"<([^<|]+)\|Open this alert>", str(newsroom.slack_bodies()))[1]
        opened = submit(client, client.get(link), "/sign-in", token=TOKEN)
        assert (opened.url, "مصرع سائق" in opened.text) == (httpx.URL(link), True)
        silenced = submit(client, opened, "/silences", person="سارة", hours=2)
        assert (silenced.url, "End now" in silenced.text) == (httpx.URL(link), True)

        stylesheet = re.search(r'rel="stylesheet" href="([^"]+)', opened.text)[1]
        for address in (link, path, f"{path}/", f"{path}/alerts/", stylesheet):
            assert client.get(address).status_code == 200, address
        cookies = {cookie.name: cookie for cookie in client.cookies.jar}
        assert {each.path for each in cookies.values()} == {httpx.URL(path).raw_path.decode()}
        assert cookies["news_monitor_session"].secure
        assert 'name="token"' in submit(client, opened, "/sign-out").text


def test_the_proxy_tells_a_guesser_from_everyone_else(newsroom, tmp_path):
    with behind_nginx(newsroom, tmp_path, "/mood") as client:
        trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
        elsewhere = httpx.HTTPTransport(verify=trust, local_address="127.0.0.2")
        with httpx.Client(base_url=client.base_url, transport=elsewhere) as guesser:
            answers = [guesser.get("/mood/api/now", auth=("", str(n))) for n in range(11)]
        assert [each.status_code for each in answers] == [401] * 10 + [429]
        assert client.get("/mood/api/now", auth=("", TOKEN)).status_code == 200
