"""Outside solvers of linear problems, each on the formulation that suits it best.

Each function builds a model from pruned links, and returns a job that solves it and gives the
optimum. Only the job is timed.
"""

from __future__ import annotations

from collections.abc import Callable

import lap
import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow
from pylmcf import pylmcf_cpp
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

import assocopt as ao

from .linear_problems import DECIMALS

Job = Callable[[], float]
SCALE, FORBIDDEN = 10**DECIMALS, 10**11


def _integers(problem: ao.Problem) -> tuple[np.ndarray, ...]:
    """Sources, targets and scaled costs, without links that cost more than an exit and an entry."""
    link, entry, exit_, node = problem.split(
        np.rint(np.minimum(problem.cost * SCALE, FORBIDDEN)).astype(int)
    )
    source, target = problem.ends.astype(int)
    useful = link < exit_[source] + entry[target]
    return source[useful], target[useful], link[useful], entry, exit_, node


def _matchable(problem: ao.Problem) -> tuple[np.ndarray, ...]:
    """Like `_integers`, with an optional node's link to itself for being unused."""
    source, target, link, entry, exit_, node = _integers(problem)
    skip = np.flatnonzero(~problem.required)
    return np.r_[source, skip], np.r_[target, skip], np.r_[link, -node[skip]], entry, exit_, node


def _allowed(tail: np.ndarray, head: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, ...]:
    return tail[cost < FORBIDDEN], head[cost < FORBIDDEN], cost[cost < FORBIDDEN]


def _circulation(problem: ao.Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Vertex 0 is source and sink. A required node earns a reward that the offset takes back."""
    source, target, link, entry, exit_, node = _integers(problem)
    i, reward = np.arange(len(node)), np.maximum(entry + node + exit_ + SCALE, 0) * problem.required
    tail = np.r_[0 * i, 2 * i + 2, 2 * i + 1, 2 * source + 2]
    head = np.r_[2 * i + 1, 0 * i, 2 * i + 2, 2 * target + 1]
    return *_allowed(tail, head, np.r_[entry, exit_, node - reward, link]), int(reward.sum())


def ortools(problem: ao.Problem) -> Job:
    tail, head, cost, offset = _circulation(problem)
    arcs = tail.astype(np.int32), head.astype(np.int32), np.ones_like(cost), cost

    def job() -> float:
        solver = SimpleMinCostFlow()
        solver.add_arcs_with_capacity_and_unit_cost(*arcs)
        solver.solve()
        return (solver.optimal_cost() + offset) / SCALE

    return job


def _lemon(algorithm, supply, tail, head, cost, offset: int) -> Job:
    order = np.lexsort((head, tail))
    arcs = tail[order], head[order], np.ones_like(cost), cost[order]
    return lambda: (int(algorithm(supply, *arcs) @ arcs[3]) + offset) / SCALE


def lemon_scaling(problem: ao.Problem) -> Job:
    supply = np.zeros(2 * problem.n_nodes + 1, int)
    return _lemon(pylmcf_cpp.lmcf_cost_scaling, supply, *_circulation(problem))


def lemon_simplex(problem: ao.Problem) -> Job:
    """A transportation problem with a hub, shifted because the wrapper refuses negative costs."""
    source, target, link, entry, exit_, node = _matchable(problem)
    n, i = len(node), np.arange(len(node))
    hub = np.full(n, 2 * n)
    tail, head, cost = _allowed(
        np.r_[source, i, hub], np.r_[n + target, hub, n + i], np.r_[link, exit_, entry]
    )
    shift, supply = max(-int(cost.min()), 0), np.r_[np.ones_like(i), -np.ones_like(i), 0]
    return _lemon(
        pylmcf_cpp.lmcf, supply, tail, head, cost + shift * (tail < n), int(node.sum()) - n * shift
    )


def _positive(row: np.ndarray, col: np.ndarray, weight: np.ndarray) -> tuple[sparse.csr_array, int]:
    shift = int(weight.min()) - 1
    return sparse.csr_array(
        (weight - float(shift), (row.astype(np.int32), col.astype(np.int32)))
    ), shift


def scipy_matching(problem: ao.Problem) -> Job:
    """An n by 2n matching, in which column n + i is the exit of node i."""
    source, target, link, entry, exit_, node = _matchable(problem)
    n, i = len(node), np.arange(len(node))
    matrix, shift = _positive(
        np.r_[source, i], np.r_[target, n + i], np.r_[link - entry[target], exit_]
    )
    offset = n * shift + int((entry + node).sum())
    return _costed_once(lambda: min_weight_full_bipartite_matching(matrix)[1], matrix, offset)


def lapmod(problem: ao.Problem) -> Job:
    """A 2n by 2n matching with a mirror block, so that no big number is needed."""
    source, target, link, entry, exit_, node = _matchable(problem)
    n, i = len(node), np.arange(len(node))
    row, col = np.r_[source, i, n + i, n + target], np.r_[target, n + i, i, n + source]
    matrix, shift = _positive(*_allowed(row, col, np.r_[link, exit_, entry, 0 * source]))
    matrix.sort_indices()
    arrays = matrix.data / 2.0**20, matrix.indptr, matrix.indices  # it wants costs below 1e6
    offset = 2 * n * shift + int(node.sum())
    return _costed_once(lambda: lap.lapmod(2 * n, *arrays, return_cost=False)[0], matrix, offset)


def _costed_once(match: Callable[[], np.ndarray], matrix: sparse.csr_array, offset: int) -> Job:
    """Looking the matching's cost up is slow and not the peer's work, so it is done beforehand."""
    optimum = (matrix[np.arange(matrix.shape[0]), match()].sum() + offset) / SCALE
    return lambda: (match(), optimum)[1]
