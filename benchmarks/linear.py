"""Min-cost flow beside OR-Tools, LEMON, lap and SciPy.

    python -m benchmarks.linear [--large] [--seed N] [--data FOLDER]

assocopt is timed from plain arrays to labels, validation included. Peers get pruned links and
free model building. A peer that is many times slower than the fastest is left out of a case.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import assocopt as ao

from . import linear_peers as peer
from . import linear_problems as make
from .measure import best_time, duration, header, peak_megabytes, row

PEERS = {
    "OR-Tools": peer.ortools,
    "LEMON simplex": peer.lemon_simplex,
    "LEMON scaling": peer.lemon_scaling,
    "lap": peer.lapmod,
    "SciPy": peer.scipy_matching,
}


def cases(seed: int, large: bool, data: Path | None) -> Iterator[tuple[str, ao.Problem, list[str]]]:
    every, on_video, flow = list(PEERS), ["OR-Tools", "LEMON simplex", "lap"], ["OR-Tools"]
    for path in sorted(data.glob("flow/*.dimacs")) if data else ():
        yield path.stem, make.rounded(ao.read(path)), on_video
    for path in sorted(data.glob("MOT17/*/det.txt"))[-1:] if data else ():
        for gap in (2, 30):
            yield f"{path.parent.name[:8]}, gaps to {gap}", make.video(path, gap), on_video
    yield "10 nodes", make.particles(10, 6, seed, frames=5, ends=3), every
    yield "200 nodes", make.particles(200, 9, seed, frames=5, ends=3), every
    yield "tracklets", make.tracklets(10**4, seed), every
    yield "small crowd", make.particles(10**4, 10, seed), every
    yield "crowd", make.particles(10**5, 10, seed), flow
    yield "ambiguous crowd", make.particles(10**5, 15, seed, step=0.7, ends=50), flow
    yield "long and thin", make.particles(10**5, 10, seed, frames=2000, ends=50), ["LEMON simplex"]
    yield "grid", make.grid(40, 100, seed), flow
    yield "grid, weak evidence", make.grid(40, 100, seed, 0.2, 1), flow
    yield "Machol-Wien", make.machol_wien(200), every
    if large:
        yield "large crowd", make.particles(10**6, 10, seed), flow


def from_arrays(arguments: dict) -> ao.Solution:
    return ao.solve(ao.Problem(**arguments))


def plain_arrays(problem: ao.Problem) -> dict:
    """A problem's arguments as a caller would have them."""
    costs = {name: value.copy() for name, value in problem.arguments().items() if "_cost" in name}
    del costs["pair_cost"]
    links, required = np.array(problem.links, np.int64, order="C"), bool(problem.required.all())
    return {"n_nodes": problem.n_nodes, "links": links, "required": required, **costs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--large", action="store_true", help="add a million nodes")
    parser.add_argument("--data", type=Path, help="a folder with flow/*.dimacs and MOT17/")
    options, ratios, counted = parser.parse_args(), [], []
    header("Problem", "Nodes", "Links", "assocopt", "Peak memory", *PEERS)
    for name, problem, peers in cases(options.seed, options.large, options.data):
        ours = partial(from_arrays, plain_arrays(problem))
        ours()
        seconds, solution = best_time(ours)
        slower = {}
        for other in peers:
            time, cost = best_time(PEERS[other](problem))
            if not math.isclose(cost, solution.cost, rel_tol=1e-9, abs_tol=1e-5):
                raise SystemExit(f"{name}: {other} found {cost}, and assocopt {solution.cost}")
            slower[other] = time / seconds
        ratios.append(min(slower.values()))
        cells = (f"{slower[other]:.1f}x" if other in slower else "" for other in PEERS)
        sizes = f"{problem.n_nodes:,}", f"{problem.n_links:,}"
        row(name, *sizes, duration(seconds), f"{peak_megabytes(ours):.1f} MB", *cells)
        if 1000 < problem.n_nodes < 500_000 and not problem.required.any():
            counted.append((name, problem, solution.n_tracks, seconds))
    print(f"\nGeometric mean over the fastest peer: {geometric_mean(ratios):.1f}x")

    factors = 0.5, 0.9, 1.1, 2
    header("Time with a fixed count, over the free solve's", *(f"{f}x the tracks" for f in factors))
    for name, problem, n_tracks, seconds in counted:
        jobs = [
            partial(from_arrays, plain_arrays(problem) | {"n_tracks": int(f * n_tracks)})
            for f in factors
        ]
        ao.solve(ao.Problem(1, [], [], n_tracks=1))
        row(name, *(f"{best_time(job)[0] / seconds:.1f}x" for job in jobs))


if __name__ == "__main__":
    main()
