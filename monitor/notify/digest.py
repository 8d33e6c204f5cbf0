"""The short form of a report that goes to webhooks."""

from collections.abc import Iterable
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from monitor.config import Config, Webhook
from monitor.core.report import Report, Row
from monitor.notify import slack
from monitor.reports.render import ranked
from monitor.wording import sentences
from monitor.wording.speaker import Speaker

LINES_SHOWN = 6
_LEFT_OUT_OF_JSON = {"detail", "history", "alerts", "more_alerts"}


def report_url(report: Report, config: Config) -> str | None:
    return config.public_url and f"{config.public_url.rstrip('/')}/reports/{report.days.name}"


def digest(report: Report, webhook: Webhook, config: Config) -> dict[str, Any]:
    url = report_url(report, config)
    if webhook.kind == "json":
        identity = uuid5(NAMESPACE_URL, f"report/{report.days.name}/{report.generated}")
        content = report.model_dump(mode="json", exclude=_LEFT_OUT_OF_JSON)
        return {"id": str(identity), "url": url, **content}
    return _slack_message(
        report, Speaker(webhook.language or config.language, report.timezone), url
    )


def _slack_message(report: Report, say: Speaker, url: str | None) -> dict[str, Any]:
    _, verdict, lead = say.gettext, sentences.verdict(say, report), sentences.lead(say, report)
    heading = sentences.heading(say, report)
    blocks = [slack.header(heading), slack.section(f"*{verdict}*\n{slack.escape(lead)}")]
    if notes := sentences.coverage_notes(say, report.coverage):
        blocks.append(slack.context(_lines(f"⚠️ {note}" for note in notes)))

    def readings(rows: list[Row]) -> list[str]:
        return [f"{say.apart(r.name)}: {sentences.reading(say, r.figure)}" for r in ranked(rows)]

    lists = {
        _("Outlets"): readings(report.outlets),
        _("Watchlists"): readings(report.watchlists),
        _("Rising in negative headlines"): [term.term for term in report.terms[:LINES_SHOWN]],
    }
    if facts := [f"*{name}*\n{_lines(lines)}" for name, lines in lists.items() if lines]:
        blocks.append(slack.fields(facts))
    for story in report.darkest_stories:
        about = slack.escape(f"{say.emotion(story.emotion)} · {sentences.carried_by(say, story)}")
        blocks.append(slack.section(f"{slack.link(story.url, story.title)}\n{about}"))
    if url:
        blocks.append(slack.context(slack.link(url, _("Open the report"))))
    return slack.message(f"{heading}. {verdict}. {lead}", blocks)


def _lines(lines: Iterable[str]) -> str:
    every = list(lines)
    shown = [*every[:LINES_SHOWN], *(["…"] if every[LINES_SHOWN:] else [])]
    return "\n".join(map(slack.escape, shown))
