"""The LLM editor: each step sends the report and gets one patch."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from random import Random

from ...engine.errors import PatchError
from ..base import Editor, EditorSpec, Exchange, Proposal, TokenCapReached
from ..view import View
from .prompt import MOST_REGIONS, build_prompt
from .reply import read_reply
from .settings import LlmSettings, resolve

BUDGET = 100
PATIENCE = 4
"""A restart ends after this many refusals or repeats in a row."""


def llm_editor(settings: LlmSettings) -> EditorSpec:
    return EditorSpec("llm", Editor, BUDGET, settings.restarts, _Model(settings))


def _stuck(view: View) -> bool:
    """Whether the model's last steps brought no table that it had not seen."""
    own = (step for step in reversed(view.history) if step.who == "llm")
    steps = list(islice(own, 10 * PATIENCE))
    tables = [step.candidate and step.candidate.table.tobytes() for step in steps]
    return len(steps) >= PATIENCE and all(
        step.parent.id == view.current.id and (table is None or table in tables[index + 1 :])
        for index, (step, table) in enumerate(zip(steps[:PATIENCE], tables, strict=False))
    )


def _first_look(view: View, rng: Random) -> int:
    rows, listed = view.current.report.rows, view.current.report.worst_first[:MOST_REGIONS]
    return rng.choice([region for region in listed if not rows[region].too_few] or listed)


class _Model:
    """Shared by the restarts: the connection, the limit on concurrent calls, the token count."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._endpoint = resolve(settings)
        self.endpoint = self._endpoint.url
        self.model = settings.model
        self.token_cap = settings.token_cap

    @asynccontextmanager
    async def connect(self, past: Sequence[Exchange], token_cap: int | None) -> AsyncIterator[None]:
        from .client import Client

        self._client = Client(self._endpoint, self._settings, past[-1].dropped if past else ())
        self._cap = token_cap or float("inf")
        self._spent = sum(exchange.tokens for exchange in past)
        self._dearest = max((exchange.tokens for exchange in past), default=0)
        self._in_flight = 0
        self._landed = asyncio.Event()
        try:
            yield
        finally:
            await self._client.close()

    async def ask(self, view: View, rng: Random, insist: bool) -> Proposal | None:
        if (not insist and _stuck(view)) or view.current.report.mismatch == 0:
            return None
        await self._wait_for_room()
        self._in_flight += 1
        try:
            prompt = build_prompt(view, _first_look(view, rng))
            exchange, content, finish_reason = await self._client.complete(prompt)
            self._spent += exchange.tokens
            self._dearest = max(self._dearest, exchange.tokens)
        finally:
            self._in_flight -= 1
            self._landed.set()
        # No tokenizer packs five characters of this prompt into a token.
        if exchange.prompt_tokens < len(prompt) / 5:
            problem = (
                f"the server read only {exchange.prompt_tokens} tokens, so it cut the prompt. "
                "Raise its context size to 8,192 tokens."
            )
            return Proposal(None, problem=problem, exchange=exchange, fatal=True)
        try:
            return Proposal(read_reply(content, finish_reason), exchange=exchange)
        except PatchError as error:
            return Proposal(None, problem=str(error), exchange=exchange)

    async def _wait_for_room(self) -> None:
        """Calls in flight count toward the cap, so that it is passed by one call at most."""
        while self._spent < self._cap:
            expected = self._in_flight * (self._dearest or 2 * self._client.reply_tokens)
            if self._in_flight < self._settings.concurrency and self._spent + expected < self._cap:
                return
            self._landed.clear()
            await self._landed.wait()
        raise TokenCapReached
