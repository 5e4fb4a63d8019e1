"""Exact, fast data association for multi-object tracking."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import (
    AssocoptError,
    InfeasibleError,
    InvalidInputError,
    MissingExtraError,
    TimeLimitError,
    UnsupportedError,
    VerificationError,
)
from .problem import Problem
from .solution import Solution, Status
from .solve import solve
from .verify import verify

if TYPE_CHECKING:
    pass

# These load on first use, so that a tracker that only calls `solve` never imports pandas.
_LAZY: dict[str, str] = {}

__all__ = [
    "AssocoptError",
    "InfeasibleError",
    "InvalidInputError",
    "MissingExtraError",
    "Problem",
    "Solution",
    "Status",
    "TimeLimitError",
    "UnsupportedError",
    "VerificationError",
    "solve",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_LAZY[name], __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
