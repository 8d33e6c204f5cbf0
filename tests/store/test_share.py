import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.core.emotions import EMOTIONS, NEGATIVE
from monitor.core.share import Counted, Tally, tally, z_score
from tests.support.newsroom import NOON

headlines = st.lists(
    st.builds(
        Counted,
        st.just(0),
        st.just(NOON),
        st.just("A"),
        st.integers(0, 8),
        st.sampled_from(EMOTIONS),
    )
)


def test_a_story_is_split_equally_among_its_headlines():
    labels = [(1, "fear"), (1, "fear"), (1, "neutral"), (2, "neutral")]
    counted = tally([Counted(0, NOON, "A", story, emotion) for story, emotion in labels])
    assert counted.share(NEGATIVE) == pytest.approx(1 / 3)
    assert (counted.total, counted.headlines) == (2, 4)


def test_too_few_stories_are_no_data_and_never_zero():
    assert Tally().share(NEGATIVE) is None
    assert Tally({"neutral": 5}, 5, 5).share(NEGATIVE, minimum=6) is None


@given(headlines, st.randoms())
def test_weights_add_up_to_the_stories_in_any_order(rows, random):
    counted = tally(rows)
    random.shuffle(rows)
    assert tally(rows) == counted
    assert counted.count(EMOTIONS) == counted.total == len({row.story for row in rows})


def test_the_interval_and_the_test_agree_with_scipy():
    from scipy.stats import binomtest, chi2_contingency

    wilson = binomtest(9, 40).proportion_ci(method="wilson")
    assert Tally({"fear": 9, "neutral": 31}, 40, 40).interval(NEGATIVE) == pytest.approx(wilson)
    g = chi2_contingency([[9, 31], [300, 300]], correction=False, lambda_="log-likelihood")
    assert z_score(9, 40, 300, 600) == pytest.approx(-(g.statistic**0.5))
