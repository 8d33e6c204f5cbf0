"""Options and argument types that several commands share."""

from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from monitor.core.clock import parse_duration
from monitor.core.errors import InputError

ConfigPath = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="PATH",
        help="Default: $NEWS_MONITOR_CONFIG, ./config.toml, else the built-in one.",
    ),
]


class TableFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def duration_of(option: str, text: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None
