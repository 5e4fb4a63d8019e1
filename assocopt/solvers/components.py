"""Split a problem into independent parts, solve those, and put the answers together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NoReturn

import numpy as np

from ..errors import InfeasibleError, listed
from ..graph import find_root, group_by
from ..jit import INF, Bools, Floats, Indices, Ints, inline, kernel, unsigned
from ..problem import Problem
from ..solution import Solution, Status
from .flow.method import solve_flow
from .parts import Part
from .run import Run


@inline
def _group_of(variable: int, ends: Ints, n: int) -> int:
    """A group that decides the variable: tails are 0 to n - 1, and heads n to 2n - 1."""
    m = ends.shape[1]
    if variable < m:
        return ends[0, variable]
    return n + variable - m if variable < m + n else (variable - m) % n


@kernel
def _connect(ends: Ints, cost: Floats, required: Bools, pairs: Ints, root: Indices) -> None:
    """Give the tails and heads of each component the same root. `root` begins as 0, 1, 2, ..."""
    n = len(required)
    for link in range(ends.shape[1]):
        if cost[link] < INF:
            root[find_root(root, unsigned(n + ends[1, link]))] = find_root(root, ends[0, link])
    for node in range(n):
        if not required[node]:
            root[find_root(root, n + node)] = find_root(root, node)
    for pair in range(len(pairs)):
        g, h = _group_of(pairs[pair, 0], ends, n), _group_of(pairs[pair, 1], ends, n)
        root[find_root(root, g)] = find_root(root, h)
    for group in range(2 * n):
        root[group] = find_root(root, group)


def split(problem: Problem, least_size: int = 0) -> list[Part]:
    """The problem's independent parts, smallest first.

    A required node's head and tail are independent, so it may stand in two parts; each gets the
    other end for free. Components are batched until a part has about `least_size` variables and
    pairs. A track count ties everything into one part.
    """
    n = problem.n_nodes
    if problem.n_tracks is not None or problem.n_variables + len(problem.pairs) <= least_size:
        return [Part.whole(problem)]
    root = np.arange(2 * n, dtype=np.uint32)
    _connect(problem.ends, problem.cost, problem.required, problem.pairs, root)
    owner = np.r_[root[problem.ends[0]], root[n:], root[:n], root[:n]]
    size = np.bincount(np.r_[owner, owner[problem.pairs[:, 0]]], minlength=2 * n)
    order = np.argsort(size, kind="stable")
    batch = np.empty(2 * n, np.int64)
    batch[order] = np.unique(np.cumsum(size[order]) // max(least_size, 1), return_inverse=True)[1]
    n_batches = int(batch.max()) + 1
    owner = batch[owner]
    variables, pairs = (
        np.split(members, start[1:-1])
        for start, members in (
            group_by(key, n_batches) for key in (owner, owner[problem.pairs[:, 0]])
        )
    )
    parts = [
        Part.cut(problem, own, own_pairs, problem.cost, problem.required)
        for own, own_pairs in zip(variables, pairs, strict=True)
        if len(own)
    ]
    return parts if len(parts) > 1 else [Part.whole(problem)]


def solve_by_parts(
    problem: Problem, run: Run, method: Callable[[Problem, Run], Solution], least_size: int
) -> Solution:
    """Run `method` on each part, on the run's executor if it has one, and merge the results.

    Parts share the time by their sizes. Those that need more go again with what is left.
    `method` must be picklable for executors with other processes.
    """
    parts = split(problem, least_size)
    if len(parts) == 1:
        return method(problem, run)
    starts = [None if run.start is None else part.restrict(run.start) for part in parts]
    solved: dict[int, Solution] = {}
    pending, gap = list(range(len(parts))), run.gap
    while True:
        sizes = np.array(
            [parts[k].problem.n_variables + len(parts[k].problem.pairs) for k in pending]
        )
        # One after another, each takes its share of what is left. Workers get theirs at once.
        shares = sizes / (sizes.sum() if run.executor else np.cumsum(sizes[::-1])[::-1])
        jobs = (
            (parts[k].problem, run.remaining * share, gap, solved.get(k, starts[k]))
            for k, share in zip(pending, shares, strict=True)
        )
        before = run.remaining
        for k, result in zip(pending, run.map(partial(_solve_part, method), jobs), strict=True):
            if result is None:
                raise_infeasible(problem, parts[k].nodes[parts[k].problem.required])
            solved[k] = result
            if result.status is Status.INTERRUPTED:
                break
        solution = _merge(problem, parts, solved)
        run.report(solution.cost, solution.bound)
        pending = [k for k in solved if solved[k].status in (Status.TIME_LIMIT, Status.GAP_LIMIT)]
        gap_only = gap > 0 and solution.status is not Status.TIME_LIMIT
        worthwhile = gap_only or (before > 0 and run.remaining > 0.2 * before)
        stopped = solution.status is Status.INTERRUPTED or not pending or not worthwhile
        if stopped or run.close_enough(solution.cost, solution.bound):
            return solution
        gap = 0.0 if gap_only else gap  # costs of both signs can cancel, which widens the gap


def _solve_part(
    method: Callable[[Problem, Run], Solution], job: tuple[Problem, float, float, Solution | None]
) -> Solution | None:
    """Solve a part, keeping what an earlier attempt found. None means that it is infeasible."""
    problem, time_limit, gap, start = job
    run = Run(time_limit, gap, start)
    try:
        solution = method(problem, run)
    except InfeasibleError:
        return None
    best = solution if start is None or solution.cost <= start.cost else start
    bound = solution.bound if start is None else max(solution.bound, start.bound)
    return best.with_bound(bound, solution.status)


def _merge(problem: Problem, parts: list[Part], solved: dict[int, Solution]) -> Solution:
    used = np.zeros(problem.n_nodes, np.bool_)
    for k, solution in solved.items():
        used[parts[k].nodes[solution.path]] = True
    links = np.concatenate([parts[k].links[solution.links] for k, solution in solved.items()])
    bound = sum(s.bound for s in solved.values()) if len(solved) == len(parts) else -INF
    statuses = {solution.status for solution in solved.values()}
    by_weight = (Status.INTERRUPTED, Status.TIME_LIMIT, Status.MEMORY_LIMIT, Status.ITERATION_LIMIT)
    status = next((status for status in by_weight if status in statuses), Status.FEASIBLE)
    return Solution.from_links(problem, links, used).with_bound(bound, status)


def raise_infeasible(problem: Problem, suspects: Ints | None = None) -> NoReturn:
    """Explain why a problem has no solution: by its linear part if possible, else by exclusions."""
    solve_flow(problem.replace(pairs=None), Run())
    nodes = np.flatnonzero(problem.required) if suspects is None else suspects
    needs = [f"cover required nodes {listed(nodes)}"] * (len(nodes) > 0)
    needs += [f"have n_tracks={problem.n_tracks}"] * (problem.n_tracks is not None)
    raise InfeasibleError(
        f"the exclusions (pairs that cost inf) rule out all tracks that {' and '.join(needs)}"
    )
