"""The places that the config says to send to, each reached through its channel."""

from dataclasses import dataclass
from importlib import import_module
from traceback import format_tb

import httpx
import structlog

from monitor.config import Config, Webhook
from monitor.config.sections import EMAIL_DESTINATION
from monitor.core.errors import DeliveryError
from monitor.core.happening import Happening
from monitor.notify.channels import apprise
from monitor.notify.parcel import Parcel, ReportPages
from monitor.wording.speaker import Speaker

log = structlog.get_logger()


def verify_address(webhook: Webhook) -> bool:
    """Whether its address is set. Raises ConfigError if that cannot be used. Sends nothing."""
    if webhook.address() is None:
        return False
    if webhook.kind == "apprise":
        apprise.verify(webhook)
    return True


@dataclass(frozen=True)
class Destinations:
    config: Config
    client: httpx.AsyncClient
    report_pages: ReportPages

    def without_address(self) -> set[str]:
        """The webhooks whose URL this process was not given."""
        config = self.config
        return {hook.name for hook in config.webhooks} - {h.name for h in config.routed_to(None)}

    async def send(self, name: str, happening: Happening) -> None:
        config = self.config
        if hook := next((hook for hook in config.webhooks if hook.name == name), None):
            await self._send(
                hook.kind,
                hook,
                Speaker(hook.language or config.language, config.timezone),
                happening,
            )
        elif name == EMAIL_DESTINATION and config.email:
            await self._send(
                "email", config.email, Speaker(config.language, config.timezone), happening
            )
        else:
            raise DeliveryError("this destination is no longer in the config", permanent=True)

    async def _send(self, kind: str, settings: object, say: Speaker, happening: Happening) -> None:
        parcel = Parcel(happening, say, self.config.public_url, self.client, self.report_pages)
        try:
            # A channel is imported when it is first used, so that the others cost no memory.
            await import_module(f"monitor.notify.channels.{kind}").send(settings, parcel)
        except DeliveryError:
            raise
        except Exception as error:
            # The error's own text is left out, because it may quote a secret.
            log.error("internal error", where="".join(format_tb(error.__traceback__)))
            cause = f"sending it caused an internal error ({type(error).__name__})"
            raise DeliveryError(cause, permanent=True) from None
