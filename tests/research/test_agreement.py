from datetime import UTC, datetime

import pytest

from monitor.core.emotions import EMOTIONS
from monitor.core.errors import InputError
from monitor.learn.labelled import read_labelled
from monitor.research.agreement import fleiss_kappa, reading
from monitor.store.database import open_database
from monitor.store.labels import add_label
from tests.support.posts import write_table

# The worked example of Wikipedia's article on Fleiss' kappa: 14 raters, and a kappa of 0.210.
WORKED_EXAMPLE = [
    [0, 0, 0, 0, 14],
    [0, 2, 6, 4, 2],
    [0, 0, 3, 5, 6],
    [0, 3, 9, 2, 0],
    [2, 2, 8, 1, 1],
    [7, 7, 0, 0, 0],
    [3, 2, 6, 3, 0],
    [2, 5, 3, 2, 2],
    [6, 5, 2, 1, 0],
    [0, 2, 2, 3, 7],
]
VOTES = [
    ("زلزال يضرب المدينة", "fear", "Fear", "خوف"),
    ("المنتخب يفوز بالكأس", "happiness", "joy", "neutral"),
    ("استقالة الوزير", "anger", "surprise", "neutral"),
    ("وفاة شاعر", "sadness", "sadness", ""),
    ("اجتماع المجلس", "neutral", "-", "N/A"),
]


@pytest.fixture
def votes(tmp_path):
    return write_table(tmp_path / "votes.csv", ("title", "amal", "badr", "dana"), VOTES)


def test_kappa_matches_the_published_worked_example(tables, tmp_path):
    rows = [
        ["خبر", *(EMOTIONS[at] for at, count in enumerate(counts) for _ in range(count))]
        for counts in WORKED_EXAMPLE
    ]
    file = write_table(tmp_path / "votes.csv", ["title", *(f"r{n}" for n in range(14))], rows)
    (summary,), agreed = tables("agreement", file).values()
    assert summary["Fleiss' kappa"] == pytest.approx(0.210, abs=5e-4)
    assert summary["reading"] == "fair"
    # Seven of fourteen is no majority.
    assert [row["emotion"] for row in agreed] == [EMOTIONS[4], EMOTIONS[2], EMOTIONS[2]]


@pytest.mark.parametrize(
    ("kappa", "name"),
    [(-0.1, "poor"), (0, "slight"), (0.6001, "moderate"), (0.753, "substantial")],
)
def test_kappa_has_its_usual_reading(kappa, name):
    assert reading(kappa) == name


def test_kappa_is_undefined_when_every_label_is_the_same():
    assert fleiss_kappa([[3, 0], [2, 0]]) is None


def test_rows_without_a_majority_are_counted_and_left_out(tables, votes, tmp_path):
    out = tmp_path / "majority.csv"
    ((summary,),) = tables("agreement", votes, "--out", out).values()
    # Observed (1 + 1/3 + 0 + 1) / 4 = 84/144; by chance (9 + 4 + 4 + 1 + 1 + 9) / 144.
    assert summary["Fleiss' kappa"] == pytest.approx((84 - 28) / (144 - 28))
    assert (summary["majority"], summary["no majority"], summary["too few labels"]) == (3, 1, 1)
    assert [row.label for row in read_labelled(out)] == ["fear", "happiness", "sadness"]


@pytest.mark.parametrize(
    ("header", "labellers"),
    [
        (("id", "title", "Majority", "a", "b"), "a, b"),
        (("id", "title", "label", "label2", "label3"), "label, label2, label3"),
        (("id", "title", "a", "a", "b"), "a, a (column 4), b"),
    ],
)
def test_only_labellers_columns_count(tables, tmp_path, header, labellers):
    file = write_table(tmp_path / "votes.csv", header, [(7, *row) for row in VOTES])
    assert f"Agreement among {labellers}" in tables("agreement", file)


def test_labellers_can_be_named(tables, votes):
    found = tables("agreement", votes, "--labeller", "amal", "--labeller", "dana")
    assert found["Agreement among amal, dana"][0]["rows compared"] == 3


def test_a_misspelt_label_is_refused_with_its_place(run, tmp_path):
    rows = [("خبر", "fear", "fear"), ("نبأ", "fear", "feer")]
    with pytest.raises(InputError, match="line 3: 'feer' under 'b'"):
        run("agreement", write_table(tmp_path / "votes.csv", ("title", "a", "b"), rows))


def test_one_labeller_is_too_few(run, tmp_path):
    with pytest.raises(InputError, match="two or more columns"):
        run("agreement", write_table(tmp_path / "votes.csv", ("title", "a"), [("خبر", "fear")]))


def test_the_labellers_file_is_never_overwritten(run, votes):
    with pytest.raises(InputError, match="overwrite"):
        run("agreement", votes, "--out", votes)


def test_without_a_file_the_dashboards_labels_are_compared(tables, run, tmp_path):
    now, url = datetime(2026, 1, 5, tzinfo=UTC), f"sqlite:///{tmp_path / 'monitor.db'}"
    config = tmp_path / "config.toml"
    config.write_text(f"database = '{url}'")
    with pytest.raises(InputError, match="no headline has labels from two"):
        tables("agreement", "--config", config)

    given = {"زلزال يضرب المدينة": ("fear", "fear"), "استقالة الوزير": ("anger", "neutral")}
    archive = [(title, "الساحل", now.isoformat()) for title in given]
    file = write_table(tmp_path / "archive.csv", ("title", "outlet", "published"), archive)
    run("import", file, "--config", config)
    with open_database(url) as database, database.write() as connection:
        for headline, emotions in enumerate(given.values(), 1):
            for person, emotion in zip(("amal", "badr"), emotions, strict=True):
                add_label(connection, headline, person, emotion, now)
    found = tables("agreement", "--config", config)
    assert found["Agreement among amal, badr"][0]["Fleiss' kappa"] == pytest.approx(0.2)
    assert found["Majority labels"] == [{"title": "زلزال يضرب المدينة", "emotion": "fear"}]
