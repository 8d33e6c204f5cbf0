"""The share rule that sets its own thresholds."""

from datetime import timedelta

import pytest
from pydantic import ValidationError

from benchmarks import alerts as simulation
from monitor.config import Rule
from monitor.core.clock import DAY
from tests.support.newsroom import KeywordModel

HOUR = timedelta(hours=1)


@pytest.fixture
def desk(newsroom):
    newsroom.configure(alerts=[{"name": "auto", "warning": "auto"}])
    return newsroom


@pytest.mark.parametrize(("usually", "expected"), [(66, ["firing"]), (135, [])])
def test_one_share_is_an_alert_on_a_calm_desk_and_none_on_a_dark_one(desk, usually, expected):
    desk.publish(usually, 300 - usually, over=10 * HOUR)
    desk.now += 3 * HOUR
    desk.publish(26, 19)
    assert desk.changes() == expected


def test_the_threshold_falls_as_the_sample_grows(desk):
    desk.publish(66, 234, over=10 * HOUR)
    desk.now += 3 * HOUR
    desk.publish(10, 10)
    assert desk.changes() == []
    desk.publish(30, 30)
    [notice] = desk.notices()
    assert 0.35 < notice.evidence.threshold <= notice.evidence.value == 0.5


def test_news_that_usually_comes_in_bursts_needs_a_larger_rise(desk):
    for negative in [1, 17] * 5:
        desk.now += 3 * HOUR
        desk.publish(negative, 30 - negative)
    desk.now += 3 * HOUR
    desk.publish(30, 15)
    assert desk.changes() == []


def test_a_busy_hour_of_a_dark_outlet_is_no_rise(desk):
    desk.publish(30, 270, over=10 * HOUR, outlet="calm")
    desk.publish(60, 40, over=10 * HOUR, outlet="dark")
    desk.now += 3 * HOUR
    desk.publish(27, 18, outlet="dark")
    assert desk.changes() == []


def test_a_new_install_alerts_on_a_stark_rise(desk):
    desk.publish(20, 0)
    assert desk.changes() == ["firing"]


def test_the_window_lengthens_on_a_slow_stream(desk):
    desk.publish(60, 240, over=2 * DAY)
    desk.now += 7 * HOUR
    desk.publish(20, 4, over=5 * HOUR)
    [notice] = desk.notices()
    assert notice.evidence.window_end - notice.evidence.window_start == 6 * HOUR


def test_a_new_model_raises_no_alert_and_a_real_rise_is_told_at_once(desk):
    for _ in range(10):
        desk.now += HOUR
        desk.publish(6, 14)
        desk.publish(0, 10, about="ازدحام")
    desk.model = KeywordModel("dislikes crowds", sad_word="ازدحام")
    desk.now += 3 * HOUR
    desk.publish(0, 25)
    desk.publish(0, 22, about="ازدحام")
    assert desk.changes() == []
    desk.publish(0, 25, about="ازدحام")
    [notice] = desk.notices()
    assert notice.evidence.normal == pytest.approx(1 / 3, abs=0.01)


def test_nine_in_ten_simulated_jumps_are_caught_on_the_first_day():
    caught = simulation.delays(simulation.RULES["auto"], 60, 12 * HOUR, errors=(1, 0))
    assert len(caught) >= 54


@pytest.mark.parametrize(
    "settings", [{"kind": "count"}, {"critical": 0.7}, {"warning": "automatic"}], ids=str
)
def test_auto_is_refused_where_it_could_not_be_obeyed(settings):
    with pytest.raises(ValidationError, match='"auto"'):
        Rule.model_validate({"name": "rule", "warning": "auto", **settings})
