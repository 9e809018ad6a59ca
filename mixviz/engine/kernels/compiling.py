"""How kernels and their helpers are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point, compiled at its first call and kept on disk.

    numba's cache watches only the kernel's own file, so after an upgrade it would serve old copies
    of helpers from other files. It files kernels by name, so the name carries this folder's digest.
    """
    function.__qualname__ += f"_{_VERSION}"
    compiled = partial(njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        return compiled(cache=True)
    except RuntimeError:
        # numba can write to none of its cache folders, so each process compiles for itself.
        return compiled(cache=False)


# A helper that is inlined into kernels. Each constant argument compiles another copy.
inlined: Any = njit(
    error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)
