"""Find the patch in a model's reply."""

import json
import re
from collections import Counter

from ...engine import limits
from ...engine.errors import PatchError
from ...engine.model.axes import Axes, Table
from ...engine.model.patch import Patch
from ...engine.model.patch_text import read_json
from .completion import Completion
from .loose_json import Found, values_in
from .normalise import PatchNormaliser, has_edits, is_bare, unwrapped

_KEYS = "(edits|time|occupancy|market|shift|price|levels)"
_QUOTED_KEY = re.compile(f'"{_KEYS}"\\s{{0,9}}:')
_ANY_KEY = re.compile(rf"""(?:["'“]|[{{,]\s{{0,40}}){_KEYS}(?:["'”]|\s{{0,9}}:)""")

_WHOLE = {"type": "integer"}
_SPAN = {"type": "array", "items": _WHOLE, "minItems": 2, "maxItems": 2}


def _object(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_CHANGES = {
    "shift": _WHOLE,
    "price": {"type": "number"},
    "levels": {"type": "array", "items": _WHOLE},
}
_EDITS = [_object(time=_SPAN, occupancy=_SPAN, market=_SPAN, **{k: v}) for k, v in _CHANGES.items()]
SCHEMA = _object(rationale={"type": "string"}, edits={"type": "array", "items": {"anyOf": _EDITS}})


def read_reply(
    completion: Completion, table: Table, axes: Axes, max_edits: int | None = None
) -> tuple[Patch, tuple[str, ...]]:
    """Give the one patch that the model answered with, and the liberties taken to read it.

    Raises PatchError if there is none.
    """
    if completion.cut_off:
        raise PatchError("the reply was cut off at the token limit. Write a shorter one.")
    finish = completion.finish_reason
    if finish.lower() in ("content_filter", "error", "insufficient_system_resource"):
        raise PatchError(f"the server cut the reply short ({finish}).")
    if len(completion.content.encode(errors="replace")) > limits.INPUT_BYTES:
        raise PatchError("the reply is larger than the limit of 1 MB.")
    if not completion.answer.strip():
        raise PatchError("the reply held no answer.")
    found = list(values_in(completion.answer))
    whole = any(has_edits(unwrapped(f.value)) for f in found)
    is_patch = has_edits if whole else is_bare
    meant = [f for f in found if isinstance(f.value, PatchError) or is_patch(unwrapped(f.value))]
    if not meant:
        raise PatchError('the reply held no complete JSON object with "edits".')
    patches, read = [], []
    for one in meant:
        normaliser, inner = PatchNormaliser(axes), unwrapped(one.value)
        normaliser.note("loose JSON syntax", one.loose)
        normaliser.note("a wrapper around the patch", inner is not one.value)
        try:
            patches.append(_read(inner, normaliser, table, axes, max_edits))
            read.append(one)
        except PatchError:
            # What is no JSON and comes before the answer is prose, such as the form repeated.
            if not one.loose or not whole or one is meant[-1]:
                raise
    if len({patch.edits for patch in patches}) > 1:
        raise PatchError("the reply held several different patches. Give exactly one.")
    _check_nothing_lost(completion.answer[read[0].start if whole else 0 :], read)
    return patches[-1], tuple(normaliser.liberties)


def _check_nothing_lost(text: str, read: list[Found]) -> None:
    """Refuse a reply in which a slipped bracket or quote left a part outside the patch."""
    key = _ANY_KEY if any(one.loose for one in read) else _QUOTED_KEY
    kept = json.dumps([one.value for one in read], ensure_ascii=False)
    if Counter(key.findall(text)) - Counter(_QUOTED_KEY.findall(kept)):
        raise PatchError("a part of an edit lies outside the patch. Check its brackets and quotes.")


def _read(
    value: object, normaliser: PatchNormaliser, table: Table, axes: Axes, max_edits: int | None
) -> Patch:
    if isinstance(value, PatchError):
        raise value
    try:
        return read_json(
            json.dumps(normaliser.patch(value), ensure_ascii=False), table, axes, max_edits
        )
    except RecursionError:
        raise PatchError("the reply's JSON is nested too deeply.") from None
