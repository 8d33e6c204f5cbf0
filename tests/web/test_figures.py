import csv
import io
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup

from monitor.core.clock import DAY, Days
from monitor.core.item import Item
from monitor.reports.schedule import issue_due_reports
from monitor.store import outbox
from monitor.store.feeds import feed_states, record_failure
from monitor.store.pruning import prune
from monitor.wording.speaker import Speaker
from tests.support.stocked import (
    FEEDS,
    HOUR,
    TODAY,
    YESTERDAY,
    at,
    dashboard,
    on_sqlite_only,
    publish_days,
    publish_on,
    report_of,
    was_running,
)


def read(client, address, status=200):
    response = client.get(address)
    assert response.status_code == status
    return BeautifulSoup(response.text, "html.parser")


def test_every_share_leads_to_a_list_of_as_many_stories(newsroom, client):
    publish_days(newsroom, 8, 6, 14, last=YESTERDAY, about="ميناء")
    newsroom.publish(9, 13, over=HOUR, about="ميناء")
    newsroom.publish(5, 6, over=HOUR, outlet="B")
    for address in ("/", "/trends?q=ميناء", "/subject?q=ميناء", f"/reports/{YESTERDAY}"):
        shares = [each for each in read(client, address).select("a.behind") if " of " in each.text]
        assert len(shares) > 1
        for link in shares:
            count = link.text.split(" of ")[0].split()[-1].lstrip("(")
            assert read(client, link["href"]).select_one("#size").text.split()[1] == count


@on_sqlite_only
def test_a_subject_is_measured_against_its_own_normal(newsroom, client):
    publish_days(newsroom, 8, 0, 10)
    publish_days(newsroom, 8, 0, 1, about="ميناء")
    publish_on(newsroom, YESTERDAY, 2, 10, about="الميناء")
    publish_on(newsroom, YESTERDAY, 0, 10)
    page = read(client, f"/subject?q=ميناء&from={YESTERDAY}&to={YESTERDAY}")
    assert page.select_one("#mentions").text == "12 mentions, well above the usual 1"
    assert [each.text for each in page.select(".forms mark")] == ["الميناء"]


@on_sqlite_only
def test_the_download_holds_the_whole_list_and_no_formula(newsroom, client):
    newsroom.publish(60, 5, outlet="=A")
    shown = read(client, "/headlines?emotion=sadness")
    text = client.get(shown.select_one("[download]")["href"]).text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert (len(rows), rows[0]["outlet"]) == (60, "'=A")
    assert [row["title"] for row in rows[:50]] == [each.text for each in shown.select(".headline")]


@on_sqlite_only
def test_a_match_in_the_summary_is_shown(newsroom, client):
    newsroom.store(Item("افتتاح معرض", summary="أقيم قرب الميناء أمس", published=newsroom.now))
    assert read(client, "/headlines?q=ميناء").select_one(".excerpt mark").text == "الميناء"


@on_sqlite_only
@pytest.mark.parametrize(
    "address",
    [
        f"/trends?from={TODAY}&to={YESTERDAY}",
        "/headlines?from=2100-01-01",
        f"/reports?from=&to={TODAY}",
        "/subject?q=(نفط",
        "/calm?q=نفط OR",
    ],
)
def test_a_mistake_stands_in_its_form_in_arabic(client, address):
    mistake = read(client, f"{address}&lang=ar", 400).select_one("form .mistake").text
    assert mistake.strip() and not any("a" <= letter <= "z" for letter in mistake)


@on_sqlite_only
def test_an_issued_report_tells_of_late_headlines(newsroom, client, tmp_path):
    newsroom.configure(reports={"folder": tmp_path})
    was_running(newsroom, at(newsroom, YESTERDAY, 3), newsroom.now)
    publish_days(newsroom, 9, 6, 14, last=YESTERDAY)
    issue_due_reports(newsroom.database, newsroom.config, newsroom.now)
    assert not read(client, f"/reports/{YESTERDAY}").select("#recounted")
    publish_on(newsroom, YESTERDAY, 30, 0)
    note = read(client, f"/reports/{YESTERDAY}").select_one("#recounted").text
    assert "36 of 50" in note and "The verdict has changed." in note


@on_sqlite_only
def test_pages_say_what_is_missing(client):
    for address in ("/trends", "/headlines", "/subject?q=نفط"):
        assert "No headlines are stored yet" in read(client, address).text
    assert "Nothing was watching" in read(client, f"/reports/{YESTERDAY}").text


@on_sqlite_only
def test_only_a_pruned_day_says_that_it_was_pruned(newsroom, client):
    publish_on(newsroom, YESTERDAY, 6, 14)
    newsroom.publish(6, 14, over=HOUR)
    assert sum(prune(newsroom.database, at(newsroom, TODAY, 0), ())) == 20
    for path in ("/trends", "/headlines"):
        for day in (YESTERDAY, TODAY):
            text = read(client, f"{path}?from={day}&to={day}").text
            assert ("have been pruned" in text) == (day == YESTERDAY)


@on_sqlite_only
@pytest.mark.parametrize("days", [6, 7])
def test_a_normal_needs_seven_days(newsroom, client, days):
    publish_days(newsroom, days, 6, 14, last=YESTERDAY, about="ميناء")
    newsroom.publish(6, 14, over=HOUR, about="ميناء")
    for address in ("/", f"/subject?q=ميناء&from={TODAY}&to={TODAY}"):
        assert ("so far there are" in read(client, address).text) == (days < 7)


@on_sqlite_only
def test_pages_say_when_polling_has_stopped(newsroom, client):
    def warned():
        return {"is not polling" in read(client, path).text for path in ("/", "/alerts", "/feeds")}

    newsroom.configure(feeds=FEEDS)
    newsroom.publish(6, 14, over=HOUR)
    was_running(newsroom, newsroom.now - HOUR, newsroom.now)
    assert warned() == {False}
    newsroom.now += 3 * HOUR
    assert warned() == {True}


@on_sqlite_only
def test_a_feed_and_a_message_fail_in_arabic(newsroom, client):
    newsroom.configure(feeds=FEEDS)
    now, cause = newsroom.now, "HTTP 404: there is no feed at this address"
    with newsroom.database.write() as connection:
        record_failure(
            connection, feed_states(connection, newsroom.config.feeds)[0], cause, now, now
        )
        outbox.enqueue(connection, "desk", "report", report_of(newsroom), now)
        message = outbox.claim(connection, "desk", now, HOUR)
        outbox.settle(connection, message, "failed", "the mail server answered 550", now)
    assert cause in read(client, "/feeds").text
    feeds = read(client, "/feeds?lang=ar").text
    assert "404" in feeds and "لا خلاصة في هذا العنوان" in feeds and "no feed" not in feeds
    assert "ردّ خادم البريد بالرمز" in read(client, "/alerts?lang=ar").text


@on_sqlite_only
def test_each_chosen_outlet_has_a_line_that_leads_to_its_headlines(newsroom, client):
    for outlet, negative in [("A", 5), ("B", 10), ("C", 15)]:
        publish_days(newsroom, 3, negative, 20 - negative, last=YESTERDAY, outlet=outlet)
    chart = read(client, "/trends?compare=A&compare=C").select_one("#together")
    assert [each.text for each in chart.select(".key bdi")] == ["A", "C"]
    for line, negative in zip(chart.select(".line"), (5, 15), strict=True):
        dots = line.select("a")
        assert [f"{negative} of 20" in dot["title"] for dot in dots] == [True] * 3
        assert len(read(client, dots[0]["href"]).select(".headline")) == negative


@on_sqlite_only
def test_a_watchlist_leads_to_its_subject(newsroom, client):
    newsroom.configure(watchlists=[{"name": "موانئ", "include": ["ميناء"]}])
    newsroom.publish(2, 1, over=HOUR, about="ميناء")
    link = read(client, "/watchlists").select_one(".entries a")
    assert read(client, link["href"]).select_one("#mentions").text.startswith("3 mentions")


def test_a_small_share_lies_inside_its_interval():
    say, interval = Speaker("en", None), (0.004, 0.009)
    assert (say.percent(0.006, interval), say.interval(interval)) == ("0.6%", "0.4–0.9%")


@on_sqlite_only
def test_a_subject_s_day_so_far_is_compared_with_the_same_hours(newsroom, client):
    for hour, mentions in ((6, 2), (20, 10)):
        for day in Days.ending(YESTERDAY, 8).each():
            newsroom.now = at(newsroom, day, hour)
            newsroom.publish(0, mentions, over=HOUR, about="ميناء")
    newsroom.now = at(newsroom, TODAY, 9)
    newsroom.publish(0, 2, over=HOUR, about="ميناء")
    page = read(client, f"/subject?q=ميناء&from={TODAY}&to={TODAY}")
    assert page.select_one("#mentions").text == "2 mentions, usually 2"
    assert "Earlier days are counted up to 09:00." in page.text
    before = page.find("a", string="The 28 days before")["href"]
    assert read(client, before).select_one("#size").text.endswith("Headlines: 16")


@on_sqlite_only
@pytest.mark.parametrize("figures", ["", "/", "/trends?q=x"])
def test_a_list_leads_back_under_an_arabic_path_and_after_a_correction(newsroom, figures):
    newsroom.configure(public_url="https://news.example/رصد")
    newsroom.publish(1, 0)
    root = quote("/رصد")
    with dashboard(newsroom) as client:
        client.headers.update({"Sec-Fetch-Site": "same-origin", "Cookie": "person=Sara"})
        listed = client.get("/headlines", headers={"Referer": f"https://x{root}{figures}"})
        first = BeautifulSoup(listed.text, "html.parser")
        label = {"id": 1, "emotion": "fear"}
        saved = client.post(first.select_one("a.emotion")["href"], data=label)
        for page in (first, read(client, saved.headers["Location"])):
            assert page.select_one("[rel=up]")["href"] == "/رصد" + (figures or "/")


@on_sqlite_only
@pytest.mark.parametrize(("early_days", "usual"), [(0, "0"), (2, "0.2")])
def test_a_quiet_early_hour_counts_in_a_watchlist_s_normal(newsroom, client, early_days, usual):
    newsroom.configure(watchlists=[{"name": "port", "query": "ميناء"}])
    publish_days(newsroom, 10, 0, 1, last=YESTERDAY)
    for day in [*Days.ending(YESTERDAY, 2).each()[:early_days], TODAY]:
        newsroom.now = at(newsroom, day, 2)
        newsroom.publish(0, 1, over=HOUR, about="ميناء")
        newsroom.now += HOUR
    for address in ("/", f"/subject?watchlist=port&from={TODAY}"):
        assert f"1 mention, usually {usual} " in read(client, address).get_text(" ")


def test_pruned_days_count_in_no_normal_of_a_typed_query(newsroom, client):
    publish_days(newsroom, 16, 0, 2, last=YESTERDAY, about="ميناء")
    address = f"/subject?q=ميناء&from={YESTERDAY}&to={YESTERDAY}"
    assert sum(prune(newsroom.database, at(newsroom, YESTERDAY - 8 * DAY, 0), ())) == 14
    assert "2 mentions, usually 2 " in read(client, address).get_text(" ")
    assert sum(prune(newsroom.database, at(newsroom, YESTERDAY, 0), ())) == 16
    assert "usually" not in read(client, address).text


def test_a_watchlist_keeps_its_normal_through_pruning(newsroom, client):
    newsroom.configure(watchlists=[{"name": "port", "query": "ميناء"}])
    publish_days(newsroom, 8, 0, 2, last=YESTERDAY, about="ميناء")
    watched = [watchlist.scope for watchlist in newsroom.config.watchlists]
    assert sum(prune(newsroom.database, at(newsroom, YESTERDAY, 0), watched)) == 14
    text = read(client, f"/subject?watchlist=port&from={YESTERDAY}&to={YESTERDAY}").get_text(" ")
    assert "2 mentions, usually 2 " in text
    assert "may be too low" in text


@on_sqlite_only
def test_a_range_that_ends_today_expects_only_the_news_of_the_hours_so_far(newsroom, client):
    for day in Days.ending(TODAY, 10).each():
        for hour, count in [(2, 1), (20, 3)][: 1 if day == TODAY else 2]:
            newsroom.now = at(newsroom, day, hour)
            newsroom.publish(0, count, over=HOUR, about="ميناء")
    newsroom.now += 2 * HOUR
    text = read(client, f"/subject?q=ميناء&from={YESTERDAY}").get_text(" ")
    assert "5 mentions, usually 5 " in text
