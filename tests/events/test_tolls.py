import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.events.tolls import Toll, read_toll, take_numbers


@pytest.mark.parametrize(
    ("title", "toll"),
    [
        ("12 قتيلا و40 جريحا في انفجار", Toll(12, 40)),
        ("مقتل ١٢ شخصاً وإصابة ٤٠ في انفجار", Toll(12, 40)),
        ("مقتل 5 وإصابة 9 بحريق", Toll(5, 9)),
        ("قتيلان وجريحان في حادث", Toll(2, 2)),
        ("مصرع شخصين في حادث", Toll(2)),
        ("أحد عشر قتيلا في غارة", Toll(11)),
        ("مقتل ثلاثة عشر جنديا", Toll(13)),
        ("خمسة وعشرون شهيدا في قصف", Toll(25)),
        ("ثلاثمائة قتيل في فيضان", Toll(300)),
        ("ثلاث مئة قتيل في فيضان", Toll(300)),
        ("مئة وعشرون قتيلا في فيضان", Toll(120)),
        ("ألف قتيل في إعصار", Toll(1000)),
        ("3 آلاف قتيل في إعصار", Toll(3000)),
        ("1,200 قتيل في إعصار", Toll(1200)),
        ("2000 قتيل في إعصار", Toll(2000)),
        ("عشرات القتلى ومئات الجرحى", Toll(36, 300)),
        ("قتلى بالعشرات في غارة", Toll(36)),
        ("مقتل ما لا يقل عن 17 في انهيار", Toll(17)),
        ("حريق يودي بحياة أكثر من 20 نزيلا", Toll(20)),
        ("30 شخصا لقوا مصرعهم في تدافع", Toll(30)),
        ("ارتفاع حصيلة ضحايا الحريق إلى 64", Toll(64)),
        ("زلزال بقوة 7.1 يضرب الساحل ويقتل 9", Toll(9, 0, 7.1)),
        ("زلزال بقوة ٦٫٥ درجات", Toll(magnitude=6.5)),
        ("هزة شدتها 4 درجات", Toll(magnitude=4)),
    ],
)
def test_numbers_are_bound_to_what_they_count(title, toll):
    assert read_toll(title) == toll


@pytest.mark.parametrize(
    "title",
    [
        "وفاة كاتب عن 95 عاما",
        "السجن 15 سنة لمتهم بقتل جاره",
        "الذهب يرتفع إلى 3000 دولار",
        "الأهلي يقتل المباراة ويفوز 3-0",
        "زلزال 2023 يغير قوانين البناء",
        "ارتفاع عدد الوفيات إلى 5 في المئة",
        "مرض يهدد بوفاة 3 ملايين شخص",
        "الحرارة تبلغ 7.5 درجة",
        "أحد الناجين يروي ما حدث",
    ],
)
def test_an_age_a_price_a_score_or_a_year_is_no_toll(title):
    assert read_toll(title) == Toll()


def test_the_words_left_do_not_show_how_the_toll_was_written():
    tolls = ["قتيلان", "3 قتلى", "عشرات القتلى", "٣٠٠ شهيد"]
    assert {tuple(take_numbers(f"{toll} في غارة")[0]) for toll in tolls} == {
        ("#dead", "في", "غاره")
    }


PIECES = "مقتل قتيل 7 ٣ 9,9,9 0 ألف مليار عشر أحد وعشرون زلزال بقوة إلى من ² ১"


@given(st.lists(st.sampled_from([*PIECES.split(), "9" * 400]) | st.text(max_size=3)))
def test_any_text_has_a_finite_toll(pieces):
    assert all(0 <= value < 10**6 for value in read_toll(" ".join(pieces)))
