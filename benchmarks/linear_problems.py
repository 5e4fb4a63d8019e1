"""Seeded linear problems. Costs have six decimals, so that integer solvers get the same problem."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import assocopt as ao

DECIMALS = 6


def rounded(problem: ao.Problem) -> ao.Problem:
    return problem.replace(cost=problem.cost.round(DECIMALS))


def _problem(source, target, cost, node_cost, ends, required=False) -> ao.Problem:
    order = np.lexsort((target, source))
    links, costs = np.column_stack([source, target])[order], {"entry_cost": ends, "exit_cost": ends}
    return rounded(
        ao.Problem(
            len(node_cost), links, cost[order], node_cost=node_cost, required=required, **costs
        )
    )


def video(path: Path, max_gap: int) -> ao.Problem:
    """Zhang, Li and Nevatia's graph on a MOTChallenge detection file."""
    rows = np.loadtxt(path, delimiter=",")
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    frame, centre, height = rows[:, 0], rows[:, 2:4] + rows[:, 4:6] / 2, rows[:, 5]
    score = rows[:, 6].clip(0.01, 0.99)
    first, stop = (np.searchsorted(frame, frame + gap, "right") for gap in (0, max_gap))
    i = np.repeat(np.arange(len(frame)), stop - first)
    j = np.arange(len(i)) - np.repeat(np.cumsum(stop - first) - stop, stop - first)
    gap = frame[j] - frame[i]
    moved = ((centre[i] - centre[j]) ** 2).sum(1) / ((height[i] + height[j]) / 2) ** 2
    surprise = moved / (0.01 * gap) + np.log(height[i] / height[j]) ** 2 / 0.04
    cost, near = surprise / 2 + np.log(gap) + 0.2 * (gap - 1), surprise < 16
    return _problem(i[near], j[near], cost[near], np.log((1 - score) / score), 10.0)


def particles(
    n: int, degree: int, seed: int, frames: int = 100, step: float = 0.25, ends: float = 8.0
) -> ao.Problem:
    """Brownian particles at unit density, with a tenth missed, as much clutter, and gaps to 3."""
    rng, k = np.random.default_rng(seed), max(n // frames, 2)
    side = k**0.5
    x, points, scores = rng.uniform(0, side, (k, 2)), [], []
    for _ in range(frames):
        x = side - abs(side - abs(x + rng.normal(0, step, x.shape)))
        born = rng.random(k) < 0.01
        x[born] = rng.uniform(0, side, (born.sum(), 2))
        seen, order = rng.random(k) < 0.9, rng.permutation(k)
        points.append(np.where(seen[:, None], x, rng.uniform(0, side, (k, 2)))[order])
        scores.append(rng.normal(-3.0 * seen, 1.2)[order])
    trees, sources, targets, costs = list(map(KDTree, points)), [], [], []
    for gap in (1, 2, 3):
        nearest = min((degree + 3 - gap) // 3, k)
        for t in range(frames - gap):
            distance, j = trees[t + gap].query(points[t], nearest)
            sources.append(np.repeat(np.arange(k), nearest) + t * k)
            targets.append(j.ravel() + (t + gap) * k)
            costs.append(
                distance.ravel() ** 2 / (2 * gap * step**2) + np.log(gap) + 2.3 * (gap - 1)
            )
    return _problem(*map(np.concatenate, (sources, targets, costs, scores)), ends)


def occupancy(side: int, frames: int, seed: int, empty: float = 0.001) -> np.ndarray:
    """Probabilities of 20 walkers, each with a halo, amid false alarms."""
    rng, people = np.random.default_rng(seed), 20
    grid = np.where(rng.random((frames, side, side)) < 0.002, 0.7, empty)
    x, v = rng.uniform(0, side, (people, 2)), rng.normal(0, 0.3, (people, 2))
    for t in range(frames):
        v = (0.98 * v + rng.normal(0, 0.06, v.shape)).clip(-0.9, 0.9)
        x += v
        for gone in np.flatnonzero(((x < 0) | (x >= side)).any(1)):  # somebody else enters
            axis, far = rng.integers(2, size=2)
            x[gone] = rng.uniform(0, side, 2)
            x[gone, axis], v[gone, axis] = (side - 0.5, -0.4) if far else (0.5, 0.4)
        for (a, b), seen in zip(x.astype(int), rng.random(people) < 0.9, strict=True):
            halo = grid[t, max(a - 1, 0) : a + 2, max(b - 1, 0) : b + 2]
            np.maximum(halo, 0.1, out=halo)
            grid[t, a, b] = 0.95 if seen else grid[t, a, b]
    return grid


def grid(side: int, frames: int, seed: int, empty: float = 0.001, noise: float = 0.0) -> ao.Problem:
    problem = ao.from_occupancy(occupancy(side, frames, seed, empty))
    error = np.random.default_rng(seed).normal(0, noise, problem.n_nodes)
    return rounded(problem.replace(node_cost=problem.node_cost + error, node_names=None))


def tracklets(n: int, seed: int) -> ao.Problem:
    """Straight tracks in ten pieces each, to be joined over gaps of up to 60 frames."""
    rng, k = np.random.default_rng(seed), n // 10
    length = rng.integers(5, 40, (k, 10))
    last = np.cumsum(length + rng.integers(1, 30, (k, 10)), axis=1)
    x, v = rng.uniform(0, 15 * k**0.5, (k, 1, 2)), rng.normal(0, 0.1, (k, 1, 2))
    order = np.argsort(last - length, axis=None, kind="stable")
    head, tail = (
        (x + v * t[..., None] + rng.normal(0, 2, (k, 10, 2))).reshape(-1, 2)[order]
        for t in (last - length, last)
    )
    velocity = (v + rng.normal(0, 0.1, (k, 10, 2))).reshape(-1, 2)[order]
    near = KDTree(tail).sparse_distance_matrix(KDTree(head), 50, output_type="ndarray")
    gap = (last - length).ravel()[order][near["j"]] - last.ravel()[order][near["i"]]
    i, j, gap = (column[(gap > 0) & (gap <= 60)] for column in (near["i"], near["j"], gap))
    variance = 8 + (0.15 * gap) ** 2
    miss = ((tail[i] + velocity[i] * gap[:, None] - head[j]) ** 2).sum(1)
    cost = miss / (2 * variance) + np.log(variance) + 0.05 * gap
    return _problem(i, j, cost, np.zeros(n), 12.0, required=True)


def machol_wien(k: int, frames: int = 10) -> ao.Problem:
    """Complete links with product costs: the classic worst case for augmenting paths."""
    t, a, b = np.indices((frames - 1, k, k)).reshape(3, -1)
    return _problem(
        t * k + a, (t + 1) * k + b, a * b * 10 / k**2, np.zeros(k * frames), 100.0, True
    )
