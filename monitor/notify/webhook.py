"""One request to a secret address. Nothing here lets the address into an error."""

import asyncio
import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from typing import Any

import httpx

from monitor.config import Webhook
from monitor.core.errors import ConfigError, DeliveryError
from monitor.net import http
from monitor.net.http import cause_of, retry_after_seconds

TIMEOUT_SECONDS = 10
SIGNATURE_HEADER = "X-News-Monitor-Signature"

_WORTH_RETRYING = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)
# Slack explains a refusal in a word such as channel_is_archived. Other bodies may echo the address.
_SLACK_REASON = re.compile(rb"[a-z]+(?:_[a-z]+){1,6}")


def new_client() -> httpx.AsyncClient:
    return http.new_client({"Accept-Encoding": "identity"})


async def post(
    client: httpx.AsyncClient,
    webhook: Webhook,
    payload: Mapping[str, Any],
    more_headers: Mapping[str, str] | None = None,
) -> bytes:
    """Post JSON, signed if the webhook has a key. Returns as `request` does."""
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
    return await request(client, "POST", url, body, headers)


async def request(
    client: httpx.AsyncClient,
    method: str,
    url: str,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> bytes:
    """The start of a successful answer. Raises DeliveryError."""
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            client.stream(method, url, content=body, headers=headers) as response,
        ):
            answer = (await anext(response.aiter_raw(), b"")).strip()
    except TimeoutError:
        raise DeliveryError(f"no answer within {TIMEOUT_SECONDS} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        raise DeliveryError(cause_of(error)) from None
    if response.is_success:
        return answer
    reason = f" {answer.decode()}" if _SLACK_REASON.fullmatch(answer) else ""
    raise DeliveryError(
        f"HTTP {response.status_code}{reason}",
        permanent=not response.is_server_error and response.status_code not in _WORTH_RETRYING,
        retry_after_seconds=retry_after_seconds(response),
    )
