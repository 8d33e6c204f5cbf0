"""A report as HTML, Markdown, JSON or CSV."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from monitor.core.errors import InputError
from monitor.core.report import Report, ranked
from monitor.net.links import is_web_address
from monitor.reports import charts
from monitor.reports.as_csv import as_csv
from monitor.wording import news, sentences, subjects
from monitor.wording.i18n import Language
from monitor.wording.speaker import Speaker

TEMPLATES = Path(__file__).parent / "templates"
STYLES = Path(__file__).parent / "styles"
STYLESHEETS = ("charts.min.css", "theme.css", "figures.css")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&!#$@]|^[-+]|(?<=^\d)\.|:(?=//)|(?<=www)\.")


def equip(environment: Environment) -> None:
    """Give an environment what the shared templates use."""
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.globals.update(charts=charts, news=news, sentences=sentences, subjects=subjects)
    environment.filters.update(ranked=ranked, md=_markdown_text, md_link=_markdown_link)
    environment.tests["web_address"] = lambda url: bool(url) and is_web_address(url)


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


FORMATS: dict[str, Callable[[Report, Language], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".json": _json,
    ".csv": lambda report, _: as_csv(report),
}


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    extension = {".htm": ".html", ".markdown": ".md"}.get(suffix, suffix)
    if extension not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    return extension


def render_report(report: Report, extension: str, language: Language) -> bytes:
    return FORMATS[extension](report, language).encode()


@cache
def _environment() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=select_autoescape())
    equip(environment)
    return environment


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown_link(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=")
