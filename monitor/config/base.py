"""What every config section shares: strict keys, durations, paths and secrets."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from monitor.core.clock import parse_duration
from monitor.core.emotions import Emotion
from monitor.core.errors import ConfigError, InputError
from monitor.core.outlet import MAX_NAME_CHARACTERS
from monitor.net.links import is_web_address

SECRET_FORMS = ("", "_env", "_file")


@dataclass(frozen=True)
class Secret:
    """A value written in the config, or kept in an environment variable or a file.

    It is read only when needed, so that commands work for someone who cannot read it.
    """

    value: str | None = field(default=None, repr=False)
    env: str | None = None
    file: Path | None = None

    def reveal(self) -> str | None:
        """The secret, or None if it is not set."""
        if self.file:
            try:
                return self.file.read_text(encoding="utf-8-sig", errors="replace").strip() or None
            except OSError as error:
                raise ConfigError(f"cannot read {self.file}: {error.strerror}") from None
        return (os.environ.get(self.env, "") if self.env else self.value or "").strip() or None


def beside_config(path: Path | str, info: ValidationInfo) -> Path:
    folder = Path(info.context["folder"] if info.context else ".")
    # os.path is used because Path.expanduser raises for a name such as ~reports.
    return folder / os.path.expanduser(os.path.expandvars(path))  # noqa: PTH111


def suggestion(name: str, known: list[str]) -> str:
    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"known: {', '.join(known) or 'none'}"


def require_known(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise InputError(f"there is no {what} {name!r}; {suggestion(name, known)}")


def _web_address(url: str) -> str:
    if not is_web_address(url):
        raise ValueError("must be an address that starts with http:// or https://")
    return url


def _longer_than_zero(duration: timedelta) -> timedelta:
    if not duration:
        raise ValueError("must be longer than zero")
    return duration


def _zone(name: object) -> ZoneInfo:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(str(name))
    known = {zone.lower(): zone for zone in available_timezones()}
    if same := known.get(str(name).strip().lower()):
        return ZoneInfo(same)
    raise ValueError(f'there is no zone {name!r}; write a region and a city, such as "Asia/Riyadh"')


Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Duration = Annotated[timedelta, BeforeValidator(parse_duration)]
PositiveDuration = Annotated[Duration, AfterValidator(_longer_than_zero)]
PathBesideConfig = Annotated[Path, AfterValidator(beside_config)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS)]
Emotions = Annotated[
    tuple[Annotated[Emotion, AnyCase], ...],
    Field(min_length=1),
    AfterValidator(lambda emotions: tuple(sorted(set(emotions)))),
]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, str_strip_whitespace=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    @classmethod
    def secret_names(cls) -> list[str]:
        return [name for name, spec in cls.model_fields.items() if spec.annotation is Secret]

    @classmethod
    def known_keys(cls) -> list[str]:
        """Every key that may be written in this section."""
        secrets = cls.secret_names()
        return [
            name + form
            for name in cls.model_fields
            for form in (SECRET_FORMS if name in secrets else ("",))
        ]

    @model_validator(mode="before")
    @classmethod
    def _check_keys_and_gather_secrets(cls, written: Any, info: ValidationInfo) -> Any:
        if not isinstance(written, dict):
            return written
        for key in written:
            if key not in cls.known_keys():
                raise ValueError(f"unknown key {key!r}; {suggestion(key, cls.known_keys())}")
        values = dict(written)
        for name in cls.secret_names():
            value, env, file = given = [values.pop(name + form, None) for form in SECRET_FORMS]
            if given.count(None) < len(given) - 1:
                raise ValueError(f"set only one of {name}, {name}_env and {name}_file")
            if not all(part is None or isinstance(part, str) for part in given):
                raise ValueError(f"{name} must be text in quotes")
            if env is not None and not env.isidentifier():
                raise ValueError(f"{name}_env takes the name of a variable, not its value")
            if file is not None and is_web_address(file):
                raise ValueError(f"{name}_file takes the path of a file, not its content")
            values[name] = Secret(value, env, beside_config(file, info) if file else None)
        return values
