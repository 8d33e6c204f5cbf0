"""Long work reports its steps here, and a command decides how they are shown."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Step = TypeVar("Step")
Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

display: ContextVar[Display] = ContextVar("display", default=lambda steps, *_: steps)


def track(steps: Iterable[Step], description: str, total: int | None = None) -> Iterable[Step]:
    return display.get()(steps, description, total)
