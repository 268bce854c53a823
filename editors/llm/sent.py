"""Read back from a saved exchange which settings its request really carried."""

from typing import Any, NamedTuple

from ..base import Exchange

NOT_SENT = "not sent"
"""The request left the setting out, so the server used its own default."""


class SentSettings(NamedTuple):
    temperature: str
    thinking: str
    has_reply_limit: bool


def sent_settings(exchange: Exchange) -> SentSettings:
    fields = exchange.options
    if not fields and "temperature" not in exchange.dropped:
        return SentSettings("0", "not recorded", True)  # format 1 kept no record of its requests
    temperature = fields.get("temperature")
    return SentSettings(
        f"{temperature:g}" if isinstance(temperature, int | float) else NOT_SENT,
        _thinking(fields),
        "max_tokens" in fields or "max_completion_tokens" in fields,
    )


def _thinking(fields: dict[str, Any]) -> str:
    """Describe the thinking switch, which each provider spells in a way of its own."""

    def inside(field: str, key: str) -> object:
        return value.get(key) if isinstance(value := fields.get(field), dict) else None

    switches = (
        fields.get("reasoning_effort"),
        inside("reasoning", "effort"),
        inside("thinking", "type"),
        inside("chat_template_kwargs", "enable_thinking"),
    )
    switch = next((value for value in switches if value is not None), None)
    if switch is None:
        return NOT_SENT
    return "off" if switch in ("none", "disabled", False) else "on"


def refused_in(exchange: Exchange) -> list[str]:
    """List the settings that were asked for and not sent, because the server had refused them."""
    sent = sent_settings(exchange)
    is_missing = {
        "temperature": sent.temperature == NOT_SENT,
        "thinking": sent.thinking == NOT_SENT,
    }
    return [name for name, missing in is_missing.items() if missing and name in exchange.dropped]
