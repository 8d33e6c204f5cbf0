import pytest

from monitor.query.forms import matches_in
from monitor.query.reading import read_query


def finds(query, text):
    return bool(matches_in(read_query(query), text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ترامب", "ترمب"),
        ("أمريكا", "أميركا"),
        ("الأمريكية", "الأميركية"),
        ("سوريا", "سورية"),
        ("عبد الله", "عبدالله"),
        ("أبو ظبي", "أبوظبي"),
        ("نصر الله", "نصرالله"),
        ("صلاح الدين", "صلاحالدين"),
        ("خان يونس", "خانيونس"),
        ("بيونغ يانغ", "بيونجيانج"),
        ("بن عبد العزيز", "بن عبدالعزيز"),
        ("الصحفيين", "الصحافيين"),
        # No table lists these.
        ("هامبورغ", "هامبورج"),
        ("مانشستر", "مانشيستر"),
        ("اليونسكو", "اليونيسكو"),
        ("غوانتانامو", "جوانتنامو"),
    ],
)
def test_each_spelling_finds_the_other_unless_quoted(one, other):
    assert finds(one, other)
    assert finds(other, one)
    assert not finds(f'"{one}"', other)


@pytest.mark.parametrize(
    ("country", "adjectives"),
    [
        ("قطر", "القطري قطرية القطريين للقطريين وقطريون قطرياً"),
        ("أمريكا", "الأميركي بالأمريكية"),
        ("فرنسا", "الفرنسي فرنسيات"),
        ("ألمانيا", "الألماني لألماني للألمان"),
        ("لبنان", "اللبناني للبنانيين"),
        ("عراق", "العراقية"),
        ("تركيا", "التركية الأتراك"),
        ("الحوثي", "الحوثيون للحوثيين حوثية"),
        ("الحوثيين", "الحوثي الحوثيون الحوثية"),
        ("كوريا الشمالية", "الكوري_الشمالي كورية_شمالية للكوريين_الشماليين"),
    ],
)
def test_a_country_finds_its_adjective_unless_quoted(country, adjectives):
    for adjective in adjectives.split():
        assert finds(country, adjective), adjective
        assert not finds(f'"{country}"', adjective)


@pytest.mark.parametrize(
    ("word", "other"),
    [
        ("قاتل", "قتل"),
        ("غرب", "جرب"),
        ("قطر", "قطار"),
        ("البرتغال", "البرتقال"),
        ("مالي", "المالية"),
        ("المجر", "مجرى"),
        ("الرياض", "رياض"),
        ("استقال", "استقل"),
        ("الهندسية", "الهندوسية"),
        ("نيجيريا", "النيجر"),
    ],
)
def test_a_word_does_not_find_another_word(word, other):
    assert not finds(word, other)


def test_words_that_are_no_name_stay_apart():
    assert len(matches_in(read_query("مصر الدين"), "الدين العام في مصر")) == 2
