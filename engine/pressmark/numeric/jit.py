"""Numba decorators for compiled kernels."""

# numba's cache classes have no annotations.
# mypy: allow-untyped-calls

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

_NUMBA_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # no reference counting, and so no allocation
}


class _ChecksummedCacheImpl(CompileResultCacheImpl):
    """Stores entries as zlib streams for their checksum: corrupt machine code would crash the process, not raise."""

    def reduce(self, cres: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(cres)), level=0)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class _RecoveringCache(FunctionCache):
    """A numba cache that treats a corrupt file as a miss, and continues without caching if it cannot write."""

    _impl_class = _ChecksummedCacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling corrupt data can raise any type
            try:
                self.flush()  # saving reads the index too, so replace it with an empty one
            except OSError:
                self.disable()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def jit_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for calls from Python, with an on-disk cache and without the GIL.

    A kernel cannot allocate arrays, which halves its compile time; the caller passes all buffers.
    """
    dispatcher: Any = numba.njit(**_NUMBA_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache directory, as for a service without a home: compile in each run
        dispatcher._cache = _RecoveringCache(function)  # `enable_caching` takes no cache class
    return cast(Function, dispatcher)


def jit_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for inlining into kernels. It cannot be called from Python."""
    options: dict[str, Any] = _NUMBA_OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))
