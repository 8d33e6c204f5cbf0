"""Failures whose message is written for the operator. Commands print it without a traceback."""


class MonitorError(Exception):
    """The root of every expected failure."""


class ConfigError(MonitorError):
    """The config cannot be used."""


class FeedError(MonitorError):
    """A feed could not be fetched or read."""

    def __init__(self, cause: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class NotAFeedError(FeedError):
    """An address answers with something else, such as a web page."""


class InputError(MonitorError):
    """A file or an argument cannot be used."""


class ModelError(MonitorError):
    """A model cannot be loaded."""


class StoreError(MonitorError):
    """The database cannot be used, for now or at all."""


class DeliveryError(MonitorError):
    """A message was not delivered. The cause never holds the destination's address."""

    def __init__(
        self, cause: str, *, permanent: bool = False, retry_after_seconds: float | None = None
    ) -> None:
        super().__init__(cause)
        self.permanent = permanent
        self.retry_after_seconds = retry_after_seconds
