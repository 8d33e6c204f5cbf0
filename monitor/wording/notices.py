"""A notice in words, in English or Arabic. Everything returned is plain text."""

from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from babel.dates import format_timedelta

from monitor.core.emotions import ARABIC_NAMES, EMOTIONS, NEGATIVE, Emotion
from monitor.core.kinds import SCALES
from monitor.core.notice import Evidence, Notice
from monitor.wording.i18n import Language, translations


def number(value: float) -> str:
    """A count of stories, which is fractional where outlets' headlines differ in emotion."""
    return f"{value:,.1f}".removesuffix(".0")


def percent(share: float, decimals: int = 0) -> str:
    if 0 < share < 0.01:
        return "<0.1%" if share <= 0.0005 else f"{share:.1%}"
    return f"{share:.{decimals if share else 0}%}"


def emotion_name(emotion: Emotion, language: Language) -> str:
    return ARABIC_NAMES[emotion] if language == "ar" else emotion


def local_time(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def heading(notice: Notice, language: Language) -> str:
    """What happened to which rule. It holds no text from a feed."""
    _ = translations(language).gettext
    severity = _("Critical") if notice.severity == "critical" else _("Warning")
    state = {
        "firing": severity,
        "escalated": _("Now critical"),
        "update": _("Update") if notice.kind == "event" else _("Update, new stories"),
        "reminder": _("Still firing"),
        "resolved": _("Resolved"),
    }[notice.change]
    built_in = {"feed-failing": _("feed failing"), "feed-silent": _("feed silent")}
    name = built_in.get(notice.kind, notice.rule)
    heading = f"{state}: {name}" + (f" ({notice.outlet})" if notice.outlet else "")
    held_back = _("{heading}, not sent because {rule} had told it")
    return held_back.format(heading=heading, rule=notice.told_by) if notice.told_by else heading


def sentence(notice: Notice, language: Language, zone: ZoneInfo) -> str:
    """What was measured, with its counts."""
    _ = translations(language).gettext
    if notice.evidence:
        return _measurement(notice, notice.evidence, language)
    assert notice.feed
    if notice.change == "resolved" and notice.kind == "feed-failing":
        template = _("{address} is answering again.")
    elif notice.change == "resolved":
        template = _("{address} has new items again.")
    elif notice.feed.outlet_down:
        template = _(
            "No feed of this outlet answers. {address} has been failing since {since}: {cause}"
        )
    elif notice.kind == "feed-failing":
        template = _("{address} has been failing since {since}: {cause}")
    else:
        template = _("{address} has had no new item since {since}.")
    since = local_time(notice.feed.since, zone)
    return template.format(address=notice.feed.address, since=since, cause=notice.feed.cause)


def threshold_text(notice: Notice, evidence: Evidence, language: Language) -> str:
    _ = translations(language).gettext
    unit = SCALES[notice.kind].unit
    if unit == "share":
        return percent(evidence.threshold)
    units = {
        "standard errors": _("{value} standard errors"),
        "times normal": _("{value} times normal"),
    }
    return units.get(unit, "{value}").format(value=number(evidence.threshold))


def normal_text(notice: Notice, evidence: Evidence, language: Language) -> str:
    _ = translations(language).gettext
    if evidence.normal is None:
        return _("not known yet")
    return (number if SCALES[notice.kind].unit == "times normal" else percent)(evidence.normal)


def _measurement(notice: Notice, evidence: Evidence, language: Language) -> str:
    _ = translations(language).gettext
    share = _("{share} of stories in the last {window} are {emotions}: {count} of {total}.")
    unit = SCALES[notice.kind].unit
    value = len(evidence.by_outlet) if unit == "strength" else evidence.value
    outlets = translations(language).ngettext(
        "{value} outlet has reported it in the last {window}.",
        "{value} outlets have reported it in the last {window}.",
        round(value),
    )
    template = {
        "stories": _("Stories in the last {window} that are {emotions}: {count} of {total}."),
        "times normal": _("Stories in the last {window}: {count}, which is {value} times normal."),
        "outlets": outlets,
        "strength": outlets,
    }.get(unit, share)
    if notice.kind == "watchlist" and evidence.normal is not None:
        template = _("Mentions in the last {window}: {mentions}, where {normal} would be normal.")
    return template.format(
        mentions=number(evidence.value),
        normal=number(evidence.normal or 0),
        share=percent(evidence.count / evidence.total if evidence.total else 0),
        window=exact_length(evidence.window_end - evidence.window_start, language),
        emotions=_emotions(evidence.emotions, language),
        count=number(evidence.count),
        total=evidence.total,
        value=number(value),
    )


def _emotions(emotions: list[Emotion], language: Language) -> str:
    _ = translations(language).gettext
    if set(emotions) == set(NEGATIVE):
        return str(translations(language).pgettext("of stories", "negative"))
    if set(emotions) == set(EMOTIONS):
        return _("of any emotion")
    names = _(" or ").join(emotion_name(emotion, language) for emotion in emotions)
    return _("labelled {names}").format(names=names)


def exact_length(window: timedelta, language: Language) -> str:
    """In the largest unit that is exact: 90 minutes, never "2 hours"."""
    seconds = window.total_seconds()
    unit: Literal["second", "minute", "hour"] = (
        "second" if seconds % 60 else "minute" if seconds % 3600 else "hour"
    )
    return format_timedelta(window, unit, threshold=1e9, locale=language)
