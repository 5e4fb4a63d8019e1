"""What all benchmarks share: timing, peak memory, and a Markdown table."""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable
from time import perf_counter
from typing import Any


def best_time(job: Callable[[], Any], budget: float = 0.5) -> tuple[float, Any]:
    """The best of as many runs as fit in `budget` seconds, and the job's result.

    A job that may compile needs a call beforehand.
    """
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 200):
        began = perf_counter()
        result = job()
        times.append(perf_counter() - began)
    return min(times), result


def peak_megabytes(job: Callable[[], Any]) -> float:
    """The most memory that Python and numpy held at once for the job. Kernels allocate none."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
