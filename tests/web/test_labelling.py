import html
import re

import pytest

from monitor.core.item import Item
from monitor.ingest.labelling import reclassify
from monitor.store.labels import labels_by_story, training_labels
from monitor.store.tables import headlines
from monitor.web.audit import paired_interval
from tests.support.newsroom import KeywordModel
from tests.support.stocked import TODAY, on_sqlite_only

SEARCH, DEATH = "البحث عن طفل مفقود في الوادي", "مصرع الطفل المفقود في الوادي"


def shown(client, path):
    found = re.search(r'name="id" value="(\d+)"', client.get(path).raise_for_status().text)
    return found and int(found[1])


def label(client, person, headline, emotion, path="/label"):
    client.cookies.clear()
    client.post("/person", data={"person": person})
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
    client.post("/person", data={"person": "عمر"})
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
        ((_, people),) = labels_by_story(connection)
    assert people == {"سارة": "fear", "Omar": "surprise", "Huda": "surprise"}


@on_sqlite_only
def test_a_hidden_suggestion_is_not_in_the_page_at_all(newsroom, client):
    newsroom.publish(1, 0)
    client.cookies["person"] = "Sara"
    assert "100%" in client.get("/label").text
    client.post("/audit/sample")
    for path in ("/label?hide=1&headline=1", "/audit"):
        assert shown(client, path) == 1
        assert not re.search("100%|suggested", client.get(path).text, re.IGNORECASE)
    saved = client.post("/label?hide=1", data={"id": 1, "emotion": "fear"})
    assert "hide=1" in saved.headers["Location"]


def audit(client, person, answer):
    """Answer the whole sample, and return its ids in the order asked."""
    client.cookies.clear()
    client.cookies["person"] = person
    client.post("/audit/sample")
    asked = []
    while number := shown(client, "/audit"):
        asked.append(number)
        client.post("/audit", data={"id": number, "emotion": answer(number)})
    return asked


def emotions(newsroom):
    return [(each.emotion, each.live_emotion) for each in newsroom.headlines()]


def test_every_auditor_counts_and_their_disagreement_shows(newsroom, client):
    newsroom.publish(2, 8, outlet="A")
    newsroom.publish(5, 5, outlet="B")
    model = {headline.id: headline.emotion for headline in newsroom.headlines()}
    first = audit(client, "Sara", lambda number: "anger" if number <= 10 else model[number])
    assert audit(client, "Omar", model.get) == first != sorted(first)

    cards = client.get("/audit/results").text.split('<section class="card">')[1:]
    assert [re.findall(r"(\d+) of [12]0", card) for card in cards] == [
        ["7", "11", "16", "15"],  # Overall: both shares, and both kinds of agreement.
        ["12", "10"],  # With each other.
        ["20", "12"],  # Omar and Sara, each with the model.
        ["2", "6", "6", "5"],
        ["5", "5", "10", "10"],
    ]
    assert "in points: −20" in cards[0]
    assert "No difference" in cards[-1]
    with newsroom.database.read() as connection:
        assert training_labels(connection) == []


@on_sqlite_only
def test_an_audit_moves_no_share_raises_no_alert_and_shows_as_no_correction(newsroom, client):
    newsroom.publish(11, 13)
    before = emotions(newsroom)
    assert len(audit(client, "Sara", lambda _: "anger")) == 24
    assert (emotions(newsroom), newsroom.changes()) == (before, [])
    assert "lighter than you do" in client.get("/audit/results").text
    assert "corrected" not in client.get("/headlines").text
    client.cookies["person"] = "Omar"
    assert "Sara" not in client.get("/label?headline=1").text


def test_the_sample_is_unseen_and_stays_as_it_is_while_news_arrives(newsroom, client):
    newsroom.publish(3, 3)
    newsroom.store(Item(newsroom.titles()[0]), outlet="B")
    label(client, "Sara", 1, "fear")
    first = audit(client, "Sara", lambda _: newsroom.publish(0, 1) and "anger")
    assert sorted(first) == [2, 3, 4, 5, 6]
    assert audit(client, "Omar", lambda _: "neutral") == first
    assert newsroom.headlines()[0].emotion == "fear"
    assert client.post("/audit", data={"id": 8, "emotion": "fear"}).status_code == 400
    assert sorted(audit(client, "Omar", lambda _: "neutral")) == [8, 9, 10, 11, 12]


def test_a_correction_holds_for_every_copy_until_it_is_removed(newsroom, client):
    newsroom.store(Item(SEARCH, published=newsroom.now), outlet="A")
    newsroom.store(Item(SEARCH, published=newsroom.now), outlet="B")
    label(client, "Sara", 1, "anger")
    label(client, "Sara", 2, "fear")
    newsroom.store(Item(f"عاجل: {SEARCH}", published=newsroom.now), outlet="C")
    assert emotions(newsroom) == [("fear", "fear")] * 3
    assert SEARCH not in client.get("/calm.atom").text
    assert shown(client, "/label") is None

    client.post("/label", data={"id": 3, "remove": "Sara"})
    assert emotions(newsroom) == [("neutral", "neutral")] * 3
    with newsroom.database.read() as connection:
        assert labels_by_story(connection) == []


@on_sqlite_only
def test_a_retitled_headline_is_labelled_afresh(newsroom, client):
    def retitle(title):
        newsroom.store(Item(title, "https://news.example/1", published=newsroom.now))
        return emotions(newsroom)

    retitle(SEARCH)
    label(client, "Sara", 1, "surprise")
    read = {"id": 1, "story": newsroom.headlines()[0].story, "emotion": "neutral"}
    assert retitle(DEATH) == [("sadness", "sadness")]
    late = client.post("/label", data=read, follow_redirects=True)
    assert "nothing was saved" in late.text and DEATH in late.text
    assert DEATH not in client.get("/calm.atom").text
    assert retitle("Missing child is found dead") == [(None, None)]
    assert retitle(DEATH) == [("sadness", "sadness")]
    assert retitle(SEARCH) == [("surprise", "surprise")]


@on_sqlite_only
def test_a_new_model_relabels_what_was_audited_and_no_copy_of_what_was_corrected(newsroom, client):
    newsroom.store(Item(SEARCH), Item(DEATH))
    newsroom.store(Item(SEARCH), outlet="B")
    label(client, "Sara", 1, "fear")
    assert audit(client, "Sara", lambda _: "anger") == [2]
    list(reclassify(newsroom.database, KeywordModel("newer", sad_word="البحث")))
    assert [each.emotion for each in newsroom.headlines()] == ["fear", "neutral", "fear"]


@on_sqlite_only
def test_correcting_from_a_list_returns_to_it_and_shows_the_present_label(newsroom, client):
    newsroom.publish(0, 1)
    client.cookies["person"] = "Sara"
    listed = client.get("/headlines?outlet=A").text
    link = html.unescape(re.search(r'href="(/label\?[^"]+)', listed)[1])
    saved = client.post(link, data={"id": 1, "emotion": "fear"})
    assert saved.headers["Location"] == "/headlines?outlet=A"
    client.cookies["person"] = "Omar"
    assert re.search(
        r'"fear suggested">((?!</button>).)*Present label', client.get(link).text, re.S
    )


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
