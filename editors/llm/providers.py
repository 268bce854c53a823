"""The providers that have a short name, and how each is spoken to."""

from typing import Any, NamedTuple


class Provider(NamedTuple):
    url: str
    key_variable: str = ""
    token_field: str = "max_tokens"
    formats: tuple[str, ...] = ("json_schema", "json_object")
    """The response formats to try, best first."""
    no_thinking: dict[str, Any] | None = None
    thinking: dict[str, Any] | None = None
    newer_url: str = ""
    """Where newer builds of a local server listen."""
    may_be_ollama: bool = False


_NO_EFFORT = {"reasoning_effort": "none"}
_SOME_EFFORT = {"reasoning_effort": "medium"}

UNKNOWN = Provider("", no_thinking=_NO_EFFORT, may_be_ollama=True)
AZURE = Provider(
    "",
    "AZURE_OPENAI_API_KEY",
    "max_completion_tokens",
    no_thinking=_NO_EFFORT,
    thinking=_SOME_EFFORT,
)
"""Each customer has a host of their own."""
AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")

PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        formats=(),
        thinking={"thinking": {"type": "enabled", "budget_tokens": 2048}},
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        formats=("json_object",),
        no_thinking={"thinking": {"type": "disabled"}},
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        no_thinking=_NO_EFFORT,
        thinking=_SOME_EFFORT,
    ),
    "openai": AZURE._replace(url="https://api.openai.com/v1", key_variable="OPENAI_API_KEY"),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        no_thinking={"reasoning": {"effort": "none"}},
        thinking={"reasoning": {"effort": "medium"}},
    ),
    "ollama": UNKNOWN._replace(url="http://localhost:11434/v1"),
    "vllm": Provider("http://localhost:8000/v1", no_thinking=_NO_EFFORT),
    "lmstudio": Provider("http://localhost:1234/v1", formats=("json_schema",)),
    "llama-server": Provider(
        "http://127.0.0.1:8080/v1",
        formats=("json_schema",),
        no_thinking=_NO_EFFORT | {"chat_template_kwargs": {"enable_thinking": False}},
        newer_url="http://127.0.0.1:9931/v1",
    ),
}
