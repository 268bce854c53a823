"""The interface between an editor and the repair loop."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Protocol, Self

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
    """Whether the token counts are our estimate, because the server gave none."""
    dropped: tuple[str, ...] = ()
    """Request options that this server has refused, or that did not suit its model."""
    options: dict[str, Any] = {}
    """The request's fields besides the model and the prompt. A schema is stored by name only."""
    reasoning: str = ""
    liberties: tuple[str, ...] = ()
    """Each slip in the reply that we overlooked in order to read it, such as a missing quote."""
    finish_reason: str = ""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class ModelSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The settings that can change a model's reply. One that is None has not been set."""

    temperature: float | None = None
    thinking: bool | None = None
    reply_tokens: int | None = None
    template: str | None = None
    """The text of the user's prompt template."""

    def over(self, earlier: Self) -> Self:
        return replace(earlier, **{k: v for k, v in asdict(self).items() if v is not None})


USUAL_SETTINGS = ModelSettings(temperature=0.0, thinking=False)

type AnyPatch = Patch | str | Mapping[str, object]
"""A patch, its typed or JSON text, or its JSON as a dict."""


class Proposal(Struct, frozen=True):
    patch: AnyPatch | None = None
    """The patch. It is None if the editor failed to make one, and `problem` then says why."""
    parent: int | None = None
    """The candidate to patch. The default is `view.current`."""
    memo: tuple[float, ...] = ()
    """Numbers that are saved with the proposal, and handed back to the editor in its `Step`."""
    problem: str = ""
    exchange: Exchange | None = None
    fatal: bool = False
    """Whether the whole run must stop once this problem has been recorded."""
    probe: bool = False
    """Whether to offer this to an operator only if it proves better. If not, we ask again."""


class Editor:
    """The base class of every editor. Each restart of a search has an instance of its own.

    The repair loop validates patches, evaluates them and counts the budget. To resume a session, it
    makes a new instance and tells it the saved steps. So an editor should change its state only in
    `tell` and `follow`, and take all its random numbers from `rng`.
    """

    budget: ClassVar[int] = 100
    restarts: ClassVar[int] = 1

    def ask(self, view: View, rng: Random) -> Proposal | AnyPatch | None:
        """Return the next patch, or None to stop. The patch may be typed text, or JSON."""
        raise NotImplementedError("an editor needs an ask(self, view, rng) method")

    def tell(self, step: Step) -> None:
        """Learn what came of the last proposal: its candidate, or why it was refused."""

    def follow(self, candidate: Candidate) -> None:
        """Carry on from `candidate`. This is called at the start, and after each decision."""


class TokenCapReached(Exception):
    pass


class Service(Protocol):
    """A source of proposals that are slow and cost money, such as a language model."""

    endpoint: str
    model: str
    token_cap: int | None
    settings: ModelSettings

    def connect(
        self, past: Sequence[Exchange], token_cap: int | None, settings: ModelSettings
    ) -> AbstractAsyncContextManager[object]: ...

    async def ask(self, view: View, rng: Random, insist: bool) -> Proposal | None:
        """Return the next proposal, or None to stop.

        `insist` is true when an operator asks. A restart that had given up then tries again.
        """


@dataclass(frozen=True)
class EditorSpec:
    """How to run an editor. If it has a service, its restarts all ask that at the same time."""

    name: str
    make: Callable[[], Editor]
    budget: int
    restarts: int = 1
    service: Service | None = None
    built_in: bool = True
    """This is false for a user's editor, which we guard against wrong types and against hanging."""
