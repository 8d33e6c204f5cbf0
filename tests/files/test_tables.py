import gzip
import json
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.core.errors import InputError
from monitor.files import lines
from monitor.files.spreadsheet import write_csv
from monitor.files.tables import read_table

COLUMNS = {"title": ["headline", "العنوان"], "outlet": ["source", "المصدر"]}
FIRST, SECOND = 'وزارة "النقل" تفتتح طريقا, وجسرا', "أمطار غزيرة على الساحل"
ROWS = [{"title": FIRST, "outlet": "عكاظ"}, {"title": SECOND, "outlet": "سبق"}]
QUOTED = '"' + FIRST.replace('"', '""') + '"'
CSV = f"title,outlet\n{QUOTED},عكاظ\n{SECOND},سبق\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(path, COLUMNS, ["title"], **options))

    return read


SAVED_AS = {
    "csv": CSV,
    "bom and crlf": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "carriage returns": CSV.replace("\n", "\r"),
    "windows-1256": CSV.encode("cp1256"),
    "utf-16": f"title\toutlet\r\n{QUOTED}\tعكاظ\r\n{SECOND}\tسبق".encode("utf-16"),
    "semicolons": f"sep=;\ntitle;outlet\n{QUOTED};عكاظ\n{SECOND};سبق\n",
    "unquoted tsv": f"title\toutlet\n{FIRST}\tعكاظ\n{SECOND}\tسبق\n",
    "other headers": CSV.replace("title,outlet", " HEADLINE , Source "),
    "arabic headers": CSV.replace("title,outlet", "عُنوان,المَصدر"),
    "caption and blank rows": "Title\nأرشيف, 2026\n\n" + CSV.replace("\n", "\n,\n\n"),
    "two files joined": CSV.replace("عكاظ\n", "عكاظ\n\ufefftitle,outlet\n"),
    "space after commas": f"outlet, title\nعكاظ, {QUOTED}\nسبق, {SECOND}\n",
    "code fence": f"```csv\n{CSV}```\n",
    "json lines": "# Saved today\n" + "\n\n".join(map(json.dumps, ROWS)),
    "json array": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_files_rows(read, form):
    assert [row.values for row in read(SAVED_AS[form])] == ROWS


def test_a_compressed_file_is_read(read):
    assert [row.values for row in read(gzip.compress(CSV.encode()), "table.csv.gz")] == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1256"])
@pytest.mark.parametrize("sample", [31, 32, 33, 200])
def test_a_file_longer_than_the_encoding_sample_is_read(read, monkeypatch, encoding, sample):
    monkeypatch.setattr(lines, "BLOCK_BYTES", sample)
    assert [
        row.values for row in read((CSV * 20).replace("\n", "\r\n").encode(encoding))
    ] == ROWS * 20


def test_rows_know_their_line_and_their_other_columns(read):
    rows = read('caption\ntitle,Note\n"a\nb",x\n\nc\n')
    assert [(row.line, row.values, row.others) for row in rows] == [
        (3, {"title": "a\nb", "outlet": ""}, {"Note": "x"}),
        (6, {"title": "c", "outlet": ""}, {"Note": ""}),
    ]


@pytest.mark.parametrize(
    ("delimiter", "titles"),
    [
        ("\t", ['"open', "plain", 'close"']),
        ("\t", ['"whole"', '"a" and "b"']),
        (",", ['"open', "plain", '"a" and "b"', '"never closed', "last"]),
    ],
)
def test_a_stray_quote_is_text_and_swallows_no_rows(read, delimiter, titles):
    content = "".join(f"{title}{delimiter}x\n" for title in ["title", *titles])
    assert [row.values["title"] for row in read(content)] == titles


def test_arabic_after_a_long_run_of_ascii_is_read(read):
    rows = read(("title\n" + "plain\n" * 50_000 + SECOND).encode("cp1256"))
    assert rows[-1].values["title"] == SECOND


def test_a_workbooks_escaped_line_break_is_a_line_break(tmp_path):
    book = openpyxl.Workbook()
    for text in ("title", "أمطار_x000D_\nغزيرة_x0000__x000D_"):
        book.active.append([text])
    book.save(path := tmp_path / "book.xlsx")
    assert next(read_table(path, COLUMNS, ["title"])).values["title"] == "أمطار\r\nغزيرة"


def test_a_file_of_one_column_keeps_its_commas(read):
    assert [row.values["title"] for row in read('title\na, b\n"c, d"\n')] == ["a, b", "c, d"]


def test_a_workbook_is_read_from_whichever_sheet_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ملاحظات"])
    sheet = book.create_sheet()
    noon = datetime.fromisoformat("2026-01-05T12:31:00")
    for row in (["أرشيف"], [], ["العنوان", "x"], [FIRST, noon], [2030, date(2026, 1, 5)]):
        sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert [
        (r.line, r.values["title"], r.others) for r in read_table(path, COLUMNS, ["title"])
    ] == [
        (4, FIRST, {"x": "2026-01-05T12:31:00"}),
        (5, "2030", {"x": "2026-01-05"}),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("name,outlet\na,b\n", "no title column .*headline"),
        ("title,Title\na,b\n", "two columns"),
        ("title,outlet\na,b,c\n", "line 2: it has 3 cells"),
        ('{"title": "a"}\n{"title": \n', "line 2: .*JSON"),
        ('{"title": "a"}\n' + "[" * 100_000, "line 2: .*JSON"),
        (CSV.encode() + b"\xff", "encoding is broken"),
        (CSV.encode("utf-16-le"), "not text"),
        (b"\xd0\xcf\x11\xe0", "save it as xlsx or CSV"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        ("title\n" + "a" * 1_000_001, "line 2: it is longer"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"table.txt: .*{cause}"):
        read(content)


def test_a_caller_may_take_bad_rows_and_go_on(read):
    bad = []
    rows = read("title,outlet\na,b,c\nd,e\n", on_bad_row=lambda line, _: bad.append(line))
    assert (bad, [row.line for row in rows]) == ([2], [3])


def written(path, rows):
    with path.open("w", encoding="utf-8", newline="") as out:
        write_csv(out, ["title", "outlet"], rows)
    return path


def test_written_text_cannot_become_a_formula_and_numbers_stay_numbers(tmp_path):
    path = written(tmp_path / "out.csv", [["=1+1", -5], [" @x", None]])
    assert path.read_bytes() == b"\xef\xbb\xbftitle,outlet\r\n'=1+1,-5\r\n' @x,\r\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(*[st.text("'=-\",;\t\n\r ب", max_size=6).map(str.strip)] * 2)))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    path = written(tmp_path_factory.getbasetemp() / "back.csv", rows)
    found = [tuple(row.values.values()) for row in read_table(path, COLUMNS, ["title"])]
    assert found == [row for row in rows if any(row)]
