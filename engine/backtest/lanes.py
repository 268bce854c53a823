"""Eight numbers that a kernel handles as one, so that it plays eight cases for the price of one.

Inside a kernel, `load(books, night)` gives row `night` of a float32 array with eight columns.
Such a value takes `+`, `-`, `*` and `/`, with another like it or with a plain number, and each
operation acts on all eight lanes in one instruction. For example:

    store(books, night, load(books, night) + rooms * 0.5)

numba does not find these instructions by itself in loops as short as ours. Every operation here
is exactly rounded, so the results are the same on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: object, numba_type: object) -> None:
        super().__init__(manager, numba_type, _VECTOR)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType()


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Copy a plain number into every lane. Lanes pass through as they are."""
    if kind == _LANES:
        return value
    number, vector = context.cast(builder, value, kind, types.float32), _VECTOR(ir.Undefined)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


def _operation(emit: Callable[[Any, Any, Any], Any], result: Any = _LANES) -> Any:
    """Make a function for kernels that takes two values, each either lanes or a plain number."""

    def typed(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return result(left, right), build

    return intrinsic(typed)


def _give_operator(operators: tuple[Callable[..., Any], ...], instruction: str) -> None:
    operation = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b))

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        return (lambda left, right: operation(left, right)) if _LANES in (left, right) else None

    for each in operators:
        overload(each)(choose)


_give_operator((operator.add, operator.iadd), "fadd")
_give_operator((operator.sub, operator.isub), "fsub")
_give_operator((operator.mul, operator.imul), "fmul")
_give_operator((operator.truediv, operator.itruediv), "fdiv")


def _emit_any_above(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, ir.IntType(WIDTH)(0))


lesser = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
"""The smaller of two values, lane by lane."""
greater = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
"""The larger of two values, lane by lane."""
any_above = _operation(_emit_any_above, types.boolean)
"""Whether the first value is above the second in at least one lane."""


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    first = builder.gep(data, [builder.mul(row, row.type(WIDTH))])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _holds_lanes(array: Any) -> bool:
    return bool((array.dtype, array.ndim, array.layout) == (types.float32, 2, "C"))


def _spread(_: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], signature.args[0])

    return _LANES(number), build


def _load(_: Any, array: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, values), align=4)

    return (_LANES(array, row), build) if _holds_lanes(array) else None


def _store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row_address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.void(array, row, _LANES), build) if _holds_lanes(array) else None


spread = intrinsic(_spread)
"""`spread(number)` has that number in every lane."""
load = intrinsic(_load)
"""`load(array, row)` reads one row of a float32 array of shape [rows, 8]."""
store = intrinsic(_store)
"""`store(array, row, lanes)` writes one such row."""
