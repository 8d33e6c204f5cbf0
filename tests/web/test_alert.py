"""An alert's own page, and silencing from the dashboard."""

import re
from uuid import uuid4

import pytest

from monitor.store.episodes import active_silences
from tests.support.newsroom import minutes
from tests.support.stocked import FEEDS, on_sqlite_only


def test_a_message_s_link_opens_that_alert_as_it_is_now_with_all_its_evidence(newsroom, client):
    newsroom.configure(public_url="https://news.example", feeds=FEEDS)
    for outlet in range(10):
        newsroom.publish(3, 0, outlet=f"Outlet {outlet}")
    newsroom.notices()
    link = re.search(r"https://news.example(/alerts/[\w-]+)", str(newsroom.slack_bodies()))[1]
    newsroom.publish(0, 10)
    shown = client.get(link).text
    assert "has been open since" in shown and "The share is now 75%" in shown
    assert shown.count(": 3 of 3") == 10 and "مصرع سائق" in shown
    assert f'href="{link}"' in client.get("/alerts").text

    newsroom.publish(0, 100)
    assert "resolved" in newsroom.changes(minutes(5)) + newsroom.changes(minutes(30))
    shown = client.get(link).text
    assert "This alert ended" in shown and shown.index("Resolved") < shown.index("Critical")
    assert client.get(f"/alerts/{uuid4()}").status_code == 404


def test_a_silence_holds_an_alert_back_until_someone_ends_it(newsroom, client):
    client.post("/silences", data={"rule": "negative-share", "hours": 8, "person": "Sara"})
    newsroom.publish(20, 0)
    (notice,) = newsroom.notices()
    assert newsroom.messages() == []
    shown = client.get(f"/alerts/{notice.id}").text
    assert "Silenced, not sent" in shown and "Sara" in shown and "20:00" in shown

    client.post("/silences", data={"end": 1, "person": "Omar"})
    newsroom.notices(minutes(5))
    assert len(newsroom.messages()) == 1
    assert re.search("Ended by .?Omar", client.get("/silences").text)


@on_sqlite_only
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"rule": "gone"}, "لم تعد هذه القاعدة"),
        ({"outlet": "C"}, "لم يعد هذا المصدر"),
        ({"rule": "negative-share", "outlet": "A"}, "المصادر مجتمعة"),
        ({"person": " "}, "اكتب اسمك"),
    ],
)
def test_a_silence_that_makes_no_sense_is_refused_beside_its_form(newsroom, client, fields, words):
    newsroom.configure(feeds=FEEDS, language="ar")
    refused = client.post("/silences", data={"person": "Sara", "reason": "صيانة", **fields})
    assert refused.status_code == 400 and words in refused.text and "صيانة" in refused.text
    with newsroom.database.read() as connection:
        assert not active_silences(connection, newsroom.now)
