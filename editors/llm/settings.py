"""What a user may set for the LLM editor."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...engine import limits
from ...engine.validation import argument, convert, unboxed


class LlmSettings(Struct, frozen=True, forbid_unknown_fields=True):
    base_url: str = ""
    """A URL, or a provider's short name."""
    model: str = ""
    api_key_env: str = ""
    restarts: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] = 4
    concurrency: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] = 16
    deadline: Annotated[float, Meta(gt=0, le=86_400)] = 180.0
    """The seconds that one call may take."""
    token_cap: Annotated[int, Meta(ge=1)] | None = None
    reply_tokens: Annotated[int, Meta(ge=1)] | None = None
    thinking: bool | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    prompt: str = ""
    """The path of a template."""
    header_env: tuple[str, ...] | str = ()
    """Extra headers, each as "HEADER=VARIABLE", in a list or joined by commas.

    The environment variable holds the header's value.
    """


def checked_settings(given: LlmSettings | None) -> LlmSettings:
    """Check the types of settings made in Python, since a session records some of them."""
    if given is None:
        return LlmSettings()
    fields = asdict(argument("llm", given, LlmSettings))
    if isinstance(fields["prompt"], os.PathLike):
        fields["prompt"] = os.fspath(fields["prompt"])
    return convert({name: unboxed(value) for name, value in fields.items()}, LlmSettings, "llm")


def layered(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Put one layer of settings over another, by field name.

    A key or a header that was named for one endpoint does not follow to another.
    """
    moved = above.get("base_url", below["base_url"]) != below["base_url"]
    return {**below, **({"api_key_env": "", "header_env": ()} if moved else {}), **above}
