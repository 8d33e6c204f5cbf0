"""Finding and reading the config file."""

import os
import re
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from monitor.config.sections import Config
from monitor.core.errors import ConfigError, MonitorError
from monitor.core.resources import DEFAULT_CONFIG
from monitor.text.decode import decode

PATH_VARIABLE = "NEWS_MONITOR_CONFIG"
LOCAL_CONFIG = Path("config.toml")
MAX_CONFIG_BYTES = 4 * 2**20

_TYPING_HINTS = {
    "،؛": "use a Latin comma (,) in place of the Arabic comma",
    "«»“”‘’": 'use straight quotation marks (")',
    "٠١٢٣٤٥٦٧٨٩": "write numbers in the digits 0 to 9",
    "\u00a0\u200e\u200f\u202a\u202b\u202c": "delete the invisible character there",
}


def find_config(path: Path | None) -> Path | None:
    """The file to read, or None for the built-in config."""
    if path:
        return path
    if named := os.environ.get(PATH_VARIABLE):
        return Path(named)
    return LOCAL_CONFIG if LOCAL_CONFIG.exists() else None


def load_config(path: Path | None = None) -> Config:
    """Paths in the file are relative to it; in the built-in config, to the working directory."""
    found = find_config(path)
    source = found or DEFAULT_CONFIG
    folder = found.absolute().parent if found else Path.cwd()
    try:
        with source.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
        if len(content) > MAX_CONFIG_BYTES:
            raise ConfigError("it is larger than 4 MiB")
        text = decode(content)
        return Config.model_validate(tomllib.loads(text), context={"folder": folder})
    except OSError as error:
        cause = str(error.strerror)
    except tomllib.TOMLDecodeError as error:
        cause = f"not valid TOML: {error}{_typing_hint(text, error)}"
    except RecursionError:
        cause = "not valid TOML: it is nested too deeply"
    except ValidationError as error:
        cause = _describe(error.errors()[0])
    except MonitorError as error:
        cause = str(error)
    raise ConfigError(f"{source}: {cause}")


def _typing_hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The cause, where an Arabic keyboard or a word processor put the sign that TOML stops at."""
    place = re.search(r"line (\d+), column (\d+)", str(error))
    sign = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return next(
        (f"; {hint}" for signs, hint in _TYPING_HINTS.items() if sign and sign in signs), ""
    )


def _describe(error: ErrorDetails) -> str:
    place = "".join(
        f" #{part + 1}" if isinstance(part, int) else f" {part}" for part in error["loc"]
    )
    message = {
        "too_short": "must not be empty",
        "missing": "is required",
        "tuple_type": "must be a list: values in [square brackets], sections as [[name]]",
        "model_type": "must be a section, written as [name]",
    }.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{place.strip()}: {message}" if place else message
