"""What the message about a notice says."""

import sys

from monitor.core.event import Event
from monitor.core.kinds import SCALES
from monitor.core.notice import Evidence, Notice
from monitor.wording import news
from monitor.wording import notices as wording
from monitor.wording.message import Fact, Link, LinkedHeadline, Message, at_most
from monitor.wording.speaker import Speaker

OUTLETS_SHOWN = 8


def alert_message(notice: Notice, say: Speaker, public_url: str | None) -> Message:
    _, language, evidence = say.gettext, say.language, notice.evidence
    sign = "✅" if notice.change == "resolved" else "🔴" if notice.severity == "critical" else "🟠"
    state = f"{sign} {wording.heading(notice, language)}"
    measured = wording.sentence(notice, language, say.zone)
    first_line, lead, events = state, measured, []
    if notice.lead and notice.change == "resolved":
        # The headline alone would look like fresh news on a phone.
        first_line = f"{state} · {say.apart(notice.lead.title)}"
    elif notice.lead and evidence:
        first_line, lead, events = notice.lead.title, f"{state}. {measured}", evidence.events

    footer = [Link(f"{wording.local_time(notice.at, say.zone)} ({say.zone})")]
    if notice.started != notice.at:
        footer.append(Link(_("began {time}", time=wording.local_time(notice.started, say.zone))))
    if public_url and events and events[0].url:
        footer.append(Link(_("Read the article"), events[0].url))
    if public_url:
        footer.append(Link(_("Open this alert"), f"{public_url.rstrip('/')}/alerts/{notice.id}"))
    return Message(
        first_line=first_line,
        heading=first_line,
        lead=lead,
        headlines=[_headline(event, say, public_url) for event in events],
        facts=facts(notice, evidence, say, OUTLETS_SHOWN) if evidence else [],
        footer=footer,
    )


def _headline(event: Event, say: Speaker, public_url: str | None) -> LinkedHeadline:
    url = news.event_address(event, public_url)
    return LinkedHeadline(event.title, url, news.about(say, event))


def facts(
    notice: Notice, evidence: Evidence, say: Speaker, most_outlets: int = sys.maxsize
) -> list[Fact]:
    _, language = say.gettext, say.language
    emotions = [
        f"{wording.emotion_name(emotion, language)}: {say.number(evidence.by_emotion[emotion])}"
        for emotion in sorted(evidence.emotions, key=lambda each: -evidence.by_emotion[each])
        if evidence.by_emotion[emotion]
    ]
    outlets = [
        _("{outlet}: {count} of {total}", outlet=name, count=say.number(p.count), total=p.total)
        for name, p in sorted(evidence.by_outlet.items(), key=lambda pair: -pair[1].count)
    ]
    context = [
        Fact(_("Watchlist"), [evidence.watchlist] if evidence.watchlist else []),
        Fact(_("Not answering"), at_most(evidence.failing_outlets, most_outlets)),
    ]
    if SCALES[notice.kind].unit == "strength":
        # The event's own line has its outlets and emotions, and strength means nothing to a reader.
        return context
    has_normal = SCALES[notice.kind].unit not in ("stories", "outlets")
    normal = [wording.normal_text(notice, evidence, language)] if has_normal else []
    return [
        Fact(
            _("Clears below") if notice.change == "resolved" else _("Threshold"),
            [wording.threshold_text(notice, evidence, language)],
        ),
        Fact(_("Normal level"), normal),
        Fact(_("By emotion"), emotions),
        Fact(_("By outlet"), at_most(outlets, most_outlets)),
        *context,
    ]
