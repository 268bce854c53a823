"""One chat completion through the `openai` SDK, with a deadline, retries and no leaks."""

import asyncio
import json
import math
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import openai

from ...engine import limits
from ...engine.errors import RepairError
from ...engine.text import one_line
from ..base import Exchange
from .faults import Fault
from .reply import SCHEMA
from .settings import Endpoint, LlmSettings

BACK_OFF = (0.5, 1.0, 2.0, 4.0, 8.0)
"""Seconds before each retry, unless the server names its own wait."""
MOST_TIMEOUTS = 3
LONGEST_WAIT = 120.0
MOST_BODY_BYTES = 8 * limits.INPUT_BYTES

_FORMATS = {
    "json_schema": {
        "type": "json_schema",
        "json_schema": {"name": "patch", "strict": True, "schema": SCHEMA},
    },
    "json_object": {"type": "json_object"},
}
_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")


class Reply(NamedTuple):
    exchange: Exchange
    content: str
    finish_reason: str


def estimate_tokens(text: str) -> int:
    return len(text) * 2 // 5  # the prompt is dense with digits


class Client:
    def __init__(self, endpoint: Endpoint, settings: LlmSettings, dropped: Iterable[str]) -> None:
        self._endpoint, self._settings = endpoint, settings
        self._dropped = set(dropped)
        self._answered = False
        self.reply_tokens = settings.reply_tokens or (16_384 if settings.thinking else 4_096)
        key = endpoint.key or "none"
        # The SDK would add these from the environment, whichever server it is calling.
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = ["OpenAI-Organization", "OpenAI-Project"]
        if endpoint.key_variable == "OPENAI_API_KEY":
            names.clear()
        names += [line.partition(":")[0].strip() for line in custom if ":" in line]
        self._headers: dict[str, Any] = {
            name: f"Bearer {key}" if name.lower() == "authorization" else openai.omit
            for name in names
        }
        self._sdk = openai.AsyncOpenAI(
            base_url=endpoint.url,
            api_key=key,
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def close(self) -> None:
        await self._sdk.close()

    def _options(self) -> dict[str, tuple[dict[str, Any], tuple[str, ...]]]:
        """What is still worth sending: its fields, and the words of a refusal of it."""
        provider = self._endpoint.provider
        options: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
            "temperature": ({"temperature": 0}, ("temperature",))
        }
        for name in [name for name in provider.formats if name not in self._dropped][:1]:
            options[name] = ({"response_format": _FORMATS[name]}, ("response_format", "json"))
        fields = dict.fromkeys((provider.token_field, *_TOKEN_FIELDS))
        for name in [name for name in fields if name not in self._dropped][:1]:
            options[name] = ({name: self.reply_tokens}, (name,))
        if switch := provider.thinking if self._settings.thinking else provider.no_thinking:
            options["thinking"] = (switch, ("reasoning", "thinking"))
        return {name: option for name, option in options.items() if name not in self._dropped}

    async def complete(self, prompt: str) -> Reply:
        waits, timeouts = iter(BACK_OFF), 0
        while True:
            options = self._options()
            outcome = await self._send(prompt, [fields for fields, _ in options.values()])
            if isinstance(outcome, Reply):
                self._answered = True
                return outcome
            if refused := [name for name, (_, words) in options.items() if outcome.names(*words)]:
                self._dropped.add(refused[0])
                continue
            timeouts += outcome.status == 408
            wait = next(waits, None) if outcome.passing and timeouts < MOST_TIMEOUTS else None
            if wait is None or (outcome.retry_after or 0) > LONGEST_WAIT:
                cause = outcome.cause(self._settings.model, self._endpoint.key_variable)
                raise RepairError(f"{self._endpoint.url} {cause} ({one_line(outcome.text, 160)}).")
            await asyncio.sleep(outcome.retry_after or wait)

    async def _send(self, prompt: str, options: list[dict[str, Any]]) -> Reply | Fault:
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self._settings.deadline),
                self._sdk.chat.completions.with_streaming_response.create(
                    model=self._settings.model,
                    messages=[{"role": "user", "content": prompt}],
                    extra_body={key: value for fields in options for key, value in fields.items()},
                    extra_headers=self._headers,
                ) as response,
            ):
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_BODY_BYTES:
                        return self._reply(prompt, "", "length", {})
        except TimeoutError:
            return Fault(408, f"no answer within the --deadline of {self._settings.deadline:g} s")
        except openai.APIStatusError as error:
            return self._fault(error.status_code, error.body, error.response.headers)
        except Exception as error:  # while streaming, the SDK lets its transport's errors through
            return self._broken(error.__cause__ or error)
        return self._read(prompt, bytes(body))

    def _broken(self, reason: BaseException) -> Fault:
        text = self._endpoint.scrub(f"{type(reason).__name__}: {reason}")
        if text.startswith("Connect"):
            # A server that has answered gets one more try, and a dead one stops the run at once.
            if not self._answered:
                raise RepairError(
                    f"cannot reach {self._endpoint.url} ({one_line(text)}). Is the server running?"
                ) from None
            self._answered = False
        return Fault(503, text)

    def _fault(self, status: int, body: object, headers: Any) -> Fault:
        fields = body if isinstance(body, dict) else {"message": body}
        parts = [fields.get(key) for key in ("message", "type", "code")]
        text = ", ".join(str(part) for part in parts if part) or str(body or "no message")
        try:
            wait = float(headers["retry-after"])
        except (KeyError, ValueError):
            wait = 0.0 if "retry-after" in headers else math.nan
        return Fault(
            status,
            self._endpoint.scrub(f"{status}: {text}"),
            str(fields.get("param") or ""),
            wait if wait >= 0 else None,
        )

    def _read(self, prompt: str, body: bytes) -> Reply | Fault:
        """A 200 can hold an error, a web page, or nothing."""
        try:
            document = json.loads(body)
            if error := document.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                return self._fault(code if isinstance(code, int) else 502, error, {})
            choice = document["choices"][0]
            content = choice["message"].get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            return self._reply(prompt, content, str(choice.get("finish_reason")), document)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            kind = "a web page; check --base-url" if body.lstrip()[:1] == b"<" else "no completion"
            return Fault(502, f"the answer was {kind}")

    def _reply(self, prompt: str, content: str, finish: str, document: dict[str, Any]) -> Reply:
        content = self._endpoint.scrub(content.encode(errors="replace").decode())
        usage = document.get("usage") or {}
        counts = [usage.get("prompt_tokens"), usage.get("completion_tokens")]
        counted = all(isinstance(n, int) and 0 <= n < 2**31 for n in counts) and bool(counts[0])
        used: list[Any] = counts if counted else [estimate_tokens(t) for t in (prompt, content)]
        exchange = Exchange(
            prompt,
            content[: limits.INPUT_BYTES],
            one_line(self._endpoint.scrub(str(document.get("model") or self._settings.model))),
            used[0],
            used[1],
            not counted,
            tuple(sorted(self._dropped)),
        )
        return Reply(exchange, content, finish)
