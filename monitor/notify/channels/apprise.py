"""Teams, Telegram, Discord, Mattermost and the other services that Apprise reaches.

Apprise blocks, cannot be interrupted and logs parts of its addresses. Each use of it therefore
gets a process of its own, which can be killed and whose log is thrown away.
"""

import asyncio
import json
import pickle
import subprocess
import sys
from contextlib import suppress

import httpx

from monitor.config import Webhook
from monitor.core.errors import ConfigError, DeliveryError
from monitor.notify.parcel import Parcel
from monitor.notify.webhook import refusal

TIMEOUT_SECONDS = 20
# -P keeps files in the working folder from standing in for modules.
COMMAND = (sys.executable, "-P", "-m", "monitor.notify.apprise_process")


def verify(webhook: Webhook) -> None:
    """Raises ConfigError unless Apprise can use the address. Sends nothing."""
    errand = pickle.dumps((webhook.address(), None, 0))
    done = subprocess.run(COMMAND, input=errand, capture_output=True, check=False)
    if error := _error_in(done.stdout):
        raise ConfigError(f"webhook {webhook.name!r}: {error}")


async def send(webhook: Webhook, parcel: Parcel) -> None:
    try:
        errand = pickle.dumps((webhook.address(), parcel.message(), TIMEOUT_SECONDS))
        async with asyncio.timeout(TIMEOUT_SECONDS):
            output = await _run(errand)
    except TimeoutError:
        raise DeliveryError(f"no answer within {TIMEOUT_SECONDS} s") from None
    except (ConfigError, OSError) as cause:
        raise DeliveryError(str(cause)) from None
    if error := _error_in(output):
        raise error


async def _run(errand: bytes) -> bytes:
    # The process gets its own session, so that Ctrl-C does not cut an attempt short.
    process = await asyncio.create_subprocess_exec(
        *COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return (await process.communicate(errand))[0]
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _error_in(output: bytes) -> DeliveryError | None:
    try:
        failure = json.loads(output)
    except ValueError:
        return DeliveryError("the process that runs Apprise ended without an answer")
    if failure is None:
        return None
    if status := failure["status"]:
        answer = httpx.Response(status, headers={"Retry-After": failure["retry_after"]})
        return refusal(answer, failure["cause"])
    return DeliveryError(failure["cause"], permanent=failure["permanent"])
