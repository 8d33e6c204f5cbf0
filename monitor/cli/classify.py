"""The `classify` command."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.opening import read_config
from monitor.cli.options import ConfigPath

commands = typer.Typer()


class LineFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


@commands.command(rich_help_panel="Model")
def classify(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="One headline a line, or a table with a title column. Default: standard input.",
            show_default=False,
        ),
    ] = None,
    output_format: Annotated[
        LineFormat, typer.Option("--format", help="jsonl has all seven probabilities.")
    ] = LineFormat.TEXT,
    explain: Annotated[
        bool, typer.Option("--explain", help="Mark the words that drove each label.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="A model file, or `social` for tweets. Default: the one that the daemon uses.",
        ),
    ] = None,
    irony: Annotated[bool, typer.Option("--irony", help="Say whether each is ironic.")] = False,
    config: ConfigPath = None,
) -> None:
    """Label headlines with the emotion they evoke. Lines that are not Arabic get no label."""
    from monitor.cli.line_input import text_batches
    from monitor.cli.line_output import (
        as_json,
        as_text,
        headline_records,
        post_records,
        print_records,
        with_irony,
    )
    from monitor.emotion.classifier import Classifier
    from monitor.emotion.irony import IronyDetector
    from monitor.emotion.social import SocialClassifier

    if model == "social":
        records_of = partial(post_records, SocialClassifier(), explain=explain)
    else:
        classifier = Classifier(model or read_config(config).model, threads=1)
        records_of = partial(headline_records, classifier, explain=explain)
    if irony:
        records_of = partial(with_irony, IronyDetector(), records_of)
    render = as_json if output_format is LineFormat.JSONL else as_text
    print_records(text_batches(file), records_of, render)
