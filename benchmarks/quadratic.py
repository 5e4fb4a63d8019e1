"""The branch-and-bound beside toulbar2, HiGHS, SCIP and CP-SAT, on generated crowds.

    python -m benchmarks.quadratic [--seed N] [--seeds N] [--limit SECONDS] [--families ...]

assocopt is timed from plain arrays to a proven optimum. Each cell is the median over the seeds of
a peer's time over ours; ">" marks one that counts a peer's unfinished run at its limit.
"""

from __future__ import annotations

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import numpy as np

import assocopt as ao

from . import linear_problems
from . import quadratic_peers as peer
from .measure import best_time, duration, header, peak_megabytes, row

FAMILIES = {  # tracklets, density, strength, noise
    "easy-tiny": (20, 0.1, 1.0, 0.0),
    "easy-200": (200, 0.05, 0.5, 0.0),
    "easy-5000": (5000, 0.05, 0.5, 0.0),
    "medium": (500, 0.2, 1.0, 0.1),
    "hard-long": (1000, 0.1, 1.5, 0.4),
    "hard-dense": (400, 0.4, 2.0, 0.3),
    "hard-strong": (400, 0.4, 10.0, 0.0),
    "hard-noisy": (300, 0.3, 2.0, 1.0),
    "extreme": (600, 0.5, 3.0, 0.0),
}


def best_toulbar2(problem: ao.Problem, limit: float) -> peer.Result:
    """The best of its settings. Each gets no more time than the best so far needed, or a second."""
    best: peer.Result = limit, None
    for depth in (peer.DEEP, peer.ROOT, peer.NEVER):
        for _ in range(3):
            run = peer.toulbar2(problem, best[0] + 1 if best[1] is not None else limit, depth)
            best = min(best, run, key=lambda run: (run[1] is None, run[0]))
            if run[0] > 0.2:
                break
    return best


PEERS = {"toulbar2": best_toulbar2, "HiGHS": peer.highs, "SCIP": peer.scip, "CP-SAT": peer.cpsat}


def from_arrays(problem: ao.Problem, **options) -> ao.Solution:
    return ao.solve(ao.Problem(**problem.arguments()), **options)


def against_peers(family: str, seeds: range, limit: float, peers: list[str]) -> None:
    times, proven, runs = [], 0, {name: [] for name in peers}
    for seed in seeds:
        problem = ao.generate.crowd(*FAMILIES[family], seed=seed)
        ours = partial(from_arrays, problem, time_limit=limit)
        seconds, solution = best_time(ours)
        times.append(seconds)
        proven += solution.status == "optimal"
        for name in peers:
            time, cost = PEERS[name](problem, limit)
            if cost is not None and not solution.bound - 1e-3 <= cost <= solution.cost + 1e-3:
                raise SystemExit(f"{family}, seed {seed}: {name} found {cost}, and we {solution}")
            runs[name].append((time / seconds, cost is None))
    cells = [
        f"{'>' * late}{ratio:,.1f}x"
        for ratio, late in (sorted(r)[len(r) // 2] for r in runs.values())
    ]
    memory = f"{peak_megabytes(ours):.0f} MB"
    row(
        family,
        f"{len(problem.pairs):,}",
        duration(median(times)),
        memory,
        f"{proven}/{len(seeds)}",
        *cells,
    )


def few_pairs(seed: int) -> None:
    header("100,000 nodes, over the linear solve", *(f"{count} pairs" for count in (4, 40)))
    rng = np.random.default_rng(seed)
    crowd, grid = linear_problems.particles(10**5, 10, seed), linear_problems.grid(32, 100, seed)
    for name, linear in (("crowd", crowd), ("grid", grid)):
        seconds, solution = best_time(partial(from_arrays, linear))
        ratios = []
        for count in (4, 40):
            # Half penalise two links of the optimum, and half reward two links that it leaves out.
            taken, spare = (
                rng.choice(solution.links, count),
                rng.integers(linear.n_links, size=count),
            )
            cost = np.repeat([3.0, -3.0], count // 2)
            problem = linear.replace(pairs=np.r_[taken, spare].reshape(-1, 2), pair_cost=cost)
            from_arrays(problem)
            ratios.append(best_time(partial(from_arrays, problem))[0] / seconds)
        row(name, *(f"{ratio:.1f}x" for ratio in ratios))


def threads(seed: int) -> None:
    header("Many components", "One thread", "Two threads", "Speed-up")
    for size, family in ((20_000, "easy-5000"), (10_000, "hard-long"), (3000, "hard-noisy")):
        _, density, strength, noise = FAMILIES[family]
        problem = ao.generate.crowd(size, min(density, 0.15), strength, noise, seed)
        alone, expected = best_time(partial(ao.solve, problem), 2)
        with ThreadPoolExecutor(2) as executor:
            together, solution = best_time(partial(ao.solve, problem, executor=executor), 2)
        if not math.isclose(solution.cost, expected.cost):
            raise SystemExit(f"threads found {solution}, and one thread {expected}")
        name = f"{size:,} tracklets, noise {noise}"
        row(name, duration(alone), duration(together), f"{alone / together:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--limit", type=float, default=20.0)
    parser.add_argument("--families", nargs="*", default=list(FAMILIES), choices=FAMILIES)
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    parser.add_argument("--scaling", action="store_true", help="time few pairs and threads instead")
    options = parser.parse_args()
    ao.solve(ao.generate.crowd(20))
    if options.scaling:
        few_pairs(options.seed)
        return threads(options.seed)
    header("Family", "Pairs", "assocopt", "Peak memory", "Proven", *options.peers)
    for family in options.families:
        seeds = range(options.seed, options.seed + options.seeds)
        against_peers(family, seeds, options.limit, options.peers)


if __name__ == "__main__":
    main()
