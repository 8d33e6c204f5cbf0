import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from monitor.archive import importer
from monitor.cli import app
from monitor.core.errors import InputError
from monitor.core.item import Item
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.store.labels import add_label
from monitor.store.outlets import KnownOutlets
from monitor.store.pruning import prune
from monitor.store.tables import headlines

FIRE, WIN = "مصرع أربعة عمال في حريق مستودع", "المنتخب يتوج بكأس البطولة"
ARCHIVE = f"""source,published,title,url
الساحل,2025-03-01T10:00:00Z,بالفيديو.. {FIRE},https://coast.example/1
الساحل,2025-03-01 14:00,{FIRE},https://coast.example/1?utm_source=x
Hill,2025-03-02,{WIN},javascript:alert(1)
HILL,2025-03-03 09:00,Markets open higher,
"""


class Commands:
    def __init__(self, folder, database_url):
        folder.mkdir()
        self.folder = folder
        self.write("config.toml", f"database = '{database_url}'")

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def run(self, *arguments):
        arguments = [*map(str, arguments), "--config", str(self.folder / "config.toml")]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    def load(self, text, *options):
        return self.run("import", self.write("archive.txt", text), *options)

    def stored(self, *keys, filters=()):
        records = map(json.loads, self.run("export", *filters).stdout.splitlines())
        return [tuple(record[key] for key in keys) for record in records]


@pytest.fixture
def cli(tmp_path, database_url):
    return Commands(tmp_path / "first", database_url)


@pytest.fixture
def lite(tmp_path):
    """For rules about files, which are the same on every database."""
    return Commands(tmp_path / "second", "sqlite:///monitor.db")


def test_an_archive_is_cleaned_deduplicated_and_labelled(cli):
    assert cli.load(ARCHIVE).stdout == "3 new, 1 already stored, 0 refused\n"
    assert cli.stored("outlet", "title", "url", "published", "precision") == [
        ("الساحل", FIRE, "https://coast.example/1", "2025-03-01T13:00:00+03:00", "time"),
        ("Hill", WIN, None, "2025-03-02T00:00:00+03:00", "date"),
        ("Hill", "Markets open higher", None, "2025-03-03T09:00:00+03:00", "time"),
    ]
    assert cli.stored("emotion") == [("sadness",), ("happiness",), (None,)]


def test_importing_again_changes_nothing_whatever_the_batches(cli, monkeypatch):
    cli.load(ARCHIVE)
    before = cli.run("export").stdout
    monkeypatch.setattr(importer, "ROWS_PER_BATCH", 1)
    assert cli.load(ARCHIVE).stdout.startswith("0 new, 4 already")
    assert cli.run("export").stdout == before


def test_imported_headlines_never_trigger_a_live_rule(cli, database):
    cli.load(f"outlet,published,title\na,{datetime.now(UTC).isoformat()},{FIRE}")
    with database.read() as connection:
        row = connection.execute(select(headlines)).one()
    assert (row.origin, row.emotion, row.live_emotion) == ("imported", "sadness", None)


def test_each_refused_row_is_listed_with_its_line_and_cause(lite):
    rows = {
        f"a,,{WIN}": "the date is missing",
        f"a,أمس,{WIN}": "the date 'أمس' cannot be read",
        f"a,2150-01-01 03:00,{WIN}": "the date 2150-01-01 00:00 UTC is in the future",
        f",2025-03-01,{WIN}": "the outlet is missing",
        "a,2025-03-01,": "the title is missing",
        "a,2025-03-01,...": "the title has no words",
        "a,2025-03-01,????? ????": "the title is garbled",
        "a,2025-03-01," + "ب" * 1001: "the title is longer",
        "a,2025-03-01,b,c": "it has 4 cells",
    }
    result = lite.load("\n".join(["outlet,date,title", *rows, f"a,2025-03-01,{WIN}"]))
    assert (result.exit_code, result.stdout) == (0, "1 new, 0 already stored, 9 refused\n")
    *listed, outlets = result.stderr.splitlines()
    assert outlets == "Outlets not seen before: a"
    for line, (cause, message) in enumerate(zip(rows.values(), listed, strict=True), start=2):
        assert f"line {line}: {cause}" in message


def test_a_file_with_no_usable_row_fails(lite):
    assert lite.load(f"outlet,date,title\na,,{WIN}").exit_code == 1


def test_undated_rows_are_kept_on_request_and_once(lite):
    with pytest.raises(InputError, match=r"no outlet column.*--outlet NAME"):
        lite.load(f"title\n{WIN}", "--keep-undated")
    for _ in range(2):
        lite.load(f"title\n{WIN}", "--outlet", "Hill", "--keep-undated")
    assert lite.stored("outlet", "precision") == [("Hill", "unknown")]


DOUBTFUL = f"outlet,date,title\na,05/01/2025,{WIN}\n"


@pytest.mark.parametrize(
    ("more", "options", "day"),
    [
        (f"a,25/06/2025,{FIRE}", [], "2025-01-05"),
        (f"a,06/25/2025,{FIRE}", [], "2025-05-01"),
        ("", ["--date-order", "month-first"], "2025-05-01"),
    ],
)
def test_day_and_month_are_settled_by_the_file_or_the_option(lite, more, options, day):
    lite.load(DOUBTFUL + more, *options)
    assert lite.stored("published")[0][0].startswith(day)


@pytest.mark.parametrize("more", [f"a,2025-06-25,{FIRE}", "a,25/06/2025,ب\na,06/25/2025,ج"])
def test_an_unsettled_date_stops_the_import_before_anything_is_stored(lite, more):
    with pytest.raises(InputError, match=r"line 2: '05/01/2025'.*--date-order"):
        lite.load(DOUBTFUL + more)
    assert lite.stored("title") == []


def test_another_zone_moves_times_but_not_days(lite):
    rows = f"المصدر;التاريخ;الوقت;العنوان\na;2025-03-01;;{WIN}\na;2025-03-02;09:00 م;{FIRE}"
    lite.load(rows, "--timezone", "Asia/Dubai")
    assert lite.stored("published") == [
        ("2025-03-01T00:00:00+03:00",),
        ("2025-03-02T20:00:00+03:00",),
    ]


def test_a_workbook_and_a_saved_feed_are_archives_too(lite):
    book = openpyxl.Workbook()
    book.active.append(["Source", "Date", "Headline", "Category", "Keywords"])
    book.active.append(["Hill", datetime.fromisoformat("2025-03-01T10:00"), WIN, "رياضة", "أ، ب"])
    book.save(lite.folder / "book.xlsx")
    feed = f"""<rss><channel><title>الساحل</title><item><title>{FIRE} - الساحل</title>
        <pubDate>Sun, 02 Mar 2025 10:00:00 +0300</pubDate></item></channel></rss>"""
    lite.run("import", lite.folder / "book.xlsx", lite.write("saved.xml", feed))
    assert lite.stored("outlet", "title", "published", "sections", "tags") == [
        ("Hill", WIN, "2025-03-01T10:00:00+03:00", ["رياضة"], ["أ", "ب"]),
        ("الساحل", FIRE, "2025-03-02T10:00:00+03:00", [], []),
    ]


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        (["--since", "2025-03-02", "--until", "2025-03-02"], [WIN]),
        (["--until", "2025-03-01T13:01"], [FIRE]),
        (["--since", "7d"], []),
        (["--outlet", "hill", "--emotion", "فرح"], [WIN]),
        (["--emotion", "negative"], [FIRE]),
        (["--term", "اربعه", "--term", "كأس"], [FIRE, WIN]),
    ],
)
def test_export_filters(cli, filters, titles):
    cli.load(ARCHIVE)
    assert [title for (title,) in cli.stored("title", filters=filters)] == titles


@pytest.mark.parametrize(
    "filters", [["--outlet", "Hil"], ["--emotion", "sad"], ["--since", "05/01/2025"]]
)
def test_a_misspelt_filter_is_an_error_and_overwrites_nothing(lite, filters):
    out = lite.write("out.csv", "kept")
    with pytest.raises(InputError, match=filters[1]):
        lite.run("export", "--out", out, *filters)
    assert out.read_text() == "kept"


@pytest.fixture
def polled(database, config, classifier):
    """Headlines with everything that polling and people can add to them."""
    now = datetime(2025, 3, 1, 10, 0, 0, 123456, tzinfo=UTC)
    with database.read() as connection:
        outlet = KnownOutlets(connection).named("=الساحل")
    source = Source(outlet, config.timezone, "محلي", feed_id=-(2**62) - 1, just_polled=True)
    first = [
        Item(f"شاهد.. {WIN}", "https://coast.example/1", published=now, tags=("أ, ب", "ج")),
        Item('=1+1 "خبر"\r\nفي\u2028سطرين - BBC', summary="'-ملخص"),
        Item("Markets open higher", published=now - timedelta(days=2, hours=13), date_only=True),
    ]
    retitled = [Item(f"{WIN} للمرة الثالثة", "https://coast.example/1", published=now)]
    with database.write() as connection:
        for hours, items in enumerate([first, retitled]):
            at = now + timedelta(hours=hours)
            entries = [to_entry(item, source, at) for item in items]
            label_with_model([entry.headline for entry in entries], classifier)
            ingest(connection, entries, config.timezone)
            add_label(connection, 1, f"person {hours}", "surprise", at, audit=not hours)
        connection.execute(headlines.update().where(headlines.c.id == 2).values(model="older"))


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl"])
def test_an_export_imports_back_without_loss(polled, cli, lite, name):
    cli.run("export", "--out", file := cli.folder / name)
    original = cli.run("export").stdout
    assert lite.run("import", file).stdout == "3 new, 0 already stored, 0 refused\n"
    assert lite.run("export").stdout == original
    assert lite.stored("precision") == [("date",), ("time",), ("seen",)]
    emotion, titles, labels = lite.stored("emotion", "titles", "labels")[1]
    assert (emotion, titles[0]["raw_title"], labels[0]["title"]) == (
        "surprise",
        f"شاهد.. {WIN}",
        WIN,
    )
    assert cli.run("import", file).stdout.startswith("0 new, 3 already")
    assert cli.run("export").stdout == original


def test_labels_survive_an_export_while_their_headline_is_in_english(polled, cli, lite, database):
    with database.write() as connection:
        unlabelled = dict.fromkeys(("emotion", "model_emotion", "model"))
        connection.execute(
            headlines.update().where(headlines.c.id == 1).values(title="A third win", **unlabelled)
        )
    cli.run("export", "--out", file := cli.folder / "all.jsonl")
    lite.run("import", file)
    emotion, labels = lite.stored("emotion", "labels")[1]
    assert (emotion, [label["audit"] for label in labels]) == (None, [True, False])


@pytest.mark.parametrize("only", [("--outlet", "Hill"), ("--since", "2025-03-02")])
def test_a_copy_exported_alone_keeps_its_story_s_correction(cli, lite, database, only):
    cli.load(f"source,published,title\nالساحل,2025-03-01,{FIRE}\nHill,2025-03-02,{FIRE}")
    with database.write() as connection:
        add_label(connection, 1, "Huda", "surprise", datetime(2025, 4, 1, tzinfo=UTC))
    assert [len(labels) for (labels,) in cli.stored("labels")] == [1, 0]
    cli.run("export", *only, "--out", file := cli.folder / "part.jsonl")
    lite.run("import", file)
    assert lite.stored("outlet", "emotion") == [("Hill", "surprise")]


def test_an_old_export_does_not_undo_a_later_correction(polled, cli, database):
    cli.run("export", "--out", file := cli.folder / "old.jsonl")
    with database.write() as connection:
        add_label(connection, 1, "person 1", "anger", datetime(2025, 4, 1, tzinfo=UTC))
    cli.run("import", file)
    assert cli.stored("emotion")[1] == ("anger",)


def test_pruned_headlines_are_left_out_and_counted(polled, cli, database):
    assert sum(prune(database, datetime(2025, 2, 28, tzinfo=UTC), ())) == 1
    result = cli.run("export")
    assert (result.stdout.count("\n"), result.stderr) == (
        2,
        "Left out, having been pruned: 1 headlines.\n",
    )


@pytest.mark.parametrize(
    "damage", [{"labels": [{"person": "a"}]}, {"probabilities": {"fear": 2}}, {"precision": "x"}]
)
def test_a_damaged_export_row_is_refused_by_its_column(lite, damage):
    lite.load(ARCHIVE)
    record = json.loads(lite.run("export").stdout.splitlines()[0])
    assert (
        f"line 1: the column {next(iter(damage))}" in lite.load(json.dumps(record | damage)).stderr
    )


def test_two_files_that_number_their_rows_alike_lose_nothing(lite):
    for day, title in ((1, FIRE), (2, WIN)):
        lite.load(f"guid,source,published,title\n1,Hill,2025-03-0{day},{title}\n")
    assert lite.stored("title") == [(FIRE,), (WIN,)]


@pytest.mark.parametrize(
    ("written", "clock", "published", "precision"),
    [
        ("2025-03-21 00:00:00", "21:30:00", "2025-03-21T21:30:00+03:00", "time"),
        ("3/21/2025 0:00", "21:30", "2025-03-21T21:30:00+03:00", "time"),
        ("3/21/2025 12:00 AM", "", "2025-03-21T00:00:00+03:00", "date"),
    ],
)
def test_a_spreadsheets_midnight_is_not_a_time(lite, written, clock, published, precision):
    lite.load(f"source,date,time,title\nHill,{written},{clock},{FIRE}\n")
    assert lite.stored("published", "precision") == [(published, precision)]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_a_change_of_time_zone_moves_no_date_and_doubles_no_row(cli, database_url, zone):
    archive = f"""source,published,title
Hill,2025-03-02,{WIN}
Hill,2025-03-04T01:00+03:00,{FIRE}
Hill,2025-03-06T20:00+03:00,{FIRE}
Hill,2025-03-08 23:30,{FIRE}
"""
    cli.load(archive)
    cli.run("export", "--out", earlier := cli.folder / "earlier.jsonl")
    cli.write("config.toml", f"database = '{database_url}'\ntimezone = '{zone}'")
    assert cli.stored("published")[0][0].startswith("2025-03-02T00:00:00")
    assert cli.load(archive).stdout.startswith("0 new, 4 already")
    assert cli.run("import", earlier).stdout.startswith("0 new, 4 already")


def test_a_headline_retitled_to_anothers_title_survives_an_export(newsroom, cli, lite):
    newsroom.now = now = datetime(2025, 3, 1, 10, tzinfo=UTC)
    for title, link in [(WIN, 1), (FIRE, 2), (WIN, 2)]:
        newsroom.store(Item(title, f"https://coast.example/{link}", published=now))
    cli.run("export", "--out", file := cli.folder / "all.jsonl")
    assert lite.run("import", file).stdout.startswith("2 new")
    assert lite.run("export").stdout == file.read_text(encoding="utf-8")
