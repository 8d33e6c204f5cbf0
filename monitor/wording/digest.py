"""The short form of a report that is sent as a message."""

from collections.abc import Sequence

from monitor.core.report import Report, Segment, ranked
from monitor.wording import news, sentences, subjects
from monitor.wording.message import Fact, Link, Message, at_most
from monitor.wording.speaker import Speaker

LINES_SHOWN = 6


def report_url(report: Report, public_url: str | None) -> str | None:
    return public_url and f"{public_url.rstrip('/')}/reports/{report.days.name}"


def digest_message(report: Report, say: Speaker, public_url: str | None) -> Message:
    _, url = say.gettext, report_url(report, public_url)
    title = f"{sentences.heading(say, report)} · {sentences.verdict(say, report)}"
    summary, headlines = sentences.summary(say, report), news.main_news(say, report, public_url)
    first_line = headlines[0].title if headlines else title

    def readings(segments: Sequence[Segment]) -> list[str]:
        lines = [
            f"{say.apart(each.name)}: {sentences.reading(say, each.figure)}"
            for each in ranked(segments)
        ]
        return at_most(lines, LINES_SHOWN)

    movers = [f"{news.effect(say, each)}: {say.apart(each.title)}" for each in report.movers]
    watchlists = [
        Fact(
            say.apart(watched.name),
            [subjects.mentions(say, mentions), *(say.apart(each.title) for each in watched.events)],
        )
        for watched, mentions in subjects.followed(report)[:LINES_SHOWN]
    ]
    return Message(
        first_line=first_line,
        heading=first_line,
        lead=f"{title}. {summary}" if headlines else summary,
        notes=at_most(sentences.coverage_notes(say, report.coverage), LINES_SHOWN),
        headlines=headlines[: news.EVENTS_IN_FRONT],
        facts=[
            *watchlists,
            Fact(_("What moved the share"), movers),
            Fact(_("Outlets"), readings(report.outlets)),
            Fact(_("Watchlists"), readings(report.watchlists)),
            Fact(subjects.terms_heading(say, report), [t.term for t in report.terms[:LINES_SHOWN]]),
        ],
        footer=[Link(_("Open the report"), url)] if url else [],
    )
