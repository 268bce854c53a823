"""Read a server's errors, and tell passing ones from those that must stop the run."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from .endpoint import Endpoint

_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credit)|credit balance is too low")
_TOO_LONG = re.compile(r"context[_ ](size|length|window)|prompt is too long")
_WITH_REPLY = re.compile(r"in the (completion|output)|output tokens|tokens'? is too large")
_BAD_KEY = re.compile(r"api[_ ]key[_ ](not valid|invalid|expired)|valid api key")
_BAD_MODEL = re.compile(
    r"model\b[^.,]{0,120}(not[_ ]found|not exist|is invalid)|(invalid|unknown|not a valid) model"
)
_UNSUPPORTED = re.compile(r"unsupportedparams|handle the requested parameters")


class Fault(NamedTuple):
    """An error from the server, with the key already taken out of its text."""

    status: int
    text: str
    param: str = ""
    retry_after: float | None = None

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.text.lower()))

    @property
    def no_credit(self) -> bool:
        waiting = self.retry_after is not None  # OpenRouter's 402 with Retry-After is only a wait
        return self._says(_NO_CREDIT) or (self.status == 402 and not waiting)

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed after a wait."""
        if self.status == 402:
            return self.retry_after is not None
        return not self.no_credit and (self.status in (408, 409, 429) or self.status >= 500)

    @property
    def no_room_for_limit(self) -> bool:
        """Whether the prompt may fit the context alone, but not with the longest reply allowed."""
        return self._says(_TOO_LONG) and self._says(_WITH_REPLY)

    @property
    def may_be_an_option(self) -> bool:
        """Whether an option may be at fault. Gateways also answer that with a 404 or a 500."""
        other = self.no_credit or any(map(self._says, (_TOO_LONG, _BAD_KEY, _BAD_MODEL)))
        return (self.status in (400, 422) and not other) or self._says(_UNSUPPORTED)

    def cause(self, model: str, key_variable: str, context: int) -> str:
        """Say what went wrong, to follow the server's URL. `context` tokens would be enough."""
        if self.no_credit:
            return "has no credit left for this account"
        if self.status in (401, 403) or self._says(_BAD_KEY):
            if key_variable:
                return f"refused the key in {key_variable}"
            return "wants a key; name its variable with --api-key-env"
        if self._says(_TOO_LONG):
            return f"has too small a context for the prompt; raise it to {context:,} tokens"
        if self.status == 404 or self._says(_BAD_MODEL):
            return f"does not know the model {model}; check --model and --base-url"
        if 300 <= self.status < 400:
            return "redirects elsewhere, which is not followed; pass the final URL as --base-url"
        return "keeps failing" if self.passing else "refused the request"


def read_fault(status: int, body: object, headers: Mapping[str, str], endpoint: Endpoint) -> Fault:
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    fields = body if isinstance(body, dict) else {"message": body}
    more = fields.get("metadata")
    upstream = more.get("raw") if isinstance(more, dict) else None  # OpenRouter
    parts = [fields.get("message"), upstream, fields.get("type"), fields.get("code")]
    text = ", ".join(str(part) for part in parts if part not in (None, "", "None"))
    return Fault(
        status,
        endpoint.scrub(f"{status}: {text or body or 'no message'}")[:4000],
        str(fields.get("param") or ""),
        _wait_asked_for(headers, fields),
    )


def _wait_asked_for(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    """Give the seconds that the server asks us to wait, or None if it asks for no wait.

    Gemini says so in the body, as `{"details": [{"retryDelay": "26s"}]}`. Azure uses a header in
    milliseconds. The standard header holds either seconds or a date.
    """
    details = error["details"] if isinstance(error.get("details"), list) else []
    delays = [str(item.get("retryDelay")) for item in details if isinstance(item, dict)]
    standard = headers.get("retry-after")
    waits = [(delay.removesuffix("s"), 1.0) for delay in delays]
    for text, unit in (*waits, (headers.get("retry-after-ms"), 0.001), (standard, 1.0)):
        if text and re.fullmatch(r"\d+(\.\d+)?", text.strip()):
            return float(text) * unit
    if standard is None:
        return None
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(standard).timestamp() - time.time(), 0)
    return 0
