"""The short form of a report that is sent as a message."""

from monitor.core.report import Report, Segment
from monitor.wording import sentences
from monitor.wording.message import Fact, Link, LinkedHeadline, Message, at_most
from monitor.wording.speaker import Speaker

LINES_SHOWN = 6


def report_url(report: Report, public_url: str | None) -> str | None:
    return public_url and f"{public_url.rstrip('/')}/reports/{report.days.name}"


def digest_message(report: Report, say: Speaker, public_url: str | None) -> Message:
    _, url = say.gettext, report_url(report, public_url)
    heading = f"{sentences.heading(say, report)} · {sentences.verdict(say, report)}"

    def readings(rows: list[Segment]) -> list[str]:
        darkest_first = sorted(rows, key=lambda r: (r.figure.share is None, -(r.figure.share or 0)))
        lines = [f"{say.apart(r.name)}: {sentences.reading(say, r.figure)}" for r in darkest_first]
        return at_most(lines, LINES_SHOWN)

    return Message(
        first_line=heading,
        heading=heading,
        lead=sentences.lead(say, report),
        notes=at_most(sentences.coverage_notes(say, report.coverage), LINES_SHOWN),
        headlines=[
            LinkedHeadline(
                story.title,
                story.url,
                f"{say.emotion(story.emotion)} · {sentences.carried_by(say, story)}",
            )
            for story in report.darkest_stories
        ],
        facts=[
            Fact(_("Outlets"), readings(report.outlets)),
            Fact(_("Watchlists"), readings(report.watchlists)),
            Fact(_("Rising in negative headlines"), [t.term for t in report.terms[:LINES_SHOWN]]),
        ],
        footer=[Link(_("Open the report"), url)] if url else [],
    )
