"""What to make of a backend's answer when it is not a set of tracks."""

from __future__ import annotations

from typing import NoReturn

import numpy as np

from ...errors import InfeasibleError
from ...jit import INF, Floats
from ...problem import Problem
from ...solution import Solution
from ..components import raise_infeasible
from ..flow.method import solve_flow
from ..run import Run
from ..salvage import salvage
from . import BackendError

WHOLE = 1e-5  # values this near to 0 or 1 are taken for them
DESCENT_STEPS = 6  # each halves the weight of the fractional values
MAX_REPAIRS = 20  # each forbids one side of every broken exclusion; two or three are usual


def nearest_tracks(problem: Problem, values: Floats | None) -> Solution:
    """Tracks close to fractional values of the variables, or just any if there are none.

    Their cost is inf if this greedy search could not keep to the exclusions.
    """
    if values is None and not len(problem.pairs):
        tracks = salvage(problem, np.empty(0, np.int64), problem.required)
        if tracks.cost < INF:
            return tracks
    if values is not None and (abs(values - np.rint(values)) < WHOLE).all():
        return Solution.from_variables(problem, values > 0.5)
    return _within_exclusions(problem, distances(problem, values))


def descended_tracks(problem: Problem, values: Floats) -> Solution:
    """The best tracks met in a few Frank-Wolfe steps from fractional values.

    Each step costs a variable's pairs by the values of its partners, which nearness ignores.
    """
    finite = problem.pair_cost < INF
    ends, pair_cost = problem.pairs[finite].T, problem.pair_cost[finite]
    whole, anchor = abs(values - np.rint(values)) < WHOLE, distances(problem, values)
    found = []
    for _ in range(DESCENT_STEPS):
        paid = np.bincount(ends.ravel(), (pair_cost * values[ends[::-1]]).ravel(), len(values))
        slope = problem.cost + paid
        slope /= abs(slope[~whole & (slope < INF)]).max(initial=0) or 1.0
        tracks = _within_exclusions(problem, np.where(whole, anchor, slope))
        values = (values + problem.variables(tracks.links, tracks.used)) / 2
        found.append(tracks)
    return min(found, key=lambda tracks: tracks.cost)


def _within_exclusions(problem: Problem, cost: Floats) -> Solution:
    """The optimum of linear costs, giving up the dearer side of each exclusion that it breaks."""
    exclusions = problem.pairs[problem.pair_cost == INF]
    tracks = _linear_optimum(problem, cost)
    for _ in range(MAX_REPAIRS):
        broken = exclusions[problem.variables(tracks.links, tracks.used)[exclusions].all(axis=1)]
        if not len(broken):
            break
        dearer = cost[broken].argmax(axis=1)
        cost[broken[np.arange(len(broken)), dearer]] = INF
        try:
            tracks = _linear_optimum(problem, cost)
        except InfeasibleError:
            break
    return tracks


def distances(problem: Problem, values: Floats | None) -> Floats:
    """Linear costs that lead toward `values`, and above all keep those that are whole."""
    if values is None:
        cost = problem.cost.copy() if len(problem.pairs) else np.ones(problem.n_variables)
    else:
        whole = abs(values - np.rint(values)) < WHOLE
        cost = np.where(whole, (1 - 2 * np.rint(values)) * len(values), 1 - 2 * values)
    cost[problem.cost == INF] = INF
    # A required node is never the side of an exclusion to give up.
    problem.split(cost)[3][problem.required & (problem.node_cost < INF)] = -2.0 * len(cost)
    return cost


def _linear_optimum(problem: Problem, cost: Floats) -> Solution:
    tracks = solve_flow(problem.replace(cost=cost, pairs=None), Run())
    return Solution.from_links(problem, tracks.links, tracks.used)


def explain_infeasible(problem: Problem) -> NoReturn:
    """Say why a backend found a problem infeasible, or that it was wrong to."""
    if (problem.pair_cost == INF).any():
        raise_infeasible(problem)
    solve_flow(problem.replace(pairs=None), Run())
    raise BackendError("the backend calls the problem infeasible, but it has a solution")
