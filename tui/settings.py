"""The user's settings: flags over the environment over the settings file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from ..editors.llm.settings import LlmSettings, layered
from ..engine.errors import BadInput
from ..engine.text import read_text
from ..engine.validation import convert, explain, parse_toml
from .keys import check_keys

PREFIX = "REPAIR_CONSOLE_"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = "operator"
    theme: Literal["dark", "light"] = "dark"
    pace: Annotated[float, Meta(ge=0.1, le=100)] = 5.0
    """Proposals per second while an editor is watched."""
    keys: dict[str, str] = {}
    llm: LlmSettings = LlmSettings()


def settings_path() -> Path:
    return platformdirs.user_config_path("repair-console", appauthor=False) / "settings.toml"


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    """Read the settings. `flags` holds LLM settings by field name, with None where not given."""
    path = settings_path()
    text = read_text(path) if path.is_file() else ""
    try:
        raw = parse_toml(text)
        convert(raw.get("llm", {}), LlmSettings, "llm")
        if isinstance(raw.get("theme"), str):
            raw["theme"] = raw["theme"].strip().lower()
        settings = convert(raw, Settings)
        keys = check_keys(settings.keys)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None

    fields = LlmSettings.__struct_fields__
    environment = {field: os.environ.get(PREFIX + field.upper()) or None for field in fields}
    llm = msgspec.structs.asdict(settings.llm)
    if llm["prompt"]:
        llm["prompt"] = str(path.parent / os.path.expanduser(llm["prompt"]))  # noqa: PTH111 (never raises)
    for layer in (environment, flags or {}):
        given = {field: layer[field] for field in fields if layer.get(field) is not None}
        llm = layered(llm, given)
    try:
        merged = msgspec.convert(llm, LlmSettings, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"the LLM setting {explain(error)}") from None
    return msgspec.structs.replace(settings, llm=merged, keys=keys)
