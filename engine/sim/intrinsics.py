"""Two small functions for kernels that numba lacks, written in terms of its compiler."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_READ, _KEEP_IN_EVERY_CACHE, _DATA = 0, 3, 1
"""The three options of LLVM's `llvm.prefetch`."""


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts loading `array[index]` into the cache.

    The array must be contiguous, with one dimension. The call is only a hint. It does not wait, and
    it changes no result.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pointer, option = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, option, option, option])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        builder.call(hint, [address, option(_READ), option(_KEEP_IN_EVERY_CACHE), option(_DATA)])
        return context.get_dummy_value()

    return types.void(array, index), generate


@intrinsic  # type: ignore[untyped-decorator]
def bits_of_an_item(_typing_context: Any, array: Any) -> Any:
    """In a kernel, `bits_of_an_item(array)` is a constant, such as 16 for an array of uint16.

    `itemsize` would be read only as the code runs. `np.iinfo` would be a constant too, but loading
    a kernel that uses it imports SciPy's linear algebra.
    """

    def generate(context: Any, *_: Any) -> Any:
        return context.get_constant(types.int64, array.dtype.bitwidth)

    return types.int64(array), generate
