import ast
import os
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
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


def test_no_module_or_package_imports_itself_by_way_of_others():
    def name_of(path):
        return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    sources = {name_of(path): path for path in (ROOT / "monitor").rglob("*.py")}
    imports = {
        name: {
            f"{node.module}.{alias.name}"
            if f"{node.module}.{alias.name}" in sources
            else node.module
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        for name, path in sources.items()
    }
    assert set(TopologicalSorter(imports).static_order()) >= sources.keys()

    between_packages = defaultdict(set)
    for name, imported in imports.items():
        ours = {each.split(".")[1] for each in imported if each.startswith("monitor.")}
        if "." in name:
            package = name.split(".")[1]
            between_packages[package] |= ours - {package}
    assert "store" in TopologicalSorter(between_packages).static_order()
