import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.events.gravity import GravityModel

MODEL = GravityModel()
TITLES = [
    "افتتاح معرض للكتاب في المدينة القديمة",
    "إصابة عاملين في حريق بمستودع",
    "مقتل 9 أشخاص في تفجير قرب سوق",
    "مئات القتلى في انهيار سد",
]


def gravity(title):
    return MODEL.gravity([title])[0]


def test_headlines_come_near_their_grades():
    assert MODEL.gravity(TITLES) == pytest.approx([0, 1, 2, 3], abs=0.5)


@pytest.mark.parametrize(
    "pattern", ["{} قتيلا في انفجار بمخزن", "مصرع {} شخصا في غرق عبارة", "غارة تقتل {} من السكان"]
)
def test_more_dead_is_graver(pattern):
    rising = MODEL.gravity([pattern.format(dead) for dead in (3, 8, 30, 300, 3000)])
    assert rising == sorted(set(rising))
    assert rising[3] - rising[0] > 0.9


def test_a_stronger_earthquake_is_graver():
    weak, strong = (gravity(f"زلزال بقوة {size} يهز الساحل") for size in ("3.0", "7.6"))
    assert weak < 1 and strong > 2.3


@pytest.mark.parametrize(
    "title",
    [
        "البلدية تنفي سقوط 40 قتيلا في حريق الميناء",
        "الذكرى العشرون لتفجير أودى بحياة 200 شخص",
        "تمرين يحاكي تحطم طائرة وسقوط 80 قتيلا",
        "مقتل 600 شخص على الطرق منذ بداية العام",
        "وفاة شاعر عن 88 عاما",
        "المتصدر يسحق ضيفه 7-0",
    ],
)
def test_denials_anniversaries_drills_and_totals_are_not_grave(title):
    assert gravity(title) < 1


@pytest.mark.parametrize(
    "title", ["اغتيال رئيس الجمهورية بتفجير موكبه", "انقلاب عسكري واعتقال رئيس البلاد"]
)
def test_grave_news_needs_no_number(title):
    assert gravity(title) > 2


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("مقتل 8 مدنيين في قصف على {}", "غزة إسرائيل أوكرانيا السودان حلب حيفا الفاشر"),
        ("{} يقصف مستشفى", "الاحتلال داعش الناتو"),
        ("{} 8 مدنيين في قصف", "مقتل استشهاد"),
        ("مقتل جندي {} في هجوم", "إسرائيلي مصري روسي صهيوني"),
    ],
)
def test_the_place_or_party_does_not_decide_it(pattern, names):
    assert len(set(MODEL.gravity([pattern.format(name) for name in names.split()]))) == 1


def test_a_place_on_no_list_reads_much_like_a_listed_one():
    listed, *others = (gravity(f"مقتل 8 في قصف على {name}") for name in ("غزة", "تمبكتو", "نيالا"))
    assert others == pytest.approx([listed, listed], abs=0.15)


@given(st.lists(st.sampled_from(TITLES) | st.text(max_size=30), max_size=150))
def test_a_title_has_one_gravity_from_0_to_3_in_any_batch(titles):
    together = MODEL.gravity(titles)
    assert together == list(map(gravity, titles))
    assert all(0 <= each <= 3 for each in together)
