"""Progress bars on standard error."""

from collections.abc import Iterable
from typing import TypeVar

from rich import progress
from rich.console import Console

Step = TypeVar("Step")


def track(steps: Iterable[Step], description: str, total: int | None = None) -> Iterable[Step]:
    """Yield `steps`, drawing a bar if standard error is a terminal."""
    console = Console(stderr=True)
    return progress.track(
        steps, description, total, console=console, disable=not console.is_terminal
    )
