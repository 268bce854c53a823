"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""A kernel's argument. Its docstring or its wrapper gives the shape and type."""

Function = TypeVar("Function", bound=Callable[..., object])


class _Cache(FunctionCache):  # type: ignore[misc]
    """A crash or a full disk can leave cache files empty or cut short. They count as absent."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            # numba would first import its whole compiler, which takes longer than most commands.
            # Compiled code needs only its runtime.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use: serial and without the GIL, so that threads and the screen go on."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a kernel's helper into each kernel that calls it, so that the call costs nothing."""
    return cast(Function, njit(inline="always", error_model="numpy")(function))
