"""Messages lead with the news, and no channel hears the same news twice."""

from datetime import timedelta

import pytest

from monitor.alerts import live
from monitor.core.item import Item
from monitor.store.episodes import add_silence
from monitor.store.tables import headlines, outbox
from tests.support.newsroom import FIXED_SHARE, SLACK, minutes

HOUR = timedelta(hours=1)
SPREAD = {"name": "spread", "kind": "spread"}
COUNT = {"name": "count", "kind": "count"}
DESK = {**SLACK, "name": "desk"}


def report(newsroom, event, stories, outlets="ABC"):
    """Negative stories about one event, which each outlet takes up in turn."""
    for place in range(stories):
        newsroom.publish(1, 0, outlet=outlets[place % len(outlets)], about=f"حادث {event}")
    with newsroom.database.write() as connection:
        about_it = headlines.c.title.contains(f"حادث {event} ")
        connection.execute(headlines.update().where(about_it).values(event=event))


def heard(newsroom, channel="newsroom"):
    return [row.subject for row in newsroom.messages() if row.destination == channel]


def calm_down(newsroom):
    newsroom.now += 2 * HOUR
    newsroom.publish(0, 20)
    newsroom.notices()


@pytest.mark.parametrize("language", ["en", "ar"])
def test_the_first_line_is_the_headline_of_the_main_event(newsroom, language):
    newsroom.configure(public_url="https://monitor.example")
    newsroom.publish(8, 8)
    for outlet in "AB":
        newsroom.store(Item("مصرع ركاب @here في عبّارة", published=newsroom.now), outlet=outlet)
    newsroom.publish(2, 2)
    newsroom.notices()
    calm_down(newsroom)
    firing, resolved = newsroom.slack_bodies(language)
    title = "مصرع ركاب ＠here في عبّارة"
    assert firing["text"].splitlines()[0] == title
    assert "مصرع ركاب" in firing["blocks"][0]["text"]["text"]
    assert f"<https://monitor.example/events/17|{title}>" in firing["text"]
    assert resolved["text"].startswith("✅")
    assert title in resolved["text"].splitlines()[0]


def test_a_rise_that_a_told_event_explains_is_recorded_and_sent_only_elsewhere(newsroom):
    rules = [FIXED_SHARE, {**SPREAD, "webhooks": ["newsroom"]}, {**COUNT, "webhooks": ["newsroom"]}]
    newsroom.configure(webhooks=[SLACK, DESK], alerts=rules)
    newsroom.publish(0, 10)
    report(newsroom, 7, 11)
    told_by = {notice.rule: notice.told_by for notice in newsroom.notices()}
    assert told_by == {"spread": None, "count": "spread", "negative-share": None}
    assert newsroom.notices(minutes(5)) == []
    calm_down(newsroom)
    assert heard(newsroom) == ["spread firing", "spread resolved"]
    assert heard(newsroom, "desk") == ["negative-share firing", "negative-share resolved"]


def test_a_rise_that_outgrows_the_told_event_is_sent_and_leads_with_what_is_new(newsroom):
    newsroom.configure(alerts=[FIXED_SHARE, SPREAD])
    newsroom.publish(0, 10)
    report(newsroom, 7, 11)
    newsroom.notices()
    report(newsroom, 8, 14, outlets="A")
    notice = newsroom.notices(minutes(5))[-1]
    assert heard(newsroom) == ["spread firing", "negative-share firing"]
    assert "حادث 8" in notice.lead.title


def test_two_rules_that_see_one_broad_rise_send_one_thread(newsroom):
    newsroom.configure(alerts=[FIXED_SHARE, {"name": "wider", "window": "3h", "warning": 0.4}])
    newsroom.publish(11, 10)
    newsroom.notices()
    newsroom.publish(3, 3)
    newsroom.notices(minutes(30))
    assert heard(newsroom) == ["negative-share firing"]


def test_a_silenced_rule_has_told_nothing(newsroom):
    newsroom.configure(alerts=[FIXED_SHARE, SPREAD])
    with newsroom.database.write() as connection:
        add_silence(connection, "spread", None, "", newsroom.now, newsroom.now + HOUR)
    report(newsroom, 7, 20)
    newsroom.notices()
    assert heard(newsroom) == ["negative-share firing"]


def test_a_message_that_failed_has_told_nothing_and_is_not_resolved(newsroom):
    newsroom.configure(alerts=[FIXED_SHARE, SPREAD])
    report(newsroom, 7, 20)
    newsroom.notices()
    with newsroom.database.write() as connection:
        connection.execute(outbox.update().values(state="failed"))
    newsroom.notices(minutes(5))
    calm_down(newsroom)
    assert heard(newsroom) == ["spread firing", "negative-share firing", "negative-share resolved"]


def test_counts_that_rise_and_fall_over_one_attack_are_one_thread(newsroom):
    newsroom.configure(alerts=[COUNT, {**COUNT, "name": "longer", "window": "3h"}])
    for _ in range(5):
        report(newsroom, 7, 6)
        newsroom.notices()
        for _ in range(3):
            newsroom.notices(minutes(80))
            report(newsroom, 7, 1)
    assert heard(newsroom) == ["count firing", "count resolved"]
    newsroom.notices(4 * HOUR)
    report(newsroom, 8, 6)
    newsroom.notices()
    assert heard(newsroom)[2:] == ["count firing"]


@pytest.mark.parametrize("rule", [FIXED_SHARE, COUNT, SPREAD], ids=lambda rule: rule["name"])
def test_a_fixed_threshold_tells_each_separate_burst_even_of_one_event(newsroom, rule):
    newsroom.configure(alerts=[rule])
    for _ in range(2):
        report(newsroom, 7, 25)
        newsroom.notices(2 * minutes(1))
        calm_down(newsroom)
        newsroom.now += 2 * HOUR
    assert heard(newsroom) == [f"{rule['name']} firing", f"{rule['name']} resolved"] * 2


def test_events_that_merge_are_not_told_again(newsroom):
    newsroom.configure(alerts=[SPREAD])
    report(newsroom, 7, 3)
    report(newsroom, 8, 3)
    assert newsroom.changes() == ["firing", "firing"]
    with newsroom.database.write() as connection:
        connection.execute(headlines.update().values(event=9))
    assert newsroom.changes(minutes(5)) + newsroom.changes(minutes(30)) == []
    assert newsroom.changes(2 * HOUR) == ["resolved"]


def test_an_alert_is_raised_once_when_another_daemon_records_it_first(newsroom, monkeypatch):
    newsroom.publish(20, 0)
    write, rival = newsroom.database.write, []

    def write_after_the_rival():
        monkeypatch.undo()
        later = newsroom.now + timedelta(seconds=1)
        rival.extend(live.evaluate_rules(newsroom.database, newsroom.config, newsroom.model, later))
        return write()

    monkeypatch.setattr(newsroom.database, "write", write_after_the_rival)
    assert newsroom.changes() == []
    assert [notice.change for notice in rival] == ["firing"]
    assert heard(newsroom) == ["negative-share firing"]
