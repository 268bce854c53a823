"""Let a kernel ask the processor for memory before it needs it. numba has no such function."""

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
