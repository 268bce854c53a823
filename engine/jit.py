"""How kernels are compiled."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

type Array = NDArray[Any]
"""A kernel's argument. Its docstring or its wrapper gives the shape and type."""


@cache
def _digest_of_sources(module_name: str) -> str:
    """A digest of all that a module's kernels can have compiled into them.

    That is its own source, the source of each of our modules that it takes a kernel, a helper or a
    tuple class from, and so on from those, and the value of each constant that they import.
    """
    package, digest = module_name.partition(".")[0], hashlib.blake2b(digest_size=16)
    waiting, seen = [module_name], {module_name}
    while waiting:
        module = sys.modules[waiting.pop()]
        digest.update(Path(module.__file__ or "").read_bytes())
        for name, value in sorted(vars(module).items()):
            if isinstance(value, int | float) and name.lstrip("_").isupper():
                digest.update(repr(value).encode())
            is_module = isinstance(value, ModuleType)
            home = str(getattr(value, "__name__" if is_module else "__module__", ""))
            if home.partition(".")[0] == package and home not in seen and home in sys.modules:
                seen.add(home)
                waiting.append(home)
    return digest.hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache of one kernel, made safe against stale code and damaged files.

    A crash or a full disk can leave cache files empty or cut short. They count as absent.
    """

    def _index_key(self, signature: object, codegen: object) -> tuple[object, ...]:
        """numba notices a change only to the kernel's own file, and not to one that it calls."""
        return *super()._index_key(signature, codegen), _digest_of_sources(self._py_func.__module__)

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


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use: serial and without the GIL, so that threads and the screen go on."""
    return _cached(function, njit(nogil=True, error_model="numpy")(function))


def in_place_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a kernel that makes no array of its own, and so need not count references to any.

    Counting costs a call for every row or view that a loop takes of an array.
    """
    return _cached(function, njit(nogil=True, error_model="numpy", _nrt=False)(function))


def _cached[Function: Callable[..., object]](function: Function, compiled: Any) -> Function:
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a kernel's helper into each kernel that calls it, so that the call costs nothing."""
    return cast(Function, njit(inline="always", error_model="numpy")(function))
