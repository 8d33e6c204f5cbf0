"""A recipe file."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    with_config,
)

from monitor.core.errors import InputError
from monitor.core.resources import MODELS
from monitor.learn.model import MAX_ROWS
from monitor.learn.network import Shape
from monitor.learn.training import Hyperparameters

Proportion = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Distillation:
    encoder: str
    encoder_epochs: PositiveInt
    texts: PositiveInt
    """How many unlabelled texts the teacher labels."""
    splices: NonNegativeInt
    """How many of them start as one headline and end as another. The rest are cut sentences."""


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Recipe:
    held_out: Proportion = 0.15
    negative_share: Proportion | None = None
    """The mix of news to calibrate for. Default: that of the held-out rows."""
    written_headlines: bool = False
    max_rows: PositiveInt = MAX_ROWS
    network: Shape = field(default_factory=Shape)
    schedule: Hyperparameters = field(default_factory=Hyperparameters)
    distillation: Distillation | None = None


def read_recipe(name: str) -> Recipe:
    """A recipe by its path, or a shipped one by its name."""
    path = Path(name) if Path(name).suffix else MODELS / f"{name}.toml"
    if not path.is_file():
        shipped = ", ".join(sorted(each.stem for each in MODELS.glob("*.toml")))
        raise InputError(f"there is no recipe {name}; give a file, or one of: {shipped}")
    try:
        return TypeAdapter(Recipe).validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise InputError(f"{path} is not TOML: {error}") from error
