"""Every public function and command, on a small input and on one a hundred times as large.

    python -m benchmarks.interfaces [--seed N]

The last column is the growth in time over the growth in size, so 1 is linear. Files and videos have
benchmarks of their own.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse

import assocopt as ao

from . import linear_problems
from .measure import best_time, duration, header, row

SMALL, GROWTH = 1000, 100


def boxes(n: int, seed: int) -> pd.DataFrame:
    """About n rows of people who walk in groups, seen from above at 2.5 frames a second."""
    pieces = ao.generate.tracklets(n // 12, 0.05, seed)
    frame = np.concatenate([piece.first + np.arange(len(piece.positions)) for piece in pieces])
    left, top = 80 * np.vstack([piece.positions for piece in pieces]).T
    ids = np.repeat(np.arange(len(pieces)), [len(piece.positions) for piece in pieces])
    columns = {"frame": frame + 1, "id": ids, "left": left, "top": top, "width": 50, "height": 120}
    return pd.DataFrame(columns | {"score": 0.9}).sort_values("frame", ignore_index=True)


def command(*words: object) -> Callable[[], object]:
    call = [sys.executable, "-m", "assocopt", *map(str, words)]
    return partial(subprocess.run, call, check=True, capture_output=True)


def streamed(table: pd.DataFrame) -> None:
    stream = ao.Stream(2.5, window=60)
    stream.push(table)
    stream.close()


def jobs(n: int, seed: int, folder: Path) -> dict[str, Callable[[], object]]:
    """Each job's size grows with n: nodes of a problem, or rows of a table."""
    linear = linear_problems.particles(n, 9, seed, frames=n // 100)
    quadratic, table = ao.generate.crowd(n // 50, 0.05, seed=seed), boxes(n, seed)
    best, paired = ao.solve(linear), ao.solve(quadratic)
    points = table[["frame", "id"]].assign(x=table["left"] / 80, y=table["top"] / 80)
    grid, tracked = linear_problems.occupancy(20, n // 400, seed), ao.track(table, 2.5)
    matrix = sparse.csr_array((linear.link_cost + 1, tuple(linear.ends)), shape=(n, n))
    graph, path = ao.interop.to_networkx(linear), best.tracks[0]
    ao.write(linear, folder / "p.npz")
    table.to_csv(folder / "t.csv", index=False)
    rows = folder / "t.csv", "--fps", 2.5, "-o", folder / "out.csv"
    return {
        "`Problem`": partial(ao.Problem, **linear.arguments()),
        "`Problem.fix`": partial(linear.fix, best.links[:5], best.links[5:10]),
        "`solve`, linear": partial(ao.solve, linear),
        '`solve`, `"ksp"`': partial(ao.solve, linear, "ksp"),
        "`solve`, pairs (n/50 tracklets)": partial(ao.solve, quadratic),
        "`Solution.tracks`": lambda: best.with_bound(best.bound).tracks,
        "`verify`": partial(ao.verify, linear, best),
        "`margins`, linear": partial(ao.margins, linear, best),
        "`margins`, pairs": partial(ao.margins, quadratic, paired),
        "`k_best`, linear, k = 10": partial(ao.k_best, linear, 10),
        "`k_best`, pairs, k = 10": partial(ao.k_best, quadratic, 10),
        "`cost_by_track_count`": partial(ao.cost_by_track_count, linear),
        "`k_shortest_paths`, k = 10": partial(
            ao.k_shortest_paths, linear.links, linear.link_cost, path[0], path[-1], 10
        ),
        "`RowBounds`": lambda: ao.RowBounds(quadratic).lower(),
        "`compare`": partial(ao.compare, linear, ["flow"]),
        "`from_occupancy`": partial(ao.from_occupancy, grid),
        "`from_detections`": partial(ao.from_detections, table, 2.5),
        "`from_tracklets`": partial(ao.from_tracklets, table, 2.5),
        "`track`": partial(ao.track, table, 2.5),
        "`stitch`, boxes": partial(ao.stitch, table, 2.5),
        "`stitch`, points with interactions": partial(ao.stitch, points, 2.5),
        "`Stream`": partial(streamed, table),
        "`interop.from_adjacency`": partial(ao.interop.from_adjacency, matrix),
        "`interop.to_networkx`": partial(ao.interop.to_networkx, linear),
        "`interop.from_networkx`": partial(ao.interop.from_networkx, graph),
        "`interop.to_napari`": partial(ao.interop.to_napari, tracked),
        "`assocopt solve`": command("solve", folder / "p.npz"),
        "`assocopt convert`": command("convert", folder / "p.npz", folder / "p.dimacs"),
        "`assocopt compare`": command("compare", folder / "p.npz", "--solver", "flow"),
        "`assocopt track`": command("track", *rows),
        "`assocopt stitch`": command("stitch", *rows),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    header("Call", f"n = {SMALL:,}", f"n = {SMALL * GROWTH:,}", "Growth over linear")
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        small, large = jobs(SMALL, seed, Path(one)), jobs(SMALL * GROWTH, seed, Path(other))
        for name, job in small.items():
            job()
            short, long = best_time(job, 0.2)[0], best_time(large[name], 0.2)[0]
            row(name, duration(short), duration(long), f"{long / short / GROWTH:.2f}")


if __name__ == "__main__":
    main()
