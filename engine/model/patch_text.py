"""Patches as text: the JSON form, and the short form that people type."""

import json
import re

import msgspec
import numpy as np

from .. import limits
from ..errors import PatchError, suggest
from ..text import plural, quoted
from ..validation import explain
from .axes import Axes, Span, Table, rectangle, span_text
from .patch import (
    AXIS_NAMES,
    Edit,
    Patch,
    check_patch,
    check_span,
    edits_between,
    merge_edits,
    shift_cells,
)

EXAMPLE = "time 0-4 occ 5-9 +1"

_AXES = {"time": 0, "t": 0, "occ": 1, "occupancy": 1, "o": 1, "market": 2, "m": 2}
_DASHES = str.maketrans("–—−", "---")
_CHANGE = re.compile(r"(?:(?<!\S)([+-])|(=)) ?([\d.]{1,24})$|(?<=\S)(\+)([\d.]{1,24})$")
_AXIS = re.compile(r" ?([a-z]+)[ :]?")
_BANDS = re.compile(r"(\d{1,9})(?: ?(?:-|to|\.\.) ?(\d{1,9}))?(?:,? |,?$)")
_MARKET_JOINT = re.compile(r" ?- ?| to ")


def read_patch(text: str | Patch, table: Table, axes: Axes) -> Patch:
    """A JSON or typed patch. `table` is needed only to expand `=PRICE`.

    A Patch built in Python is checked as JSON is, since its constructor checks no types.
    """
    if isinstance(text, Patch):
        text = _as_json(text)
    if len(text.encode(errors="replace")) > limits.INPUT_BYTES:
        raise PatchError("the patch is larger than the limit of 1 MB.")
    text = text.strip().strip("`").removeprefix("json").strip()  # agents fence their JSON
    patch = read_json(text) if text.startswith(("{", "[")) else _read_typed(text, table, axes)
    check_patch(patch, axes)
    return patch


def _as_json(patch: Patch) -> str:
    def from_numpy(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise PatchError(f"a patch cannot hold a {type(value).__name__}.")

    return json.dumps(msgspec.to_builtins(patch, enc_hook=from_numpy), separators=(",", ":"))


def read_json(text: str) -> Patch:
    try:
        return msgspec.json.decode(text.encode(errors="replace"), type=Patch)
    except msgspec.ValidationError as error:
        reason = re.sub(r"^edits\[(\d+)\]\.?", lambda m: f"edit {int(m[1]) + 1} ", explain(error))
        raise PatchError(
            reason.replace(" :", ":").replace("a section", "an object")
            + ' The form is {"edits": [{"time": [0, 1], "occupancy": [0, 1], '
            '"market": [0, 0], "shift": 1}]}.'
        ) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise PatchError(f"the patch is not valid JSON ({error}).") from None


def _read_typed(text: str, table: Table, axes: Axes) -> Patch:
    parts = [part for line in re.split(r"[;\r\n]", text) if (part := _fold(line))]
    if not parts:
        raise PatchError(f"the patch is empty. Try: {EXAMPLE}")
    edits: list[Edit] = []
    cells, applied = table.tobytes(), 0
    for number, part in enumerate(parts, 1):
        try:
            change = _CHANGE.search(part)
            if not change:
                raise PatchError(f"end with a shift (+1, -2) or a price (=PRICE), as in: {EXAMPLE}")
            sign, amount = (group for group in change.groups() if group)
            time, occupancy, market = _read_spans(part[: change.start()].strip(), axes)
            shift = 1 if sign == "=" else _read_shift(sign, amount, axes)
            edit = Edit(time=time, occupancy=occupancy, market=market, shift=shift)
            if sign == "=":
                cells, applied = shift_cells(cells, tuple(edits[applied:]), axes), len(edits)
                edits += _set_price(axes.table(cells), edit, amount, axes)
            else:
                edits.append(edit)
        except PatchError as error:
            raise PatchError(f"edit {number}: {error}" if len(parts) > 1 else error) from None
        if len(edits) > axes.cells or number > axes.cells:
            raise PatchError(f"the patch has more edits than the table's {axes.cells:,} cells.")
    if not edits:
        raise PatchError("the patch changes nothing: those cells already have that price.")
    return Patch(tuple(edits))


def _fold(text: str) -> str:
    return " ".join(text.translate(_DASHES).casefold().split())


def _read_shift(sign: str, amount: str, axes: Axes) -> int:
    if not amount.isdecimal() or not 0 < int(amount) < axes.levels:
        raise PatchError(
            f"the shift is {sign}{amount}: use a whole number of levels from 1 to "
            f"{axes.levels - 1}, or =PRICE to set a price."
        )
    return int(sign + amount)


def _read_spans(text: str, axes: Axes) -> list[Span | None]:
    spans: list[Span | None] = [None, None, None]
    while text:
        word = _AXIS.match(text)
        if not word or word[1] not in _AXES:
            unknown = word[1] if word else text.split()[0]
            raise PatchError(
                f"unknown word {quoted(unknown)}. {suggest(unknown, ('time', 'occ', 'market'))}"
            )
        axis, text = _AXES[word[1]], text[word.end() :]
        name = AXIS_NAMES[axis]
        if spans[axis]:
            raise PatchError(f"{name} is given twice. Put ; between edits.")
        # Numbers are always band numbers, even if a market is named "2".
        if bands := _BANDS.match(text):
            span, text = (int(bands[1]), int(bands[2] or bands[1])), text[bands.end() :]
        elif axis == 2:
            span, text = _read_markets(text, axes)
        else:
            raise PatchError(f"{name} needs whole band numbers, such as 0-{axes.shape[axis] - 1}.")
        check_span(name, span, axes.shape[axis])
        spans[axis] = span
    return spans


def _read_markets(text: str, axes: Axes) -> tuple[Span, str]:
    first, text = _read_market(text, axes)
    last = first
    if joint := _MARKET_JOINT.match(text):
        last, text = _read_market(text[joint.end() :], axes)
    return (first, last), text.lstrip(", ")


def _read_market(text: str, axes: Axes) -> tuple[int, str]:
    names = [_fold(name) for name in axes.markets]
    for name in sorted(names, key=len, reverse=True):
        if text.startswith(name) and not text[len(name) : len(name) + 1].isalnum():
            return names.index(name), text[len(name) :]
    word = text.partition(" ")[0]
    raise PatchError(f"unknown market {quoted(word)}. {suggest(word, names)}")


def _set_price(table: Table, where: Edit, price: str, axes: Axes) -> tuple[Edit, ...]:
    if not re.fullmatch(r"\d+\.?\d*", price) or float(price) not in axes.prices:
        raise PatchError(f"{price} is not on the ladder: {', '.join(axes.price_labels)}.")
    target = np.array(table)
    target[rectangle(where.spans(axes))] = axes.prices.index(float(price))
    return merge_edits(edits_between(table, target), axes)


def spans_text(spans: tuple[Span, Span, Span], axes: Axes) -> str:
    """A rectangle as it is typed. An axis that it covers whole is left out."""
    time, occupancy, market = spans
    names = [axes.markets[index] for index in dict.fromkeys(market)]
    by_name = all(name.isalpha() for name in names)
    words = (
        f"time {span_text(time)}",
        f"occ {span_text(occupancy)}",
        f"market {'-'.join(names) if by_name else span_text(market)}",
    )
    return " ".join(
        word
        for word, span, bands in zip(words, spans, axes.shape, strict=True)
        if span != (0, bands - 1)
    )


def patch_text(patch: Patch, axes: Axes, most: int | None = None) -> str:
    """The typed form, which reads back as the same edits unless `most` cuts it short."""
    shown = patch.edits[:most]
    text = "; ".join(f"{spans_text(e.spans(axes), axes)} {e.shift:+d}".strip() for e in shown)
    rest = len(patch.edits) - len(shown)
    return f"{text}; and {rest:,} more" if rest else text


def patch_words(patch: Patch | None, axes: Axes, most: int | None = 3) -> str:
    if not patch:
        return "no patch"
    try:
        check_patch(Patch(patch.edits[:most]), axes)
    except PatchError:  # a refused patch may name bands that do not exist
        return plural(len(patch.edits), "edit")
    return patch_text(patch, axes, most)
