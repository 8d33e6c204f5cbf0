from datetime import timedelta

import pytest
from sqlalchemy import event

from monitor.core.clock import DAY
from monitor.core.item import Item
from monitor.ingest.labelling import reclassify
from monitor.store.episodes import add_silence, recent_episodes
from monitor.store.labels import add_label
from tests.support.newsroom import SLACK, KeywordModel, minutes

HOUR = timedelta(hours=1)
FEEDS = [{"outlet": name, "url": f"http://127.0.0.1:9/{name}"} for name in "AB"]


def rule(**settings):
    return {"alerts": [{"name": "rule", **settings}]}


def test_a_share_fires_once_with_its_evidence_and_resolves_below_the_clearing_threshold(newsroom):
    newsroom.publish(10, 10)
    [notice] = newsroom.notices()
    assert (notice.change, notice.severity) == ("firing", "warning")
    assert (notice.evidence.count, notice.evidence.total, len(notice.evidence.stories)) == (
        10,
        20,
        5,
    )
    newsroom.publish(0, 5)
    assert newsroom.changes(minutes(5)) == []
    newsroom.publish(0, 10)
    assert newsroom.changes(minutes(5)) == ["resolved"]
    assert len(newsroom.messages()) == 2


def test_too_few_headlines_neither_fire_nor_resolve(newsroom):
    newsroom.publish(19, 0)
    assert newsroom.changes() == []
    newsroom.publish(1, 0)
    assert newsroom.changes() == ["firing"]
    assert newsroom.changes(DAY) == []
    newsroom.publish(0, 20)
    assert newsroom.changes() == ["resolved"]


def test_one_story_in_many_outlets_weighs_one(newsroom):
    newsroom.publish(0, 19)
    for outlet in range(30):
        newsroom.store(Item("مصرع سائق قرب تبوك", published=newsroom.now), outlet=str(outlet))
    assert newsroom.changes() == []


def test_imports_and_a_first_polls_undated_or_old_items_fake_no_spike(newsroom):
    newsroom.publish(30, 0, feed=None)
    newsroom.publish(30, 0, dated=False)
    newsroom.now -= 2 * HOUR
    newsroom.publish(30, 0)
    assert newsroom.changes(2 * HOUR) == []


def test_a_pending_alert_survives_in_the_database_until_its_hold_is_over(newsroom):
    newsroom.configure(**rule(hold="10m"))
    newsroom.publish(20, 0)
    assert [newsroom.changes(minutes(5)) for _ in range(3)] == [[], [], ["firing"]]


@pytest.mark.parametrize(("dark", "expected"), [(23, []), (38, ["firing"])])
def test_a_calm_outlet_dropping_out_is_no_spike_but_a_real_one_still_fires(
    newsroom, dark, expected
):
    newsroom.publish(48, 432, over=12 * HOUR, outlet="calm")
    newsroom.publish(200, 160, over=12 * HOUR, outlet="dark")
    newsroom.now += 2 * HOUR
    newsroom.publish(dark, 42 - dark, over=HOUR, outlet="dark")
    assert newsroom.changes() == expected


def test_a_dark_outlet_dropping_out_resolves_nothing(newsroom):
    newsroom.publish(100, 260, over=12 * HOUR, outlet="calm")
    newsroom.publish(200, 160, over=12 * HOUR, outlet="dark")
    newsroom.now += 2 * HOUR
    newsroom.publish(15, 25, outlet="calm")
    newsroom.publish(35, 5, outlet="dark")
    assert newsroom.changes() == ["firing"]
    newsroom.now += 2 * HOUR
    newsroom.publish(13, 27, outlet="calm")
    assert newsroom.changes() == []


def test_each_outlet_may_be_watched_separately(newsroom):
    newsroom.configure(**rule(per_outlet=True))
    newsroom.publish(15, 5, outlet="A")
    newsroom.publish(2, 60, outlet="B")
    assert [(each.change, each.outlet) for each in newsroom.notices()] == [("firing", "A")]


def test_sport_can_be_left_out(newsroom):
    newsroom.configure(**rule(exclude_sections=["sport"]))
    newsroom.publish(0, 60, section="Sport")
    newsroom.publish(12, 8)
    assert newsroom.notices()[0].evidence.total == 20


def test_a_rule_may_watch_any_emotions(newsroom):
    newsroom.configure(**rule(emotions=["Fear"]))
    newsroom.publish(20, 0)
    assert newsroom.changes() == []


def test_a_count_rule_finds_watched_terms_in_any_spelling_in_title_or_summary(newsroom):
    watchlist = {"name": "w", "include": ["الإسكندرية", "ميناء جدة"], "exclude": ["مسلسل"]}
    newsroom.configure(watchlists=[watchlist], **rule(kind="count", warning=3, watchlist="w"))
    for about in ("وبالاسكندريه", "لميناء جدّة", "ميناء ينبع جدة", "الإسكندرية في المسلسل"):
        newsroom.publish(1, 0, about=about)
    assert newsroom.changes() == []
    newsroom.store(Item("مصرع بحار", published=newsroom.now, summary="في طريقه للإسكندرية"))
    assert [each.evidence.value for each in newsroom.notices()] == [3]


def test_a_count_does_not_resolve_while_the_feeds_are_failing(newsroom):
    newsroom.configure(feeds=FEEDS, health={"failing_after": "9d"}, **rule(kind="count"))
    newsroom.feed_answers(0)
    newsroom.feed_answers(1)
    newsroom.publish(5, 0)
    assert newsroom.changes() == ["firing"]
    newsroom.feed_fails(0)
    assert newsroom.changes(2 * HOUR) == []
    newsroom.feed_answers(0)
    assert newsroom.changes() == ["resolved"]


def test_a_shift_is_judged_against_each_outlets_own_normal(newsroom):
    newsroom.configure(**rule(kind="shift", per_outlet=True))
    newsroom.publish(80, 320, over=DAY, outlet="calm")
    newsroom.publish(180, 220, over=DAY, outlet="dark")
    newsroom.now += 3 * HOUR
    for outlet in ("calm", "dark", "new"):
        newsroom.publish(22, 18, outlet=outlet)
    [notice] = newsroom.notices()
    assert (notice.outlet, notice.evidence.normal) == ("calm", pytest.approx(0.2))


def test_a_shift_respects_the_sample_size(newsroom):
    newsroom.configure(**rule(kind="shift"))
    newsroom.publish(100, 400, over=DAY)
    newsroom.now += 3 * HOUR
    newsroom.publish(8, 12)
    assert newsroom.changes() == []
    newsroom.publish(32, 48)
    assert newsroom.changes() == ["firing"]


def test_an_episode_is_left_out_of_later_baselines(newsroom):
    newsroom.configure(**rule(kind="shift"))
    newsroom.publish(40, 160, over=DAY)
    for negative, other in ((150, 0), (4, 16)):
        newsroom.now += 3 * HOUR
        newsroom.publish(negative, other)
        newsroom.notices()
    newsroom.now += 3 * HOUR
    newsroom.publish(24, 16)
    assert newsroom.notices()[0].evidence.normal == pytest.approx(0.2)


@pytest.mark.parametrize(("outlet", "expected"), [("A", ["firing"]), ("new", [])])
def test_volume_is_compared_with_the_same_hours_and_outlets_of_earlier_days(
    newsroom, outlet, expected
):
    newsroom.configure(**rule(kind="volume"))
    for _ in range(4):
        newsroom.publish(0, 10)
        assert newsroom.changes() == []
        newsroom.now += DAY
    newsroom.publish(0, 30, outlet=outlet)
    assert newsroom.changes() == expected


def test_one_story_reaching_enough_outlets_fires(newsroom):
    newsroom.configure(**rule(kind="spread", warning=3))
    changes = []
    for outlet in "ABCD":
        newsroom.store(Item("إغلاق المطار بسبب الضباب", published=newsroom.now), outlet=outlet)
        changes.append(newsroom.changes())
    assert changes == [[], [], ["firing"], []]


def test_a_change_of_model_raises_no_alert_and_keeps_corrections(newsroom):
    newsroom.configure(alerts=[{"name": "share"}, {"name": "shift", "kind": "shift"}])
    newsroom.publish(30, 170, over=DAY)
    newsroom.now += 3 * HOUR
    newsroom.publish(4, 26)
    with newsroom.database.write() as connection:
        add_label(connection, 1, "Huda", "happiness", newsroom.now)
    newsroom.model = KeywordModel("gloomy", sad_word="رقم")
    assert sum(reclassify(newsroom.database, newsroom.model)) == 230
    assert sum(reclassify(newsroom.database, newsroom.model)) == 0
    assert [each.emotion for each in newsroom.headlines()] == ["happiness"] + ["sadness"] * 229
    assert newsroom.changes() == []


def test_another_models_past_is_labelled_again_before_it_is_compared(newsroom):
    newsroom.configure(**rule(kind="shift"))
    newsroom.publish(30, 170, over=DAY)
    newsroom.now += 3 * HOUR
    newsroom.model = KeywordModel("gloomy", sad_word="رقم")
    newsroom.publish(4, 26)
    assert newsroom.changes() == []


def test_a_feed_failing_for_an_hour_is_told_and_so_is_its_recovery(newsroom):
    newsroom.configure(feeds=FEEDS[:1])
    newsroom.feed_fails()
    assert newsroom.changes(HOUR) == [], "it has not been tried since, and may have recovered"
    newsroom.feed_fails()
    [notice] = newsroom.notices()
    assert (notice.rule, notice.feed.cause) == ("feed-failing", "HTTP 403")
    newsroom.feed_answers()
    assert newsroom.changes() == ["resolved"]


def test_a_silent_feed_is_told_and_its_failing_is_not_its_recovery(newsroom):
    newsroom.configure(feeds=[{**FEEDS[0], "silent_after": "6h"}])
    newsroom.feed_answers()
    assert [each.rule for each in newsroom.notices(6 * HOUR)] == ["feed-silent"]
    newsroom.feed_fails()
    assert newsroom.changes() == []
    newsroom.feed_answers()
    assert newsroom.changes() == ["resolved"]


def test_a_silence_holds_messages_back_until_it_expires(newsroom):
    with newsroom.database.write() as connection:
        add_silence(
            connection, "negative-share", None, "", newsroom.now, newsroom.now + minutes(10)
        )
    newsroom.publish(20, 0)
    newsroom.notices()
    assert newsroom.messages() == []
    newsroom.notices(minutes(10))
    assert len(newsroom.messages()) == 1


def test_a_rule_routes_only_to_its_webhooks_that_have_a_url(newsroom):
    hooks = [SLACK, {**SLACK, "name": "desk"}, {"name": "unset", "url_env": "NO_SUCH_VARIABLE"}]
    newsroom.configure(webhooks=hooks, **rule(webhooks=["desk", "unset"]))
    newsroom.publish(20, 0)
    newsroom.notices()
    assert [message.destination for message in newsroom.messages()] == ["desk"]


def test_removing_a_rule_closes_its_episode_without_calling_it_resolved(newsroom):
    newsroom.publish(20, 0)
    newsroom.notices()
    newsroom.configure(alerts=[])
    assert newsroom.changes(HOUR) == []
    with newsroom.database.read() as connection:
        assert recent_episodes(connection, newsroom.now) == []


def test_an_outlet_that_is_down_altogether_is_one_alert(newsroom):
    newsroom.configure(feeds=[{**feed, "outlet": "A"} for feed in FEEDS])
    changes = []
    for _ in range(3):
        newsroom.feed_fails(0)
        newsroom.feed_fails(1)
        changes += newsroom.changes()
        newsroom.now += HOUR
    assert changes == ["firing"]
    newsroom.feed_answers(0)
    assert newsroom.changes() == ["resolved", "firing"]


def test_an_outlet_that_stays_away_does_not_hold_an_alert_open(newsroom):
    newsroom.publish(72, 288, over=12 * HOUR, outlet="calm")
    newsroom.publish(200, 160, over=12 * HOUR, outlet="dark")
    newsroom.now += 2 * HOUR
    newsroom.publish(40, 0, outlet="dark")
    assert newsroom.changes() == ["firing"]
    newsroom.now += DAY + HOUR
    newsroom.publish(8, 32, outlet="calm")
    assert newsroom.changes() == ["resolved"]


def test_an_imported_outlet_is_not_one_that_dropped_out(newsroom):
    newsroom.publish(20, 980, over=12 * HOUR, outlet="archive", feed=None)
    newsroom.publish(80, 120, over=12 * HOUR)
    newsroom.now += 2 * HOUR
    newsroom.publish(18, 12)
    assert [each.severity for each in newsroom.notices()] == ["critical"]


def test_a_drop_out_is_noticed_within_the_window_and_at_busy_hours(newsroom):
    for _ in range(2):
        newsroom.publish(24, 96, over=4 * HOUR, outlet="calm")
        newsroom.publish(72, 48, over=4 * HOUR, outlet="dark")
        newsroom.now += DAY
    newsroom.now -= DAY - HOUR
    newsroom.publish(18, 12, over=HOUR, outlet="dark")
    assert newsroom.changes() == []


def test_a_burst_after_days_with_no_data_is_a_new_episode(newsroom):
    newsroom.publish(20, 0)
    assert newsroom.changes() + newsroom.changes(3 * DAY) == ["firing"]
    newsroom.publish(20, 0)
    assert newsroom.changes() == ["firing"]
    with newsroom.database.read() as connection:
        assert [each.started for each in recent_episodes(connection, newsroom.now)] == [
            newsroom.now
        ]


def test_a_long_surge_still_resolves(newsroom):
    newsroom.configure(**rule(kind="volume", update_every="30d"))
    changes = []
    for stories in [8] * 4 + [30] * 6 + [8]:
        newsroom.publish(0, stories)
        changes += newsroom.changes()
        newsroom.now += DAY
    assert changes == ["firing", "resolved"]


def test_a_surge_on_a_quiet_watchlist_fires(newsroom):
    newsroom.configure(
        watchlists=[{"name": "w", "include": ["ينبع"]}], **rule(kind="volume", watchlist="w")
    )
    for _ in range(4):
        newsroom.publish(0, 3)
        newsroom.now += DAY
    newsroom.publish(0, 20, about="ينبع")
    assert newsroom.changes() == ["firing"]


def test_a_shift_recovers_from_a_change_of_model_during_its_episode(newsroom):
    newsroom.configure(**rule(kind="shift"))
    newsroom.publish(40, 160, over=DAY)
    newsroom.now += 3 * HOUR
    newsroom.publish(30, 0)
    assert newsroom.changes() == ["firing"]
    newsroom.model = KeywordModel("next")
    newsroom.now += DAY
    newsroom.publish(80, 320, over=20 * HOUR)
    assert newsroom.changes() == ["resolved"]


def test_daemons_with_different_configs_do_not_repeat_an_alert(newsroom):
    newsroom.publish(20, 0)
    changes = []
    for settings in ({}, {"alerts": []}, {}):
        newsroom.configure(**settings)
        changes += newsroom.changes(minutes(5))
    assert changes == ["firing"]


def test_removing_an_outlet_does_not_repeat_its_alert(newsroom):
    newsroom.configure(feeds=FEEDS, **rule(per_outlet=True))
    newsroom.publish(20, 0)
    assert newsroom.changes() == ["firing"]
    newsroom.configure(feeds=FEEDS[1:], **rule(per_outlet=True))
    assert newsroom.changes(minutes(5)) + newsroom.changes(minutes(30)) == []


def test_an_alert_that_began_with_no_webhook_is_sent_once_there_is_one(newsroom):
    newsroom.configure(webhooks=[])
    newsroom.publish(20, 0)
    assert newsroom.changes() + newsroom.changes() == ["firing"]
    newsroom.configure()
    assert newsroom.changes() + newsroom.changes() == ["firing"]
    assert len(newsroom.messages()) == 1


def test_the_normal_volume_stays_fixed_during_an_episode(newsroom):
    newsroom.configure(**rule(kind="volume", window="1h", remind_every="1h"))
    for _ in range(4):
        for stories in (4, 16):
            newsroom.publish(0, stories)
            newsroom.now += HOUR
        newsroom.now += DAY - 2 * HOUR
    notices = []
    for _ in range(2):
        newsroom.publish(0, 24)
        notices += newsroom.notices()
        newsroom.now += HOUR
    assert [(n.change, n.evidence.normal) for n in notices] == [("firing", 4), ("reminder", 4)]


def test_a_per_outlet_rule_reads_its_history_once_however_many_outlets_there_are(newsroom):
    newsroom.configure(**rule(kind="volume", per_outlet=True, min_headlines=1))
    statements, counts = [], []
    event.listen(newsroom.database.engine, "before_execute", lambda *_: statements.append(1))
    for outlets in ("A", "BCDEFGH"):
        for outlet in outlets:
            newsroom.publish(0, 4, over=4 * DAY, outlet=outlet)
        statements.clear()
        newsroom.notices()
        counts.append(len(statements))
    assert counts[0] == counts[1]
