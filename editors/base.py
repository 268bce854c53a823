"""The interface between an editor and the repair loop."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Protocol, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..engine.model.patch import Patch
from .view import Candidate, Step, View


class Exchange(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One answered call to a model."""

    prompt: str
    reply: str
    model: str
    prompt_tokens: int
    reply_tokens: int
    estimated: bool = False
    """The server gave no token counts."""
    dropped: tuple[str, ...] = ()
    """Request options that this server has refused, or that did not suit its model."""
    options: dict[str, Any] = {}
    """The request's fields besides the model and the prompt. A schema is given by its kind."""
    reasoning: str = ""
    liberties: tuple[str, ...] = ()
    """What had to be overlooked to read the reply."""
    finish_reason: str = ""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class ModelSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What can change a reply, besides the endpoint and the model. None is left unsaid."""

    temperature: float | None = None
    thinking: bool | None = None
    reply_tokens: int | None = None
    template: str | None = None
    """The text of the user's prompt template."""

    def over(self, earlier: Self) -> Self:
        return replace(earlier, **{k: v for k, v in asdict(self).items() if v is not None})


USUAL_SETTINGS = ModelSettings(temperature=0.0, thinking=False)

AnyPatch: TypeAlias = Patch | str | Mapping[str, object]
"""A patch, its typed or JSON text, or its JSON as a dict."""


class Proposal(Struct, frozen=True):
    patch: AnyPatch | None = None
    """None if the editor failed to make one; `problem` then says why."""
    parent: int | None = None
    """The candidate to patch. The default is `view.current`."""
    memo: tuple[float, ...] = ()
    """Saved with the proposal, and handed back in its step."""
    problem: str = ""
    exchange: Exchange | None = None
    fatal: bool = False
    """Record the problem, then stop the run."""
    probe: bool = False
    """A step offers it only if it lowers the mismatch, and otherwise asks again."""


class Editor:
    """One restart of a search.

    The loop validates, evaluates and keeps the budget. To resume, it makes a new editor and tells
    it the saved steps, so keep state in `tell` and `follow`, and take all chance from `rng`.
    """

    budget: ClassVar[int] = 100
    restarts: ClassVar[int] = 1

    def ask(self, view: View, rng: Random) -> Proposal | AnyPatch | None:
        """The next patch, which may be in typed or JSON form, or None to stop."""
        raise NotImplementedError("an editor needs an ask(self, view, rng) method")

    def tell(self, step: Step) -> None:
        """What came of the last proposal."""

    def follow(self, candidate: Candidate) -> None:
        """Carry on from here: the editor is starting, or the operator made a decision."""


class TokenCapReached(Exception):
    pass


class Service(Protocol):
    """What answers for an editor whose proposals are slow and paid for."""

    endpoint: str
    model: str
    token_cap: int | None
    settings: ModelSettings

    def connect(
        self, past: Sequence[Exchange], token_cap: int | None, settings: ModelSettings
    ) -> AbstractAsyncContextManager[object]: ...

    async def ask(self, view: View, rng: Random, insist: bool) -> Proposal | None:
        """With `insist`, an operator is asking, so a restart that has given up tries again."""


@dataclass(frozen=True)
class EditorSpec:
    """How to run an editor. With a service, its restarts ask that, concurrently."""

    name: str
    make: Callable[[], Editor]
    budget: int
    restarts: int = 1
    service: Service | None = None
    built_in: bool = True
    """A user's editor has its patches checked for their types, and may hang."""
