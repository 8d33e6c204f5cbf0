"""What happened, as data for another program. docs/channels.md describes the bodies."""

from monitor.config import Webhook
from monitor.core.happening import id_of
from monitor.core.report import Report
from monitor.notify.parcel import Parcel
from monitor.notify.webhook import post
from monitor.wording.digest import report_url

EVENT_HEADER = "X-News-Monitor-Event"

_LEFT_OUT_OF_A_REPORT = {"detail", "history", "alerts", "more_alerts"}


async def send(webhook: Webhook, parcel: Parcel) -> None:
    happening = parcel.happening
    if isinstance(happening, Report):
        body = happening.model_dump(mode="json", exclude=_LEFT_OUT_OF_A_REPORT)
        body |= {"id": id_of(happening), "url": report_url(happening, parcel.public_url)}
    else:
        body = happening.model_dump(mode="json")
    await post(parcel.client, webhook, body, {EVENT_HEADER: body["id"]})
