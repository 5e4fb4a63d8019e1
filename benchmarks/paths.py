"""K-shortest paths beside SciPy and igraph, "ksp" beside OR-Tools, and the analyses in solves.

python -m benchmarks.paths [--seed N] [--problem FILE]
"""

from __future__ import annotations

import argparse
from functools import partial

import igraph
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import yen

import assocopt as ao

from . import linear_peers, linear_problems
from .measure import best_time, duration, header, row

BATCH = 2000


def layers(depth: int, width: int) -> np.ndarray:
    """Complete links between layers, from node 0 to the highest node."""
    stages = [
        [0],
        *(1 + np.arange(depth * width).reshape(depth, width)).tolist(),
        [depth * width + 1],
    ]
    return np.array([(a, b) for k in range(depth + 1) for a in stages[k] for b in stages[k + 1]])


def shortest_paths(rng: np.random.Generator) -> None:
    header("Layers by nodes", "K", "Calls", "assocopt, per graph", "SciPy", "igraph")
    for depth, width, k, batch in (
        (5, 2, 3, BATCH),
        (5, 2, 3, 1),
        (20, 5, 5, BATCH),
        (20, 5, 5, 1),
        (50, 10, 10, 1),
        (200, 20, 50, 1),
    ):
        links, n = layers(depth, width), depth * width + 2
        cost = rng.uniform(0.1, 1, (batch, len(links)))
        if batch > 1:
            first = n * np.arange(batch)
            side_by_side = (links + first[:, None, None]).reshape(-1, 2)
            ours = partial(
                ao.k_shortest_paths_batch, side_by_side, cost.ravel(), first, first + n - 1, k
            )
        else:
            ours = partial(ao.k_shortest_paths, links, cost[0], 0, n - 1, k)
        found = [path.cost for path in (ours()[0] if batch > 1 else ours())]
        seconds = best_time(ours)[0] / batch
        # The peers get their graphs built for free.
        matrix = sparse.csr_array((cost[0], tuple(links.T.astype(np.int32))), shape=(n, n))
        with_scipy, (expected, _) = best_time(
            partial(yen, matrix, 0, n - 1, k, return_predecessors=True)
        )
        graph = igraph.Graph(n, links.tolist(), directed=True)
        with_igraph, _ = best_time(
            partial(graph.get_k_shortest_paths, 0, n - 1, k, weights=cost[0].tolist())
        )
        np.testing.assert_allclose(found, expected)
        ratios = (f"{time / seconds:.1f}x" for time in (with_scipy, with_igraph))
        row(
            f"{depth} by {width}",
            k,
            "batched" if batch > 1 else "single",
            duration(seconds),
            *ratios,
        )


def grid(seed: int) -> None:
    probability = linear_problems.occupancy(40, 100, seed)
    problem = linear_problems.rounded(ao.from_occupancy(probability))
    jobs = {
        "OR-Tools": linear_peers.ortools(problem),
        '`"ksp"`': partial(ao.solve, problem, "ksp"),
        '`"auto"`': partial(ao.solve, problem),
        "`from_occupancy`": partial(ao.from_occupancy, probability),
    }
    ao.solve(problem, "ksp")
    times = {name: best_time(job, 1)[0] for name, job in jobs.items()}
    header("40 by 40 by 100 grid", "Time", "OR-Tools' time over this")
    for name, seconds in times.items():
        row(name, duration(seconds), f"{times['OR-Tools'] / seconds:.1f}x")


def analyses(problem: ao.Problem) -> None:
    solve, solution = best_time(partial(ao.solve, problem))
    header(f"{problem}, {len(solution.links):,} links chosen", "Time", "In solves")
    for name, job in {
        "`margins`": partial(ao.margins, problem, solution),
        "`k_best`, k = 100": partial(ao.k_best, problem, 100),
        "`cost_by_track_count`": partial(ao.cost_by_track_count, problem),
    }.items():
        job()
        seconds = best_time(job)[0]
        row(name, duration(seconds), f"{seconds / solve:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--problem", help="a problem file to analyse, in place of a generated one")
    options = parser.parse_args()
    shortest_paths(np.random.default_rng(options.seed))
    grid(options.seed)
    generated = partial(linear_problems.particles, 10**4, 10, options.seed)
    analyses(ao.read(options.problem) if options.problem else generated())


if __name__ == "__main__":
    main()
