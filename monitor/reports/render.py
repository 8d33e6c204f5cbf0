"""A report as HTML, Markdown, JSON or CSV."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from monitor.core.emotions import EMOTIONS
from monitor.core.errors import InputError
from monitor.core.report import NORMAL_DAYS, Figure, Report, Segment
from monitor.files.spreadsheet import write_csv
from monitor.net.links import is_web_address
from monitor.reports import charts
from monitor.wording import sentences
from monitor.wording.i18n import Language
from monitor.wording.speaker import Speaker, plain

TEMPLATES = Path(__file__).parent / "templates"
STYLES = Path(__file__).parent / "styles"
STYLESHEETS = ("charts.min.css", "theme.css", "figures.css")
CSV_HEADER = (
    *("section", "name", "negative", "total", "share", "share_low", "share_high", "headlines"),
    *(*EMOTIONS, "coverage_gap", "url"),
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&!#$@]|^[-+]|(?<=^\d)\.|:(?=//)|(?<=www)\.")


def equip(environment: Environment) -> None:
    """Give an environment what the shared templates use."""
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(charts=charts, sentences=sentences)
    environment.filters.update(ranked=ranked, md=_markdown_text, md_link=_markdown_link)
    environment.tests["web_address"] = lambda url: bool(url) and is_web_address(url)


def ranked(rows: Iterable[Segment]) -> list[Segment]:
    """The highest share first, and those with too few stories last."""
    return sorted(rows, key=lambda row: (row.figure.share is None, -(row.figure.share or 0)))


@cache
def stylesheet() -> str:
    return "\n".join((STYLES / name).read_text(encoding="utf-8") for name in STYLESHEETS)


def render_template(name: str, report: Report, language: Language, **more: Any) -> str:
    say = Speaker(language, report.timezone)
    template = _environment().get_template(name)
    return template.render(report=report, say=say, _=say.gettext, links=None, **more).lstrip()


def _html(report: Report, language: Language) -> str:
    return render_template("report.html", report, language, stylesheet=stylesheet())


def mail_pages(report: Report, language: Language, url: str | None) -> tuple[str, str]:
    """The summary for a mail's body, and the whole report to attach."""
    return render_template("mail.html", report, language, url=url), _html(report, language)


def _markdown(report: Report, language: Language) -> str:
    return render_template("report.md", report, language)


def _json(report: Report, _: Language) -> str:
    return report.model_dump_json(indent=2) + "\n"


def _csv(report: Report, _: Language) -> str:
    out = StringIO(newline="")
    padded = ([*row, *[None] * (len(CSV_HEADER) - len(row))] for row in _csv_rows(report))
    write_csv(out, CSV_HEADER, padded)
    return out.getvalue()


FORMATS: dict[str, Callable[[Report, Language], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".json": _json,
    ".csv": _csv,
}


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    extension = {".htm": ".html", ".markdown": ".md"}.get(suffix, suffix)
    if extension not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    return extension


def render_report(report: Report, extension: str, language: Language) -> bytes:
    return FORMATS[extension](report, language).encode()


def _csv_rows(report: Report) -> Iterator[list[object]]:
    def line(section: str, name: str, figure: Figure, gap: bool | None = None) -> list[object]:
        if not figure.total:
            # Empty cells, so that a spreadsheet does not draw the gap as zero.
            return [section, name, None, 0, *[None] * (4 + len(EMOTIONS)), gap]
        low, high = figure.interval or (None, None)
        numbers = (figure.count, figure.total, figure.share, low, high, figure.headlines)
        cells = [*numbers, *(figure.emotions[emotion] for emotion in EMOTIONS)]
        return [section, name, *(cell and round(cell, 4) for cell in cells), gap]

    yield line("overall", report.days.name, report.figure, bool(report.coverage.gaps))
    yield line("previous", report.days.before(report.days.length).name, report.previous)
    if report.normal:
        yield line("normal", report.days.before(NORMAL_DAYS).name, report.normal)
    yield from (line("outlet", row.name, row.figure, row.gap) for row in report.outlets)
    yield from (line("watchlist", row.name, row.figure) for row in report.watchlists)
    hourly = [report.detail] if report.detail.step == "hour" else []
    for series in (*hourly, report.history):
        pattern = "%Y-%m-%d %H:%M" if series.step == "hour" else "%Y-%m-%d"
        for point in series.points:
            name = point.start.astimezone(report.timezone).strftime(pattern)
            yield line(series.step, name, point.figure, point.gap)
    for term in report.terms:
        yield ["term", term.term, term.stories]
    for story in report.stories:
        yield [f"story: {story.emotion}", story.title, *[None] * (len(CSV_HEADER) - 3), story.url]
    say = Speaker("en", report.timezone)
    for notice in report.alerts:
        yield ["alert", plain(". ".join((say.moment(notice.at), *sentences.alert(say, notice))))]
    for note in sentences.coverage_notes(say, report.coverage):
        yield ["coverage", plain(note)]


@cache
def _environment() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=select_autoescape())
    equip(environment)
    return environment


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown_link(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=")
