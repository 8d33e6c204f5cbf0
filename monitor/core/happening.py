"""What a destination can be told of. The outbox holds these as JSON, in no language yet."""

from typing import Annotated, Literal
from uuid import NAMESPACE_URL, uuid4, uuid5

from pydantic import BaseModel, Field, TypeAdapter

from monitor.core.notice import Notice
from monitor.core.report import Report


class Trial(BaseModel, frozen=True):
    """The test that `check --notify` sends."""

    type: Literal["test"] = "test"
    id: str = Field(default_factory=lambda: str(uuid4()))


Happening = Notice | Report | Trial

HAPPENINGS: TypeAdapter[Happening] = TypeAdapter(Annotated[Happening, Field(discriminator="type")])


def id_of(happening: Happening) -> str:
    """An id that is the same on every attempt to send, so that a receiver can drop a repeat."""
    if isinstance(happening, Report):
        return str(uuid5(NAMESPACE_URL, f"report/{happening.days.name}/{happening.generated}"))
    return happening.id
