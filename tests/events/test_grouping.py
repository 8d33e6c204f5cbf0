"""Grouping with the shipped weights, on headlines written for these tests."""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.core.hashing import key_of
from monitor.core.resources import MODELS
from monitor.events.grouping import REACH, Arrival, EventModel, Grouper, Placed
from monitor.events.postings import Postings
from monitor.learn.events.streams import b_cubed, by_outlet, group
from monitor.learn.labelled import read_written
from monitor.text.story import story_signature

START = datetime(2026, 3, 2, 6, tzinfo=UTC)
MINUTE = timedelta(minutes=1)

TELLINGS = [
    [
        "زلزال بقوة 6.8 درجات يضرب جنوب بيرو",
        "قتلى وجرحى في زلزال قوي جنوب بيرو",
        "ارتفاع عدد ضحايا زلزال بيرو إلى 40 قتيلا",
    ],
    [
        "خروج قطار ركاب عن مساره قرب لشبونة وسقوط جرحى",
        "البرتغال: 12 قتيلا في حادث قطار قرب لشبونة",
        "حادث قطار لشبونة.. البرتغال تعلن الحداد على الضحايا",
    ],
    [
        "استقالة رئيس وزراء النرويج بعد فضيحة مالية",
        "رئيس الحكومة النرويجية يستقيل على خلفية فضيحة مالية",
        "فضيحة مالية تطيح برئيس الوزراء النرويجي",
    ],
    ["خمس فوائد للزنجبيل في فصل الشتاء"],
    ["معرض الكتاب في مسقط يفتح أبوابه للزوار"],
]


@pytest.fixture(scope="module")
def model():
    return EventModel()


def arrivals(titles, apart=20 * MINUTE, start=START, first_id=1):
    return [
        Arrival(
            id=first_id + at,
            published=start + at * apart,
            outlet=f"outlet {at % 3}",
            title=title,
            summary="",
            story=key_of(story_signature(title)),
        )
        for at, title in enumerate(titles)
    ]


def partition(events):
    return {frozenset(key for key in events if events[key] == each) for each in events.values()}


@pytest.fixture(scope="module")
def busy_day():
    """Unrelated headlines, each retold up to four times with a word left out."""
    rng = random.Random(0)
    titles = []
    for at, example in enumerate(rng.sample(read_written(), 150)):
        words = example.text.split()
        for gap in rng.sample(range(len(words)), min(len(words), rng.randint(1, 4))):
            titles.append((at + 30 * rng.random(), " ".join(words[:gap] + words[gap + 1 :])))
    return arrivals([title for _, title in sorted(titles)], apart=3 * MINUTE)


def interleaved():
    told = sorted(
        (turn, at, title) for at, all_ in enumerate(TELLINGS) for turn, title in enumerate(all_)
    )
    return arrivals([title for *_, title in told]), {key: row[1] for key, row in enumerate(told, 1)}


def test_tellings_in_different_words_share_an_event_named_by_the_first(model):
    headlines, true = interleaved()
    assert group(model, [headlines]) == {key: event + 1 for key, event in true.items()}


def test_archives_imported_one_after_another_give_events_across_them(model):
    headlines, true = interleaved()
    assert partition(group(model, by_outlet(headlines))) == partition(true)
    assert partition(group(model, [[each] for each in reversed(headlines)])) == partition(true)


def test_the_same_kind_of_thing_in_another_place_is_another_event(model):
    titles = ["زلزال قوي يضرب جنوب بيرو", "زلزال يهز جزيرة سومطرة الإندونيسية"]
    assert Grouper(model).place(arrivals(titles, apart=300 * MINUTE)).events == [1, 2]


def test_summaries_join_titles_that_share_no_word(model):
    headlines = arrivals(["ليلة حزينة في لشبونة", "عشرات الضحايا بخروج قطار عن السكة"])
    summaries = [
        "قتل 12 شخصا وأصيب العشرات إثر خروج قطار ركاب عن مساره قرب العاصمة البرتغالية لشبونة.",
        "أعلنت السلطات البرتغالية مقتل 12 راكبا في حادث قطار خرج عن مساره قرب لشبونة.",
    ]
    with_summaries = [replace(h, summary=s) for h, s in zip(headlines, summaries, strict=True)]
    assert Grouper(model).place(headlines).events == [1, 2]
    assert Grouper(model).place(with_summaries).events == [1, 1]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("apart", "event"), [(REACH, 77), (REACH + MINUTE, 2)])
def test_a_story_shares_an_event_exactly_as_far_as_the_reach(model, direction, apart, event):
    stored, new = arrivals(["سوق السمك", "عودة المطر"], apart=direction * apart)
    grouper = Grouper(model)
    grouper.recall([stored], [77])
    assert grouper.place([replace(new, story=stored.story)]).events == [event]


def test_a_story_that_bridges_two_events_merges_them_into_the_older(model):
    early, middle, late = arrivals(["عودة المطر"] * 3, apart=REACH * 0.75)
    grouper = Grouper(model)
    grouper.recall([late, early], [5, 9])
    placed = grouper.place([middle])
    assert placed == Placed([9], {5: 9}, {5: middle.published})


def test_events_that_tell_the_same_news_merge_when_it_is_told_again(model):
    *stored, new = arrivals([*TELLINGS[0], "زلزال قوي يضرب جنوب بيرو ويوقع 40 قتيلا"])
    grouper = Grouper(model)
    grouper.recall(stored, [8, 3, 3])
    placed = grouper.place([new])
    assert (placed.events, placed.merged) == ([8], {3: 8})


def test_keep_forgets_adopts_and_asks_for_the_rest(model):
    quake, train, *later = arrivals([TELLINGS[0][0], TELLINGS[1][0]] * 2)
    grouper = Grouper(model)
    grouper.place([quake, train])
    assert grouper.keep({train.id: 2**62, 99: 1}) == [99]
    assert grouper.place(later).events == [later[0].id, 2**62]


def test_headlines_out_of_reach_are_forgotten(model):
    grouper = Grouper(model)
    for headline in arrivals(TELLINGS[0], apart=REACH * 0.75):
        grouper.place([headline])
    assert grouper.keep({1: 1, 2: 2, 3: 3}) == [1]


@pytest.mark.parametrize("size", [1, 7, 200])
def test_the_size_of_batches_changes_nothing(model, busy_day, size):
    batches = [busy_day[at : at + size] for at in range(0, len(busy_day), size)]
    events = group(model, [busy_day])
    assert group(model, batches) == events
    assert 100 < len(set(events.values())) < 200


def test_a_restart_changes_nothing(model, busy_day):
    stored, new = busy_day[:200], busy_day[200:]
    running, restarted = Grouper(model), Grouper(model)
    running.place(stored)
    events = group(model, [stored])
    restarted.recall(stored, [events[headline.id] for headline in stored])
    assert restarted.place(new) == running.place(new)


def test_batches_over_many_days_match_a_restart_before_each_one(model, busy_day):
    weeks = [replace(each, published=START + 20 * (each.published - START)) for each in busy_day]
    events = {}
    for at in range(0, len(weeks), 5):
        batch, grouper = weeks[at : at + 5], Grouper(model)
        stored = [each for each in weeks[:at] if each.published >= batch[0].published - 2 * REACH]
        grouper.recall(stored, [events[each.id] for each in stored])
        placed = grouper.place(batch)
        events.update(zip([each.id for each in batch], placed.events, strict=True))
        for absorbed, survivor in placed.merged.items():
            events = {key: survivor if old == absorbed else old for key, old in events.items()}
    assert partition(events) == partition(group(model, [weeks]))


def test_other_languages_group_only_by_story(model):
    titles = [
        "Ferry capsizes off the coast of Zanzibar, dozens missing",
        "The price of coffee rises to a record in New York",
        "Ferry capsizes off the coast of Zanzibar; dozens missing",
        "The winner of the chess final is to be named in Oslo",
        "Землетрясение произошло у берегов Камчатки",
    ]
    assert Grouper(model).place(arrivals(titles)).events == [1, 2, 1, 4, 5]


def test_a_flood_of_one_template_leaves_other_news_alone(model):
    flood = arrivals([f"نتيجة الطالب رقم {n} في الامتحان" for n in range(2_500)], MINUTE / 10)
    news = arrivals(TELLINGS[0], first_id=9_000)
    events = Grouper(model).place(flood + news).events
    assert events[-3:] == [9_000] * 3
    assert events.count(9_000) == 3


def test_a_day_of_unrelated_news_makes_no_giant_event(model):
    titles = sorted({example.text for example in read_written()})
    events = group(model, [arrivals(random.Random(0).sample(titles, 1_000), apart=MINUTE)])
    assert max(Counter(events.values()).values()) < 25


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.text() | st.sampled_from(TELLINGS[0]),
            st.text(),
            st.datetimes(timezones=st.just(UTC)),
            st.integers(-(2**63), 2**63 - 1),
        ),
        max_size=8,
    )
)
def test_any_text_at_any_time_gets_the_event_of_a_headline(model, rows):
    headlines = [
        Arrival(key, published, "outlet", title, summary, story)
        for key, (title, summary, published, story) in enumerate(rows)
    ]
    events = group(model, [headlines])
    assert len(events) == len(rows)
    assert all(events[event] == event for event in events.values())


@given(
    st.lists(st.lists(st.tuples(st.integers(20, 50), st.integers(1, 3)), min_size=1), max_size=4)
)
def test_the_index_finds_what_a_full_scan_finds(batches):
    postings, known = Postings(reach_minutes=10), []
    for batch in map(sorted, batches):
        minutes, terms = np.array(batch).T
        sides = postings.add(terms[:, None], minutes, len(known))
        for line, (minute, term) in enumerate(batch):
            found = [side.nearest((slice(line, line + 1), slice(1)), 999)[0] for side in sides]
            assert sorted(np.concatenate(found)) == [
                row for row, (at, its) in enumerate(known) if its == term and abs(at - minute) <= 10
            ]
            known.append((minute, term))


def test_b_cubed_of_a_worked_example():
    score = b_cubed("aaab", "xxyy")
    assert (score.precision, score.recall) == pytest.approx((2 / 3, 3 / 4))
    assert score.f1 == pytest.approx(12 / 17)


def test_the_weights_stay_small():
    assert (MODELS / "events.npz").stat().st_size <= 11_000_000


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("مقتل 60 شخصا على الأقل في غرق عبارة", "مقتل 90 شخصا على الأقل في انهيار منجم"),
        ("زلزال بقوة 7.5 يضرب اليابان", "زلزال بقوة 7.9 يضرب تشيلي"),
        ("40 قتيلا في تفجير انتحاري في نيجيريا", "35 قتيلا في تفجير انتحاري في باكستان"),
        ("عشرات القتلى في انقلاب حافلة في الهند", "عشرات القتلى في حريق مستشفى في المكسيك"),
    ],
)
def test_two_disasters_that_are_reported_in_the_same_words_are_two_events(model, first, second):
    assert group(model, [arrivals([first, second])]) == {1: 1, 2: 2}
