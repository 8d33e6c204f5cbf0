"""`feeds --add`, and telling feeds apart once they are added."""

import asyncio
import tomllib
from datetime import timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pytest
from typer.testing import CliRunner

from monitor.cli import app
from monitor.config import Config, load_config
from monitor.core.errors import ConfigError, FeedError, InputError
from monitor.daemon import check
from monitor.sources.discovery import MAX_REQUESTS, find_feed
from monitor.sources.fetch import Fetcher
from monitor.store import feeds as store
from tests.support.stocked import dashboard

TITLE = "افتتاح حديقة عامة في وسط المدينة"
CONFIG = '# Ours.\n[polling]\ninterval = "10m"  # Slowly.\n'
RSS = f"<rss><channel><title>الساحل</title><item><title>{TITLE}</title></item></channel></rss>"
SITEMAP = f"""<urlset><url><loc>https://news.example/1</loc><news:news>
    <news:publication><news:name>الساحل</news:name></news:publication>
    <news:title>{TITLE}</news:title></news:news></url></urlset>"""
PLAIN_SITEMAP = "<urlset><url><loc>https://news.example/1</loc></url></urlset>"


def page(*feeds, head=""):
    links = (f'<LINK type="application/rss+xml" REL="Alternate" href="{url}">' for url in feeds)
    return f"<!doctype html><html><head>{head}{''.join(links)}</head><body>الساحل</body></html>"


def index(*urls):
    listed = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return f'<?xml version="1.0"?><sitemapindex xmlns="urn:sitemaps">{listed}</sitemapindex>'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG, "utf-8")
    return tmp_path / "config.toml"


@pytest.fixture
def add(world, path):
    def add(site, start="/", *options):
        world.feeds.default_factory = bytes
        world.feeds.update({name: text.encode() for name, text in site.items()})
        arguments = ["feeds", "--config", str(path), "--add", world.url + start, *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return add


SITES = {
    "/": {"/": RSS},
    "/ar/rss?a=1&b=2": {
        "/": page("/comments/feed", "gone", "empty", "rss?a=1&amp;b=2", head='<base href="/ar/">'),
        "/comments/feed": RSS,
        "/ar/empty": "<rss><channel/></rss>",
        "/ar/rss?a=1&b=2": RSS,
    },
    "/map": {
        "/": page("javascript:alert(1)", "http://[broken", "/"),
        "/robots.txt": "User-agent: *\nDisallow: //[\nSitemap: /all\nsitemap: /map # News.",
        "/all": PLAIN_SITEMAP,
        "/map": SITEMAP,
    },
    "/news.xml?a&b": {
        "/": page(),
        "/robots.txt": "Sitemap: /index",
        "/index": index(*(f"/{n}" for n in range(9)), "/news-2019-01.xml", "/news.xml?a&b"),
        "/news-2019-01.xml": SITEMAP,
        "/news.xml?a&b": SITEMAP,
    },
    "/listed": {"/": index("/listed"), "/listed": SITEMAP},
}


@pytest.mark.parametrize("wanted", SITES)
def test_the_feed_is_found_shown_and_added_once(add, world, path, wanted):
    assert TITLE in add(SITES[wanted])
    written = path.read_text("utf-8")
    assert written.startswith(CONFIG)
    [feed] = load_config(path).feeds
    assert (feed.outlet, feed.url) == ("الساحل", world.url + wanted)
    assert "already" in add(SITES[wanted], "/", "--outlet", "Another")
    assert path.read_text("utf-8") == written


def test_a_feed_joins_its_sites_outlet_unless_it_is_given_one(add, path):
    site = dict.fromkeys(["/a", "/b", "/c", "/d"], RSS)
    add(site, "/a", "--outlet", 'The "Coast"')
    add(site, "/b")
    add(site, "/c", "--outlet", "Hill")
    add(site, "/d")
    outlets = [feed.outlet for feed in load_config(path).feeds]
    assert outlets == ['The "Coast"', 'The "Coast"', "Hill", "الساحل"]


def test_an_address_that_redirects_to_a_configured_feed_changes_nothing(add, world):
    world.always["/old"] = (301, {"Location": "/rss"}, b"")
    add({"/rss": RSS}, "/rss")
    assert "already" in add({}, "/old")
    assert "already" in add({}, "/rss#latest")


def test_a_secret_is_saved_and_not_shown(add, path):
    assert "s3cret" not in add({"/rss?key=s3cret": RSS}, "/rss?key=s3cret")
    assert "s3cret" in load_config(path).feeds[0].url


@pytest.mark.parametrize(
    ("site", "options", "cause"),
    [
        ({"/": page()}, [], "RSSHub and RSS-Bridge"),
        ({"/": page("/rss"), "/rss": page()}, [], "/rss: it is a web page"),
        ({"/": page(), "/robots.txt": "Sitemap: /all", "/all": PLAIN_SITEMAP}, [], "RSSHub"),
        ({"/": RSS.replace(TITLE, "???? ????")}, [], "garbled"),
        ({"/": RSS}, ["--outlet", "x" * 101], "outlet"),
        ({"/": RSS}, ["--outlet", " "], "takes a name"),
    ],
    ids=range(6),
)
def test_a_failure_names_its_cause_and_leaves_the_config(add, path, site, options, cause):
    with pytest.raises((FeedError, ConfigError, InputError), match=cause):
        add(site, "/", *options)
    assert path.read_text("utf-8") == CONFIG
    assert list(path.parent.iterdir()) == [path]


def test_indexes_that_lead_on_for_ever_are_given_up(add, world):
    site = {f"/{n}": index(f"/{n}", f"/{n + 1}", f"/{n + 2}") for n in range(99)}
    with pytest.raises(FeedError, match="no feed"):
        add(site, "/0")
    assert len(world.requests) == MAX_REQUESTS + 1


def find_through_mocks(start, site):
    """The feed's address or the error, and the hosts asked. Nothing here touches a network."""
    asked = set()

    async def resolver(host):
        return {"news.example": ["8.8.8.8"], "cdn.example": ["8.8.4.4"]}.get(host, ["10.0.0.5"])

    def answer(request):
        asked.add(request.url.host)
        return httpx.Response(200, stream=httpx.ByteStream(site.get(request.url.path, "").encode()))

    async def find():
        async with Fetcher(5, 1, transport=httpx.MockTransport(answer), resolver=resolver) as each:
            return await find_feed(each, start, ZoneInfo("UTC"))

    try:
        return asyncio.run(find()).url, asked
    except FeedError as error:
        return str(error), asked


@pytest.mark.parametrize("inside", ["http://in.example/rss", "http://127.0.0.1/rss"])
def test_a_public_site_cannot_steer_the_search_to_a_private_address(inside):
    for site in (
        {"/": page(inside)},
        {"/": page("rss", head=f'<base href="{inside}">')},
        {"/": page(), "/robots.txt": f"Sitemap: {inside}"},
        {"/": page(), "/robots.txt": "Sitemap: /index", "/index": index(inside)},
    ):
        result, asked = find_through_mocks("http://news.example/", site | {"/rss": RSS})
        assert "private address" in result and asked == {"news.example"}


@pytest.mark.parametrize(("start", "host"), [("news", "cdn"), ("in", "also-in")])
def test_a_page_may_name_another_host(start, host):
    feed = f"http://{host}.example/rss"
    assert find_through_mocks(f"http://{start}.example/", {"/": page(feed), "/rss": RSS})[0] == feed


@pytest.mark.parametrize(("status", "notes"), [(403, 1), (404, 0)])
def test_check_offers_google_news_where_al_arabiya_refuses(monkeypatch, tmp_path, status, notes):
    refusing = httpx.MockTransport(lambda _: httpx.Response(status))
    monkeypatch.setattr(check, "Fetcher", partial(Fetcher, transport=refusing))
    shipped = (Path(__file__).parents[2] / "config.toml").read_text("utf-8")
    settings = {"feeds": tomllib.loads(shipped)["feeds"], "web": {"enabled": False}}
    config = Config.model_validate(settings | {"database": f"sqlite:///{tmp_path}/monitor.db"})
    results = asyncio.run(check.check(config, notify=False))
    offers = [result.detail for result in results if "Google's terms" in result.detail]
    assert len(offers) == notes
    assert all(f'# url = "{offer.split()[-1][1:-1]}"' in shipped for offer in offers)
    assert not any("google.com" in feed.url for feed in config.feeds)


QUERIES = {
    "cat=1": "?cat=1",
    "cat=2": "?cat=2",
    "token=s3cret&cat=2": "?cat=2&…",
    "id=s3cret1": "?…",
    "id=s3cret2": "?… (2)",
}


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_feeds_that_differ_in_their_query_are_told_apart_everywhere(install, world):
    tables = (f'[[feeds]]\noutlet = "a"\nurl = "{world.url}/rss.php?{q}"\n' for q in QUERIES)
    install.configure("".join(tables).replace("http://", "http://me:s3cret@"), feeds="")
    world.always["/rss.php?cat=1"] = (404, {}, b"")
    install.run("run", "--once")
    outputs = [install.run("status"), install.run("feeds"), install.run("check", succeeds=False)]
    for output in outputs:
        assert all(f"/rss.php{shown}" in output.stdout for shown in QUERIES.values())
        assert "s3cret" not in output.stdout + output.stderr
    [failing] = [line for line in outputs[0].stdout.splitlines() if "HTTP 404" in line]
    assert "?cat=1" in failing and "next try" in failing


def test_feeds_that_fail_in_turn_each_keep_their_start_cause_and_next_try(newsroom):
    newsroom.configure(
        feeds=[{"outlet": "A", "url": f"https://news.example/rss.php?{q}"} for q in QUERIES]
    )
    newsroom.feed_answers(2)
    for number, cause in [(0, "HTTP 404"), (1, "HTTP 500")] * 2:
        with newsroom.database.write() as connection:
            state = store.feed_states(connection, newsroom.config.feeds)[number]
            next_try = newsroom.now + timedelta(hours=4)
            store.record_failure(connection, state, cause, newsroom.now, next_try)
        newsroom.now += timedelta(hours=1)
    with newsroom.database.write() as connection:
        store.record_round(connection, None, newsroom.now)

    told = {(notice.feed.address[-6:], notice.feed.cause) for notice in newsroom.notices()}
    assert told == {("?cat=1", "HTTP 404"), ("?cat=2", "HTTP 500")}
    with dashboard(newsroom) as client:
        text, api, metrics = (client.get(url).text for url in ("/feeds", "/api/feeds", "/metrics"))
        addresses = [each["address"] for each in client.get("/api/feeds").json()["items"]]
    assert [address.partition(".php")[2] for address in addresses] == list(QUERIES.values())
    assert all(f'feed="{address}"' in metrics for address in addresses)
    assert "s3cret" not in text + api + metrics
    notes = text.split("A feed of")[1:]
    rows = text.split('<th scope="row"')[1:]
    for number, (start, cause, next_try) in enumerate(
        [("12:00", "HTTP 404", "18:00"), ("13:00", "HTTP 500", "19:00")]
    ):
        assert start in notes[number].partition(cause)[0] and cause in notes[number]
        assert all(part in rows[number] for part in (f"?cat={number + 1}", start, cause, next_try))
