from datetime import UTC, datetime
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.sources.dates import AmbiguousDateError, DayOrder, Moment, read_date

RIYADH = ZoneInfo("Asia/Riyadh")
EVENING = datetime(2026, 10, 13, 18, 15, tzinfo=UTC)
MIDNIGHT = datetime(2026, 10, 12, 21, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 13 Oct 2026 21:15:00 +0300",
        "Tue, 13 Oct 2026 21:15:00 +03:00",
        "Tue, 13 Oct 2026 21:15:00 +03 ",
        "Tue, 13 Oct 2026 21:15:00 GMT+3",
        "Tue, 13 Oct 2026 21:15:00 UTC +03:00",
        "Tue, 13 Oct 2026 21:15:00 AST",
        "Tue, 13 Oct 2026 20:15:00 EET",
        "Tue, 13 Oct 2026 22:15:00 GST",
        "Tue, 13 Oct 2026 14:15:00 EDT",
        "Tue, 13 Oct 2026 13:15:00 -0500",
        "Tue, 13 Oct 26 18:15 GMT",
        "Tue, 13 Oct 2026 21:15:00",
        "Tue, 13 Oct 2026 09:15:00 PM +0300",
        "Tue, 13 Oct 2026 21:15:00 Asia/Riyadh",
        "Tue Oct 13 2026 21:15:00 GMT+0300 (Arabian Standard Time)",
        "Tue Oct 13 18:15:00 +0000 2026",
        "October 13th, 2026 at 9:15 p.m.",
        "13-Oct-2026 21:15",
        "Tuesday, October 13, 2026 - 21:15",
        "mardi 13 octobre 2026 à 21h15",
        "2026-10-13T18:15:00Z",
        "2026-10-13T21:15:00.000+03:00",
        "2026-10-13 21:15:00+03",
        "2026-10-13 18:15:00 UTC",
        "2026-10-13t18:15:00z",
        "2026-10-13T21:15:00",
        "2026/10/13 9:15:00 PM",
        "13/10/2026 - 21:15",
        "13.10.2026 21:15",
        "10/13/2026 9:15:00 PM",
        "21:15 13-10-2026",
        "21:15 - 2026/10/13",
        "الثلاثاء، 13 أكتوبر 2026 09:15 م",
        "الثلاثاء ١٣ اكتوبر ٢٠٢٦ - ٠٩:١٥ مساءً",
        "\u200f۱۳/۱۰/۲۰۲۶ ۲۱:۱۵",
        "13 أكتوبر 2026م 21:15",
        "13/10/2026 09:15م",
        "13 تشرين الأول/أكتوبر 2026 الساعة 18:15 بتوقيت غرينتش",
        "13 أكتوبر 2026 22:15 (بتوقيت أبوظبي)",
        "13 أكتوبر 2026 21:15 بتوقيت مكة المكرمة",
        "2 جمادى الأولى 1448هـ 21:15",
        "1448/05/02 21:15",
        "الثلاثاء 1 جمادى الأولى 1448 هـ - 13 أكتوبر 2026 م 21:15",
        "1791915300",
        "1791915300000",
        "20261013211500",
        "46308.8854166667",
    ],
)
def test_every_spelling_of_a_time_gives_that_time(text):
    assert read_date(text, RIYADH) == Moment(EVENING)


@pytest.mark.parametrize("text", ["2026-10-13", "20261013", "13 أكتوبر 2026", "13/10/26", "46308"])
def test_a_date_alone_is_local_midnight(text):
    assert read_date(text, RIYADH) == Moment(MIDNIGHT, date_only=True)


@pytest.mark.parametrize(
    "names",
    [
        "يناير,فبراير,مارس,إبريل,مايو,يونية,يولية,أغسطس,سبتمبر,أكتوبر,نوفمبر,ديسمبر",
        "كانون الثاني,شباط,آذار,نيسان,أيار,حزيران,تموز,آب,أيلول,"
        "تشرين الأول,تشرين الثاني,كانون الأول",
        "جانفي,فيفري,مارس,أفريل,ماي,جوان,جويلية,أوت,سبتمبر,أكتوبر,نوفمبر,ديسمبر",
        "يناير,فبراير,مارس,أبريل,ماي,يونيو,يوليوز,غشت,شتنبر,أكتوبر,نونبر,دجنبر",
    ],
)
def test_every_regional_month_name_is_known(names):
    months = [read_date(f"5 {name} 2026", UTC).at.month for name in names.split(",")]
    assert months == list(range(1, 13))


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("12:00 ص", 0), ("12:00 م", 12), ("12:00 AM", 0), ("01:00 ظهرا", 13), ("02:00 ليلا", 2),
     ("11:00 ليلا", 23), ("15:00 PM", 15), ("00:00", 0)],
)  # fmt: skip
def test_the_twelve_hour_clock_is_read(clock, hour):
    assert read_date(f"2026/1/5 {clock}", UTC) == Moment(datetime(2026, 1, 5, hour, tzinfo=UTC))


def test_a_forced_zone_overrules_the_label():
    assert read_date("Tue, 13 Oct 2026 21:15:00 GMT", RIYADH, force_zone=True).at == EVENING
    assert read_date("1791915300", RIYADH, force_zone=True).at == EVENING


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError):
        read_date("05/01/2026", UTC)
    assert read_date("05/01/2026", UTC, order=DayOrder.DAY_FIRST).at.month == 1
    assert read_date("05/01/2026", UTC, order=DayOrder.MONTH_FIRST).at.month == 5


@pytest.mark.parametrize(
    "text",
    ["", "أمس", "منذ 5 دقائق", "أكتوبر 2026", "13 Oct", "2026-02-30", "2026-10-13 25:00", "2026",
     "13 Oct 2026 21:15 XYZ", "Thu, 01 Jan 1970 00:00:00 GMT", "0001-01-01T00:00:00"],
)  # fmt: skip
def test_what_is_not_a_whole_date_is_refused(text):
    with pytest.raises(ValueError):
        read_date(text, RIYADH)


@settings(derandomize=True, deadline=None)
@given(st.integers(10**9, 4 * 10**9), st.sampled_from(["UTC", "Africa/Cairo", "America/St_Johns"]))
def test_standard_forms_read_back(seconds, zone):
    moment = datetime.fromtimestamp(seconds, ZoneInfo(zone))
    for text in (moment.isoformat(), str(moment), format_datetime(moment)):
        assert read_date(text, RIYADH).at.timestamp() == seconds


PIECES = [*"0123456789:/-+. Tم", "2026", "1448", "13", "Oct", "GMT", "رجب", "12:30", "9999"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_time_in_utc_or_a_value_error(text):
    try:
        moment = read_date(text, RIYADH)
    except ValueError:
        return
    assert moment.at.tzinfo is UTC
