from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from monitor.feeds.schedule import Schedule
from tests.support.newsroom import NOON, minutes

schedule = Schedule(minutes(5), timedelta(seconds=30))


def test_failures_double_the_wait_up_to_an_hour_and_never_stop_polling():
    waits = [schedule.next_poll(NOON, 0, failures) - NOON for failures in (0, 1, 2, 3, 4, 5, 10**6)]
    assert waits == [minutes(each) for each in (5, 5, 10, 20, 40, 60, 60)]


@given(st.floats(0, 10**9), st.floats(0, 1), st.integers(0, 299))
def test_retry_after_is_obeyed_for_up_to_a_day(asked, chance, second):
    now = NOON + timedelta(seconds=second)
    wait = (schedule.next_poll(now, chance, 1, asked) - now).total_seconds()
    assert 0 <= wait - min(asked, 86_400) <= 320


def test_a_round_ends_only_when_no_feed_is_still_due_in_it():
    now = NOON + timedelta(seconds=5)
    assert schedule.last_ended_round(NOON + timedelta(seconds=15), now) == NOON - minutes(5)
    assert schedule.last_ended_round(schedule.next_poll(now, 1), now) == NOON
