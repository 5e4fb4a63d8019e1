"""The scales of motion, estimated from the input itself, and the gate that they define."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..jit import INF, Floats, Ints
from . import kernels
from .kernels import Ends, Motion
from .rows import Rows, Tracklets, norm, taken

SAMPLES = 300  # per gap; a median of this many is good to a few per cent


class Lines(NamedTuple):
    """Local line fits: the values at the fitted rows, their rates per frame, and their trust."""

    level: Floats
    slope: Floats
    trust: Floats


def fit_lines(
    frame: Ints, values: Floats, chains: Tracklets, at: Ints, side: int, sigma: float
) -> Lines:
    """Fit `values` around places of `chains.path`, with Gaussian weights of `sigma` frames.

    `side` is -1 to look back only, 1 to look ahead only, and 0 for both.
    """
    chain = chains.owner[at]
    low = at if side > 0 else chains.start[chain]
    high = at if side < 0 else chains.start[chain + 1] - 1
    span = min(int(2.5 * sigma) + 1, frame.max(initial=0))
    weight = np.exp(-0.5 * (np.arange(span + 1) / sigma) ** 2)
    shape = (len(at), values.shape[1])
    lines = Lines(np.zeros(shape), np.zeros(shape), np.empty(len(at)))
    ridge = 0.05 * sigma**2 if side else 1e-9
    kernels.fit_lines(frame, values, chains.path, at, low, high, weight, ridge, *lines)
    return lines


def velocity_window(rows: Rows) -> float:
    """Over how many frames a velocity is measured. Boxes jitter more than points do."""
    return 2.0 if rows.size is None else max(0.4 * rows.fps, 2.0)


def first_guess(rows: Rows, max_gap: int) -> Motion:
    """Scales for when no links are known yet."""
    gap = np.maximum(np.arange(max_gap + 1.0), 1)
    if rows.size is not None:
        blind = 0.02 + 0.3 * gap / rows.fps
        reach = np.minimum(0.6 + gap / rows.fps, 4.0)
        return Motion(0 * gap, blind, blind, 0.03 * gap**0.3, blind, reach)
    step, spacing = step_and_spacing(rows)
    blind = step * gap**0.75
    reach = np.maximum(8 * blind, spacing)
    return Motion(0 * gap, blind / 2, blind, gap, 0 * gap + step, reach)


def step_and_spacing(rows: Rows) -> tuple[float, float]:
    """The typical distance to the nearest point of the next frame, and of the same frame."""
    extent = float(norm(np.ptp(rows.position, axis=0))) if len(rows) else 0.0
    if extent == 0:
        return 1.0, 0.0
    slot = np.unique(rows.frame, return_inverse=True)[1]
    points = np.column_stack([rows.position, slot * 4 * extent])
    tree, asked = KDTree(points, balanced_tree=False), points[:: len(rows) // 2000 + 1].copy()
    spacing = np.asarray(tree.query(asked, 2, distance_upper_bound=2 * extent)[0])[:, 1]
    asked[:, -1] += 4 * extent
    step = np.asarray(tree.query(asked, distance_upper_bound=2 * extent)[0])
    typical_step, typical_spacing = (
        float(np.median(d[d < INF])) if (d < INF).any() else 0.0 for d in (step, spacing)
    )
    return max(typical_step, 0.01 * typical_spacing, 1e-6 * extent), typical_spacing


def estimate_motion(rows: Rows, position: Floats, sure: Tracklets, max_gap: int) -> Motion:
    """Measure how well the two sides of a pretended gap in a sure tracklet predict each other."""
    guess, window = first_guess(rows, max_gap), velocity_window(rows)
    room = sure.start[sure.owner + 1] - 1 - np.arange(len(sure.path))
    gaps, found = [], []
    for gap in 2 ** np.arange(max_gap.bit_length()):
        at = np.flatnonzero(room >= gap)
        if len(at) < (3 if gap == 1 else 10 + 2 * gap):
            break
        at = at[:: len(at) // SAMPLES + 1].copy()
        before = fit_lines(rows.frame, position, sure, at, -1, window)
        after = fit_lines(rows.frame, position, sure, at + gap, 1, window)
        a, b = sure.path[at], sure.path[at + gap]
        unit = rows.unit[a, None]
        moved = (position[b] - position[a]) / unit
        trust = np.maximum(before.trust + after.trust, 1)[:, None]
        expected = (before.slope + after.slope) * gap / trust / unit
        carry = np.clip(np.vdot(moved, expected) / (np.vdot(expected, expected) + 1e-300), 0, 1)
        errors = (
            norm(moved - carry * expected),
            norm(moved),
            abs(np.log(rows.unit[b] / rows.unit[a])),
            norm((after.slope - before.slope) / unit),
        )
        # Where most things stand still the median says nothing of the rest; the mean does.
        gaps.append(gap)
        found.append([carry, *np.maximum(np.median(errors, axis=1), 0.6 * np.mean(errors, axis=1))])
    if not gaps:
        return guess
    gap = np.maximum(np.arange(max_gap + 1.0), 1)
    beyond = np.maximum(gap / gaps[-1], 1)
    carry, spread, blind, growth, turn = (np.interp(gap, gaps, v) for v in np.transpose(found))
    floor = 0.1 * guess.blind  # noiseless input must not make every real link look impossible
    spread, blind = np.maximum(spread * beyond, floor), np.maximum(blind * beyond, floor)
    growth = np.maximum(growth * beyond**0.5, 0.2 * guess.growth)
    reach = guess.reach if rows.size is not None else 10 * spread + 2 * blind + guess.reach[0]
    return Motion(carry, spread, blind, growth, np.maximum(turn * beyond**0.5, floor[0]), reach)


def still_ends(rows: Rows, which: Ints) -> Ends:
    """Rows as ends whose velocity is unknown."""
    position = rows.position[which]
    trust, unit = np.zeros(len(which)), rows.unit[which]
    return Ends(rows.frame[which], rows.group[which], position, 0 * position, trust, unit)


def nearest_links(
    tails: Ends, heads: Ends, motion: Motion, most: int, min_gap: int = 1
) -> tuple[Ints, Ints, Floats]:
    """Each tail's `most` least surprising heads: the tails, the heads and the surprises."""
    order = np.lexsort((heads.position[:, 0], heads.frame))
    heads = taken(heads, order)
    frame_start = np.flatnonzero(np.diff(heads.frame, prepend=-1, append=-1))
    first_frame = np.searchsorted(heads.frame[frame_start[:-1]], tails.frame + min_gap)
    shape = (len(tails.frame), most)
    best, cost = np.empty(shape, np.int64), np.full(shape, INF)
    kernels.keep_nearest(tails, heads, frame_start, first_frame, motion, best, cost)
    found = np.flatnonzero(cost < INF)
    return found // most, order[best.ravel()[found]], cost.ravel()[found]


def up_to(motion: Motion, max_gap: int) -> Motion:
    return Motion(*(scale[: max_gap + 1] for scale in motion))


def rivals(node: Ints, cost: Floats) -> Floats:
    """For each link, the least cost among the other links of the same node, or inf."""
    first, second = np.full((2, node.max(initial=0) + 1), INF)
    rival = np.empty(len(node))
    kernels.best_rivals(node, cost, first, second, rival)
    return rival
