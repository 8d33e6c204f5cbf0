"""What the message about a notice says."""

from monitor.core.kinds import SCALES
from monitor.core.notice import Evidence, Notice
from monitor.wording import notices as wording
from monitor.wording.message import Fact, Link, LinkedHeadline, Message, at_most
from monitor.wording.speaker import Speaker

OUTLETS_SHOWN = 8


def alert_message(notice: Notice, say: Speaker, public_url: str | None) -> Message:
    _, language, evidence = say.gettext, say.language, notice.evidence
    sign = "✅" if notice.change == "resolved" else "🔴" if notice.severity == "critical" else "🟠"
    heading = f"{sign} {wording.heading(notice, language)}"
    stories = evidence.stories if evidence and notice.change != "resolved" else []

    footer = [Link(f"{wording.local_time(notice.at, say.zone)} ({say.zone})")]
    if notice.started != notice.at:
        footer.append(Link(_("began {time}", time=wording.local_time(notice.started, say.zone))))
    if public_url:
        footer.append(Link(_("Open the dashboard"), public_url))
    return Message(
        first_line=heading,
        heading=heading,
        lead=wording.sentence(notice, language, say.zone),
        headlines=[
            LinkedHeadline(
                story.title,
                story.url,
                f"{wording.emotion_name(story.emotion, language)} · {', '.join(story.outlets)}",
            )
            for story in stories
        ],
        facts=_facts(notice, evidence, say) if evidence else [],
        footer=footer,
    )


def _facts(notice: Notice, evidence: Evidence, say: Speaker) -> list[Fact]:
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
    has_normal = SCALES[notice.kind].unit not in ("stories", "outlets")
    normal = [wording.normal_text(notice, evidence, language)] if has_normal else []
    return [
        Fact(
            _("Clears below") if notice.change == "resolved" else _("Threshold"),
            [wording.threshold_text(notice, evidence, language)],
        ),
        Fact(_("Normal level"), normal),
        Fact(_("By emotion"), emotions),
        Fact(_("By outlet"), at_most(outlets, OUTLETS_SHOWN)),
        Fact(_("Watchlist"), [evidence.watchlist] if evidence.watchlist else []),
        Fact(_("Not answering"), at_most(evidence.failing_outlets, OUTLETS_SHOWN)),
    ]
