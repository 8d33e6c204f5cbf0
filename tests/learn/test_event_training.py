"""Training a tiny grouping model, with random vectors in place of the large teacher's."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from monitor.core.errors import InputError
from monitor.events.grouping import EventModel
from monitor.events.lexicon import unit
from monitor.learn.events import scorer
from monitor.learn.events.build import finish
from monitor.learn.events.corpus import choose_vocabulary, read_corpus
from monitor.learn.events.streams import MEASURE_ONLY, by_part, read_streams
from monitor.learn.events.word_vectors import train_lexicon
from monitor.learn.labelled import read_written
from monitor.text.normalise import normalise

START = datetime(2026, 3, 2, tzinfo=UTC)
RESEARCH_TITLE = "عنوان للقياس وحده"


def write_table(path, header, rows):
    path.write_text("\n".join(["\t".join(row) for row in [header.split(), *rows]]), "utf-8")
    return path


@pytest.fixture
def folder(tmp_path):
    """Two labelled parts whose events are one title with and without a word, and other articles."""
    titles = sorted({example.text for example in read_written() if '"' not in example.text})
    rows = []
    for at, title in enumerate(random.Random(0).sample(titles, 300)):
        time, shorter = (START + timedelta(hours=at)).isoformat(), title.partition(" ")[2]
        if part := {0: "one", 1: "two"}.get(at // 40):
            rows += [[text[0], time, text, "", part, str(at)] for text in (title, shorter)]
        else:
            rows.append(["outlet", time, title, shorter, "", ""])
    (tmp_path / "streams").mkdir()
    header = "outlet published title summary part event"
    write_table(tmp_path / "streams/news.tsv", header, rows)
    research = ["outlet", START.isoformat(), RESEARCH_TITLE, "ملخص", "", ""]
    write_table(tmp_path / f"streams/{MEASURE_ONLY}.tsv", header, [research])
    write_table(tmp_path / "titles.tsv", "published title", [row[1:3] for row in [*rows, research]])
    write_table(tmp_path / "sentences.tsv", "kind sentence", [["lead", "مقدمة"], ["body", "تتمة"]])
    return tmp_path


def read(folder):
    rows = read_streams(folder / "streams")
    return rows, read_corpus(rows, [folder / "titles.tsv"], folder / "sentences.tsv")


def test_word_vectors_never_see_a_scored_or_research_only_title(folder):
    rows, corpus = read(folder)
    seen = {text for article in corpus.articles for text in article}
    seen.update(map(normalise, corpus.titles))
    kept_out = {normalise(row.arrival.title) for row in rows if row.part}
    assert seen.isdisjoint({*kept_out, normalise(RESEARCH_TITLE)})
    assert len(corpus.articles) == 221


def test_a_trained_model_loads_and_groups_a_part_that_it_has_not_learnt(folder, monkeypatch):
    monkeypatch.setattr(scorer, "STEPS", 150)
    rows, corpus = read(folder)
    vocabulary, rng = choose_vocabulary(corpus), np.random.default_rng(0)
    words, titles = (
        (texts, unit(rng.standard_normal((len(texts), 200), np.float32)))
        for texts in (vocabulary.stems[:50], corpus.titles)
    )
    lexicon = train_lexicon(corpus, vocabulary, words, titles, steps=4)
    table = finish(lexicon, by_part(rows), folder / "events.npz")
    assert [row["part"] for row in table.records()] == ["one", "two", "mean"]
    assert table.records()[-1]["F1"] > 0.9
    assert np.array_equal(EventModel(folder / "events.npz").lexicon.keys, lexicon.keys)


def test_a_folder_without_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="no stream with labelled events"):
        read_streams(tmp_path)
