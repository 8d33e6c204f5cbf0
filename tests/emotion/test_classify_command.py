import json
import subprocess
import sys

import pytest

from monitor.cli.line_input import text_batches
from monitor.core.errors import InputError

COMMAND = [sys.executable, "-m", "monitor", "classify"]
SAD, HAPPY = "وفاة سبعة ركاب في انقلاب حافلة", "المنتخب يتوج بالكأس وسط فرحة جماهيره"


def classify(text, *options):
    done = subprocess.run([*COMMAND, *options], input=text.encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


def records(text, *options):
    return [json.loads(line) for line in classify(text, "--format", "jsonl", *options)]


def read(path):
    return [text for batch in text_batches(path) for text in batch]


def test_each_line_gets_one_record_and_only_arabic_gets_a_label():
    lines = [SAD, "", "Seven die in bus crash", "١٢٣", f"{HAPPY}\u2028"]
    found = records("\n".join(lines))
    assert [record["text"] for record in found] == lines
    assert [record["emotion"] for record in found] == ["sadness", None, None, None, "happiness"]


def test_a_title_is_cleaned_as_the_daemon_cleans_it(classifier):
    [record] = records(f"بالفيديو.. <b>{SAD}</b>")
    assert record["probabilities"] == pytest.approx(
        classifier.classify(SAD).probabilities, abs=1e-6
    )


def test_long_input_keeps_its_order():
    lines = [f"{(SAD, HAPPY)[number % 2]} {number}" for number in range(5000)]
    assert [record["text"] for record in records("\n".join(lines))] == lines


def test_an_answer_does_not_wait_for_the_end_of_input():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(f"{SAD}\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"sadness\t")


def test_explain_marks_words_and_prints_no_terminal_codes():
    [line] = classify("وفاة مدير المدرسة \x1b[2J", "--explain")
    assert "[وفاة]" in line
    assert "\x1b" not in line
    [record] = records("وفاة مدير المدرسة", "--explain")
    assert record["explanation"][0]["word"] == "وفاة"


def test_the_config_selects_the_model(tmp_path):
    (tmp_path / "config.toml").write_text('model = "mine.onnx"')
    command = [*COMMAND, "--config", tmp_path / "config.toml"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode != 0
    assert "mine.onnx" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, monkeypatch, encoding, newline):
    monkeypatch.setattr("monitor.files.lines.BLOCK_BYTES", 201)
    lines = [SAD, "", HAPPY] * 9
    path = tmp_path / "headlines.txt"
    path.write_bytes((newline.join(lines) + newline).encode(encoding))
    assert read(path) == lines


def test_a_table_gives_its_title_column(tmp_path):
    path = tmp_path / "headlines.csv"
    path.write_text(f"id;العنوان\n1;{SAD}\n2;{HAPPY}\n", encoding="utf-8")
    assert read(path) == [SAD, HAPPY]


def test_an_endless_line_is_refused(tmp_path):
    path = tmp_path / "headlines.txt"
    path.write_text("word " * 400_000)
    with pytest.raises(InputError, match="longer than"):
        read(path)
