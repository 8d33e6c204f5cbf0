"""What a channel is handed to send."""

from collections.abc import Callable
from dataclasses import dataclass

import httpx

from monitor.core.happening import Happening
from monitor.core.report import Report
from monitor.wording.compose import compose
from monitor.wording.i18n import Language
from monitor.wording.message import Message
from monitor.wording.speaker import Speaker

ReportPages = Callable[[Report, Language, str | None], tuple[str, str]]
"""Given a report, a language and the report's URL: its summary and its whole page, as HTML."""


@dataclass(frozen=True)
class Parcel:
    happening: Happening
    say: Speaker
    public_url: str | None
    client: httpx.AsyncClient
    report_pages: ReportPages

    def message(self) -> Message:
        return compose(self.happening, self.say, self.public_url)
