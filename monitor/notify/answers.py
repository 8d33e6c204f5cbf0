"""What the text of a service's answer says. Nothing here lets the address into an error."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from monitor.core.errors import DeliveryError

# Slack explains a refusal in a word such as channel_is_archived. Other text may echo the address.
_REASON = re.compile(r"[a-z]+(?:_[a-z]+){1,6}|ratelimited")


def any_but_slacks_refusal(answer: str) -> bool:
    """A refusal in Slack's words shows that the address is Slack's, whatever its `kind` says."""
    return answer != "invalid_payload"


def refusal_in(
    answer: str, url: str, accepts: Callable[[str], bool] = any_but_slacks_refusal
) -> DeliveryError | None:
    """The refusal that came under a status of success. `accepts` judges text that is not JSON."""
    fields = _json_object(answer)
    if fields.get("ok", fields.get("success")) is not False and (fields or accepts(answer)):
        return None
    reason = reason_in(answer, url)
    return DeliveryError(
        f"refused: {reason}" if reason else "the answer does not say that it was accepted",
        permanent=reason not in ("ratelimited", "rate_limited"),
    )


def reason_in(answer: str, url: str) -> str:
    word = str(_json_object(answer).get("error", answer))
    return word if _REASON.fullmatch(word) and word not in url else ""


def _json_object(answer: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(answer), dict):
            return parsed
    return {}
