"""Where the LLM editor sends its requests, and which key and headers may go there."""

import os
import re
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...engine.errors import BadInput, suggest
from ...engine.text import quoted
from .headers import read_headers, variables_by_header
from .providers import AZURE, AZURE_HOSTS, PROVIDERS, UNKNOWN, Provider
from .settings import LlmSettings

SET_UP = (
    "No LLM is set up. Pass --base-url (a URL, or openai, ollama…) and --model,\n"
    "or put base_url and model under [llm] in the settings file."
)


@dataclass(frozen=True)
class Endpoint:
    url: str
    provider: Provider
    key_variable: str
    key: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    """The user's own headers, whose values are as secret as the key."""

    def scrub(self, text: str) -> str:
        """Remove from `text` the key, any piece of it, and any header that a server echoed."""
        for value in self.headers.values():
            secret = re.sub(r"(?i)^(bearer|basic) +", "", value)
            if len(secret) >= 8:  # a shorter value is no secret, and could be a word of a patch
                text = text.replace(secret, "[header]")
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
        hint = suggest(url, [*PROVIDERS, "azure"])
        raise BadInput(f"the base URL {quoted(url)} is not an http(s) URL or a provider. {hint}")
    return parts.scheme, parts.hostname, port


def _listening(url: str) -> bool:
    try:
        with socket.create_connection(_origin(url)[1:], timeout=0.2):
            return True
    except OSError:
        return False


def _azure(given: str) -> tuple[str, Provider]:
    """Find an Azure endpoint. Anyone can have one, so the key goes only to the user's own."""
    home = os.environ.get("AZURE_OPENAI_ENDPOINT", "").strip()
    if not (url := given or home):
        raise BadInput("azure needs AZURE_OPENAI_ENDPOINT, or your resource's URL as --base-url.")
    foreign = home and _origin(home) != _origin(url)
    url = re.sub(r"(/openai(/v1)?)?/*$", "", url, count=1) + "/openai/v1"
    return url, AZURE._replace(key_variable="") if foreign else AZURE


def _locate(given: str) -> tuple[str, Provider]:
    name = re.sub(r"[ _-]", "", given.lower())
    if name == "azure":
        return _azure("")
    for short, provider in PROVIDERS.items():
        if name == short.replace("-", ""):
            newer = provider.newer_url and _listening(provider.newer_url)
            return provider.newer_url if newer else provider.url, provider
    url = given.rstrip("/")
    origin = _origin(url)
    if origin[0] == "https" and origin[1].endswith(AZURE_HOSTS) and "/deployments/" not in url:
        return _azure(url)
    for provider in PROVIDERS.values():
        if origin in map(_origin, filter(None, (provider.url, provider.newer_url))):
            return url, provider
    return url, UNKNOWN


def resolve(settings: LlmSettings) -> Endpoint:
    """Find the endpoint, with the key and the headers that were given for it."""
    paired = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    given = settings.base_url.strip() or paired
    if not given and os.environ.get("OPENAI_API_KEY"):
        given = "openai"
    if not given or not settings.model:
        raise BadInput(SET_UP)
    url, provider = _locate(given)

    # OPENAI_API_KEY belongs to OPENAI_BASE_URL when that is set, and to OpenAI otherwise.
    variable = settings.api_key_env or provider.key_variable
    openai_home = url == paired if paired else provider is PROVIDERS["openai"]
    if not settings.api_key_env and url == paired and os.environ.get("OPENAI_API_KEY"):
        variable = "OPENAI_API_KEY"
    header_variables = variables_by_header(settings.header_env)
    if "OPENAI_API_KEY" in (variable, *header_variables.values()) and not openai_home:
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
    return Endpoint(url, provider, variable, key, read_headers(header_variables))
