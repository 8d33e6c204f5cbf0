"""Names that Arabic outlets sign their headlines with."""

import re
from functools import lru_cache

from monitor.text.normalise import words

# Each line holds the names of one outlet, so "Al-Riyadh" in a config also covers الرياض.
_OUTLETS = """
الرياض, Al-Riyadh, Riyadh
الشرق الأوسط, Asharq Al-Awsat, Al-Sharq Al-Awsat, aawsat
العربية, العربية نت, Al-Arabiya
الجزيرة, الجزيرة نت, Al-Jazeera
الجزيرة, Al-Jazirah
سكاي نيوز عربية, سكاي نيوز, Sky News Arabia, skynews
بي بي سي عربي, بي بي سي, BBC, BBC Arabic, BBC News عربي, BBC عربي
سي إن إن بالعربية, CNN, CNN Arabic, CNN بالعربية
فرانس 24, France 24, فرانس 24 / France 24
دويتشه فيله, DW, DW عربية
روسيا اليوم, RT, RT Arabic, RT عربي
يورونيوز, Euronews
اندبندنت عربية, Independent Arabia
عكاظ, Okaz
سبق, Sabq
واس, الأنباء السعودية, SPA
الاقتصادية, Al-Eqtisadiah, aleqt
المدينة, Al-Madina
الوطن, Al-Watan
اليوم, Al-Yaum
اليوم السابع, Youm7
المصري اليوم, Al-Masry Al-Youm
الأهرام, Al-Ahram, Ahram
القاهرة 24, Cairo 24
مصراوي, Masrawy
الشروق, الشروق أونلاين, Shorouk, Echorouk, echoroukonline
الأخبار, Al-Akhbar
الميادين, Al-Mayadeen
المنار, Al-Manar
النهار, النهار أونلاين, Annahar, Ennahar, ennaharonline
القدس العربي, Al-Quds Al-Arabi
العربي الجديد, Al-Araby Al-Jadeed, alaraby
فلسطين اليوم, Falastin al-Youm, paltoday
هسبريس, Hespress
شفق نيوز, Shafaq News, Shafaq
السومرية نيوز, السومرية, Alsumaria
الراية, Al-Raya, raya
الشرق, Al-Sharq
لوسيل, Lusail, lusailnews
البيان, Al-Bayan
الخليج, Al-Khaleej
الاتحاد, Al-Ittihad
الإمارات اليوم, Emarat Al-Youm
القبس, Al-Qabas
الغد, Al-Ghad
الحرة, Alhurra
الأناضول, Anadolu
رويترز, Reuters
أ ف ب, فرانس برس, AFP
"""
# These are also places, clubs or everyday words, so they are a signature only on their own feed.
_ALSO_WORDS = """
الرياض, الشرق الأوسط, العربية, الجزيرة, سبق, الاقتصادية, المدينة, الوطن, اليوم, الأهرام, الشروق,
الأخبار, الميادين, المنار, النهار, الراية, الشرق, لوسيل, البيان, الخليج, الاتحاد, الغد, الحرة,
الأناضول, عكاظ, السومرية, فلسطين اليوم, الإمارات اليوم, روسيا اليوم, Riyadh
"""
_KIND = frozenset(words("جريدة صحيفة قناة موقع وكالة شبكة بوابة مجلة الإلكترونية newspaper"))
_HOST = re.compile(r"(?i)(?:[a-z0-9-]+\.)*?([a-z0-9-]+)\.(?:com|net|org|info|news|tv|[a-z]{2})\b")
_FEED_TITLE_PARTS = re.compile(r"\s[-–—]\s|[|:>]")


@lru_cache(maxsize=4096)
def outlet_key(name: str) -> str:
    """The form in which two spellings of an outlet's name are equal. It is stored."""
    return " ".join(words(name)) or name


def is_signature(text: str, outlet_names: frozenset[str]) -> bool:
    """Whether `text` can only be the name or address of an outlet."""
    if _HOST.match(text) and " " not in text:
        return True
    key = _key(text)
    announced = not _KIND.isdisjoint(words(text))
    return (key in _KNOWN and key not in _AMBIGUOUS) or (
        announced and (key in _KNOWN or key in _own_keys(outlet_names))
    )


def is_own_name(text: str, outlet_names: frozenset[str]) -> bool:
    """Whether `text` names the outlet that is known as any of `outlet_names`."""
    return _key(text) in _own_keys(outlet_names)


def _key(name: str) -> str:
    return "".join(word for word in words(name) if word not in _KIND)


@lru_cache(maxsize=4096)
def _own_keys(outlet_names: frozenset[str]) -> frozenset[str]:
    keys = {_key(name) for name in outlet_names}
    keys |= {_key(host[1]) for name in outlet_names if (host := _HOST.match(name))}
    for name in outlet_names:
        # Of "جريدة الرياض - السعودية", a section's feed, only the first part is the outlet.
        parts = _FEED_TITLE_PARTS.split(name)
        keys |= {_key(p) for p in parts if _key(p) in _KNOWN or not _KIND.isdisjoint(words(p))}
    return frozenset(keys.union(*(group for group in _GROUPS if group & keys)) - {""})


_GROUPS = [frozenset(map(_key, line.split(","))) for line in _OUTLETS.strip().splitlines()]
_KNOWN = frozenset[str]().union(*_GROUPS)
_AMBIGUOUS = frozenset(map(_key, _ALSO_WORDS.split(",")))
