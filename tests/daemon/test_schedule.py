from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from monitor.core.schedule import Schedule
from tests.support.newsroom import NOON, minutes

schedule = Schedule(minutes(5), timedelta(seconds=30))


def wait_after(failures, until_alert=timedelta(0), retry_after=None, now=NOON, chance=0):
    return (
        schedule.next_poll(now, chance, schedule.back_off(failures, until_alert, retry_after)) - now
    )


def test_failures_double_the_wait_up_to_an_hour_and_never_stop_polling():
    waits = [wait_after(failures) for failures in (1, 2, 3, 4, 5, 10**6)]
    assert waits == [minutes(each) for each in (5, 10, 20, 40, 60, 60)]


def test_a_failing_feed_is_tried_again_when_its_alert_falls_due():
    assert wait_after(4, until_alert=minutes(24)) == minutes(25)


@given(st.floats(0, 86_400), st.floats(0, 1), st.integers(0, 299))
def test_retry_after_is_obeyed(asked, chance, second):
    wait = wait_after(1, minutes(60), asked, NOON + timedelta(seconds=second), chance)
    assert 0 <= wait.total_seconds() - asked <= 320


def test_a_round_ends_only_when_no_feed_is_still_due_in_it():
    now = NOON + timedelta(seconds=5)
    assert schedule.last_ended_round(NOON + timedelta(seconds=15), now) == NOON - minutes(5)
    assert schedule.last_ended_round(schedule.next_poll(now, 1), now) == NOON
