"""Memory and speed of a stream over a million frames. Exits 1 if memory grows or rows are lost.

python -m benchmarks.streaming [--frames N] [--window SECONDS]
"""

from __future__ import annotations

import argparse
import resource
import sys
from time import perf_counter

import numpy as np
import pandas as pd

from assocopt.tracking.stream import Stream

from .measure import duration, header, row

FPS = 30
CHUNK_FRAMES = 1000
LANES, LIFE = 2, 300  # each lane has a new walker every 300 frames, who is seen for 240


def walkers(first: int, rng: np.random.Generator) -> pd.DataFrame:
    """A chunk of a sparse scene, with a tenth of the detections missed."""
    frame = np.repeat(np.arange(first, first + CHUNK_FRAMES), LANES)
    lane = np.tile(np.arange(LANES), CHUNK_FRAMES)
    age = (frame + lane * LIFE // LANES) % LIFE
    left, top = np.array([4.0 * age, 300.0 * lane]) + rng.normal(0, 1, (2, len(frame)))
    table = pd.DataFrame({"frame": frame, "left": left, "top": top, "width": 50, "height": 120})
    return table[(age < 0.8 * LIFE) & (rng.random(len(frame)) > 0.1)]


def resident_megabytes() -> float:
    """The process's peak so far, which unlike tracemalloc sees what C libraries keep."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000)
    parser.add_argument("--window", type=float, default=5.0)
    args = parser.parse_args()
    stream, rng = Stream(FPS, args.window), np.random.default_rng(0)
    header("frames", "rows returned", "tracks", "peak memory", "time per frame")
    peaks, pushed = [], 0
    for part in np.array_split(np.arange(0, args.frames, CHUNK_FRAMES), 10):
        began = perf_counter()
        for first in part:
            table = walkers(first, rng)
            pushed += len(table)
            stream.push(table)
        if len(part):
            pace = duration((perf_counter() - began) / (len(part) * CHUNK_FRAMES))
            peaks.append(resident_megabytes())
            counts = (part[-1] + CHUNK_FRAMES, stream.summary.rows, stream.summary.tracks)
            row(*(f"{count:,}" for count in counts), f"{peaks[-1]:.1f} MB", pace)
    stream.close()
    if stream.summary.rows != pushed:
        sys.exit(f"{pushed:,} rows went in, but {stream.summary.rows:,} came out")
    if peaks[-1] > 1.05 * peaks[0]:
        sys.exit(f"memory grew from {peaks[0]:.1f} MB to {peaks[-1]:.1f} MB")


if __name__ == "__main__":
    main()
