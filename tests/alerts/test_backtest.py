import json
import random
from datetime import date, timedelta

from monitor.alerts import suggestion
from monitor.alerts.backtest import Backtest
from monitor.alerts.kinds import KINDS
from monitor.alerts.replay import Recording
from monitor.cli.backtest_output import print_episodes, print_messages, print_suggestion
from monitor.core.clock import DAY, day_start
from monitor.core.item import Item
from monitor.core.kinds import SCALES
from monitor.events.grouping import Grouper, Placed
from tests.support.newsroom import FIXED_SHARE, minutes
from tests.support.stocked import on_sqlite_only

HOUR = timedelta(hours=1)


def replay(newsroom, use, start=None, end=None):
    with newsroom.database.read() as connection:
        return use(Backtest.of_stored(connection, newsroom.config, start, end))


def test_every_kind_that_the_config_accepts_has_a_class():
    assert KINDS.keys() == SCALES.keys()


@on_sqlite_only
def test_a_backtest_sends_what_the_daemon_sent(newsroom, capsys):
    rules = [
        FIXED_SHARE,
        {"name": "auto", "warning": "auto"},
        {"name": "count", "kind": "count", "warning": 45, "hold": "10m"},
    ]
    newsroom.configure(alerts=rules)
    for negative in [1] * 20 + [4] * 12 + [0] * 20 + [4] * 14 + [0] * 20:
        newsroom.now += minutes(5)
        newsroom.publish(negative, 4 - negative, over=minutes(4))
        newsroom.find_events()
        newsroom.notices()
    sent = [row.payload for row in newsroom.messages()]
    capsys.readouterr()
    replay(newsroom, lambda backtest: print_messages(backtest, newsroom.config.alerts))
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    keys = ("at", "rule", "kind", "change")
    assert len(sent) >= 4
    assert [[line[key] for key in keys] for line in lines] == [
        [m[key] for key in keys] for m in sent
    ]
    assert all(line["title"].startswith("مصرع") for line in lines)


def test_an_update_that_had_to_wait_is_replayed_when_the_daemon_sent_it(newsroom, capsys):
    newsroom.configure(alerts=[{"name": "events", "kind": "event"}])
    titles = {0: "100 قتيل في غرق عبارة ركاب", 2: "400 قتيل في غرق عبارة ركاب", 12: "افتتاح معرض"}
    for step in range(13):
        newsroom.now += minutes(5)
        if step in titles:
            newsroom.store(Item(titles[step], published=newsroom.now - minutes(1)))
            newsroom.find_events()
        newsroom.notices()
    sent = [(row.payload["at"], row.payload["change"]) for row in newsroom.messages()]
    capsys.readouterr()
    replay(newsroom, lambda backtest: print_messages(backtest, newsroom.config.alerts))
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert [change for _, change in sent] == ["firing", "update"]
    assert [(line["at"], line["change"]) for line in lines] == sent


def test_an_alert_shows_the_title_that_was_known_then(newsroom, capsys):
    newsroom.configure(alerts=[{"name": "any", "kind": "count", "warning": 1}])
    url, published = "https://a.example/1", newsroom.now
    newsroom.store(Item("مصرع بحارين في غرق قارب", url, published=published))
    newsroom.now += HOUR
    newsroom.store(Item("مصرع عشرين بحارا في غرق قارب", url, published=published))
    assert len(newsroom.titles()) == 1
    replay(newsroom, lambda backtest: print_episodes(backtest, newsroom.config.alerts))
    assert "مصرع بحارين في غرق قارب" in capsys.readouterr().out


def test_a_merge_shows_only_from_when_it_happened(newsroom, monkeypatch):
    newsroom.publish(2, 0)
    merged_at = newsroom.now + HOUR
    monkeypatch.setattr(Grouper, "place", lambda *_: Placed([1, 2], {2: 1}, {2: merged_at}))
    with newsroom.database.read() as connection:
        recording = Recording(connection, newsroom.now - DAY, newsroom.now + DAY)
        events = [
            {recording.event_of(headline, now) for headline in newsroom.headlines()}
            for now in (newsroom.now, merged_at)
        ]
    assert events == [{1, 2}, {1}]


@on_sqlite_only
def test_suggested_thresholds_fire_no_more_often_than_asked(newsroom):
    for negative in [1] * 20 + [3] * 12 + [0] * 20 + [4] * 14 + [0] * 20:
        newsroom.now += minutes(5)
        newsroom.publish(negative, 4 - negative, over=minutes(4))

    def alerts_when_fitted(backtest):
        fitted = [suggestion.fitted(backtest, newsroom.config.alerts[0], n) for n in (0, 7)]
        return [len(suggestion.alerts_of(backtest, rule)) for rule in fitted]

    assert replay(newsroom, alerts_when_fitted) == [0, 1]


@on_sqlite_only
def test_a_window_that_seldom_has_data_is_offered_a_longer_one(newsroom, capsys):
    chance = random.Random(0)
    for _ in range(24):
        newsroom.now += 6 * HOUR
        negative = chance.randint(5, 15)
        newsroom.publish(negative, 32 - negative, over=6 * HOUR)
    replay(newsroom, lambda backtest: print_suggestion(backtest, newsroom.config.alerts[0], 1))
    printed = capsys.readouterr().out
    assert "A window of 1h30m has data 0% of the time" in printed
    assert 'window = "6h"' in printed
    assert float(printed.split("warning = ")[1].split()[0]) > 10 / 32


def test_a_backtest_counts_its_rate_over_the_days_asked_for(newsroom):
    newsroom.publish(0, 96, over=4 * DAY)
    start = day_start(date(2026, 10, 11), newsroom.config.timezone)
    assert replay(newsroom, lambda backtest: backtest.days, start, start + DAY) == 1
