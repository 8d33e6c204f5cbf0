"""Showing why a headline matches a query."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from monitor.core.headline import Headline
from monitor.core.query import Query
from monitor.query.forms import Match, matches_in

CHARACTERS_AROUND = 70


@dataclass(frozen=True)
class Marked:
    title: Markup
    excerpt: Markup
    """The part of the summary that has a form which the title lacks."""
    forms: list[str]
    """As they are written."""


def marked(query: Query | None, headlines: Iterable[Headline]) -> dict[int, Marked]:
    return {each.id: _marked(query, each) for each in headlines} if query else {}


def commonest_forms(found: Iterable[Marked]) -> list[str]:
    counts = Counter(form for each in found for form in each.forms)
    return [form for form, _ in counts.most_common()]


def _marked(query: Query, headline: Headline) -> Marked:
    title, summary = headline.title, headline.summary
    in_title = matches_in(query, title)
    shown = {match.form for match in in_title}
    in_summary = [match for match in matches_in(query, summary) if match.form not in shown]
    forms = [title[each.start : each.end] for each in in_title]
    forms += [summary[each.start : each.end] for each in in_summary]
    excerpt = _excerpt(summary, in_summary) if in_summary else Markup()
    return Marked(_highlighted(title, in_title, 0, len(title)), excerpt, forms)


def _excerpt(text: str, matches: list[Match]) -> Markup:
    """Whole words around the first match."""
    start = text.rfind(" ", 0, max(matches[0].start - CHARACTERS_AROUND, 0)) + 1
    end = (text + " ").find(" ", min(matches[0].end + CHARACTERS_AROUND, len(text)))
    inside = _highlighted(text, [match for match in matches if match.end <= end], start, end)
    return ("… " if start else "") + inside + (" …" if end < len(text) else "")


def _highlighted(text: str, matches: list[Match], start: int, end: int) -> Markup:
    written = Markup()
    for match in matches:
        before, found = text[start : match.start], text[match.start : match.end]
        written += Markup("{}<mark>{}</mark>").format(before, found)
        start = match.end
    return written + text[start:end]
