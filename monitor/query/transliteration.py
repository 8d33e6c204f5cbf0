"""The ways in which outlets may spell a foreign name, found by rule. Words here are normalised.

A long vowel or a ج tells one Arabic word from another (قاتل and قتل, غرب and جرب). So the rules
apply only to words that fit no Arabic pattern, and lead only to such words.
"""

import re
from collections.abc import Iterator

from monitor.text.normalise import is_arabic
from monitor.text.prefixes import ARTICLE

LENGTHS = range(5, 16)
_LONG_VOWELS = "اوي"
_HARD_G = "غجك"

# The patterns of Arabic stems, in the grammarians' notation: ف, ع and ل stand for any letter.
_PATTERNS = """
فع فعل فاعل فعال فعيل فعول فواعل فعايل فعالل فعاليل فاعول فعلان فعلاء افعلاء افعل افعال افاعل افتعل
افتعال انفعل انفعال استفعل استفعال استفال تفعل تفعيل تفاعل تفعال مفعل مفاعل مفعول مفعال مفعيل
مفتعل منفعل متفعل متفاعل مستفعل فتعل ستفعل فعلله فعللي فعلول مفعلل
"""
_STEM = "|".join(re.sub("[فعل]", ".", pattern) for pattern in _PATTERNS.split())
# A vowel here could make a noun an adjective.
_ENDING = re.compile("ي?[اوهي]$")
_ARABIC_WORD = re.compile(
    f"[وف]?(?:[بلك]?(?:ال)?|لل|[سل]?[يتن]|سا)(?:{_STEM})"
    "(?:ي?(?:ه|ا|ات|ان|ون|ين|و|ت|تا|تان|تين)?|وا)(?:ه|ها|هم|هما|هن|نا|كم|ي)?"
)


def guessed_spellings(word: str) -> set[str]:
    """A foreign name with one long vowel more or less, another letter for G, or ة for a final ا."""
    article = ARTICLE if word.startswith(ARTICLE) else ""
    name = word.removeprefix(article)
    if " " in name or len(name) not in LENGTHS or not is_arabic(name) or not is_foreign(name):
        return set()
    usual = {name, name.replace("غ", "ج"), name.replace("ج", "غ")}
    guesses = {*usual, *_other_letters(name), *(way for each in usual for way in _vowels(each))}
    return {article + guess for guess in guesses if is_foreign(guess)}


def is_foreign(word: str) -> bool:
    return not _ARABIC_WORD.fullmatch(word)


def _vowels(name: str) -> Iterator[str]:
    ending = _ENDING.search(name)
    for at in range(1, ending.start() if ending else len(name)):
        if name[at] in _LONG_VOWELS:
            yield name[:at] + name[at + 1 :]
        if name[at] not in _LONG_VOWELS and name[at - 1] not in _LONG_VOWELS:
            yield from (name[:at] + vowel + name[at:] for vowel in _LONG_VOWELS)
        if name[at] == "ي":
            yield name[:at] + "ي" + name[at:]


def _other_letters(name: str) -> Iterator[str]:
    for at, letter in enumerate(name):
        if letter in _HARD_G:
            yield from (name[:at] + other + name[at + 1 :] for other in _HARD_G)
    if name[-1] in "اه" and name[-2] != "ي":
        yield from (name[:-1] + "ا", name[:-1] + "ه")
