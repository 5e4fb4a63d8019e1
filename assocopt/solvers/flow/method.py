"""`method="flow"`: from a problem to a certified solution."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...certificate import certified_bound, reduced_cost, usable_cost
from ...errors import InfeasibleError
from ...problem import Problem
from ...solution import Certificate, Solution, Status, tolerance
from ..run import Run
from ..salvage import salvage
from .network import Network, OutOfTime, Reading

# Each round gains about 13 digits, so this spans the whole range of valid costs.
MAX_REFINEMENTS = 10

Strategy = Callable[[Network, int, int], None]
"""Takes a new network to its optimum with a track count between a least and a most."""


def solve_flow(problem: Problem, run: Run) -> Solution:
    return certified(problem, run, free_then_count)


def free_then_count(network: Network, least: int, most: int) -> None:
    """Solve with any number of tracks, and walk from there to the nearest allowed number."""
    network.optimise()
    if network.problem.n_tracks is not None:
        meet_count(network, least, most)


def meet_count(network: Network, least: int, most: int) -> None:
    """Add or remove tracks until their number is allowed, or say which numbers are possible."""
    count = network.n_tracks
    change = min(max(count, least), most) - count
    if change and len(network.change_count(change)) < abs(change):
        extreme = network.n_tracks
        network.change_count(-change * network.problem.n_nodes)
        low, high = sorted((extreme, network.n_tracks))
        possible = f"only {low}" if low == high else f"from {low} to {high}"
        raise InfeasibleError(
            f"n_tracks={network.problem.n_tracks} cannot be met: {possible} tracks are possible"
        )


def certified(problem: Problem, run: Run, strategy: Strategy) -> Solution:
    """Run a strategy, and prove its result whatever rounding did to it."""
    network = Network(problem, usable_cost(problem), run)
    try:
        strategy(network, *problem.track_range)
    except OutOfTime:
        reading = network.read()
        bound = certified_bound(problem, reading.certificate)
        partial = salvage(problem, reading.links, reading.labels >= 0)
        return partial.with_bound(bound, Status.TIME_LIMIT, reading.certificate)
    reading = network.read()
    if reading.doubt > _allowed_error(reading):
        del network  # before the next one takes as much memory again
        return _refined(problem, run, reading)
    links, labels, path, certificate, cost, _, doubt = reading
    history = run.report(cost, cost - doubt)
    return Solution(
        cost,
        cost - doubt,
        Status.OPTIMAL,
        labels,
        links,
        path,
        history,
        certificate,
        problem.node_names,
    )


def _allowed_error(reading: Reading) -> float:
    """Like `tolerance`, but tighter for tiny costs, so that rescaling changes no answer."""
    return 1e-9 * abs(reading.cost) + min(1e-6, 1e-9 * reading.magnitude or 1e-6)


def _refined(problem: Problem, run: Run, reading: Reading) -> Solution:
    """Solve again on the reduced costs until the exact bound meets the cost.

    Beside a cost of 1e12, duals resolve only 1e-4. Reduced costs give every solution the same
    cost but are tiny where it matters, so each round recovers the digits that the last one lost.
    """
    certificate, allowed, unproven = reading.certificate, _allowed_error(reading), Status.FEASIBLE
    for remaining in reversed(range(MAX_REFINEMENTS)):
        solution = Solution.from_links(problem, reading.links, reading.labels >= 0)
        bound = certified_bound(problem, certificate)
        if solution.cost - bound <= min(allowed, tolerance(solution.cost)) or not remaining:
            break
        network = Network(problem, reduced_cost(problem, certificate), run)
        priced = (solution.n_tracks,) * 2 if any(certificate.track_price) else problem.track_range
        try:
            free_then_count(network, *priced)
        except OutOfTime:
            unproven = Status.TIME_LIMIT
            break
        reading = network.read()
        tail, head, price = reading.certificate
        certificate = Certificate(
            np.vstack([certificate.tail, tail]),
            np.vstack([certificate.head, head]),
            certificate.track_price + price,
        )
    return solution.with_bound(bound, unproven, certificate)
