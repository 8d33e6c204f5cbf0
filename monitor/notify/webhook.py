"""One request to a secret address. Nothing here lets the address into an error."""

import asyncio
import hashlib
import hmac
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import httpx

from monitor.config import Webhook
from monitor.core.errors import ConfigError, DeliveryError
from monitor.net import http
from monitor.net.http import cause_of, retry_after_seconds

TIMEOUT_SECONDS = 10
ANSWER_BYTES = 4_096
SIGNATURE_HEADER = "X-News-Monitor-Signature"

_WORTH_RETRYING = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)
# Slack explains a refusal in a word such as channel_is_archived. Other text may echo the address.
_REASON = re.compile(r"[a-z]+(?:_[a-z]+){1,6}|ratelimited")


def new_client() -> httpx.AsyncClient:
    return http.new_client({"Accept-Encoding": "identity"})


async def post(
    client: httpx.AsyncClient,
    webhook: Webhook,
    payload: Mapping[str, Any],
    more_headers: Mapping[str, str] | None = None,
    accepts: Callable[[str], bool] = lambda _: True,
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
    fields = _json_object(answer)
    if fields.get("ok", fields.get("success")) is False or not (fields or accepts(answer)):
        reason = _reason(answer, url)
        raise DeliveryError(
            f"refused: {reason}" if reason else "the answer does not say that it was accepted",
            permanent=reason not in ("ratelimited", "rate_limited"),
        )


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
    raise refusal(response, _reason(answer, url))


def refusal(response: httpx.Response, reason: str) -> DeliveryError:
    return DeliveryError(
        f"HTTP {response.status_code} {reason}".strip(),
        permanent=not response.is_server_error and response.status_code not in _WORTH_RETRYING,
        retry_after_seconds=retry_after_seconds(response),
    )


def _reason(answer: str, url: str) -> str:
    word = str(_json_object(answer).get("error", answer))
    return word if _REASON.fullmatch(word) and word not in url else ""


def _json_object(answer: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(answer), dict):
            return parsed
    return {}
