"""The `news-monitor` command.

Each command imports what it needs when it runs, so that `--help` and `classify` start quickly.
"""

import gc
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from typing import Annotated, Any

import typer

from monitor.cli import (
    alerting,
    archive,
    classify,
    feeds,
    reading,
    research,
    running,
    training,
    upkeep,
)
from monitor.cli.process import prepare_to_run, use_one_thread_for_matrices
from monitor.core import progress
from monitor.core.errors import MonitorError

EXTRA_OF_MODULE = {
    "onnx": "learn",
    "scipy": "learn",
    "sklearn": "learn",
    "Stemmer": "learn",
    "emoji": "learn",
    "onnxscript": "learn",
    "torch": "learn",
    "gensim": "recipe",
    "transformers": "recipe",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (running, alerting, reading, archive, feeds, classify, training, upkeep, research):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"news-monitor {version('news-monitor')}")
        raise typer.Exit


@app.callback()
def _top(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Watch Arabic news feeds, label each headline's emotion, and alert when news turns dark."""


def _progress_bar(steps: Iterable[Any], description: str, total: int | None) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(steps, description, total, console=Console(stderr=True))


def main() -> None:
    use_one_thread_for_matrices()
    if sys.argv[1:2] == ["run"]:
        prepare_to_run()
    if sys.stderr.isatty():
        progress.display.set(_progress_bar)
    # Commands make few reference cycles, and frequent searches for them take a tenth of the time.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="news-monitor")
    except MonitorError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except ModuleNotFoundError as error:
        if extra := EXTRA_OF_MODULE.get(str(error.name).partition(".")[0]):
            sys.exit(
                f"error: this needs the `{extra}` extra; in a checkout: pip install '.[{extra}]'"
            )
        raise
    finally:
        # Freezing saves the collector from searching every imported module once more at exit.
        gc.freeze()
