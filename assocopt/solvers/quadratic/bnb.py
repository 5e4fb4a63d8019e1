"""`method="bnb"`: the fast branch-and-bound, from a problem to a solution."""

from __future__ import annotations

from contextlib import suppress

from ...jit import INF
from ...problem import Problem
from ...solution import Solution, Status, tolerance
from ..components import raise_infeasible, solve_by_parts
from ..flow.method import solve_flow
from ..run import Run
from .few_pairs import has_few_pairs, solve_few_pairs
from .tree import OutOfMemory, Tree

# An executor gets about this many batches, but none so small that sending it costs more.
BATCHES, LEAST_BATCH = 16, 20_000


def solve_bnb(problem: Problem, run: Run) -> Solution:
    if not len(problem.pairs):
        return solve_flow(problem, run)
    if has_few_pairs(problem):
        return solve_few_pairs(problem, run, _search)
    if run.executor is not None:
        size = max((problem.n_variables + len(problem.pairs)) // BATCHES, LEAST_BATCH)
        return solve_by_parts(problem, run, _search, size)
    return _search(problem, run)


def _search(problem: Problem, run: Run) -> Solution:
    tree = Tree(problem, run.start)
    # Moving costs rounds them, in proportion to the large ones that cancel.
    rounding = 1e-13 * (abs(tree.constant) + 10 * tree.reward)
    status = Status.FEASIBLE if tree.constant == INF else _explore(tree, run, rounding)
    if tree.bound == INF:
        raise_infeasible(problem)
    solution = tree.solution()
    if tree.cost < INF:
        rounding += abs(tree.cost - solution.cost) + 1e-13 * abs(solution.cost)
    if status is Status.FEASIBLE and rounding > tolerance(solution.cost) / 2:
        from .rowmin import solve_rowmin  # slow, but it loses no digits

        run.start = solution
        return solve_rowmin(problem, run, solve_flow)
    return solution.with_bound(tree.bound - rounding, status)


def _explore(tree: Tree, run: Run, rounding: float) -> Status:
    """Advance the search until it ends or has to stop. Returns why, or FEASIBLE if it ended."""
    tolerating = False
    try:
        while not tree.advance():
            cost, bound = tree.cost + rounding, tree.bound - rounding
            if bound == INF:
                break
            run.report(cost, bound)
            if run.expired:
                raise TimeoutError
            if run.gap > 0 and run.close_enough(cost, bound):
                return Status.GAP_LIMIT
            # A depth-first search raises its bound late, so a gap target must prune instead.
            if run.gap > 0 and not tolerating and cost < INF and cost * bound > 0:
                tree.tolerate(0.99 * run.gap * min(abs(cost), abs(bound)))
                tolerating = True
        return Status.FEASIBLE
    except TimeoutError:
        status = Status.TIME_LIMIT
    except OutOfMemory:
        status = Status.MEMORY_LIMIT
    except KeyboardInterrupt:
        if not run.history:  # nothing has been found yet, and the kernel may be compiling
            raise
        status = Status.INTERRUPTED
    with suppress(OutOfMemory):
        tree.wind_up()
    return status
