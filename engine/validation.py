"""Turn parsed TOML and callers' arguments into typed values, with errors that name the key."""

import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
lazy import numpy as np

from .errors import BadInput, suggest
from .text import one_line, quoted

_WORDS = {
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a section",
    " | null": "",
    "got `float`": "got a decimal",
}
"""Plain words for the terms in msgspec's error messages."""


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML, trim its strings, and normalise its keys, so that `Last Day` is `last_day`."""
    try:
        document: dict[str, Any] = _normalised(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not valid TOML: {one_line(str(error))}.") from None
    return document


def _normalised(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\u00a0", " ").strip()
    if isinstance(value, list):
        return [_normalised(item) for item in value]
    if not isinstance(value, dict):
        return value
    section = {}
    for key, item in value.items():
        name = re.sub(r"[\s-]+", "_", key.strip().lower())
        if name in section:
            raise BadInput(f"the key {quoted(name)} is given twice.")
        section[name] = _normalised(item)
    return section


def convert[Shape: msgspec.Struct](raw: object, shape: type[Shape], section: str = "") -> Shape:
    """Check `raw` against the struct `shape`, and build one. Errors name keys under `section`."""
    prefix = f"{section}." if section else ""
    fields = shape.__struct_fields__
    for key in raw if isinstance(raw, dict) else ():
        if key not in fields:
            raise BadInput(f"unknown key {one_line(prefix + key, 60)}. {suggest(key, fields)}")
    try:
        return msgspec.convert(raw, shape)
    except msgspec.ValidationError as error:
        raise BadInput(explain(error, section)) from None


def explain(error: msgspec.ValidationError, section: str = "") -> str:
    """Reword one of msgspec's errors as a plain sentence that begins with the key."""
    problem, _, path = str(error).partition(" - at `$")
    key = (section + path.rstrip("`")).lstrip(".")
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return f"{key}.{missing[1]} is missing.".lstrip(".")
    for jargon, words in reversed(_WORDS.items()):
        problem = problem.replace(jargon, words)
    return one_line(f"{key}: {problem[0].lower()}{problem[1:]}.".lstrip(": "))


def unboxed(value: object) -> object:
    """Turn a NumPy scalar into the Python one, and return anything else as it is."""
    return value.item() if isinstance(value, np.generic) else value


def argument[Value](name: str, value: object, kind: type[Value]) -> Value:
    """Return a caller's value if it is a `kind`, or refuse it.

    NumPy's scalars count as Python's.
    """
    plain_value = unboxed(value)
    if type(plain_value) is bool and kind is not bool:
        plain_value = None
    if not isinstance(plain_value, kind):
        wanted = _WORDS.get(f"`{kind.__name__}`", f"a {kind.__name__}")
        raise BadInput(f"{name} must be {wanted}, not {one_line(repr(value), 40)}.")
    return plain_value


def path_argument(name: str, value: object) -> Path:
    """Return a caller's value as a path, or refuse it."""
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise BadInput(f"{name} must be a path, not {one_line(repr(value), 40)}.")
    return Path(value)


def choice[Value](name: str, value: Value, choices: Collection[object]) -> Value:
    """Return a caller's value if it is one of `choices`, or refuse it and suggest the nearest."""
    if not isinstance(value, str) or value not in choices:
        hint = suggest(str(value), map(str, choices))
        raise BadInput(f"{name} {quoted(value)} is unknown. {hint}")
    return value
