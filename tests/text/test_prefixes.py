import pytest

from monitor.text.prefixes import attach, definite_prefixes, without_article


def test_the_article_loses_its_alef_only_after_li():
    assert [attach(prefix, "المطار") for prefix in ("ول", "ب")] == ["وللمطار", "بالمطار"]


@pytest.mark.parametrize("prefix", definite_prefixes())
def test_the_article_comes_off_with_the_particles_before_it(prefix):
    assert without_article(prefix + "مطار") == "مطار"


@pytest.mark.parametrize("word", ["الف", "والد", "وزير", "بغداد"])
def test_a_words_own_letters_stay(word):
    assert without_article(word) == word
