"""The names of months, days and time zones, as Arab outlets write them."""

from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from monitor.text.normalise import fold


def _numbered(months: str) -> dict[str, int]:
    return {
        fold(name.strip()): number
        for number, line in enumerate(months.strip().splitlines(), start=1)
        for name in line.split(",")
    }


# Each line has a month as Egypt and the Gulf, the Levant and Iraq, the Maghreb and Mauritania
# name it, and then in English and French.
MONTHS = _numbered("""
يناير, كانون الثاني, كانون ثاني, جانفي, january, jan, janvier, janv
فبراير, شباط, فيفري, february, feb, février, fevrier, févr, fév
مارس, آذار, march, mar, mars
أبريل, نيسان, أفريل, april, apr, avril, avr
مايو, أيار, ماي, may, mai
يونيو, يونيه, حزيران, جوان, june, jun, juin
يوليو, يوليه, تموز, جويلية, يوليوز, july, jul, juillet, juil
أغسطس, آب, أوت, غشت, أغشت, august, aug, août, aout
سبتمبر, أيلول, شتنبر, شتمبر, september, sept, sep, septembre
أكتوبر, تشرين الأول, تشرين أول, october, oct, octobre
نوفمبر, تشرين الثاني, تشرين ثاني, نونبر, november, nov, novembre
ديسمبر, كانون الأول, كانون أول, دجنبر, دجمبر, december, dec, décembre, decembre, déc
""")

HIJRI_MONTHS = _numbered("""
محرم, المحرم
صفر
ربيع الأول, ربيع أول
ربيع الآخر, ربيع الثاني, ربيع ثاني
جمادى الأولى, جمادى الأول
جمادى الآخرة, جمادى الآخر, جمادى الثانية, جمادى الثاني
رجب
شعبان
رمضان
شوال
ذو القعدة, ذي القعدة
ذو الحجة, ذي الحجة
""")

IGNORED_WORDS = frozenset(
    fold("""
    السبت الأحد الاثنين الثلاثاء الأربعاء الخميس الجمعة سبت أحد اثنين ثلاثاء أربعاء خميس جمعة
    يوم الساعة في عند من الموافق بتوقيت توقيت المكرمة نشر بتاريخ م ه
    saturday sunday monday tuesday wednesday thursday friday sat sun mon tue tues wed thu thur
    thurs fri samedi dimanche lundi mardi mercredi jeudi vendredi at on of st nd rd th t à le
    """).split()
)

# A date after one of these is a bound, and not the time itself.
BOUNDS = frozenset(fold("قبل بعد منذ حتى before after since until").split())

_HOURS = {
    -8: "pst",
    -7: "pdt mst",
    -6: "mdt cst",
    -5: "cdt est",
    -4: "edt",
    0: "wet",
    1: "cet west bst wat",
    2: "cest eet cat",
    # AST is read as Arabia Standard Time, never as Atlantic.
    3: "ast ksa eest eat msk trt idt",
    4: "gst uae",
}
_PLACES = {
    "Asia/Riyadh": "مكة السعودية الرياض الدوحة قطر الكويت البحرين بغداد العراق اليمن صنعاء",
    "Asia/Dubai": "الإمارات أبوظبي دبي مسقط",
    "Africa/Cairo": "القاهرة مصر",
    "Asia/Beirut": "بيروت لبنان",
    "Asia/Damascus": "دمشق",
    "Asia/Hebron": "القدس فلسطين",
    "Africa/Khartoum": "الخرطوم",
    "Africa/Tunis": "تونس الجزائر",
    "Africa/Casablanca": "المغرب الرباط",
}
ZONES: dict[str, tzinfo] = {
    **dict.fromkeys(fold("z ut utc gmt غرينتش جرينتش غرينيتش جرينيتش").split(), UTC),
    **{name: timezone(timedelta(hours=h)) for h, names in _HOURS.items() for name in names.split()},
    **{name: ZoneInfo(key) for key, names in _PLACES.items() for name in fold(names).split()},
}
