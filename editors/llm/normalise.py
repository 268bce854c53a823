"""Rewrite a model's sloppy patch in the strict form, if it can mean only one thing."""

import json
import re
from typing import Any

from ...engine.errors import PatchError
from ...engine.model.axes import Axes
from ...engine.model.patch import AXIS_NAMES
from ...engine.text import fold, quoted
from .labels import check_not_a_label
from .loose_json import values_in

_CHANGES = ("shift", "price", "levels")
_EDIT_KEYS = (*AXIS_NAMES, *_CHANGES, "level", "prices")
_OTHER_NAMES = {
    "edit": "edits", "times": "time", "occ": "occupancy", "markets": "market",
    "season": "market", "delta": "shift", "row": "levels", "set_price": "price",
}  # fmt: skip
_REMARKS = (
    "rationale", "reason", "reasoning", "why", "comment", "note", "notes", "explanation",
    "description", "justification",
)  # fmt: skip
_LABELS = ("region", "id", "name", "label")
"""These keys could stand for a place, so they are ignored only if the place is given in full."""
_NUMBER = re.compile(r"[+-]?\d{1,12}(\.\d{1,12})?")


def _key(key: str) -> str:
    name = re.sub(r"_(range|bands?)$", "", fold(key).replace(" ", "_"))
    return _OTHER_NAMES.get(name, name)


def has_edits(value: Any) -> bool:
    return isinstance(value, dict) and "edits" in map(_key, value)


def unwrapped(value: Any) -> Any:
    """Take the patch out of a wrapper, such as {"patch": {…}} or [{…}]."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    patches = [item for item in inner if has_edits(item)]
    if len(patches) > 1:
        raise PatchError("the reply held several patches. Give exactly one.")
    return patches[0] if patches and not has_edits(value) else value


def is_bare(value: Any) -> bool:
    """Say whether the value is an edit, or a list of edits, with no patch around it."""
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and {*map(_key, item)} & {*_CHANGES} for item in items)


class PatchNormaliser:
    """Rewrites one patch, and keeps in `liberties` a phrase for each kind of rewriting."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self.liberties: dict[str, None] = {}

    def note(self, liberty: str, taken: object = True) -> None:
        if taken:
            self.liberties[liberty] = None

    def patch(self, value: Any) -> dict[str, Any]:
        """Give the strict form. What cannot be rewritten stays, for the strict reader to refuse."""
        self.note("edits with no patch around them", not has_edits(value))
        fields = self._keyed(value) if has_edits(value) else {"edits": value}
        edits, remarks = fields.pop("edits"), [fields.get(key) for key in _REMARKS]
        if stray := [key for key in fields if key in _EDIT_KEYS]:
            raise PatchError(f"{quoted(stray[0])} belongs inside each edit, not beside the list.")
        self.note("extra keys", fields.keys() - {"rationale"})
        if isinstance(edits, str) and (inside := [found.value for found in values_in(edits)]):
            if faults := [found for found in inside if isinstance(found, PatchError)]:
                raise faults[0]
            self.note("edits as text")
            edits = inside[0] if len(inside) == 1 else inside
        if isinstance(edits, dict):
            self.note("one edit in place of a list")
            edits = [edits]
        if isinstance(edits, list):
            edits = [self._edit(edit) if isinstance(edit, dict) else edit for edit in edits]
            moving = [edit for edit in edits if not _idle(edit)]
            self.note("a shift of 0", 0 < len(moving) < len(edits))
            edits = moving or edits
        said = next((remark for remark in remarks if remark), "")
        return {"edits": edits, "rationale": said if isinstance(said, str) else json.dumps(said)}

    def _keyed(self, fields: dict[str, Any]) -> dict[str, Any]:
        keyed = {_key(key): value for key, value in fields.items()}
        if len(keyed) < len(fields):
            raise PatchError("a key is given twice, in different spellings.")
        self.note("keys in other spellings", keyed.keys() != fields.keys())
        return keyed

    def _edit(self, given: dict[str, Any]) -> dict[str, Any]:
        fields = {key: value for key, value in self._keyed(given).items() if value is not None}
        harmless = _REMARKS + (_LABELS if fields.keys() >= {*AXIS_NAMES} else ())
        edit = {key: self._numbers(value) for key, value in fields.items() if key not in harmless}
        self.note("extra keys", len(edit) < len(fields))
        for axis in (name for name in AXIS_NAMES if name in fields):
            check_not_a_label(axis, fields[axis], self._axes)
            edit[axis] = self._span(axis, edit[axis])
        prices = self._axes.prices
        if (
            "price" not in edit
            and type(level := edit.get("level")) is int
            and 0 <= level < len(prices)
        ):
            self.note("a level in place of a price")
            edit["price"] = prices[edit.pop("level")]
        row = edit.get("prices")
        if "levels" not in edit and isinstance(row, list) and all(p in prices for p in row):
            self.note("prices in place of levels")
            edit["levels"] = [prices.index(price) for price in edit.pop("prices")]
        if isinstance(edit.get("levels"), str):
            self.note("numbers as text")
            edit["levels"] = self._numbers(edit["levels"].replace(",", " ").split())
        return edit

    def _numbers(self, value: Any) -> Any:
        return list(map(self._number, value)) if isinstance(value, list) else self._number(value)

    def _number(self, value: Any) -> Any:
        if isinstance(value, str) and _NUMBER.fullmatch(text := fold(value)):
            self.note("numbers as text")
            return int(float(text)) if float(text).is_integer() else float(text)
        if isinstance(value, float) and value.is_integer():
            self.note("whole numbers with a point")
            return int(value)
        return value

    def _span(self, axis: str, given: Any) -> Any:
        ends = given if isinstance(given, list) else [given]
        if len(ends) == 1 and isinstance(ends[0], str):
            if (text := fold(ends[0])) in ("all", "*"):
                self.note("a range in other words")
                return None
            if span := re.fullmatch(r"\[?(\d{1,9}) ?(?:-|\.\.|to|,) ?(\d{1,9})\]?", text):
                ends = [int(span[1]), int(span[2])]
        names = [fold(name) for name in self._axes.markets] if axis == "market" else []
        ends = [
            names.index(fold(e)) if isinstance(e, str) and fold(e) in names else e for e in ends
        ]
        whole = ends and all(type(end) is int for end in ends)
        if whole and ends == [ends[0] + step for step in range(len(ends))]:
            ends = [ends[0], ends[-1]]
        self.note("a range in other words", ends != given)
        return ends


def _idle(edit: Any) -> bool:
    return (
        isinstance(edit, dict) and edit.get("shift") == 0 and edit.keys() <= {*AXIS_NAMES, "shift"}
    )
