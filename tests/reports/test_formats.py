import csv
import io
import json
import re
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from markdown_it import MarkdownIt

import monitor
from monitor.core.report import Report
from monitor.reports.render import FORMATS, render_report
from monitor.wording.i18n import LOCALE, translations
from tests.support.newsroom import Newsroom
from tests.support.stocked import (
    MARKUP,
    YESTERDAY,
    at,
    on_sqlite_only,
    publish_days,
    publish_on,
    publish_verbatim,
    report_of,
)


def text(report, extension, language="en"):
    return render_report(report, extension, language).decode()


@on_sqlite_only
def test_every_format_gives_the_same_counts(newsroom):
    publish_days(newsroom, 7, 2, 8)
    publish_on(newsroom, YESTERDAY, 6, 14)
    report = report_of(newsroom)

    as_json = json.loads(text(report, ".json"))
    assert (as_json["negative"], as_json["total"], as_json["share"]) == (6, 20, 0.3)
    assert Report.model_validate(as_json) == report
    for extension in (".html", ".md"):
        assert "30% (6 of 20 · 15–52%)" in text(report, extension)
        assert "6 من 20" in text(report, extension, "ar")
    assert text(report, ".csv").startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text(report, ".csv")[1:])))
    assert [float(rows[0][name]) for name in ("negative", "total", "share")] == [6, 20, 0.3]
    empty_day = next(row for row in rows if row["section"] == "day")
    assert (empty_day["total"], empty_day["negative"], empty_day["share"]) == ("0", "", "")


@on_sqlite_only
@pytest.mark.parametrize("language", ["en", "ar"])
def test_a_day_without_headlines_says_so_in_every_format(newsroom, language):
    rendered = {extension: text(report_of(newsroom), extension, language) for extension in FORMATS}
    assert json.loads(rendered[".json"])["share"] is None
    assert translations(language).gettext("No data") in rendered[".html"]
    assert not re.search(r"\b0%", rendered[".md"])


@on_sqlite_only
def test_titles_and_links_from_feeds_stay_text(newsroom):
    noon = at(newsroom, YESTERDAY, 12)
    publish_verbatim(newsroom, MARKUP, "javascript:alert(1)", noon)
    publish_verbatim(newsroom, "=SUM(A1) مصرع", "https://news.example/a b>)<b>", noon)
    report = report_of(newsroom)

    markdown = MarkdownIt("commonmark").render(text(report, ".md"))
    for html in (text(report, ".html"), markdown):
        assert "<img" not in html
        assert "&lt;img src=x" in html
        assert [link[:21] for link in re.findall('href="([^"]*)', html)] == [
            "https://news.example/"
        ]
    cells = [cell for row in csv.reader(io.StringIO(text(report, ".csv"))) for cell in row]
    assert "'=SUM(A1) مصرع" in cells


@on_sqlite_only
def test_the_command_takes_its_format_from_the_extension(install, database):
    publish_on(Newsroom(database), YESTERDAY, 6, 14)
    install.run("report", "--date", "2026/10/12", "--out", "new/Day.JSON")
    written = json.loads((install.folder / "new/Day.JSON").read_bytes())
    assert (written["negative"], written["total"]) == (6, 20)
    printed = install.run("report", "--from", "2026-10-06", "--to", YESTERDAY, "--language", "ar")
    assert "التقرير الأسبوعي" in printed.stdout


@on_sqlite_only
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--date", "01/02/2026"], "YYYY-MM-DD"),
        (["--date", "2026-02-02", "--to", "2026-02-01"], "before it begins"),
        (["--out", "day.pdf"], ".html, .md, .json, .csv"),
        (["--date", "2026-02-02", "--issued"], "has been issued"),
    ],
)
def test_the_command_names_a_mistake(install, database, arguments, cause):
    assert cause in install.run("report", *arguments, succeeds=False).stderr


def test_every_message_has_an_arabic_translation_with_the_same_blanks():
    def blanks(message):
        return {name for _, name, _, _ in Formatter().parse(message) if name}

    readers = [("**.py", "python"), ("templates/*", "jinja2.ext:babel_extract")]
    used = {
        found[2]
        for package in ("reports", "web", "wording", "notify")
        for found in extract_from_dir(Path(monitor.__file__).parent / package, readers)
        if found[4] is None  # A message with a context is looked up in another way.
    }
    with (LOCALE / "ar" / "web.po").open("rb") as file:
        assert {message.id for message in read_po(file) if message.id} - used == set()
    arabic = translations("ar")
    # Arabic says "one" and "two" without a numeral, so plurals are tried with eleven.
    pairs = [
        (each, arabic.gettext(each))
        if isinstance(each, str)
        else (each[1], arabic.ngettext(*each, 11))
        for each in used
    ]
    assert [one for one, other in pairs if one == other or blanks(one) != blanks(other)] == []
