"""An event as people are told of it."""

from datetime import datetime

from monitor.core.emotions import Emotion
from monitor.core.frozen import Frozen


class Event(Frozen):
    """One happening, as far as the headlines of some scope and time show it."""

    event: str | None
    """None if its headlines were still waiting to be grouped."""
    lead: int
    """The id of the headline that names it. Events can merge, so links use this id."""
    title: str
    url: str | None
    outlet: str
    """The outlet of the lead headline."""
    headlines: int
    outlets: list[str]
    """In the order in which they first reported it."""
    emotions: dict[Emotion, float]
    """Its stories by emotion, the commonest first."""
    gravity: float | None
    """The gravity of its gravest headline."""
    first: datetime
    """When the first of these headlines was published."""

    @property
    def emotion(self) -> Emotion | None:
        """None if none of its headlines is in Arabic."""
        return next(iter(self.emotions), None)
