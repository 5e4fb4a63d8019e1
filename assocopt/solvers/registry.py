"""Which methods and backends exist, and what each can do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec

from ..errors import InvalidInputError, UnsupportedError
from ..problem import Problem
from ..solution import Solution
from .run import Run

Method = Callable[[Problem, Run], Solution]


class Feature(Flag):
    """The parts of a problem that not every solver can honour."""

    NONE = 0
    PAIRS = 1
    TRACK_COUNT = 2
    ALL = PAIRS | TRACK_COUNT


@dataclass(frozen=True)
class Solver:
    """A method on a backend, and what it declares that it can do."""

    method: str
    backend: str | None
    load: Callable[[], Method]
    """Imports the solver, so that nothing is loaded before it is used."""
    features: Feature
    exact: bool = True
    requires: str | None = None
    """The optional module that it needs."""

    @property
    def name(self) -> str:
        return self.method if self.backend is None else f"{self.method}:{self.backend}"

    @property
    def installed(self) -> bool:
        return self.requires is None or find_spec(self.requires) is not None

    @cached_property
    def solve(self) -> Method:
        return self.load()


def _ours(module: str, function: str) -> Callable[[], Method]:
    return lambda: getattr(import_module(module, __package__), function)


# "auto" takes the first exact solver that honours a problem, so the fastest come first.
SOLVERS: list[Solver] = [
    Solver("flow", None, _ours(".flow.method", "solve_flow"), Feature.TRACK_COUNT),
]

_WORDS = {Feature.PAIRS: "pair costs", Feature.TRACK_COUNT: "a track count"}
_FEATURES = list(map(Feature, range(4)))


def features(problem: Problem) -> Feature:
    return _FEATURES[(len(problem.pairs) > 0) + 2 * (problem.n_tracks is not None)]


def able(needed: Feature) -> list[Solver]:
    """The installed exact solvers that honour these features, fastest first."""
    return [s for s in SOLVERS if s.exact and needed in s.features and s.installed]


def choose(problem: Problem, method: str, backend: str | None) -> Solver:
    """The solver for a call of `solve`, or an error that says which ones would do."""
    needed = features(problem)
    known = False
    for solver in SOLVERS:
        if method in ("auto", solver.method) and backend in (None, solver.backend):
            known = True
            chosen = method != "auto" or solver.exact
            if chosen and needed in solver.features and (backend or solver.installed):
                return solver
    if not known:
        names = ", ".join(solver.name for solver in SOLVERS)
        asked = f"method {method!r}" + (f" with backend {backend!r}" if backend else "")
        raise InvalidInputError(f"there is no {asked}; choose from auto, {names}")
    parts = " with ".join(_WORDS[feature] for feature in needed)
    others = ", ".join(solver.name for solver in able(needed)) or "none"
    raise UnsupportedError(f"method {method!r} cannot honour {parts}; these can: {others}")
