import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from tests.support.world import COMMAND

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_outside_the_checkout_without_the_learn_extra(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["monitor"]
    for absent in ("torch", "sklearn", "scipy", "onnx"):
        (site / f"{absent}.py").write_text(f"raise ModuleNotFoundError(name={absent!r})")

    def run(*arguments):
        return subprocess.run(
            [*COMMAND, *arguments],
            input="مصرع خمسة عمال في انهيار مبنى",
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
        )

    assert "sadness" in run("classify").stdout
    assert "Al-Riyadh" in run("status").stdout
    assert "`learn` extra" in run("train", "labels.csv").stderr
