"""The providers that have a short name, and how each is spoken to."""

from typing import Any, NamedTuple

_NO_EFFORT = {"reasoning_effort": "none"}
_SOME_EFFORT = {"reasoning_effort": "medium"}


class Provider(NamedTuple):
    url: str
    key_variable: str = ""
    token_field: str = "max_tokens"
    formats: tuple[str, ...] = ("json_schema", "json_object")
    """The response formats to try, best first."""
    no_thinking: dict[str, Any] | None = _NO_EFFORT
    """The request's fields that switch thinking off, or None if no model thinks unasked."""
    thinking: dict[str, Any] = _SOME_EFFORT
    """The fields that switch it on. They are always sent, since some models default to off."""
    thinking_budget: dict[str, Any] | None = None
    """Fields that older models need in place of `thinking`. They are tried first."""
    newer_url: str = ""
    """Where newer builds of a local server listen."""
    may_be_ollama: bool = False


UNKNOWN = Provider("", may_be_ollama=True)
AZURE = Provider("", "AZURE_OPENAI_API_KEY", "max_completion_tokens")
"""Azure has no URL here, because each customer has a host of their own."""
AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")

PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        formats=(),
        no_thinking=None,
        thinking={"thinking": {"type": "adaptive"}},
        thinking_budget={"thinking": {"type": "enabled", "budget_tokens": 2048}},
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        formats=("json_object",),
        no_thinking={"thinking": {"type": "disabled"}},
        thinking={"thinking": {"type": "enabled"}},
    ),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "openai": AZURE._replace(url="https://api.openai.com/v1", key_variable="OPENAI_API_KEY"),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        no_thinking={"reasoning": {"effort": "none"}},
        thinking={"reasoning": {"effort": "medium"}},
    ),
    "ollama": UNKNOWN._replace(url="http://localhost:11434/v1"),
    "vllm": Provider("http://localhost:8000/v1"),
    "lmstudio": Provider("http://localhost:1234/v1", formats=("json_schema",)),
    "llama-server": Provider(
        "http://127.0.0.1:8080/v1",
        formats=("json_schema",),
        no_thinking=_NO_EFFORT | {"chat_template_kwargs": {"enable_thinking": False}},
        thinking={"chat_template_kwargs": {"enable_thinking": True}},
        newer_url="http://127.0.0.1:9931/v1",
    ),
}
