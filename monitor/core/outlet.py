"""An outlet, which is the same under any spelling or letter case of its name."""

from dataclasses import dataclass

MAX_NAME_CHARACTERS = 100


@dataclass(frozen=True, slots=True)
class Outlet:
    id: int
    name: str
    """The config's spelling, or else the first one imported."""
    key_name: str
    """What its feeds and headlines are hashed under. It never changes, even if `name` does."""
