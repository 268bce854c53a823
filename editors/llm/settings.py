"""Where the LLM editor sends its requests, and which key may go there."""

import os
import re
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...engine import limits
from ...engine.errors import BadInput, suggest
from ...engine.text import quoted
from ...engine.validation import argument, convert, unboxed

SET_UP = (
    "No LLM is set up. Pass --base-url (a URL, or openai, ollama…) and --model,\n"
    "or put base_url and model under [llm] in the settings file."
)


class LlmSettings(Struct, frozen=True, forbid_unknown_fields=True):
    base_url: str = ""
    """A URL, or a provider's short name."""
    model: str = ""
    api_key_env: str = ""
    restarts: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] = 4
    concurrency: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] = 16
    deadline: Annotated[float, Meta(gt=0, le=86_400)] = 180.0
    """Seconds per call."""
    token_cap: Annotated[int, Meta(ge=1)] | None = None
    reply_tokens: Annotated[int, Meta(ge=1)] | None = None
    thinking: bool = False


def checked_settings(given: LlmSettings | None) -> LlmSettings:
    """Its constructor checks no types, and a session records some of these."""
    if given is None:
        return LlmSettings()
    fields = asdict(argument("llm", given, LlmSettings))
    return convert({name: unboxed(value) for name, value in fields.items()}, LlmSettings, "llm")


class Provider(NamedTuple):
    url: str
    key_variable: str = ""
    token_field: str = "max_tokens"
    formats: tuple[str, ...] = ("json_schema", "json_object")
    """The response formats to try, best first."""
    no_thinking: dict[str, Any] | None = None
    thinking: dict[str, Any] | None = None


_NO_EFFORT = {"reasoning_effort": "none"}
PROVIDERS = {
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        formats=("json_object",),
        no_thinking={"thinking": {"type": "disabled"}},
    ),
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "max_completion_tokens",
        no_thinking=_NO_EFFORT,
        thinking={"reasoning_effort": "medium"},
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        no_thinking={"reasoning": {"effort": "none"}},
        thinking={"reasoning": {"effort": "medium"}},
    ),
    "ollama": Provider("http://localhost:11434/v1", no_thinking=_NO_EFFORT),
    "vllm": Provider("http://localhost:8000/v1", no_thinking=_NO_EFFORT),
    "lmstudio": Provider("http://localhost:1234/v1", formats=("json_schema",)),
    "llama-server": Provider("http://127.0.0.1:8080/v1", formats=("json_schema",)),
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    provider: Provider
    key_variable: str
    key: str = field(repr=False)

    def scrub(self, text: str) -> str:
        """`text` without the key, or a piece of it that a server echoed."""
        if len(self.key) < 8:  # a placeholder, such as "ollama": mind the words around it
            word = rf"(?<![\w\"]){re.escape(self.key)}(?![\w\"])"
            return re.sub(word, "[key]", text) if len(self.key) > 3 else text
        text = text.replace(self.key, "[key]")
        return re.sub(rf"{re.escape(self.key[:8])}[\w*.-]*", "[key]", text)


def _origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        raise BadInput("the base URL has a bad host or port.") from None
    if parts.username or parts.password or parts.query or parts.fragment:
        raise BadInput("the base URL must not hold a password or a query. Use --api-key-env.")
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[^!-~]", url):
        hint = suggest(url, PROVIDERS)
        raise BadInput(f"the base URL {quoted(url)} is not an http(s) URL or a provider. {hint}")
    return parts.scheme, parts.hostname, port


def resolve(settings: LlmSettings) -> Endpoint:
    """The endpoint, with the one key that was given for it."""
    paired = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    given = settings.base_url.strip() or paired
    if not given and os.environ.get("OPENAI_API_KEY"):
        given = "openai"
    if not given or not settings.model:
        raise BadInput(SET_UP)
    names = {name.replace("-", ""): provider for name, provider in PROVIDERS.items()}
    named = names.get(re.sub(r"[ _-]", "", given.lower()))
    url = named.url if named else given.rstrip("/")
    origin = _origin(url)
    known = [provider for provider in PROVIDERS.values() if _origin(provider.url) == origin]
    provider = known[0] if known else Provider(url, no_thinking=_NO_EFFORT)

    # OPENAI_API_KEY belongs to OPENAI_BASE_URL when that is set, and to OpenAI otherwise.
    variable = settings.api_key_env or provider.key_variable
    openai_home = url == paired if paired else provider is PROVIDERS["openai"]
    if not settings.api_key_env and url == paired and os.environ.get("OPENAI_API_KEY"):
        variable = "OPENAI_API_KEY"
    if variable == "OPENAI_API_KEY" and not openai_home:
        raise BadInput(
            f"OPENAI_API_KEY goes only to {'OPENAI_BASE_URL' if paired else 'OpenAI'}. Put the key "
            f"for {url} in another variable, and name that with --api-key-env."
        )
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        # A key passed here by mistake must not be repeated.
        name = (
            variable if re.fullmatch(r"[A-Z][A-Z0-9_]*", variable) else "--api-key-env's variable"
        )
        raise BadInput(f"{name} is not set. Put the key for {url} in that environment variable.")
    if re.search(r"[^!-~]", key):
        raise BadInput(f"the key in {variable} has spaces or other characters that no key has.")
    return Endpoint(url, provider, variable, key)
