import html
import re
import socket
import subprocess
import threading
import time

import httpx
import pytest

from monitor.config import Config
from monitor.core.errors import ConfigError
from monitor.web.access import required_token
from monitor.web.app import create_app
from monitor.web.server import serving
from monitor.web.visit import Site
from tests.support.newsroom import minutes
from tests.support.stocked import dashboard, on_sqlite_only
from tests.support.world import COMMAND, wait_until

pytestmark = on_sqlite_only

TOKEN = "a-long-shared-secret"
LABEL = {"id": 1, "emotion": "fear"}


@pytest.fixture
def locked(newsroom):
    newsroom.configure(web={"token": TOKEN})
    newsroom.publish(1, 1)
    with dashboard(newsroom) as client:
        yield client


@pytest.mark.parametrize(
    "web", [{"host": "0.0.0.0"}, {"host": "::"}, {"token_env": "NEVER_SET_ANYWHERE"}]
)
def test_it_does_not_start_open_to_others_or_without_the_token_it_names(database, web):
    config = Config.model_validate({"web": {"port": 0, **web}})
    with pytest.raises(ConfigError, match="token"), serving(database, lambda: config):
        pass


def test_losing_the_token_in_a_reload_closes_a_public_dashboard(newsroom):
    site = Site(newsroom.database, lambda: newsroom.config, lambda: newsroom.now, "0.0.0.0")
    assert create_app(site).test_client().get("/api/headlines").status_code == 503


def test_a_taken_port_is_an_error_and_a_stopped_server_frees_its_own(newsroom):
    before = set(threading.enumerate())
    with dashboard(newsroom) as client:
        port = client.get("/").url.port
        with pytest.raises(OSError, match=f"{port}: Address"), dashboard(newsroom, port=port):
            pass
    wait_until(lambda: set(threading.enumerate()) <= before)
    socket.create_server(("127.0.0.1", port)).close()


def test_without_a_token_only_loopback_names_are_answered(client):
    def status(host):
        return client.get("/api/now", headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost:1", "127.0.0.1", "[::1]:80")} == {200}
    assert {status(host) for host in ("news.example", "127.0.0.1.news.example")} == {403}
    # Newer releases of Waitress refuse a malformed name themselves.
    assert status("[") in (400, 403)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://news.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {},
    ],
)
def test_another_site_s_page_cannot_label(newsroom, client, headers):
    newsroom.publish(0, 1)
    client.cookies["person"] = "Sara"
    ours = client.headers.pop("Origin")
    assert client.post("/label", data=LABEL, headers=headers).status_code == 403
    assert newsroom.headlines()[0].emotion == "neutral"
    assert client.post("/label", data=LABEL, headers={"Origin": ours}).status_code == 303


def test_with_a_token_every_route_but_the_sign_in_form_needs_it(newsroom, locked):
    site = Site(newsroom.database, lambda: newsroom.config, lambda: newsroom.now, "127.0.0.1")
    answered = [
        rule.rule
        for rule in create_app(site).url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if locked.request(method, re.sub("<.*>", "icon.svg", rule.rule)).status_code != 401
    ]
    assert sorted(answered) == ["/static/<path:filename>", "/style.css"]
    assert locked.get("/api/now", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert locked.get("/api/now", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert locked.get("/api/now", auth=("anyone", TOKEN)).status_code == 200


def test_signing_in_keeps_the_token_out_of_the_cookie_and_stays_on_the_site(newsroom, locked):
    for back in ("//news.example", "/\\news.example", "https://news.example"):
        response = locked.post("/sign-in", data={"token": TOKEN, "back": back})
        assert re.match(r"/[^/\\]", response.headers["Location"])
    assert TOKEN not in response.headers["Set-Cookie"]
    assert locked.get("/").status_code == 200
    newsroom.configure(web={"token": "another"})
    assert locked.get("/").status_code == 401


def test_a_session_survives_a_restart_and_signing_out_ends_every_copy_of_it(newsroom, locked):
    copied = dict(locked.post("/sign-in", data={"token": TOKEN}).cookies)
    with dashboard(newsroom) as restarted, dashboard(newsroom) as colleague:
        colleague.post("/sign-in", data={"token": TOKEN})
        restarted.cookies.update(copied)
        assert "Sign out" in restarted.get("/").text
        assert locked.post("/sign-out").status_code == 303
        assert [each.get("/").status_code for each in (locked, restarted)] == [401, 401]
        assert colleague.get("/").status_code == 200


def test_a_session_expires_however_much_it_is_used(locked, monkeypatch):
    # When the clock jumps, the server closes a kept connection as idle.
    locked.headers["Connection"] = "close"
    # A plain header, because the client would drop an expired cookie by itself.
    cookie = locked.post("/sign-in", data={"token": TOKEN}).headers["Set-Cookie"].split(";")[0]
    signed_in = time.time()
    for days, status in ((29, 200), (31, 401)):
        monkeypatch.setattr(time, "time", lambda days=days: signed_in + days * 86_400)
        response = locked.get("/", headers={"Cookie": cookie})
        assert (response.status_code, response.headers.get("Set-Cookie")) == (status, None)


def test_a_browser_that_is_not_signed_in_always_gets_the_form(locked):
    for method, path in (("GET", "/sign-in"), ("POST", "/label")):
        response = locked.request(method, path, headers={"Accept": "text/html"})
        assert 'name="token"' in response.text


def test_a_form_sent_after_the_token_changed_leads_back_to_its_page(newsroom, locked):
    locked.post("/sign-in", data={"token": TOKEN})
    newsroom.configure(web={"token": "another"})
    headers = {"Accept": "text/html", "Referer": f"{locked.base_url}/label?headline=1"}
    assert 'value="/label?headline=1"' in locked.post("/label", data=LABEL, headers=headers).text


@pytest.mark.parametrize(
    "settings",
    [{"web": {"host": "0.0.0.0"}}, {"web": {}, "public_url": "https://news.example"}],
)
def test_a_short_token_is_refused_where_others_can_reach_it(newsroom, settings):
    def accepted(token):
        newsroom.configure(**settings | {"web": {"token": token, **settings["web"]}})
        return required_token(newsroom.config, newsroom.config.web.host)

    assert accepted(TOKEN) == TOKEN
    with pytest.raises(ConfigError, match="openssl rand"):
        accepted("newsroom2026")


def test_guesses_are_limited_however_they_are_sent(newsroom, locked):
    def statuses(token):
        return {
            locked.get("/api/now", headers={"Authorization": f"Bearer {token}"}).status_code,
            locked.get("/api/now", auth=("", token)).status_code,
            locked.post("/sign-in", data={"token": token}).status_code,
        }

    session = dict(locked.post("/sign-in", data={"token": TOKEN}).cookies)
    locked.cookies.clear()
    assert [statuses(f"guess-{number}") for number in range(9)] == [{401}] * 9
    assert statuses("the-tenth") == {401, 429}
    assert statuses(TOKEN) == {429}
    with httpx.Client(cookies=session) as signed_in:
        assert signed_in.get(f"{locked.base_url}/api/now").status_code == 200
    newsroom.now += minutes(1)
    assert statuses(TOKEN) == {200, 303}


def test_the_calm_feed_s_key_opens_only_the_feed(newsroom, locked):
    page = locked.get("/calm", auth=("", TOKEN)).text
    address = httpx.URL(html.unescape(re.search('id="address"[^>]* value="([^"]+)', page)[1]))
    assert TOKEN not in page
    assert locked.get(address).status_code == 200
    assert locked.get("/api/headlines", params={"key": address.params["key"]}).status_code == 401
    newsroom.configure(web={"token": TOKEN}, watchlists=[{"name": "merger", "query": "اندماج"}])
    refused = locked.get(address.copy_add_param("watchlist", "gone"))
    assert (refused.status_code, "merger" in refused.text) == (400, False)


def test_behind_a_proxy_links_keep_the_public_path(newsroom):
    newsroom.configure(public_url="https://news.example/mood/")
    with dashboard(newsroom) as client:
        assert 'href="/mood/trends"' in client.get("/mood/feeds").text
        public = {"Origin": "https://news.example"}
        named = client.post("/person", data={"person": "Sara", "back": "/label"}, headers=public)
        assert named.headers["Location"] == "/mood/label"


def test_a_broken_database_gets_a_plain_page_without_its_path(newsroom, client):
    newsroom.database.execute_alone("DROP TABLE day_tallies")
    response = client.get("/")
    assert response.status_code == 503
    assert newsroom.database.file.name not in response.text


def test_serve_prints_its_address_and_stops_when_told(install, database):
    command = [*COMMAND, "serve", "--port", "0", "--config", install.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        install.processes.append(process)
        try:
            assert "No headlines yet" in httpx.get(process.stdout.readline().strip()).text
        finally:
            process.terminate()
    assert process.returncode == 0
