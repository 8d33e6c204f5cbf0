import re

import pytest

from monitor.core.item import Item
from monitor.store.labels import labels_by_headline, training_labels
from monitor.store.tables import headlines
from monitor.web.audit import paired_interval
from tests.support.stocked import TODAY, on_sqlite_only


def shown(client, path):
    found = re.search(r'name="id" value="(\d+)"', client.get(path).raise_for_status().text)
    return found and int(found[1])


def label(client, person, headline, emotion, path="/label"):
    client.cookies.clear()
    client.post("/person", data={"name": person})
    assert client.post(path, data={"id": headline, "emotion": emotion}).status_code == 303


def test_the_least_certain_headline_comes_first_and_not_twice(newsroom, client):
    newsroom.publish(0, 3)
    newsroom.store(Item("Not in Arabic"))
    with newsroom.database.write() as connection:
        for number, certainty in ((2, 0.4), (3, 0.6)):
            this = headlines.c.id == number
            connection.execute(headlines.update().where(this).values(p_neutral=certainty))
    assert shown(client, "/label") is None, "a name comes first"
    client.cookies["person"] = "Sara"
    assert (shown(client, "/label"), shown(client, "/label?skip=2")) == (2, 3)
    for headline, following in ((2, 3), (3, 1), (1, None)):
        label(client, "Sara", headline, "fear")
        assert shown(client, "/label") == following
    client.post("/person", data={"name": "عمر"})
    assert shown(client, "/label") == 2


@on_sqlite_only
def test_each_person_s_label_is_kept_and_the_majority_counts_at_once(newsroom, client):
    def negative():
        return client.get(f"/api/share?from={TODAY}&to={TODAY}").json()["count"]

    newsroom.publish(0, 1)
    label(client, " سارة ", 1, "anger")
    assert negative() == 1
    label(client, "Omar", 1, "surprise")
    label(client, "Huda", 1, "surprise")
    label(client, "سارة", 1, "fear")
    assert negative() == 0
    with newsroom.database.read() as connection:
        ((_, people),) = labels_by_headline(connection)
    assert people == {"سارة": "fear", "Omar": "surprise", "Huda": "surprise"}


@on_sqlite_only
def test_a_hidden_suggestion_is_not_in_the_page_at_all(newsroom, client):
    newsroom.publish(1, 0)
    client.cookies["person"] = "Sara"
    assert "100%" in client.get("/label").text
    for path in ("/label?hide=1", "/audit"):
        assert not re.search("100%|suggested", client.get(path).text, re.IGNORECASE)
    saved = client.post("/label?hide=1", data={"id": 1, "emotion": "fear"})
    assert "hide=1" in saved.headers["Location"]


def test_an_audit_measures_each_outlet_and_trains_nothing(newsroom, client):
    newsroom.publish(2, 8, outlet="A")
    newsroom.publish(5, 5, outlet="B")
    stored = {headline.id: headline for headline in newsroom.headlines()}
    client.cookies["person"] = "Sara"
    assert shown(client, "/audit") == shown(client, "/audit?headline=20")
    drawn = []
    while number := shown(client, "/audit"):
        drawn.append(headline := stored[number])
        answer = "anger" if headline.outlet == "A" else headline.emotion
        client.post("/audit", data={"id": number, "emotion": answer})

    assert [headline.outlet for headline in drawn] == ["A", "B"] * 10
    ids = [headline.id for headline in drawn[::2]]
    assert ids not in (sorted(ids), sorted(ids, reverse=True))
    first, second = client.get("/audit/results").text.split("<bdi>B</bdi>")
    assert "lighter than you do" in first
    assert "in points: −80" in first
    assert re.findall(r"(\d+) of 10", first) == ["2", "10", "2", "0"]
    assert "No difference" in second
    assert re.findall(r"(\d+) of 10", second) == ["5", "5", "10", "10"]
    with newsroom.database.read() as connection:
        assert training_labels(connection) == []


@on_sqlite_only
def test_a_label_that_makes_no_sense_is_refused(newsroom, client):
    newsroom.store(Item("Not in Arabic"), Item("افتتاح معرض"))
    assert client.post("/label", data={"id": 2, "emotion": "fear"}).status_code == 400
    client.cookies["person"] = "Sara"
    for number, emotion in ((1, "fear"), (9, "fear"), (2, "negative"), (2, ""), ("x", "fear")):
        assert client.post("/label", data={"id": number, "emotion": emotion}).status_code == 400


def test_the_paired_interval_matches_one_worked_by_hand():
    # (16/102 - 6/102) ± 1.96 × √((22/102 - (10/102)²) / 102)
    assert paired_interval(15, 5, 100) == pytest.approx((0.00994, 0.18614), abs=1e-5)
