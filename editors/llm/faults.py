"""Tell an endpoint's passing faults from those that must stop the run."""

import re
from typing import NamedTuple

_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credit)")
_TOO_LONG = re.compile(r"context[_ ](size|length|window)")


class Fault(NamedTuple):
    """An error from the server, with the key already taken out of its text."""

    status: int
    text: str
    param: str = ""
    retry_after: float | None = None

    @property
    def no_credit(self) -> bool:
        waiting = self.retry_after is not None  # OpenRouter's 402 with Retry-After is only a wait
        return bool(_NO_CREDIT.search(self.text.lower())) or (self.status == 402 and not waiting)

    @property
    def passing(self) -> bool:
        if self.status == 402:
            return self.retry_after is not None
        return not self.no_credit and (self.status in (408, 409, 429) or self.status >= 500)

    def names(self, *words: str) -> bool:
        """Whether the server refused the request over one of these options."""
        text = self.param or self.text.lower()
        return (
            self.status in (400, 422)
            and not _TOO_LONG.search(self.text.lower())
            and any(word in text for word in words)
        )

    def cause(self, model: str, key_variable: str) -> str:
        text = self.text.lower()
        if self.no_credit:
            return "has no credit left for this account"
        if self.status in (401, 403):
            if key_variable:
                return f"refused the key in {key_variable}"
            return "wants a key; name its variable with --api-key-env"
        if _TOO_LONG.search(text):
            return "has too small a context for the prompt; raise it to 8,192 tokens"
        if self.status == 404 or re.search(r"model.*(not|invalid)|(invalid|unknown).*model", text):
            return f"does not know the model {model}; check --model and --base-url"
        if 300 <= self.status < 400:
            return "redirects elsewhere, which is not followed; pass the final URL as --base-url"
        return "keeps failing" if self.passing else "refused the request"
