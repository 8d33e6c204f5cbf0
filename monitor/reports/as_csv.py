"""A report as one table, whose `section` column tells its parts apart."""

from collections.abc import Iterator, Mapping
from io import StringIO

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.event import Event
from monitor.core.report import NORMAL_DAYS, Figure, Report
from monitor.files.spreadsheet import write_csv
from monitor.wording import sentences, subjects
from monitor.wording.speaker import Speaker, plain

HEADER = (
    *("section", "name", "negative", "total", "share", "share_low", "share_high", "headlines"),
    *(*EMOTIONS, "coverage_gap", "url", "outlets", "effect"),
)
DECIMALS = 4

Cells = dict[str, object]


def as_csv(report: Report) -> str:
    out = StringIO(newline="")
    write_csv(out, HEADER, ([*map(row.get, HEADER)] for row in _rows(report)))
    return out.getvalue()


def _rows(report: Report) -> Iterator[Cells]:
    days, say = report.days, Speaker("en", report.timezone)
    yield _figure_cells("overall", days.name, report.figure, bool(report.coverage.gaps))
    yield from (_event_cells("event", event) for event in report.events)
    for mover in report.movers:
        yield _event_cells("mover", mover) | {"effect": round(mover.effect, DECIMALS)}
    yield _figure_cells("previous", days.before(days.length).name, report.previous)
    if report.normal:
        yield _figure_cells("normal", days.before(NORMAL_DAYS).name, report.normal)
    yield from (
        _figure_cells("outlet", each.name, each.figure, each.gap) for each in report.outlets
    )
    yield from (_figure_cells("watchlist", each.name, each.figure) for each in report.watchlists)
    for watched, mentions in subjects.followed(report):
        yield {"section": "mentions", "name": watched.name, "headlines": mentions.headlines}
        if mentions.normal is not None:
            usual = round(mentions.normal, DECIMALS)
            yield {"section": "normal mentions", "name": watched.name, "headlines": usual}
        yield from (_event_cells(f"event: {watched.name}", event) for event in watched.events)
    hourly = [report.detail] if report.detail.step == "hour" else []
    for series in (*hourly, report.history):
        pattern = "%Y-%m-%d %H:%M" if series.step == "hour" else "%Y-%m-%d"
        for point in series.points:
            name = point.start.astimezone(report.timezone).strftime(pattern)
            yield _figure_cells(series.step, name, point.figure, point.gap)
    for term in report.terms:
        counts = {"negative": term.negative, "total": term.stories}
        yield {
            "section": "term",
            "name": term.term,
            **(counts if term.query else {"negative": term.stories}),
        }
    for story in [] if report.events else report.stories:
        yield {"section": f"story: {story.emotion}", "name": story.title, "url": story.url}
    for notice in report.alerts:
        lead = [notice.lead.title] if notice.lead else []
        told = ". ".join((say.moment(notice.at), *sentences.alert(say, notice), *lead))
        yield {"section": "alert", "name": plain(told)}
    for note in sentences.coverage_notes(say, report.coverage):
        yield {"section": "coverage", "name": plain(note)}


def _figure_cells(section: str, name: str, figure: Figure, gap: bool | None = None) -> Cells:
    cells: Cells = {"section": section, "name": name, "total": figure.total, "coverage_gap": gap}
    if not figure.total:
        return cells  # Empty cells keep a spreadsheet from drawing the gap as zero.
    low, high = figure.interval or (None, None)
    numbers = {
        "negative": figure.count,
        "share": figure.share,
        "share_low": low,
        "share_high": high,
    }
    rounded = {key: value and round(value, DECIMALS) for key, value in numbers.items()}
    return {**cells, **rounded, "headlines": figure.headlines, **_emotion_cells(figure.emotions)}


def _event_cells(section: str, event: Event) -> Cells:
    cells = {"section": section, "name": event.title, "url": event.url}
    sizes = {"headlines": event.headlines, "outlets": "; ".join(event.outlets)}
    return {**cells, **sizes, **_emotion_cells(event.emotions)}


def _emotion_cells(stories: Mapping[Emotion, float]) -> Cells:
    return {name: round(stories.get(name, 0), DECIMALS) for name in EMOTIONS}
