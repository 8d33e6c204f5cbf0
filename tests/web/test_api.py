from datetime import timedelta

import feedparser

from monitor.alerts.kinds.base import window_of
from monitor.core.item import Item
from monitor.reports.schedule import issue_due_reports
from monitor.store.tables import headlines
from tests.support.newsroom import minutes
from tests.support.stocked import (
    FEEDS,
    MARKUP,
    TODAY,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_on,
    publish_verbatim,
    report_of,
    was_running,
)


def get(client, path, **parameters):
    return client.get(path, params=parameters or None).raise_for_status().json()


def everything(client, path, **parameters):
    page = get(client, path, **parameters)
    return page["items"] + (everything(client, page["next"]) if page["next"] else [])


def titles(client, **parameters):
    return {item["title"] for item in everything(client, "/api/headlines", **parameters)}


def test_alert_report_and_dashboard_give_one_share_for_one_window(newsroom, client):
    newsroom.publish(13, 10, over=minutes(60))
    for outlet, title in zip("ABC", ["مصرع عمال في منجم"] * 3, strict=True):
        newsroom.store(Item(title, published=newsroom.now), outlet=outlet)
    (notice,) = newsroom.notices()
    start, end = window_of(newsroom.config.alerts[0].window, newsroom.now)
    day = {"from": str(TODAY), "to": str(TODAY)}
    figures = [
        notice.evidence.model_dump(),
        report_of(newsroom, TODAY).figure.model_dump(),
        get(client, "/api/now")["items"][0],
        get(client, "/api/share", **{"from": start.isoformat(), "to": end.isoformat()}),
        get(client, "/api/share", **day),
        get(client, "/api/trend", **day)["figure"],
        get(client, f"/api/reports/{TODAY}")["figure"],
    ]
    assert {(figure["count"], figure["total"]) for figure in figures} == {(14, 24)}
    for path in ("/", "/trends", f"/reports/{TODAY}", "/alerts"):
        assert "14 of 24" in client.get(path).text


def test_paging_gives_each_headline_once_while_more_arrive(newsroom, client):
    newsroom.store(*(Item(f"خبر رقم {n}", published=newsroom.now) for n in range(7)))
    first = get(client, "/api/headlines", limit=3)
    newsroom.publish(1, 0)
    rest = everything(client, first["next"])
    assert [item["id"] for item in first["items"] + rest] == [7, 6, 5, 4, 3, 2, 1]


def test_search_ignores_spelling_and_needs_every_word(newsroom, client):
    iran, both, reverse = "الأمم المتحدة تحذر إيران", "مصر وايران في الدورة", "إيرانُ مصر"
    newsroom.store(*(Item(title) for title in (iran, both, reverse)))
    assert titles(client, q="ايران") == {iran, both, reverse}
    assert titles(client, q="مصر - إيران") == {both, reverse}
    assert titles(client, q='"ايران مصر"') == {reverse}
    assert titles(client, q="الامم المتحده") == {iran}
    for inert in ("'; drop --", "a:* & !b", "\0x", "NEAR x0x"):
        assert titles(client, q=inert) == set()


def test_a_search_pages_through_every_match_that_is_not_pruned(newsroom, client):
    newsroom.configure(watchlists=[{"name": "oil", "include": ["نفط"], "exclude": ["مصرع"]}])
    publish_on(newsroom, YESTERDAY, 6, 7, about="النفط")
    newsroom.publish(10, 10)
    with newsroom.database.write() as connection:
        connection.execute(headlines.update().where(headlines.c.id == 2).values(title=None))
    oil = {title for title in newsroom.titles() if title and "النفط" in title}
    assert titles(client, q="نفط", limit=2) == oil
    assert titles(client, watchlist="oil", limit=2) == {t for t in oil if "مصرع" not in t}


def test_filters_narrow_headlines_and_trends_alike(newsroom, client):
    publish_on(newsroom, YESTERDAY, 3, 7, outlet="A")
    publish_on(newsroom, YESTERDAY, 5, 5, outlet="B")
    newsroom.publish(2, 0, outlet="B")
    chosen = {"from": YESTERDAY, "to": YESTERDAY, "outlet": "B", "emotion": "Negative"}
    trend = get(client, "/api/trend", **chosen)
    assert trend["figure"]["count"] == len(titles(client, **chosen)) == 5
    assert sum(point["figure"]["total"] for point in trend["series"]["points"]) == 10
    unescaped = client.get("/api/share?from=2026-10-12T19:00+03:00&to=2026-10-12T20:00").json()
    assert unescaped["total"] == 2


@on_sqlite_only
def test_a_wrong_parameter_is_refused_with_its_cause(client):
    causes = {
        "headlines?emotion=angry": "did you mean 'anger'",
        "headlines?outlets=A": "did you mean 'outlet'",
        "headlines?outlet=A&outlet=B": "only once",
        "headlines?watchlist=oil": "no watchlist",
        "headlines?limit=0": "from 1 to 1000",
        "headlines?cursor=x": "cursor",
        "headlines?from=12/10/2026": "YYYY-MM-DD",
        "headlines?from=0001-01-01T00:00": "2026-10-13T09:00",
        "headlines?from=2026-02-02&to=2026-02-01": "before it begins",
        f"headlines?q={'x' * 2001}": "2,000 characters",
        "trend?q=(oil": "bracket at character 1",
        f"alerts?cursor={10**30}": "whole number",
        "trend?from=1900-01-01&to=2026-01-01": "30 years",
        "share?from=2026-01-01&to=2026-01-03": "2 days",
        "reports/2026-01-01_2026-03-01": "31 days",
    }
    for path, cause in causes.items():
        response = client.get(f"/api/{path}")
        assert (response.status_code, cause in response.json()["error"]) == (400, True), path
    assert client.post("/api/headlines").status_code == 405


def test_alerts_and_issued_reports_are_listed_in_pages(newsroom, client, tmp_path):
    newsroom.configure(feeds=FEEDS, reports={"folder": tmp_path})
    was_running(newsroom, at(newsroom, YESTERDAY, -30), newsroom.now)
    publish_on(newsroom, YESTERDAY, 4, 8)
    issue_due_reports(newsroom.database, newsroom.config, newsroom.now)
    publish_on(newsroom, YESTERDAY, 1, 0)
    for _ in range(2):
        newsroom.now += timedelta(hours=1)
        newsroom.feed_fails(0)
        newsroom.feed_fails(1)
    newsroom.notices()

    assert [each["outlet"] for each in everything(client, "/api/alerts", limit=1)] == ["B", "A"]
    assert [each["error"] for each in everything(client, "/api/feeds")] == ["HTTP 403"] * 2
    names = [each["name"] for each in everything(client, "/api/reports", limit=2)]
    assert names == ["2026-10-12", "2026-10-11", "2026-10-10"]
    assert get(client, "/api/reports/2026-10-12")["total"] == 12
    assert get(client, "/api/reports/2026-10-12?recount")["total"] == 13
    assert (
        client.get("/reports/2026-10-12.csv").content == (tmp_path / "2026-10-12.csv").read_bytes()
    )
    assert "4 of 12" in client.get("/reports").text


@on_sqlite_only
def test_health_and_metrics_are_served(newsroom, client):
    newsroom.configure(feeds=FEEDS)
    assert client.get("/healthz").status_code == 503
    newsroom.feed_answers()
    was_running(newsroom, newsroom.now, newsroom.now)
    assert client.get("/healthz").status_code == 200
    assert "news_monitor_healthy 1" in client.get("/metrics").text


@on_sqlite_only
def test_the_calm_feed_leaves_out_the_chosen_emotions_and_repeats(newsroom, client):
    def entries(query=""):
        feed = feedparser.parse(client.get(f"/calm.atom{query}").content)
        assert (feed.version, feed.bozo) == ("atom10", False)
        return {entry.title: entry.get("links", []) for entry in feed.entries}

    calm = Item("افتتاح حديقة عامة", url="https://news.example/1?a=1&b=2")
    for outlet in "AB":
        newsroom.store(calm, Item("Not in Arabic"), outlet=outlet)
    publish_verbatim(newsroom, MARKUP + "\x0b", "javascript:1")

    assert client.get("/calm.atom").text.count("<entry>") == 1
    assert [link.href for link in entries()[calm.raw_title]] == [calm.url]
    assert entries("?without=neutral") == {MARKUP: []}
    assert len(entries("?without=")) == 2
    assert entries("?without=negative,neutral,surprise,happiness") == {}
    unchanged = {"If-None-Match": client.get("/calm.atom").headers["ETag"]}
    assert client.get("/calm.atom", headers=unchanged).status_code == 304


def test_an_outlet_is_found_in_any_spelling_and_an_unknown_one_is_refused(newsroom, client):
    newsroom.publish(1, 0, outlet="Sabq")
    assert len(everything(client, "/api/headlines", outlet="sabq")) == 1
    assert client.get("/api/headlines?outlet=Sabqq").status_code == 400
