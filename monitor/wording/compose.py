"""From what happened to the message that tells of it."""

from monitor.core.happening import Happening
from monitor.core.notice import Notice
from monitor.core.report import Report
from monitor.wording.alert_message import alert_message
from monitor.wording.digest import digest_message
from monitor.wording.message import Message
from monitor.wording.speaker import Speaker


def compose(happening: Happening, say: Speaker, public_url: str | None) -> Message:
    if isinstance(happening, Notice):
        return alert_message(happening, say, public_url)
    if isinstance(happening, Report):
        return digest_message(happening, Speaker(say.language, happening.timezone), public_url)
    text = say.gettext("This is a test message from news-monitor. Alerts will arrive here.")
    return Message(text, text)
