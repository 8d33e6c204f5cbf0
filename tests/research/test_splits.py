from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.core.errors import InputError
from monitor.learn.labelled import Example, labels_of
from monitor.research import splits
from monitor.research.splits import duplicate_key
from tests.support.posts import CUES, cued_rows

POST = "والله إن المباراة كانت جميلة بكل تفاصيلها"


def keys(rows):
    return {duplicate_key(row.text) for row in rows}


@pytest.mark.parametrize(
    "copy",
    [
        f"RT @someone: {POST} https://example.invalid/a1",
        "و الله ان المباراه كانت جميله ب كل تفاصيلها 😍",
        "واللهِ إن #المباراة كانت جميييييلة بكل تفاصيلها!! 2",
    ],
)
def test_retweets_and_respellings_are_copies(copy):
    assert duplicate_key(copy) == duplicate_key(POST)


def test_another_word_makes_another_text():
    assert duplicate_key(POST.replace("جميلة", "مملة")) != duplicate_key(POST)


@given(st.lists(st.integers(0, 69), max_size=80), st.integers(2, 50), st.integers(0, 99))
def test_copies_never_straddle_a_split_even_with_different_labels(copied, count, seed):
    rows = cued_rows(CUES, 10)
    rows += [Example(f"«{rows[at].text}» {n}", "neutral") for n, at in enumerate(copied)]
    folds = splits.folds(rows, count, seed)
    for split in [splits.split(rows, 3, seed), *folds]:
        assert split.test
        assert not keys(split.train) & keys(split.test)
    assert Counter(row for fold in folds for row in fold.test) == Counter(rows)


def test_each_label_keeps_its_share_of_a_split():
    split = splits.split(cued_rows(CUES, 20), 3, seed=1)
    assert Counter(labels_of(split.test)) == dict.fromkeys(CUES, 6)


def test_the_seed_alone_decides_a_split():
    rows = cued_rows(CUES, 10)
    assert splits.split(rows, 2, 5) == splits.split(rows, 2, 5) != splits.split(rows, 2, 6)


def test_more_folds_than_texts_are_refused():
    with pytest.raises(InputError, match="50 folds are too many for 14"):
        splits.folds(cued_rows(CUES, 2) * 10, 50, 0)
