"""Read a server's errors, and tell passing ones from those that must stop the run."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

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
        if self.status == 402:
            return self.retry_after is not None
        return not self.no_credit and (self.status in (408, 409, 429) or self.status >= 500)

    @property
    def no_room_for_limit(self) -> bool:
        """The prompt alone may fit the context, but not with the longest reply allowed."""
        return self._says(_TOO_LONG) and self._says(_WITH_REPLY)

    @property
    def may_be_an_option(self) -> bool:
        """Gateways also give 404 and 500 for an option that they cannot pass on."""
        other = self.no_credit or any(map(self._says, (_TOO_LONG, _BAD_KEY, _BAD_MODEL)))
        return (self.status in (400, 422) and not other) or self._says(_UNSUPPORTED)

    def cause(self, model: str, key_variable: str, context: int) -> str:
        """`context` is the tokens that would be enough."""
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
    try:
        wait = float(headers["retry-after"])
    except (KeyError, ValueError):
        wait = 0.0 if "retry-after" in headers else math.nan
    return Fault(
        status,
        endpoint.scrub(f"{status}: {text or body or 'no message'}")[:4000],
        str(fields.get("param") or ""),
        wait if wait >= 0 else None,
    )
