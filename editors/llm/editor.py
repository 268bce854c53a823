"""The LLM editor: each step sends the report and gets one patch."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from random import Random

from ...engine import limits
from ...engine.errors import PatchError
from ...engine.text import one_line
from ..base import Editor, EditorSpec, Exchange, ModelSettings, Proposal, TokenCapReached
from ..view import View
from .completion import Completion, is_cut_off, split_reasoning
from .endpoint import resolve
from .evidence import LEAST_REGIONS
from .options import Options, Sent, fields_of, for_the_record, reply_limit
from .prompt import build_prompt
from .reply import read_reply
from .settings import LlmSettings
from .template import read_template
lazy from .client import Client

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
    if view.earnings:
        return rng.randrange(len(view.axes.markets))
    rows, listed = view.current.report.rows, view.current.report.worst_first[:LEAST_REGIONS]
    return rng.choice([region for region in listed if not rows[region].too_few] or listed)


class _Model:
    """What the restarts share: the connection, the limit on calls at once, and the token count."""

    def __init__(self, given: LlmSettings) -> None:
        self._given = given
        self._endpoint = resolve(given)
        self.endpoint = self._endpoint.url
        self.model = given.model
        self.token_cap = given.token_cap
        template = read_template(Path(given.prompt)) if given.prompt else None
        self.settings = ModelSettings(
            given.temperature, given.thinking, given.reply_tokens, template
        )

    @asynccontextmanager
    async def connect(
        self, past: Sequence[Exchange], token_cap: int | None, settings: ModelSettings
    ) -> AsyncIterator[None]:
        self._template = settings.template
        self._options = Options(self._endpoint.provider, settings, past[-1].dropped if past else ())
        self._client = Client(self._endpoint, self._given, self._options)
        self._cap = token_cap or float("inf")
        self._spent = sum(exchange.tokens for exchange in past)
        self._dearest = max((exchange.tokens for exchange in past), default=0)
        self._in_flight = 0
        self._landed = asyncio.Event()
        self._has_answered = any(not is_cut_off(exchange.finish_reason) for exchange in past)
        self._at_once = self._given.concurrency
        try:
            await self._client.look_for_ollama()
            yield
        finally:
            await self._client.close()

    async def ask(self, view: View, rng: Random, insist: bool) -> Proposal | None:
        perfect = not view.earnings and view.current.report.mismatch == 0
        if (not insist and _stuck(view)) or perfect:
            return None
        await self._wait_for_room()
        self._in_flight += 1
        try:
            prompt = build_prompt(view, _first_look(view, rng), self._template)
            completion, sent = await self._client.complete(prompt)
            cut, checking = await self._client.was_cut(prompt, completion)
            tokens = completion.prompt_tokens + completion.reply_tokens
            self._spent += tokens + checking
            self._dearest = max(self._dearest, tokens)
        finally:
            self._in_flight -= 1
            self._landed.set()
        patch = None
        liberties: tuple[str, ...] = ()
        problem, fatal = self._adapt(completion, sent)
        if cut:
            problem, fatal = (
                (
                    f"the server cut the prompt to {completion.prompt_tokens:,} tokens. "
                    f"Raise its context size to {self._client.context:,} tokens."
                ),
                True,
            )
        if fatal:
            self._at_once = 0
        try:
            if not problem:
                table, max_edits = view.current.table, view.rules.max_edits
                patch, liberties = read_reply(completion, table, view.axes, max_edits)
        except PatchError as error:
            problem = str(error)
        reasoning = completion.reasoning or split_reasoning(completion.content)[0]
        exchange = Exchange(
            prompt=prompt,
            reply=completion.content[: limits.INPUT_BYTES],
            model=one_line(completion.model or self.model),
            prompt_tokens=completion.prompt_tokens + checking,
            reply_tokens=completion.reply_tokens,
            estimated=completion.estimated,
            dropped=tuple(sorted(self._options.dropped)),
            options=for_the_record(sent),
            reasoning=reasoning[: limits.INPUT_BYTES],
            liberties=liberties,
            finish_reason=one_line(completion.finish_reason, 40),
        )
        return Proposal(patch, problem=problem, exchange=exchange, fatal=fatal)

    def _adapt(self, completion: Completion, sent: Sent) -> tuple[str, bool]:
        """If the model gave no answer, change the next request so that it can.

        A model that ran out of tokens while reasoning gets a higher limit. One that put its answer
        in its reasoning is no longer asked for a fixed format. Return the problem in words, and
        whether it must stop the run.
        """
        fields, options = fields_of(sent), self._options
        if completion.lost_in_reasoning:
            limit = reply_limit(fields)
            options.make_room_to_reason()
            if limit and limit < options.reply_tokens:
                self._at_once = self._at_once if self._has_answered else min(self._at_once, 1)
                room = f"The limit is now {options.reply_tokens:,} tokens."
                return f"the reply was cut off while reasoning. {room}", False
            if self._has_answered:
                return "the reply was cut off while reasoning. Reason more briefly.", False
            cure = "Raise --reply-tokens" if limit else "Raise the server's context size"
            spent = f"{limit or completion.reply_tokens:,} tokens"
            return f"the model was cut off after {spent}, still reasoning. {cure}.", True
        if completion.cut_off:
            return "", False
        self._at_once = self._at_once and self._given.concurrency
        if completion.answer.strip():
            self._has_answered = True
        elif completion.reasoning.strip() and "response_format" in fields:
            options.drop_formats()  # LM Studio holds the reasoning to it, and not the answer
            return "the reply held no answer outside its reasoning.", False
        return "", False

    async def _wait_for_room(self) -> None:
        """Wait until the cap on tokens has room for another call.

        Calls that are under way count toward the cap, so that it is passed by one call at most.
        """
        while self._spent < self._cap:
            expected = self._in_flight * (self._dearest or 2 * self._options.reply_tokens)
            if self._in_flight < self._at_once and self._spent + expected < self._cap:
                return
            self._landed.clear()
            await self._landed.wait()
        raise TokenCapReached
