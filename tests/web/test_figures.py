import csv
import io

import pytest
from bs4 import BeautifulSoup

from monitor.core.item import Item
from monitor.reports.schedule import issue_due_reports
from monitor.wording.speaker import Speaker
from tests.support.stocked import (
    HOUR,
    TODAY,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_days,
    publish_on,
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


def test_a_small_share_lies_inside_its_interval():
    say, interval = Speaker("en", None), (0.004, 0.009)
    assert (say.percent(0.006, interval), say.interval(interval)) == ("0.6%", "0.4–0.9%")
