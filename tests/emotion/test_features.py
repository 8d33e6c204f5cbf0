from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.emotion.features import (
    FEATURES_VERSION,
    MAX_WORDS,
    VIEWS,
    encode,
    groups_of_one_length,
    unpack,
    views,
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("إصابة ٣ أطفال", "اصابه 3 اطفال"),
        ("مَقْتَلُ عاملٍ", "مقتـــل عامل"),
        ('اتهامات بـ"الفساد"', "اتهامات بالفساد"),
        ("وزير لـ«الصحيفة»: لا أزمة", "وزير للصحيفة: لا أزمة"),
    ],
)
def test_spellings_of_one_headline_read_alike(one, other):
    assert encode(one) == encode(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("إيران تحذر إسرائيل", "فرنسا تحذر الصين"),
        ("حزب الله يتوعد", "حماس يتوعد"),
        ("تحذير للولايات المتحدة وروسيا", "تحذير للعراق وكوريا الشمالية"),
        ("زلزال بالمغرب", "زلزال بتركيا"),
        ("الجيش السوري يقصف قرية", "الجيش الروسي يقصف قرية"),
        ("مقتل ثلاثة فلسطينيين", "مقتل ثلاثة إسرائيليين"),
    ],
)
def test_the_network_cannot_see_which_country_or_party_it_is(one, other):
    assert encode(one) == encode(other)


@pytest.mark.parametrize("word", ["مالي", "فتح", "القاعدة", "مصرع", "قطار"])
def test_a_common_word_is_not_taken_for_a_name(word):
    assert encode(word) != encode("فرنسا")


def test_forms_of_a_word_share_its_stem():
    assert {views(word)[1] for word in ["انفجار", "والانفجارات", "للانفجار"]} == {"انفجار"}


def test_keys_change_only_with_the_features_version():
    keys = encode("وزارة الصحة السعودية: لا إصابات بـ«الكوليرا» بين 120 حاجاً في حزب الله؟")
    assert (FEATURES_VERSION, crc32(keys)) == ("1", 394109370)


@given(st.text() | st.text("وبلا ت«»1", max_size=400))
def test_any_text_has_from_one_word_to_the_limit(text):
    _, words, view_count = unpack([encode(text)]).shape
    assert 1 <= words <= MAX_WORDS
    assert view_count == VIEWS


@given(st.lists(st.integers(1, 12)), st.integers(1, 40))
def test_every_text_is_in_one_group_of_its_own_length(lengths, max_words):
    groups = list(groups_of_one_length([encode("خبر " * n) for n in lengths], max_words))
    assert sorted(at for group in groups for at in group) == list(range(len(lengths)))
    assert all(len({lengths[at] for at in group}) == 1 for group in groups)
