"""Get one chat completion through the `openai` SDK, with a deadline and retries."""

import asyncio
import json
import secrets
from contextlib import suppress
from typing import Any

import openai

from ...engine import limits
from ...engine.errors import RepairError
from ...engine.text import one_line
from . import ollama
from .completion import Completion, read_completion
from .endpoint import Endpoint
from .faults import Fault, read_fault
from .options import Options, Sent, fields_of
from .settings import LlmSettings
from .tokens import estimate_tokens
from .transport import open_sdk, own_headers, proxy_variables, queue_at

BACK_OFF = (0.5, 1.0, 2.0, 4.0, 8.0)
"""The seconds before each retry, unless the server names its own wait."""
RATE_LIMIT_FACTOR = 4
"""A rate limit is usually per minute, so its waits are longer, and add up to just over one."""
MOST_TIMEOUTS = 3
LONGEST_WAIT = 120.0
MOST_BODY_BYTES = 8 * limits.INPUT_BYTES
CUT_SLACK = 4
"""A prompt that was cut is counted within this many tokens of a context's size, or of its half."""


class Client:
    def __init__(self, endpoint: Endpoint, settings: LlmSettings, options: Options) -> None:
        self._endpoint, self._model, self._options = endpoint, settings.model, options
        self._deadline, self._queue = settings.deadline, queue_at(endpoint.url)
        self._sdk, self._headers = open_sdk(endpoint), own_headers(endpoint)
        self._answered = False
        self._proven: Sent | None = None
        self._ollama: str | None = None
        self._longest_whole = 0
        self.context = 8_192
        """A context that fits every prompt so far. It only grows, as Ollama reloads on a change."""

    async def close(self) -> None:
        await self._sdk.close()

    async def look_for_ollama(self) -> None:
        if self._endpoint.provider.may_be_ollama and (root := ollama.root(self._endpoint.url)):
            with suppress(Exception):  # any other server has its own way of saying no
                async with asyncio.timeout(min(self._deadline, 5)):
                    extra: Any = {"headers": self._headers}
                    body = await self._sdk.get(f"{root}/ps", cast_to=bytes, options=extra)
                self._ollama = root if ollama.lists_models(body) else None

    async def complete(self, prompt: str) -> tuple[Completion, Sent]:
        waits, timeouts = iter(BACK_OFF), 0
        while self.context < estimate_tokens(prompt) + self._options.reply_tokens:
            self.context += 4_096
        while True:
            sent = self._options.to_send()
            outcome = await self._send(prompt, fields_of(sent))
            if isinstance(outcome, Completion):
                self._answered, self._proven = True, sent
                return outcome, sent
            if self._options.give_way(outcome, sent, self._model, proven=sent == self._proven):
                continue
            timeouts += outcome.status == 408
            wait = next(waits, None) if outcome.passing and timeouts < MOST_TIMEOUTS else None
            if wait is None or (outcome.retry_after or 0) > LONGEST_WAIT:
                cause = outcome.cause(self._model, self._endpoint.key_variable, self.context)
                raise RepairError(f"{self._endpoint.url} {cause} ({one_line(outcome.text, 240)}).")
            wait *= RATE_LIMIT_FACTOR if outcome.status == 429 else 1
            await asyncio.sleep(outcome.retry_after or wait)

    async def was_cut(self, prompt: str, answered: Completion) -> tuple[bool, int]:
        """Say whether the server cut the prompt, and how many tokens it cost to find out.

        A low token count may only mean that the server cached a part. The count of a cut prompt
        sits at a power of two, and stays there when the prompt gets a fresh beginning.
        """
        if self._ollama or answered.estimated or len(prompt) <= self._longest_whole:
            return False, 0
        count = answered.prompt_tokens
        edge = 1 << ((count + CUT_SLACK).bit_length() - 1)
        suspect = edge >= 256 and count <= edge + CUT_SLACK and count < estimate_tokens(prompt)
        if not suspect:
            self._longest_whole = len(prompt)
            return False, 0
        sent = self._options.to_send()
        limit = {name: 1 for name in sent if name.endswith("_tokens")}
        again = await self._send(f"{secrets.token_hex(64)}\n{prompt}", limit)
        if isinstance(again, Fault):
            return False, 0
        if not (cut := again.prompt_tokens <= count + CUT_SLACK):
            self._longest_whole = len(prompt)
        return cut, again.prompt_tokens + again.reply_tokens

    async def _send(self, prompt: str, fields: dict[str, Any]) -> Completion | Fault:
        native = self._ollama
        try:
            async with self._queue.one_call(self._deadline):
                if native:
                    request = ollama.request(self._model, prompt, fields, self.context)
                    extra: Any = {"headers": self._headers}
                    body = await self._sdk.post(
                        f"{native}/chat", cast_to=bytes, body=request, options=extra
                    )
                else:
                    body = await self._post(prompt, fields)
        except TimeoutError:
            return Fault(408, f"no answer within the --deadline of {self._deadline:g} s")
        except openai.APIStatusError as error:
            if native and error.status_code in (404, 405):  # a gateway passes on only a part
                self._ollama = None
                return await self._send(prompt, fields)
            return read_fault(error.status_code, error.body, error.response.headers, self._endpoint)
        except Exception as error:  # while streaming, the SDK lets its transport's errors through
            return self._broken(error.__cause__ or error)
        return self._read(prompt, body, native=bool(native))

    async def _post(self, prompt: str, fields: dict[str, Any]) -> bytes:
        body = bytearray()
        async with self._sdk.chat.completions.with_streaming_response.create(
            model=self._model,
            messages=[{"role": "user", "content": prompt}],
            extra_body=fields,
            extra_headers=self._headers,
        ) as response:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MOST_BODY_BYTES:
                    break
        return bytes(body)

    def _broken(self, reason: BaseException) -> Fault:
        text = self._endpoint.scrub(f"{type(reason).__name__}: {reason}")
        if text.startswith(("Connect", "Proxy")):
            # A server that has answered gets one more try, and a dead one stops the run at once.
            if not self._answered:
                url = self._endpoint.url
                proxies = " or ".join(proxy_variables(url))
                hint = f"Check it, and the proxy in {proxies}." if proxies else "Is it running?"
                raise RepairError(f"cannot reach {url} ({one_line(text)}). {hint}") from None
            self._answered = False
        return Fault(503, text)

    def _read(self, prompt: str, body: bytes, *, native: bool) -> Completion | Fault:
        """Read the body of a 200, which can also hold an error, a web page, or nothing."""
        if len(body) > MOST_BODY_BYTES:
            return Completion("…", "", "length", "", estimate_tokens(prompt), 0, True)
        try:
            document = json.loads(body)
            if error := document.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                return read_fault(code if isinstance(code, int) else 502, error, {}, self._endpoint)
            document = ollama.as_completion(document) if native else document
            return read_completion(document, prompt, self._endpoint)
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            kind = "a web page; check --base-url" if body.lstrip()[:1] == b"<" else "no completion"
            return Fault(502, f"the answer was {kind}")
