"""numba kernels, cached with checksums.

numba's own cache fails on a damaged file, needs a writable folder, and misses changes to
the modules that a kernel inlines.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from analyzer.support import cache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = _CheckedCache(function)
    return cast(Function, dispatcher)


def device(function: Function) -> Function:
    """Compile a function that only kernels call, for inlining into them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


class _CheckedCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _path(self, signature: Any, context: Any) -> Any:
        machine = (numba.__version__, numba.config.BOUNDSCHECK, context.codegen().magic_tuple())
        return cache.entry_path(self._function, (str(signature), machine))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Whatever stops a load, compiling afresh gives the same answer.
        with suppress(Exception):
            if stored := cache.load(self._path(signature, context)):
                # Loading needs only the runtime, not the compiler's slow-to-import registries.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *stored)
        cache.announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds this process's addresses would be wrong in another.
        if not compiled.library.has_dynamic_globals:
            path = self._path(signature, compiled.target_context)
            cache.store(path, serialize.dumps(compiled._reduce()))
