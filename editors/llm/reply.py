"""Find the patch in a model's reply."""

import json

from ...engine import limits
from ...engine.errors import PatchError
from ...engine.model.axes import Axes, Table
from ...engine.model.patch import Patch
from ...engine.model.patch_text import read_json
from .completion import Completion
from .liberties import Tidier, has_edits, is_bare, unwrapped
from .loose_json import values_in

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


def read_reply(completion: Completion, table: Table, axes: Axes) -> tuple[Patch, tuple[str, ...]]:
    """The one patch that the model answered with, and the liberties taken to read it.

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
    found = [(unwrapped(value), value, loose) for value, loose in values_in(completion.answer)]
    meant = [f for f in found if has_edits(f[0])] or [f for f in found if is_bare(f[0])]
    if not meant:
        raise PatchError('the reply held no complete JSON object with "edits".')
    tidier, patches = Tidier(axes), []
    for inner, value, loose in meant:
        tidier.note("loose JSON syntax", loose)
        tidier.note("a wrapper around the patch", inner is not value)
        try:
            text = json.dumps(tidier.patch(inner), ensure_ascii=False)
        except RecursionError:
            raise PatchError("the reply's JSON is nested too deeply.") from None
        patches.append(read_json(text, table, axes))
    if len({patch.edits for patch in patches}) > 1:
        raise PatchError("the reply held several different patches. Give exactly one.")
    return patches[-1], tuple(tidier.liberties)
