"""Find the JSON in a model's answer. Loose syntax is mended, and nothing is ever completed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...engine.errors import PatchError

MOST_VALUES = 200
MOST_LOOSE = 64_000
"""Characters. Mending more would take seconds."""
DEEPEST = 8

_COMMENT = r"(?<!:)//[^\n]*|/\*.{0,600}?\*/|(?<=\s)#[^\n]*"
_GAP = r"(?:\s|//[^\n]{0,200}\n){0,200}+"
_OPENING = re.compile(rf"""(?:\[{_GAP})?\{{{_GAP}(?:["'“]|\w{{1,40}}\s*:)""")
_STRING = r""""(?:[^"\\]|\\.)*+"|“[^”]{0,600}”|(?<![\w'])'.{0,600}?'(?=\s*[,:}\]])"""
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|[][{{}}]", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?|(?<=\d)-\d+")
_MINUS = re.compile(r"[‐‑‒–—−](?=\d)")


def values_in(answer: str) -> Iterator[tuple[Any, bool]]:
    """Each outermost object or list of objects, and whether its syntax had to be mended."""
    decoder, at = json.JSONDecoder(object_pairs_hook=_unique), 0
    for _ in range(MOST_VALUES):
        if not (opening := _OPENING.search(answer, at)):
            return
        try:
            value, at = decoder.raw_decode(answer, opening.start())
            yield value, False
        except (ValueError, RecursionError):
            text, bare = _closed(answer[opening.start() :][:MOST_LOOSE])
            at = opening.start() + len(text)
            yield _mended(text, bare), True


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if twice := [key for key, value in pairs if fields[key] != value]:
        raise PatchError(f'the key "{twice[0][:40]}" is given twice, with different values.')
    return fields


def _closed(text: str) -> tuple[str, str]:
    """The text up to its first bracket's partner, and that without strings or comments."""
    closers = []
    for token in _TOKEN.finditer(text):
        if token[0] in ("{", "["):
            closers.append("}" if token[0] == "{" else "]")
        elif token[0] in ("}", "]") and token[0] != closers.pop():
            break
        if len(closers) > DEEPEST:
            break
        if not closers:
            text = text[: token.end()]
            return text, _TOKEN.sub(" ", text)
    raise PatchError("the reply held no complete JSON: a bracket or a quote is never closed.")


def _mended(text: str, bare: str) -> Any:
    """The library skips what it cannot read, so every key and number must be seen to survive."""
    import json_repair

    if re.search(r"\.\.\.|…", bare):
        raise PatchError('the JSON has "..." in place of edits. Write every one out.')
    try:
        value = json_repair.loads(_MINUS.sub("-", text))
        written = json.dumps(value, ensure_ascii=False)
    except (ValueError, RecursionError):
        written, value = "", None
    bare = _MINUS.sub("-", bare)
    given, kept = (Counter(map(float, _NUMBER.findall(side))) for side in (bare, written))
    signs = re.search(r"[-‐‑‒–—−](?!\d)", bare)
    if given - kept or signs or bare.count(":") > written.count('": '):
        raise PatchError("the reply is not valid JSON, and could be read in more than one way.")
    return value
