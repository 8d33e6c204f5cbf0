import html
import re

import pytest

from monitor.core.item import Item
from monitor.reports import spread
from monitor.store.tables import headlines
from tests.support.stocked import BRIDGE, HOUR, TODAY, YESTERDAY, at, on_sqlite_only, publish_event

TITLES = [title for _, title in BRIDGE]


@pytest.fixture
def bridge(newsroom):
    return publish_event(newsroom, 7, at(newsroom, TODAY, 8), *BRIDGE)


def change(newsroom, ids, **values):
    with newsroom.database.write() as connection:
        connection.execute(headlines.update().where(headlines.c.id.in_(ids)).values(**values))


def words(response):
    return " ".join(re.sub("<[^>]*>", " ", response.raise_for_status().text).split())


def test_any_of_its_headlines_opens_an_event_s_page(client, bridge):
    (page,) = {words(client.get(f"/events/{each}")) for each in bridge}
    assert "4 headlines · 3 outlets First reported by B 13 Oct 2026, 08:00" in page
    assert "B 08:00 A +10 min C +20 min" in page
    assert all(title in page for title in TITLES)
    assert {client.get(f"/events/{each}").status_code for each in (99, 10**30, "x")} == {404}


@on_sqlite_only
def test_a_headline_with_only_a_date_is_not_called_first(newsroom, client, bridge):
    dated = Item("جسر ينهار", published=at(newsroom, TODAY, 0), date_only=True)
    change(newsroom, [newsroom.store(dated, outlet="D").new[0].id], event=7)
    assert "4 outlets First reported by B" in words(client.get(f"/events/{bridge[0]}"))


@on_sqlite_only
def test_pruned_and_ungrouped_headlines_have_a_page_too(newsroom, client, bridge):
    change(newsroom, bridge[:1], title=None)
    page = words(client.get(f"/events/{bridge[0]}"))
    assert page.startswith(TITLES[1]) and "First reported by B" in page
    change(newsroom, bridge, title=None)
    assert "has been pruned" in words(client.get(f"/events/{bridge[0]}"))
    (waiting,) = newsroom.publish(1, 0).new
    assert "not been grouped" in words(client.get(f"/events/{waiting.id}"))


def test_a_very_large_event_shows_every_outlet_and_links_to_the_rest(client, bridge, monkeypatch):
    monkeypatch.setattr(spread, "MOST_HEADLINES", 3)
    page = client.get(f"/events/{bridge[0]}").text
    assert [title in page for title in TITLES] == [True, True, True, False]
    assert TITLES[3] in client.get(re.search(r'"(/headlines\?event=\w+)"', page)[1]).text


def test_lists_reports_and_the_api_lead_to_an_event(newsroom, client, bridge):
    newsroom.publish(1, 1)
    for path in ("/", "/headlines", f"/reports/{TODAY}"):
        assert f'href="/events/{bridge[0]}"' in client.get(path).text
    event = client.get(f"/api/reports/{TODAY}").json()["events"][0]["event"]
    listed = client.get("/api/headlines", params={"event": event}).json()["items"]
    assert [each["title"] for each in listed] == TITLES[::-1]
    assert client.get("/api/headlines", params={"event": "99"}).status_code == 400


@on_sqlite_only
def test_soon_after_midnight_now_still_shows_the_evening_s_news(newsroom, client):
    publish_event(newsroom, 7, at(newsroom, YESTERDAY, 22), *BRIDGE)
    newsroom.now = at(newsroom, TODAY, 1)
    assert f"Since Monday 13:00 {TITLES[0]}" in words(client.get("/"))


@on_sqlite_only
def test_an_alert_shows_its_event_and_leads_to_it(newsroom, client):
    newsroom.publish(15, 5)
    lead = publish_event(newsroom, 7, newsroom.now - HOUR, *BRIDGE)[0]
    newsroom.notices()
    page = client.get("/alerts")
    assert f'href="/events/{lead}">{TITLES[0]}<' in page.text
    assert f"The news behind it {TITLES[0]}" in words(page)
    assert TITLES[0] in client.get(f"/reports/{TODAY}.md").text.partition("## Alerts")[2]


@on_sqlite_only
def test_a_rule_s_window_on_now_follows_new_headlines_and_the_clock(newsroom, client):
    for other, shown in ((15, "5 of 20"), (25, "10 of 50")):
        newsroom.publish(5, other)
        assert f"Negative share · {shown}" in words(client.get("/"))
    newsroom.now += 2 * HOUR
    assert "Stories: 0; this rule needs 20." in words(client.get("/"))


@on_sqlite_only
def test_an_event_s_size_leads_to_the_headlines_that_it_counts(newsroom, client):
    newsroom.configure(watchlists=[{"name": "deaths", "query": "مصرع"}])
    # Two of its headlines are yesterday's, and the third is no mention.
    ids = publish_event(newsroom, 7, at(newsroom, TODAY, 0) - HOUR / 4, *BRIDGE)
    newsroom.now = at(newsroom, TODAY, 1)
    pages = ("/", f"/reports/{YESTERDAY}", "/subject?watchlist=deaths")
    sizes = [re.findall(r'href="([^"]+)">(\d+) headlines ·', client.get(p).text) for p in pages]
    assert [[size for _, size in page] for page in sizes] == [["4"], ["2", "2"], ["3"]]
    change(newsroom, ids, event=8)
    for address, size in (pair for page in sizes for pair in page):
        assert f"Headlines: {size} " in words(client.get(html.unescape(address)))
