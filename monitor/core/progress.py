"""Long work reports its steps here, and a command decides how they are shown."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

display: ContextVar[Display] = ContextVar("display", default=lambda steps, *_: steps)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    return display.get()(steps, description, total)
