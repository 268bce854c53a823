"""Speak Ollama's own API, because its OpenAI-compatible one cuts a long prompt in silence."""

import json
from typing import Any

from .options import reply_limit


def root(url: str) -> str | None:
    return url.removesuffix("/v1") + "/api" if url.endswith("/v1") else None


def lists_models(body: bytes) -> bool:
    """Whether this is Ollama's answer to /api/ps."""
    try:
        return isinstance(json.loads(body)["models"], list)
    except ValueError, LookupError, TypeError, RecursionError:
        return False


def request(model: str, prompt: str, fields: dict[str, Any], context: int) -> dict[str, Any]:
    options = {
        "num_ctx": context,
        "temperature": fields.get("temperature"),
        "num_predict": reply_limit(fields),
    }
    body: dict[str, Any] = {
        "model": model,
        "messages": [{"role": "user", "content": prompt}],
        "stream": False,
        "truncate": False,
        "shift": False,
        "options": {name: value for name, value in options.items() if value is not None},
    }
    if wanted := fields.get("response_format"):
        body["format"] = wanted["json_schema"]["schema"] if "json_schema" in wanted else "json"
    if "reasoning_effort" in fields:
        body["think"] = fields["reasoning_effort"] != "none"
    return body


def as_completion(answer: dict[str, Any]) -> dict[str, Any]:
    finish = answer.get("done_reason", "stop") if answer.get("done", True) else "error"
    return {
        "model": answer.get("model"),
        "choices": [{"message": answer["message"], "finish_reason": finish}],
        "usage": {
            "prompt_tokens": answer.get("prompt_eval_count"),
            "completion_tokens": answer.get("eval_count"),
        },
    }
