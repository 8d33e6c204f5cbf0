import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor import Classifier
from monitor.core.emotions import EMOTIONS
from monitor.core.errors import ModelError
from monitor.emotion.classifier import SHIPPED_MODEL
from monitor.emotion.decision import Decision
from monitor.emotion.explain import drivers

PLAIN_CASES = {
    "تنديد واسع باعتداء الشرطة على المحتجين": "anger",
    "فضيحة رشاوى واختلاس تهز بلدية العاصمة": "disgust",
    "تحذيرات من إعصار مدمر يقترب من الساحل": "fear",
    "المنتخب يتوج بالكأس وسط فرحة جماهيره": "happiness",
    "وزير النقل يستقبل وفدا من غرفة التجارة": "neutral",
    "وفاة سبعة ركاب في انقلاب حافلة": "sadness",
    "اكتشاف غريب يحير العلماء في قاع بحيرة": "surprise",
}
WORDS = " ".join(PLAIN_CASES).split()
headlines = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)


@pytest.mark.parametrize(("text", "emotion"), PLAIN_CASES.items())
def test_the_shipped_model_labels_a_plain_case(classifier, text, emotion):
    prediction = classifier.classify(text)
    assert prediction.emotion == emotion
    assert tuple(prediction.probabilities) == EMOTIONS
    assert sum(prediction.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_the_shipped_weights_fit_in_30_megabytes():
    assert SHIPPED_MODEL.stat().st_size <= 30_000_000


@given(st.lists(headlines | st.text(), max_size=40))
def test_a_result_is_exactly_the_same_alone_as_in_any_batch(classifier, texts):
    assert classifier.classify_many(texts) == [classifier.classify(text) for text in texts]


def test_a_result_does_not_depend_on_threads(classifier):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(WORDS, rng.integers(3, 12))) for _ in range(600)]
    with ThreadPoolExecutor(4) as pool:
        one_by_one = list(pool.map(classifier.classify, texts))
    assert Classifier(threads=1).classify_many(texts) == one_by_one
    assert Classifier(threads=4).classify_many(texts) == one_by_one


def test_one_text_is_not_taken_for_a_sequence_of_letters(classifier):
    with pytest.raises(TypeError):
        classifier.classify_many("خبر")


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_a_missing_or_damaged_model_is_named(tmp_path, content):
    path = tmp_path / "mine.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=r"mine\.onnx"):
        Classifier(path)


def test_negative_emotions_pool_their_probability():
    split_vote = np.array([[0.25, 0, 0.35, 0, 0.4, 0, 0]], np.float32)
    assert EMOTIONS[Decision(0.5).choose(split_vote)[0]] == "fear"
    assert EMOTIONS[Decision(0.7).choose(split_vote)[0]] == "neutral"


def test_an_explanation_points_at_the_telling_word(classifier):
    strongest = drivers(classifier, "وفاة مدير المدرسة صباح اليوم", "sadness")[0]
    assert (strongest.word, strongest.position) == ("وفاة", 0)


def test_the_package_loads_the_runtime_only_when_asked_and_never_torch():
    program = """
import sys, monitor
assert "numpy" not in sys.modules
monitor.Classifier().classify("خبر")
assert not {"torch", "onnx", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
