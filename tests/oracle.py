"""Brute force: every feasible solution of a tiny problem, with none of the solvers' code."""

import math
from typing import NamedTuple

import numpy as np


class Feasible(NamedTuple):
    cost: float
    n_tracks: int
    on: frozenset  # the variables that are 1


def _link_sets(links, chosen=(), first=0):
    yield chosen
    for link in range(first, len(links)):
        source, target = links[link]
        if all(links[other][0] != source and links[other][1] != target for other in chosen):
            yield from _link_sets(links, (*chosen, link), link + 1)


def _subsets(items):
    for mask in range(2 ** len(items)):
        yield {item for bit, item in enumerate(items) if mask >> bit & 1}


def feasible_solutions(problem):
    """All of them, cheapest first."""
    n, m, links = problem.n_nodes, problem.n_links, problem.links.tolist()
    cost, required = problem.cost.tolist(), set(np.flatnonzero(problem.required).tolist())
    pairs = list(zip(problem.pairs.tolist(), problem.pair_cost.tolist(), strict=True))
    least, most = problem.track_range
    found = []
    for chosen in _link_sets(links):
        sources, targets = {links[k][0] for k in chosen}, {links[k][1] for k in chosen}
        covered = sources | targets | required
        for singles in _subsets(sorted(set(range(n)) - covered)):
            used = covered | singles
            on = {*chosen, *(m + 2 * n + i for i in used)}
            on |= {m + i for i in used - targets} | {m + n + i for i in used - sources}
            terms = [cost[v] for v in on] + [c for (a, b), c in pairs if a in on and b in on]
            if math.inf not in terms and least <= len(used - targets) <= most:
                found.append(Feasible(math.fsum(terms), len(used - targets), frozenset(on)))
    return sorted(found, key=lambda solution: solution.cost)


def optimum(problem):
    """The least cost, or inf if there is no solution."""
    return next((solution.cost for solution in feasible_solutions(problem)), math.inf)


def slack(cost):
    """The tolerance that "optimal" promises."""
    return 1e-6 + 1e-9 * abs(cost) if math.isfinite(cost) else 0.0
