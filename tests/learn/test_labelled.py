import pytest

from monitor.core.errors import InputError
from monitor.learn.labelled import Example, hold_out, read_labelled, read_written
from monitor.text.normalise import is_arabic, normalise


def read(tmp_path, content, **options):
    path = tmp_path / "labelled.csv"
    path.write_text(content, encoding="utf-8")
    return read_labelled(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        "title,emotion\nفوز المنتخب,happiness\n",
        "Label;Text\n JOY ;فوز المنتخب\n",
        "العنوان\tالتصنيف\nفوز المنتخب\tالسعادة\n",
        "Our labels\n\nheadline,class\n\n<b>فوز المنتخب</b>,فَرَح\nلم يصنف بعد,\n",
    ],
)
def test_headers_and_labels_are_read_as_people_write_them(tmp_path, content):
    assert read(tmp_path, content) == [Example("فوز المنتخب", "happiness")]


def test_a_second_label_and_an_outlet_are_kept(tmp_path):
    rows = read(tmp_path, "source,title,emotion,second\nالوطن,حريق كبير,fear,Sad\n")
    assert rows == [Example("حريق كبير", "fear", "sadness", "الوطن")]


def test_a_label_that_is_no_emotion_is_refused_with_its_line_unless_any_will_do(tmp_path):
    content = "title,emotion\nخبر,fear\nخبر آخر,Love\n"
    with pytest.raises(InputError, match="line 3: 'Love'"):
        read(tmp_path, content)
    assert [row.label for row in read(tmp_path, content, any_labels=True)] == ["fear", "love"]


def test_a_file_with_no_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="no row"):
        read(tmp_path, "title,emotion\nخبر,\n")


def test_spellings_of_a_headline_never_straddle_a_split():
    rows = [Example(f"{word} {n}", "fear") for n in range(300) for word in ("إنذار", "«انذار»")]
    kept, held_out = hold_out(rows, 0.2)
    assert 80 < len(held_out) < 160
    assert {normalise(row.text) for row in kept}.isdisjoint(normalise(r.text) for r in held_out)


def test_the_written_headlines_are_arabic_and_distinct():
    texts = [row.text for row in read_written()]
    assert all(map(is_arabic, texts))
    assert len(set(map(normalise, texts))) == len(texts)
