"""Find the JSON in a model's answer. Loose syntax is mended, and nothing is ever completed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

lazy import json_repair

from ...engine.errors import PatchError

MOST_VALUES = 200
MOST_LOOSE = 64_000
"""At most this many characters of loose JSON are mended, since more would take seconds."""
DEEPEST = 8

_COMMENT = r"(?<!:)//[^\n]*|/\*.{0,600}?\*/|(?<=\s)#[^\n]*"
_GAP = r"(?:\s|//[^\n]{0,200}\n){0,200}+"
_OPENING = re.compile(rf"""(?:\[{_GAP})?\{{{_GAP}(?:["'“]|\w{{1,40}}\s*:)""")
_STRING = r""""(?:[^"\\]|\\.)*+"|“[^”]{0,600}”|(?<![\w'])'.{0,600}?'(?=\s*[,:}\]])"""
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|[][{{}}]", re.DOTALL)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ABOUT_EDITS = re.compile("edit|shift|price|level|delta|row", re.IGNORECASE)
_MINUS = re.compile(r"[‐‑‒–—−](?=\d)")


class Found(NamedTuple):
    value: Any
    """The value that was read, or the PatchError that says why it could not be."""
    start: int
    loose: bool


def values_in(answer: str) -> Iterator[Found]:
    """Find each outermost JSON object, or list of objects, in the answer."""
    decoder, at = json.JSONDecoder(object_pairs_hook=_unique), 0
    for _ in range(MOST_VALUES):
        if not (opening := _OPENING.search(answer, at)):
            return
        try:
            value, at = decoder.raw_decode(answer, opening.start())
            yield Found(value, opening.start(), False)
        except ValueError, RecursionError:
            rest = answer[opening.start() :][:MOST_LOOSE]
            if not _ABOUT_EDITS.search(rest):  # braces in a closing remark
                return
            text, bare = _closed(rest)
            at = opening.start() + len(text)
            yield Found(_mended(text, bare), opening.start(), True)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if twice := [key for key, value in pairs if fields[key] != value]:
        raise PatchError(f'the key "{twice[0][:40]}" is given twice, with different values.')
    return fields


def _closed(text: str) -> tuple[str, str]:
    """Give the text up to its first bracket's partner, whole and without strings or comments."""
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
    """Read loose JSON, or give the PatchError that says why it cannot be read.

    The library skips what it cannot read, so this checks that every key and number survived.
    """
    if re.search(r"\.\.\.|…", bare):
        return PatchError('the JSON has "..." in place of edits. Write every one out.')
    text = _MINUS.sub("-", text)
    try:
        value = json_repair.loads(text)
        written = json.dumps(value, ensure_ascii=False)
    except ValueError, RecursionError:
        written, value = "", None
    uncommented = _TOKEN.sub(lambda token: " " if token[0][0] in "/#" else token[0], text)
    given, kept = ([*map(float, _NUMBER.findall(side))] for side in (uncommented, written))
    signs = re.search(r"[-‐‑‒–—−](?!\d)", bare)
    if given != kept or signs or bare.count(":") > written.count('": '):
        return PatchError("the reply is not valid JSON, and could be read in more than one way.")
    return value
