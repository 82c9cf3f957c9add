"""How the parser's loops are compiled.

None allocates, and without reference counts the small helpers cost nothing to call. Indices are
unsigned, which spares each access numba's test for a negative one.
"""

from typing import Any

from numba import njit

from gardenpath.caches import compiled

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
kernel = compiled(nogil=True, **_OPTIONS)  # called from Python
routine: Any = njit(**_INNER)  # called from kernels
step: Any = njit(forceinline=True, **_INNER)  # and copied into them
view: Any = njit(inline="always")  # a step that returns part of an array


class OutOfRoom(Exception):
    """The caller has to give the kernel larger arrays."""
