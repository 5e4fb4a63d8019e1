"""The loops of the tracking layer: gating, line fits at the ends of tracklets, and smoothing."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..jit import INF, Bools, Floats, Ints, inline, kernel


class Ends(NamedTuple):
    """One end of each of some tracklets or detections."""

    frame: Ints
    group: Ints
    position: Floats
    velocity: Floats
    """Per frame, shrunk towards 0 by `trust`."""
    trust: Floats
    """How well the velocity is known: 0 for a single row, near 1 for a long tracklet."""
    unit: Floats
    """The length in which distances are measured: a box's height, or 1."""


class Motion(NamedTuple):
    """How far things move. Each array is indexed by the gap in frames; lengths are in units."""

    carry: Floats
    """The share of the displacement at constant velocity that comes true."""
    spread: Floats
    """The median error of that prediction."""
    blind: Floats
    """The median displacement, which is the error when no velocity is known."""
    growth: Floats
    """The median change of log height."""
    turn: Floats
    """The median change of velocity."""
    reach: Floats
    """No link strays further than this from the prediction."""


@inline
def _surprise(tails: Ends, tail: int, heads: Ends, head: int, motion: Motion, gap: int) -> float:
    """Minus the log density of a link, up to a constant, or inf if it is out of reach.

    The error follows Student's t with 4 degrees of freedom, since real motion has heavy tails.
    """
    n_axes = tails.position.shape[1]
    trust = tails.trust[tail] + heads.trust[head]
    carried = motion.carry[gap] * gap / max(trust, 1.0)
    error = 0.0
    for axis in range(n_axes):
        moved = heads.position[head, axis] - tails.position[tail, axis]
        error += (moved - carried * (tails.velocity[tail, axis] + heads.velocity[head, axis])) ** 2
    error /= tails.unit[tail] * heads.unit[head]
    ratio = heads.unit[head] / tails.unit[tail]
    if error > motion.reach[gap] ** 2 or not 0.3 < ratio < 1 / 0.3:
        return INF
    variance = motion.spread[gap] ** 2 + (max(1 - trust, 0.0) * motion.blind[gap]) ** 2
    grown = 2 * (ratio - 1) / (ratio + 1) / motion.growth[gap]
    tail_weight = (4 + n_axes) / 2 * math.log1p(0.4 * error / variance + 0.1 * grown * grown)
    return tail_weight + n_axes / 2 * math.log(variance)


@inline
def _first_at_least(position: Floats, low: int, high: int, x: float) -> int:
    while low < high:
        middle = (low + high) // 2
        if position[middle, 0] < x:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def keep_nearest(
    tails: Ends,
    heads: Ends,
    frame_start: Ints,
    first_frame: Ints,
    motion: Motion,
    best: Ints,
    best_cost: Floats,
) -> None:
    """Fill each tail's row of `best` with its least surprising heads, in order.

    Heads are sorted by frame and then x, `frame_start` delimits their frames, and a tail's search
    begins at its `first_frame`. Only a strip of each frame is visited. `best_cost` starts at inf.
    """
    last = best.shape[1] - 1
    for tail in range(len(tails.frame)):
        x = tails.position[tail, 0]
        for frame in range(first_frame[tail], len(frame_start) - 1):
            start, stop = frame_start[frame], frame_start[frame + 1]
            gap = heads.frame[start] - tails.frame[tail]
            if gap >= len(motion.reach):
                break
            radius = motion.reach[gap] * tails.unit[tail] + abs(tails.velocity[tail, 0]) * gap
            for head in range(_first_at_least(heads.position, start, stop, x - radius), stop):
                if heads.position[head, 0] > x + radius:
                    break
                if heads.group[head] != tails.group[tail]:
                    continue
                cost = _surprise(tails, tail, heads, head, motion, gap)
                if cost >= best_cost[tail, last]:
                    continue
                place = last
                while place > 0 and best_cost[tail, place - 1] > cost:
                    best[tail, place] = best[tail, place - 1]
                    best_cost[tail, place] = best_cost[tail, place - 1]
                    place -= 1
                best[tail, place], best_cost[tail, place] = head, cost


@kernel
def surprises(tails: Ends, heads: Ends, motion: Motion, links: Ints, cost: Floats) -> None:
    """Write the surprise of each link into `cost`. Gaps past the table count as its last."""
    for link in range(len(links)):
        tail, head = links[link, 0], links[link, 1]
        gap = min(heads.frame[head] - tails.frame[tail], len(motion.reach) - 1)
        cost[link] = _surprise(tails, tail, heads, head, motion, gap)


@kernel
def fit_lines(
    frame: Ints,
    values: Floats,
    path: Ints,
    at: Ints,
    low: Ints,
    high: Ints,
    weight: Floats,
    ridge: float,
    level: Floats,
    slope: Floats,
    trust: Floats,
) -> None:
    """Fit a line to each column of `values` around the places `at` of `path`.

    A fit sees the places `low` to `high`, both included, each with the `weight` of its distance
    in frames. `ridge` shrinks the slope by the factor `trust`. `level` and `slope` start at 0.
    """
    span = len(weight) - 1
    for fit in range(len(at)):
        now = frame[path[at[fit]]]
        total = moment = square = 0.0
        for place in range(max(low[fit], at[fit] - span), min(high[fit], at[fit] + span) + 1):
            row = path[place]
            time = frame[row] - now
            if abs(time) > span:
                continue
            w = weight[abs(time)]
            total += w
            moment += w * time
            square += w * time * time
            for column in range(values.shape[1]):
                level[fit, column] += w * values[row, column]
                slope[fit, column] += w * time * values[row, column]
        centre = moment / total
        scatter = square - centre * moment
        trust[fit] = scatter / (scatter + ridge)
        for column in range(values.shape[1]):
            rate = (slope[fit, column] - centre * level[fit, column]) / (scatter + ridge)
            level[fit, column] = level[fit, column] / total - rate * centre
            slope[fit, column] = rate


@kernel
def best_rivals(node: Ints, cost: Floats, first: Floats, second: Floats, rival: Floats) -> None:
    """For each link, the least cost among the other links of its node. Scratch starts at inf."""
    for link in range(len(node)):
        at = node[link]
        second[at] = min(second[at], max(first[at], cost[link]))
        first[at] = min(first[at], cost[link])
    for link in range(len(node)):
        at = node[link]
        rival[link] = second[at] if cost[link] == first[at] else first[at]


@kernel
def copy_reachable(
    frame: Ints,
    first_step: Ints,
    step_head: Ints,
    spare: Bools,
    n_gaps: int,
    node_of: Ints,
    gap_of: Ints,
    row_of: Ints,
    links: Ints,
    step_of: Ints,
) -> tuple[int, int]:
    """Search breadth first from each gap's tail, through `spare` rows, up to its head.

    Nodes k and `n_gaps` + k are the tail and head of gap k. Appends nodes to `gap_of` and `row_of`
    and links to `links` and `step_of`. Returns how many there are, or -1 if room ran out.
    """
    n_nodes, n_links = 2 * n_gaps, 0
    for gap in range(n_gaps):
        head, first_own = row_of[n_gaps + gap], n_nodes
        node, waiting = gap, n_nodes
        while node < n_nodes:
            for step in range(first_step[row_of[node]], first_step[row_of[node] + 1]):
                row = step_head[step]
                if max(n_nodes, n_links) == len(step_of):
                    return -1, -1
                if row == head:
                    target = n_gaps + gap
                elif spare[row] and frame[row] < frame[head]:
                    if node_of[row] < first_own:
                        node_of[row], gap_of[n_nodes], row_of[n_nodes] = n_nodes, gap, row
                        n_nodes += 1
                    target = node_of[row]
                else:
                    continue
                links[n_links, 0], links[n_links, 1], step_of[n_links] = node, target, step
                n_links += 1
            node, waiting = waiting, waiting + 1
    return n_nodes, n_links
