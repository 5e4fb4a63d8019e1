"""How much assocopt adds to a backend's own time: `python -m benchmarks.backends`.

The backend's own time is that of its solver's calls alone. All else counts as ours: splitting,
formulating, loading the model, reading it back, rounding, and proving the bound.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np

import assocopt as ao

from .measure import duration, header, row

TARGET = 0.2
SOLVERS = [
    *("flow:ortools", "flow:scipy", "flow:networkx"),
    *("milp:highs", "milp:scipy", "milp:ortools", "milp:cvxpy"),
]
# The calls in which outside solvers work. Every LP and MILP solver is run by `interruptible`.
_BACKENDS = "assocopt.solvers.backends"
OWN_CALLS = [
    *(f"{_BACKENDS}.{name}.interruptible" for name in ("highs", "scipy", "ortools", "cvxpy")),
    f"{_BACKENDS}.matching.min_weight_full_bipartite_matching",
    "networkx.network_simplex",
    "ortools.graph.python.min_cost_flow.SimpleMinCostFlow.solve",
]


def crowd(n_nodes: int, rng: np.random.Generator, width: int = 100) -> ao.Problem:
    """One component: frames of detections, each linked to five nearby ones in the next frame."""
    source = np.repeat(np.arange(n_nodes - width), 5)
    sideways = (source + np.tile(np.arange(-2, 3), n_nodes - width)) % width
    links = np.column_stack([source, (source // width + 1) * width + sideways])
    cost, reward = rng.uniform(0, 2, len(links)), rng.normal(-2, 1, n_nodes)
    return ao.Problem(n_nodes, links, cost, node_cost=reward, entry_cost=3.0, exit_cost=3.0)


def occlusions(n_nodes: int, rng: np.random.Generator) -> ao.Problem:
    """Many tiny components: three tracklets end, three begin, and their links interact."""
    events = np.arange(n_nodes // 6)[:, None, None]
    links = (6 * events + [(a, 3 + b) for a in range(3) for b in range(3)]).reshape(-1, 2)
    meeting = [(a, b) for b in range(9) for a in range(b) if a // 3 != b // 3 and a % 3 != b % 3]
    pairs = (9 * events + meeting).reshape(-1, 2)
    return ao.Problem(
        n_nodes,
        links,
        rng.uniform(0, 4, len(links)),
        entry_cost=2.0,
        exit_cost=2.0,
        required=True,
        pairs=pairs,
        pair_cost=rng.normal(0, 0.5, len(pairs)),
    )


@contextmanager
def backend_clock() -> Iterator[list[float]]:
    """Collect the duration of each call to an outside solver."""
    durations: list[float] = []

    def timed(function: Any) -> Any:
        def call(*arguments: Any) -> Any:
            began = perf_counter()
            try:
                return function(*arguments)
            finally:
                durations.append(perf_counter() - began)

        return call

    with ExitStack() as stack:
        for name in OWN_CALLS:
            stack.enter_context(patch(name, timed(resolve_name(name))))
        yield durations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[10_000, 30_000])
    parser.add_argument("--solvers", nargs="+", default=SOLVERS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header("problem", "nodes", "solver", "status", "calls", "backend", "ours", "share")
    missed = 0
    for family in (crowd, occlusions):
        small = family(200, np.random.default_rng(options.seed))
        for n_nodes in options.nodes:
            problem = family(n_nodes, np.random.default_rng(options.seed))
            for name in (name for name in options.solvers if name in ao.available(problem)):
                ao.solve(small, *name.split(":"))
                status, calls, theirs, ours = measured(problem, name)
                missed += ours > TARGET * theirs
                times = duration(theirs), duration(ours), f"{ours / theirs:.0%}"
                row(family.__name__, f"{n_nodes:,}", name, status, calls, *times)
    print(f"\n{missed} rows are above the target of {TARGET:.0%}.")


def measured(problem: ao.Problem, name: str) -> tuple[str, int, float, float]:
    """The status, the number of calls, the backend's seconds and ours, in the faster of 2 runs."""
    runs = []
    for _ in range(2):
        with backend_clock() as durations:
            began = perf_counter()
            solution = ao.solve(problem, *name.split(":"))
            total = perf_counter() - began
        runs.append((solution.status, len(durations), sum(durations), total - sum(durations)))
    return min(runs, key=lambda run: run[2] + run[3])


if __name__ == "__main__":
    main()
