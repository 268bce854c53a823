"""Find the patch in a model's reply."""

import json
import re

from ...engine import limits
from ...engine.errors import PatchError
from ...engine.model.patch import Patch
from ...engine.model.patch_text import read_json

_OPENING = re.compile(r'\{\s*"')
_MOST_TRIES = 200

_SPAN = {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}


def _object(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_EDIT = _object(time=_SPAN, occupancy=_SPAN, market=_SPAN, shift={"type": "integer"})
SCHEMA = _object(rationale={"type": "string"}, edits={"type": "array", "items": _EDIT})


def read_reply(content: str, finish_reason: str) -> Patch:
    """The one patch that the model gave as its answer. Raises PatchError if there is none."""
    if finish_reason.lower() in ("length", "max_tokens", "model_length"):
        raise PatchError("the reply was cut off at the token limit. Write a shorter one.")
    if finish_reason.lower() in ("content_filter", "error", "insufficient_system_resource"):
        raise PatchError(f"the server cut the reply short ({finish_reason}).")
    if len(content.encode(errors="replace")) > limits.INPUT_BYTES:
        raise PatchError("the reply is larger than the limit of 1 MB.")
    # Reasoning may lack its opening tag, or never reach its closing one.
    answer = re.split("(?i)<think(?:ing)?>", re.split("(?i)</think(?:ing)?>", content)[-1])[0]
    if not answer.strip():
        raise PatchError("the reply held no answer.")
    patches = [read_json(text) for text in _objects_with_edits(answer)]
    if not patches:
        raise PatchError('the reply held no complete JSON object with "edits".')
    if len({patch.edits for patch in patches}) > 1:
        raise PatchError("the reply held several different patches. Give exactly one.")
    return patches[-1]


def _objects_with_edits(text: str) -> list[str]:
    decoder, found, at = json.JSONDecoder(), [], 0
    for _ in range(_MOST_TRIES):
        opening = _OPENING.search(text, at)
        if not opening:
            break
        try:
            value, at = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            at = opening.end()
        else:
            if "edits" in value:
                found.append(text[opening.start() : at])
    return found
