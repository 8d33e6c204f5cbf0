"""One request to a secret address. Nothing here lets the address into an error."""

import asyncio
import hashlib
import hmac
import json
from collections.abc import Callable, Mapping
from typing import Any

import httpx

from monitor.config import Webhook
from monitor.core.errors import ConfigError, DeliveryError
from monitor.net import http
from monitor.net.http import cause_of, retry_after_seconds
from monitor.notify.answers import any_but_slacks_refusal, reason_in, refusal_in

TIMEOUT_SECONDS = 10
ANSWER_BYTES = 4_096
SIGNATURE_HEADER = "X-News-Monitor-Signature"

_WORTH_RETRYING = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)


def new_client() -> httpx.AsyncClient:
    return http.new_client({"Accept-Encoding": "identity"})


async def post(
    client: httpx.AsyncClient,
    webhook: Webhook,
    payload: Mapping[str, Any],
    more_headers: Mapping[str, str] | None = None,
    accepts: Callable[[str], bool] = any_but_slacks_refusal,
) -> None:
    """Post JSON, signed if the webhook has a key. `accepts` judges an answer that is not JSON."""
    try:
        url, key = webhook.address(), webhook.signing_key.reveal()
    except ConfigError as error:
        raise DeliveryError(str(error)) from None
    if url is None:
        raise DeliveryError("its URL is not set")
    body = json.dumps(payload, ensure_ascii=False).encode()
    headers = {"Content-Type": "application/json", **(more_headers or {})}
    if key:
        digest = hmac.new(key.encode(), body, hashlib.sha256).hexdigest()
        headers[SIGNATURE_HEADER] = f"sha256={digest}"
    elif webhook.signing_key.env or webhook.signing_key.file:
        raise DeliveryError("its signing key is not set")
    answer = await request(client, "POST", url, body, headers)
    if refused := refusal_in(answer, url, accepts):
        raise refused


async def request(
    client: httpx.AsyncClient,
    method: str,
    url: str,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> str:
    """The start of a successful answer. Raises DeliveryError."""
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            client.stream(method, url, content=body, headers=headers) as response,
        ):
            start = b""
            async for chunk in response.aiter_raw():
                if len(start := start + chunk) >= ANSWER_BYTES:
                    break
    except TimeoutError:
        raise DeliveryError(f"no answer within {TIMEOUT_SECONDS} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        raise DeliveryError(cause_of(error)) from None
    answer = start.decode(errors="replace").strip()
    if response.is_success:
        return answer
    raise refusal(response, reason_in(answer, url))


def refusal(response: httpx.Response, reason: str) -> DeliveryError:
    return DeliveryError(
        f"HTTP {response.status_code} {reason}".strip(),
        permanent=not response.is_server_error and response.status_code not in _WORTH_RETRYING,
        retry_after_seconds=retry_after_seconds(response),
    )
