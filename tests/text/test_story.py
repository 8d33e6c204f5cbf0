import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.text.story import story_signature


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("إغلاقُ مطار «أبها» مؤقتاً", "اغلاق مطار ابها موقتا!"),
        ("عاجل: حريق هائل في بغداد", "حريق ببغداد"),
        ("مصرع ثلاثة أشخاص في حادث سير", "مقتل ٣ أشخاص بحادث مروري"),
        ("إنقاذ خمسة وعشرين صيادا", "إنقاذ 25 صيادا"),
        ("إنقاذ أحد عشر صيادا وأربعة أطفال", "إنقاذ 11 صيادا و4 أطفال"),
        ("ترمب يلتقي وفدا أميركيا", "ترامب يلتقي وفدا أمريكيا"),
        ("الولايات المتحدة ترفع الرسوم 5 في المئة", "أميركا ترفع الرسوم 5%"),
        ("عبد الله يتحدث لـ«الصحيفة»", "عبدالله يتحدث للصحيفة"),
        ("توظيف 12,000 معلم (تحديث)", "توظيف 12000 معلم"),
        ("الذهب يتراجع إثر صعود الدولار", "الذهب ينخفض بعد ارتفاع الدولار"),
    ],
)
def test_two_tellings_of_one_event_are_one_story(one, other):
    assert story_signature(one) == story_signature(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("أسعار الذهب ترتفع", "أسعار الذهب تتراجع"),
        ("زلزال يضرب اليابان", "زلزال يضرب اليونان"),
        ("الوزير يستقيل", "الوزير لن يستقيل"),
        ("الوزير يستقيل", "الوزير قد يستقيل"),
        ("الوزير استقال", "الوزير استقال؟"),
        ("حريق بإصابات", "حريق بلا إصابات"),
        ("الهلال يهزم النصر", "النصر يهزم الهلال"),
        ("رحلات من دمشق", "رحلات إلى دمشق"),
        ("هدوء قبل القمة", "هدوء بعد القمة"),
        ("مقتل 3 أشخاص", "مقتل 30 شخصا"),
        ("مقتل 3 أشخاص", "إصابة 3 أشخاص"),
        ("زلزال بقوة 6.5", "زلزال بقوة 65"),
        ("الحرارة -5 في طريف", "الحرارة 5 في طريف"),
        ("عقوبات ألمانيا", "عقوبات ألبانيا"),
        ("عاجل", "هذا"),
    ],
)
def test_headlines_that_differ_in_what_happened_are_two_stories(one, other):
    assert story_signature(one) != story_signature(other)


@settings(derandomize=True, deadline=None)
@given(st.text("لابوعد 12,-؟في", min_size=1), st.sampled_from(["لا", "لم", "لن", "دون", "غير"]))
def test_a_negation_always_changes_the_story(text, negation):
    assert story_signature(f"خبر {negation} {text}") != story_signature(f"خبر {text}")


def test_a_phrase_matches_only_whole_words():
    assert story_signature("اعتداء على الأقليات") == "اعتداء علي اقليات"
    assert story_signature("اعتداء على الأقليات") != story_signature("اعتداء يات")
    assert story_signature("الصين والولايات المتحدة") == story_signature("الصين وأمريكا")
