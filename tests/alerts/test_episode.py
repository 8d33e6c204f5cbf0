from hypothesis import given
from hypothesis import strategies as st

from monitor.alerts.episode import Pacing, Reading, advance
from tests.support.newsroom import NOON, minutes

levels = st.sampled_from(["critical", "warning", "easing", "clear", "no data"])


def told(readings, pacing=None, grown=False):
    """What people hear, one entry an evaluation, five minutes apart."""
    episode, heard = None, []
    for place, reading in enumerate(readings):
        level, more = (reading, {}) if isinstance(reading, str) else reading
        now = NOON + minutes(5 * place)
        step = advance(
            episode, ("rule", ""), Reading(level, grown=grown), pacing or Pacing(), now, **more
        )
        episode = step.episode if step.episode and not step.episode.ended else None
        heard.append(None if step.silenced else step.change)
    return heard


def test_an_episode_is_told_once_at_its_start_its_escalation_and_its_end():
    readings = ["warning", "easing", "warning", "critical", "warning", "critical", "clear"]
    assert told(readings) == ["firing", None, None, "escalated", None, None, "resolved"]


def test_an_episode_that_starts_at_critical_sends_one_message():
    assert told(["critical", "critical"]) == ["firing", None]


def test_the_hold_must_be_unbroken():
    readings = ["warning", "warning", "easing", "warning", "warning", "warning"]
    assert told(readings, Pacing(hold=minutes(10))) == [None] * 5 + ["firing"]


def test_time_without_evaluation_does_not_count_towards_the_hold():
    assert told(["warning"] * 4, Pacing(hold=minutes(5), longest_gap=minutes(4))) == [None] * 4


def test_reminders_come_at_their_interval():
    heard = told(["warning"] * 5, Pacing(remind_every=minutes(10)))
    assert heard == ["firing", None, "reminder", None, "reminder"]


def test_an_update_needs_both_new_stories_and_time():
    old, new = ("warning", {"stories": {1, 2, 3}}), ("warning", {"stories": {3, 4, 5}})
    pacing = Pacing(update_every=minutes(10))
    assert told([old, old, old, old], pacing) == ["firing", None, None, None]
    assert told([old, new, new, new], pacing) == ["firing", None, "update", None]


def test_what_began_in_a_silence_is_told_when_it_ends():
    hushed = {"silenced": True}
    assert told([("warning", hushed), "warning", "clear"]) == [None, "firing", "resolved"]
    assert told([("warning", hushed), "clear"]) == [None, None]


def test_whoever_heard_an_alert_begin_hears_it_end_even_in_a_silence():
    assert told(["warning", ("clear", {"silenced": True})]) == ["firing", "resolved"]


def test_with_a_limit_on_updates_nothing_else_follows_the_first_message():
    heard = told(
        ["warning", "critical", "easing", "critical", "clear"], Pacing(most_updates=2), True
    )
    assert heard == ["firing", "update", "update", None, None]


@given(st.lists(levels, max_size=40), st.sampled_from([0, 5, 15]))
def test_messages_always_read_start_then_at_most_one_escalation_then_end(readings, hold):
    state = "quiet"
    for level, change in zip(readings, told(readings, Pacing(hold=minutes(hold))), strict=True):
        allowed = {
            ("quiet", "firing", "warning"): "warning",
            ("quiet", "firing", "critical"): "critical",
            ("warning", "escalated", "critical"): "critical",
            ("warning", "resolved", "clear"): "quiet",
            ("critical", "resolved", "clear"): "quiet",
        }
        if change:
            state = allowed[state, change, level]
        else:
            assert state == "quiet" or level != "clear"
            assert state != "quiet" or hold or level not in ("warning", "critical")
