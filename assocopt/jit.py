"""How kernels are compiled, and the array types that they work on.

Kernels never allocate: their callers hand them arrays. That lets us turn numba's reference
counting off, which halves compile time and makes tuples of arrays free to pass around.
`fastmath` stays off, because costs may be infinite.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
# numba tests every signed index for a negative value, so hot loops use unsigned ones.
Indices = NDArray[np.uint32]

NONE = np.uint32(2**32 - 1)  # "no such index" in an array of Indices
ONE = np.uint64(1)  # adding a plain 1 would make an unsigned index signed
INF = np.inf
unsigned: Any = np.uint32  # marks a value as an index

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


def step(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Compile a `step` that is called from a hot loop."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


@inline
def least(a: float, b: float) -> float:
    """`min` in one instruction, for values that are never NaN."""
    return a if a < b else b


@inline
def greatest(a: float, b: float) -> float:
    """`max` in one instruction, for values that are never NaN."""
    return a if a > b else b


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array read-only. To numba that is another type, which would compile again."""
    array.setflags(write=False)
    return array
