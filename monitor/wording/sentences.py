"""The sentences that every format of the report, and the dashboard, have in common."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta

from monitor.core.clock import WHOLE_DAY
from monitor.core.emotions import Emotion
from monitor.core.notice import Notice
from monitor.core.report import (
    MIN_NORMAL_DAYS,
    Coverage,
    Figure,
    Gap,
    Overview,
    Report,
    TimeStep,
    Verdict,
)
from monitor.wording import notices as wording
from monitor.wording.news import outlet_names
from monitor.wording.speaker import Speaker


def title(say: Speaker, overview: Overview) -> str:
    _ = say.gettext
    by_length = {1: _("Daily report"), 7: _("Weekly report")}
    return by_length.get(overview.days.length, _("Report"))


def heading(say: Speaker, overview: Overview) -> str:
    return f"{title(say, overview)}: {say.days(overview.days)}"


def verdict(say: Speaker, overview: Overview) -> str:
    """The period in three or four words."""
    _ = say.gettext
    if overview.figure.share is None:
        return _("Too few stories to tell") if overview.figure.total else _("No data")
    return mood(say, overview.versus_normal)


def mood(say: Speaker, versus_normal: Verdict | None) -> str:
    _ = say.gettext
    return {
        "higher": _("Darker than usual"),
        "lower": _("Lighter than usual"),
        "chance": _("No clear shift from normal"),
        None: _("No normal to compare with yet"),
    }[versus_normal]


def measure(say: Speaker, emotions: Collection[Emotion], negative: Collection[Emotion]) -> str:
    _ = say.gettext
    if set(emotions) == set(negative):
        return _("Negative share")
    return _("Share of {emotions}", emotions=emotion_names(say, emotions))


def summary(say: Speaker, overview: Overview) -> str:
    """The share, what it compares with, and whether each difference is beyond chance."""
    _, figure = say.gettext, overview.figure
    if not figure.total:
        return _("No labelled headlines are stored for this time.")
    if figure.share is None:
        return _("Negative stories: {counts}, too few for a share.", counts=say.counts(figure))
    values = {"share": say.percent(figure.share), "counts": say.counts(figure)}
    main = (
        _("{share} of stories were negative ({counts})", **values)
        if overview.finished
        else _("{share} of stories so far are negative ({counts})", **values)
    )

    def beside(other: Figure, outcome: Verdict) -> dict[str, str]:
        words = chance(say, outcome)
        if outcome != figure.against(other):
            words = _("{chance}, allowing for the mix of outlets", chance=words)
        return {"share": say.percent(other.share), "chance": words}

    others = []
    if overview.versus_previous:
        values = beside(overview.previous, overview.versus_previous)
        others.append(
            _("{share} the day before ({chance})", **values)
            if overview.days.length == 1
            else _("{share} in the period before ({chance})", **values)
        )
    if overview.normal and overview.versus_normal:
        values = beside(overview.normal, overview.versus_normal)
        others.append(_("a normal of {share} ({chance})", **values))
    if not others:
        return f"{main}."
    sentence = _("{main}, against {others}.", main=main, others=say.listed(others))
    if overview.hours_compared == WHOLE_DAY:
        return sentence
    until = f"{overview.hours_compared:02}:00"
    return sentence + " " + _("Earlier days are counted up to {time}.", time=until)


def compared(say: Speaker, overview: Overview) -> list[tuple[str, Figure]]:
    """The period, and what it is compared with."""
    _, single = say.gettext, overview.days.length == 1
    this = _("This day") if single else _("This period")
    rows = [
        (this if overview.finished else _("So far"), overview.figure),
        (_("The day before") if single else _("The period before"), overview.previous),
    ]
    return [*rows, (_("Normal"), overview.normal)] if overview.normal else rows


def chance(say: Speaker, outcome: Verdict) -> str:
    _ = say.gettext
    return {
        "higher": _("a rise beyond chance"),
        "lower": _("a fall beyond chance"),
        "chance": _("within chance"),
    }[outcome]


def by_step(say: Speaker, step: TimeStep) -> str:
    _ = say.gettext
    return {
        "hour": _("by hour"),
        "day": _("by day"),
        "week": _("by week"),
        "month": _("by month"),
        "year": _("by year"),
    }[step]


def reading(say: Speaker, figure: Figure) -> str:
    """A share with its counts and interval, on one line."""
    _ = say.gettext
    if figure.interval is None:
        too_few = _("Too few")
        return f"{too_few} ({say.counts(figure)})" if figure.total else _("No data")
    share = say.percent(figure.share, figure.interval)
    return f"{share} ({say.counts(figure)} · {say.interval(figure.interval)})"


def coverage_notes(say: Speaker, coverage: Coverage) -> list[str]:
    _ = say.gettext
    alike: dict[tuple[str, str | None, str | None], list[Gap]] = defaultdict(list)
    for gap in coverage.gaps:
        alike[gap.kind, gap.outlet, gap.cause].append(gap)
    notes = [_gap_note(say, gaps) for gaps in alike.values()]
    if coverage.absent_outlets:
        names = outlet_names(say, coverage.absent_outlets)
        notes.append(_("No headlines from {outlets}.", outlets=names))
    if coverage.empty_days:
        notes.append(
            _("Days without any headline: {count}.", count=say.number(coverage.empty_days))
        )
    if coverage.untimed:
        notes.append(
            _(
                "Headlines with no time of day, counted but left out of the hourly chart: {count}.",
                count=say.number(coverage.untimed),
            )
        )
    if coverage.pruned:
        notes.append(
            _(
                "Pruned headlines, counted but missing from events and terms: {count}.",
                count=say.number(coverage.pruned),
            )
        )
    if coverage.normal_for_mix is not None:
        notes.append(
            _(
                "The mix of outlets is unusual. With this mix, the normal would be {share}.",
                share=say.percent(coverage.normal_for_mix),
            )
        )
    if coverage.model_changed:
        notes.append(
            _("The model changed within the days shown, so part of a difference may be its doing.")
        )
    return notes


def _gap_note(say: Speaker, gaps: list[Gap]) -> str:
    _, first, last = say.gettext, gaps[0], gaps[-1]
    if first.kind == "unstarted":
        return _(
            "Polling began on {time}; earlier headlines may be missing.", time=say.moment(first.end)
        )
    one_day = say.date_of(first.start) == say.date_of(last.end)
    end = say.time(last.end) if one_day else say.moment(last.end)
    ends = {"start": say.moment(first.start), "end": _("now") if last.ongoing else end}
    total = say.duration(sum((gap.end - gap.start for gap in gaps), timedelta()))
    when = (
        _("from {start} to {end}", **ends)
        if len(gaps) == 1
        else _("several times between {start} and {end}, about {total} in all", total=total, **ends)
    )
    if first.kind == "stopped":
        return _("The monitor was not running {when}.", when=when)
    return _(
        "A feed of {outlet} could not be read {when} ({cause}).",
        outlet=say.apart(last.outlet or ""),
        when=when,
        cause=say.cause(last.cause or ""),
    )


def method(say: Speaker, negative: Iterable[Emotion]) -> str:
    return say.gettext(
        "A model labels each headline with the emotion it is likely to evoke in a reader, which is "
        "not a stance towards anyone. Negative means {emotions}. A story counts once, however many "
        "outlets carry it. Ranges are 95% intervals; they allow for chance, not for the model's "
        "mistakes.",
        emotions=emotion_names(say, negative),
    )


def made(say: Speaker, overview: Overview) -> str:
    _, time, zone = say.gettext, say.moment(overview.generated), say.apart(str(overview.timezone))
    parts = [_("Counted by news-monitor on {time} ({zone}).", time=time, zone=zone)]
    if overview.normal:
        parts.append(
            _("The normal rests on {count} of the 28 days before.", count=overview.normal_days)
        )
    return " ".join(parts)


def no_alerts(say: Speaker, report: Report) -> str:
    """Silence means calm only if the monitor was running."""
    _ = say.gettext
    if not report.watched:
        return _("Nothing was watching during this time, so no alert could be raised.")
    if any(gap.kind != "feed" for gap in report.coverage.gaps):
        return _("No alert was raised, but nothing was watching for part of this time.")
    return _("No alert was raised.")


def no_normal(say: Speaker, days: int) -> str:
    return say.gettext(
        "A normal needs headlines on {needed} of the 28 days before; so far there are {days}. "
        "Keep the monitor running, or import earlier headlines.",
        needed=MIN_NORMAL_DAYS,
        days=days,
    )


def alert(say: Speaker, notice: Notice) -> tuple[str, str]:
    """A notice's heading and its sentence."""
    names: dict[str, object] = {"rule": say.apart(notice.rule)}
    if notice.outlet:
        names["outlet"] = say.apart(notice.outlet)
    if feed := notice.feed:
        apart = {"address": say.apart(feed.address), "cause": say.cause(feed.cause or "")}
        names["feed"] = feed.model_copy(update=apart)
    told = notice.model_copy(update=names)
    return wording.heading(told, say.language), wording.sentence(told, say.language, say.zone)


def emotion_names(say: Speaker, emotions: Iterable[Emotion]) -> str:
    return say.listed(wording.emotion_name(emotion, say.language) for emotion in emotions)
