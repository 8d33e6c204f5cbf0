"""Watchlists and rising terms in words, for reports, digests and pages."""

from monitor.core.report import TERM_BASELINE_DAYS, Mentions, Overview, Report, Term, Watched
from monitor.wording.speaker import Speaker


def followed(overview: Overview) -> list[tuple[Watched, Mentions]]:
    """Those above their normal first. A report issued before mentions were counted has none."""
    pairs = [(each, each.mentions) for each in overview.watchlists if each.mentions]
    return sorted(pairs, key=lambda pair: pair[1].versus_normal != "higher")


def mentions(say: Speaker, counted: Mentions) -> str:
    _, count = say.gettext, say.ngettext("{count} mention", "{count} mentions", counted.headlines)
    if counted.normal is None:
        return _("{count}; its normal is not known yet", count=count)
    values = {"count": count, "usual": say.number(counted.normal)}
    if counted.versus_normal == "higher":
        return _("{count}, well above the usual {usual}", **values)
    if counted.versus_normal == "lower":
        return _("{count}, well below the usual {usual}", **values)
    return _("{count}, usually {usual}", **values)


def rise(say: Speaker, term: Term) -> str:
    return say.gettext(
        "{count}, usually {usual}", count=term.stories, usual=say.number(term.expected)
    )


def terms_heading(say: Speaker, report: Report) -> str:
    _ = say.gettext
    return _("Rising in negative headlines") if _only_negative(report) else _("Rising terms")


def terms_method(say: Speaker, report: Report) -> str:
    _, earlier = say.gettext, report.days.before(max(TERM_BASELINE_DAYS, report.days.length))
    values = {"total": say.number(report.terms[0].total), "days": say.days(earlier)}
    if _only_negative(report):
        return _(
            "Stories with the term among {total} negative ones, against its rate during {days}.",
            **values,
        )
    return _("Stories with the term among all {total}, against its rate during {days}.", **values)


def _only_negative(report: Report) -> bool:
    return any(term.query is None for term in report.terms)
