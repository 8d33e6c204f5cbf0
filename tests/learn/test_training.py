import json
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer
from typer.testing import CliRunner

from monitor import Classifier
from monitor.cli import app
from monitor.core.emotions import EMOTIONS
from monitor.core.errors import InputError
from monitor.emotion.classifier import SHIPPED_MODEL
from monitor.learn.labelled import Example, hold_out, read_written
from monitor.learn.model import Model, common_keys
from monitor.learn.model_file import load_model
from monitor.learn.network import SHIFTED_RELU_FLOOR, Shape
from monitor.learn.recipe.build import Ingredients, follow
from monitor.learn.recipe.name_swaps import NameSwaps
from monitor.learn.recipe.settings import read_recipe
from monitor.learn.recipe.teacher import Teacher
from monitor.learn.training import (
    Hyperparameters,
    emotion_targets,
    fit,
    soft_targets,
    train_and_predict,
)
from monitor.text.names import ANY_NAME
from tests.support.posts import write_table

CUES = {"fear": "تحذير من", "happiness": "احتفال بافتتاح", "neutral": "اجتماع لبحث"}
THINGS = ["جسر", "نفق", "سوق", "مصنع", "مطار", "ميناء", "ملعب", "متحف", "مسرح", "مستشفى"]
PLACES = ["الشمال", "الجنوب", "الشرق", "الغرب", "الوسط", "الساحل", "الجبل", "الريف"]
ROWS = [
    Example(f"{cue} {thing} في {place}", emotion)
    for (emotion, cue), thing, place in product(CUES.items(), THINGS, PLACES)
]
SMALL_RECIPE = """
held_out = 0.2
[network]
dimensions = 16
channels = 16
[schedule]
epochs = 8
words_per_batch = 64
"""


def write_rows(path, rows):
    lines = ["title\temotion", *(f"{row.text}\t{row.label}" for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_torch_and_onnx_agree_on_the_shipped_model(classifier):
    texts = [row.text for row in read_written()[::25]] + ["", "خبر", "خبر " * 100]
    in_torch = load_model(SHIPPED_MODEL).probabilities(texts)
    assert classifier.probabilities(texts) == pytest.approx(in_torch, abs=1e-4)


def test_level_one_is_a_relu_network_and_a_shifted_one():
    network = load_model(SHIPPED_MODEL).network
    words = torch.randn(1, network.shape.dimensions, 9, 4)
    assert network.relu(words).min() == 0
    assert network.shifted(words).min() == SHIFTED_RELU_FLOOR == -0.1


def test_a_second_label_takes_part_of_the_target():
    targets = soft_targets(["a", "b"], ["a", "b"], ["b", None])
    assert targets == pytest.approx(np.array([[0.7, 0.3], [0, 1]]))


def test_the_architecture_learns_any_set_of_labels_from_nothing():
    rows, unseen = hold_out(ROWS, 0.2)
    texts, labels = [row.text for row in rows], [row.label.upper() for row in rows]
    given = train_and_predict(texts, labels, [row.text for row in unseen])
    assert given == [row.label.upper() for row in unseen]


def test_a_seed_decides_the_model_and_the_export_agrees_with_torch(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL_RECIPE)
    file, out = write_rows(tmp_path / "ours.tsv", ROWS), tmp_path / "new.onnx"
    run("train", file, "--recipe", tmp_path / "small.toml", "--out", out)
    given = Ingredients(*hold_out(ROWS, 0.2))
    again = follow(read_recipe(str(tmp_path / "small.toml")), given, tmp_path)
    texts = [row.text for row in ROWS]
    served = Classifier(out)
    assert served.probabilities(texts) == pytest.approx(again.probabilities(texts), abs=0.01)
    assert served.decide(served.probabilities(texts)) == [row.label for row in ROWS]
    assert str(tmp_path).encode() not in out.read_bytes()
    assert b"site-packages" not in out.read_bytes()


def test_a_distilling_recipe_runs_through_and_resumes_from_its_cache(tmp_path, monkeypatch):
    torch.manual_seed(0)
    words = sorted({word for row in ROWS for word in row.text.split()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]
    BertTokenizer({word: n for n, word in enumerate(vocabulary)}).save_pretrained(tmp_path / "bert")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    encoder = BertModel(BertConfig(vocab_size=len(vocabulary), num_hidden_layers=4, **sizes))
    encoder.save_pretrained(tmp_path / "bert")
    (tmp_path / "distil.toml").write_text(
        f"{SMALL_RECIPE}muon = true\n[distillation]\nencoder = '{tmp_path / 'bert'}'\n"
        "encoder_epochs = 1\ntexts = 30\nsplices = 20"
    )
    sentences = write_rows(tmp_path / "sentences.tsv", ROWS)
    rows, held_out = hold_out(ROWS, 0.2)
    given = Ingredients(rows, held_out, sentences=sentences)
    arguments = read_recipe(str(tmp_path / "distil.toml")), given, tmp_path
    texts = [row.text for row in held_out]
    first = follow(*arguments).probabilities(texts)
    assert [EMOTIONS[best] for best in first.argmax(axis=1)] == [row.label for row in held_out]
    monkeypatch.delattr(Teacher, "__init__")
    assert (follow(*arguments).probabilities(texts) == first).all()


def test_picked_rows_are_learnt_but_never_held_out(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL_RECIPE)
    picked = [Example(row.text.replace(CUES["fear"], "فضيحة"), "disgust") for row in ROWS[:80]]
    files = write_rows(tmp_path / "ours.tsv", ROWS), write_rows(tmp_path / "picked.tsv", picked)
    recipe, out = ("--recipe", tmp_path / "small.toml"), tmp_path / "new.onnx"
    run("train", files[0], "--picked", files[1], *recipe, "--out", out)
    assert Classifier(out).classify(picked[0].text).emotion == "disgust"
    rows, held_out = hold_out(ROWS, 0.2)
    assert Ingredients(rows, held_out, [*held_out, picked[0]]).taught == [*rows, picked[0]]


def test_hints_teach_what_the_labels_do_not_tell_apart():
    texts, targets = [row.text for row in ROWS], emotion_targets(ROWS)
    places = np.arange(len(ROWS)) % len(PLACES)

    def nearest_is_in_the_same_place(hints):
        model = Model.untrained(common_keys(texts), Shape(16, 16))
        fit(model, texts, targets, Hyperparameters(10, 64, 0.01, dropout=0), hints=hints)
        with torch.no_grad():
            summaries = model.network.summaries(model.rows(model.encode(texts[:80])))[0]
        nearest = torch.cdist(summaries, summaries).fill_diagonal_(np.inf).argmin(1)
        return np.mean(places[nearest] == places[:80])

    assert nearest_is_in_the_same_place(np.eye(len(PLACES), dtype=np.float32)[places]) > 0.9
    assert nearest_is_in_the_same_place(None) < 0.5


def test_names_are_swapped_for_their_own_kind_and_keep_their_particles():
    texts = ["رسالة لترامب من حلب", "صلاح الأمر في فتح الباب"]
    swaps = NameSwaps(texts, seed=0)
    named, plain = zip(*(swaps() for _ in range(400)), strict=True)
    assert set(plain) == {texts[1]}
    people, places = zip(*(text.split(" من ", 1) for text in named), strict=True)
    assert all(person.startswith("رساله ل") for person in people)
    assert min(len(set(people)), len(set(places))) > 50
    assert ANY_NAME in places
    assert not any(ANY_NAME in person for person in people)


def test_the_model_in_use_is_never_overwritten(tmp_path):
    with pytest.raises(InputError, match="never overwritten"):
        run("train", write_rows(tmp_path / "ours.tsv", ROWS), "--out", SHIPPED_MODEL)


def test_too_few_rows_are_refused(tmp_path):
    with pytest.raises(InputError, match="too few"):
        run("train", write_rows(tmp_path / "ours.tsv", ROWS[:6]), "--out", tmp_path / "new.onnx")


def test_with_no_file_and_no_corrections_there_is_nothing_to_train_on(tmp_path):
    (tmp_path / "config.toml").write_text('database = "sqlite:///monitor.db"')
    with pytest.raises(InputError, match="no corrections"):
        run("train", "--config", tmp_path / "config.toml", "--out", tmp_path / "new.onnx")


@pytest.mark.parametrize("name", ["quick", "headlines"])
def test_the_shipped_recipes_are_valid(name):
    assert read_recipe(name).written_headlines


def test_the_shipped_model_has_the_shape_of_its_recipe():
    assert load_model(SHIPPED_MODEL).network.shape == read_recipe("headlines").network


@pytest.mark.parametrize("line", ["epoch = 3", "epochs = 0", "dropout = 2"])
def test_a_mistake_in_a_recipe_is_named(tmp_path, line):
    (tmp_path / "mine.toml").write_text(f"[schedule]\n{line}")
    with pytest.raises(InputError, match=rf"schedule\.{line.split()[0]}"):
        read_recipe(str(tmp_path / "mine.toml"))


def test_evaluate_counts_what_the_model_gets_wrong(tmp_path):
    rows = [
        *[Example("وفاة سبعة ركاب في انقلاب حافلة", "sadness")] * 3,
        Example("وزير النقل يستقبل وفدا من غرفة التجارة", "fear"),
        Example("Not in Arabic", "fear"),
    ]
    file = write_rows(tmp_path / "ours.tsv", rows)
    overall, by_emotion, _ = json.loads(run("evaluate", file, "--format", "json"))
    values = {row["measure"]: row["value"] for row in overall["rows"]}
    assert values["accuracy"] == 0.75
    assert values["negative F1"] == pytest.approx(6 / 7)
    assert values["share error, points"] is None
    recall = {row["emotion"]: row["recall"] for row in by_emotion["rows"]}
    assert (recall["sadness"], recall["fear"], recall["anger"]) == (1, 0, None)

    assert "true \\ given" in run("evaluate", file, "--matrix", tmp_path / "matrix.svg")
    assert ">3</text>" in (tmp_path / "matrix.svg").read_text()


def test_evaluate_takes_runs_in_time_order_and_by_outlet(tmp_path):
    # The model calls the title sad. The ten oldest rows, in the middle of the file, disagree.
    title, start = "وفاة سبعة ركاب في انقلاب حافلة", datetime(2026, 1, 5, tzinfo=UTC)
    rows = [
        (title, "neutral" if n < 10 else "sadness", "ab"[n % 2], start + timedelta(minutes=n))
        for n in (*range(10, 100), *range(10), *range(100, 220))
    ]
    file = write_table(tmp_path / "ours.csv", ("title", "emotion", "outlet", "published"), rows)
    overall, _, outlets, _ = json.loads(run("evaluate", file, "--format", "json"))
    values = {row["measure"]: row["value"] for row in overall["rows"]}
    assert values["signed share error, points"] == pytest.approx(10 / 13)
    assert [row["share error, points"] for row in outlets["rows"]] == pytest.approx([2.5, 2.5])


@pytest.mark.parametrize(("native", "dtype"), [(False, torch.float32), (True, torch.bfloat16)])
def test_bfloat16_is_used_only_where_the_processor_has_it(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "amx_bf16": native})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    texts, used = [row.text for row in ROWS[:4]], set()
    model = Model.untrained(common_keys(texts), Shape(4, 4))
    model.network.relu.first.register_forward_hook(lambda *call: used.add(call[-1].dtype))
    fit(model, texts, emotion_targets(ROWS[:4]), Hyperparameters(1, bfloat16=True))
    assert used == {dtype}


def test_a_model_file_from_version_0_1_gives_the_same_labels():
    # Version 0.1.0 trained this file, and its `classify --format jsonl` wrote the answers.
    path = Path(__file__).with_name("trained-by-0.1.onnx")
    then = [json.loads(line) for line in path.with_suffix(".jsonl").read_bytes().splitlines()]
    texts = [record["text"] for record in then]
    expected = np.array([list(record["probabilities"].values()) for record in then])
    for model in (Classifier(path), load_model(path)):
        assert model.labels(texts) == [record["emotion"] for record in then]
        assert model.probabilities(texts) == pytest.approx(expected, abs=1e-4)
