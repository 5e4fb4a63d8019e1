"""Candidate links between tracklets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..jit import Bools, Floats, Ints
from . import kernels
from .cutting import FAINT
from .drift import Drift
from .kernels import Ends, Motion
from .motion import (
    Lines,
    estimate_motion,
    fit_lines,
    nearest_links,
    up_to,
    velocity_window,
)
from .rows import Rows, Tracklets


@dataclass(frozen=True)
class Scene:
    """The rows, with what is known about them before any tracklets are joined."""

    rows: Rows
    drift: Drift
    steady: Floats
    """Positions, less the drift."""
    motion: Motion
    crowding: Floats
    following: Ints
    """The next row of the same id in the tracker's output, or -1."""

    @classmethod
    def of(cls, rows: Rows, drift: Drift, sure: Tracklets, crowding: Floats, max_gap: int) -> Scene:
        steady = rows.position - drift.at(rows.frame)
        following = np.full(len(rows), -1)
        if rows.identity is not None:
            before, after = Tracklets.from_labels(rows.identity, rows.frame).steps
            following[before] = after
        motion = estimate_motion(rows, steady, sure, max_gap)
        return cls(rows, drift, steady, motion, crowding, following)

    @cached_property
    def signals(self) -> Floats:
        """What is fitted at the ends: steady position, then for boxes centre, log size, score."""
        rows = self.rows
        if rows.size is None:
            return self.steady
        return np.column_stack([self.steady, rows.position, np.log(rows.size), rows.score])

    @cached_property
    def rank(self) -> Floats:
        """The share of confident rows with a lower score, which means the same for any detector."""
        score = self.rows.score
        ordered = np.sort(score[score >= min(FAINT, score.max())])
        levels, first, count = np.unique(ordered, return_index=True, return_counts=True)
        return np.interp(score, levels, (first + count / 2) / len(ordered))

    @cached_property
    def border(self) -> Floats:
        """How far each box is from the left or right edge of the view, in widths."""
        x, width = self.rows.geometry[:, 0], self.rows.geometry[:, 2]
        left, right = x - width / 2, x + width / 2
        low, high = np.quantile(left, 0.002), np.quantile(right, 0.998)
        return np.clip(np.minimum(left - low, high - right) / width, 0, 2)


class Side(NamedTuple):
    """The tails, or the heads, of all tracklets."""

    row: Ints
    lines: Lines
    ends: Ends

    @classmethod
    def of(cls, scene: Scene, tracklets: Tracklets, side: int) -> Side:
        rows = scene.rows
        at = tracklets.start[:-1] if side > 0 else tracklets.start[1:] - 1
        row = tracklets.path[at]
        lines = fit_lines(rows.frame, scene.signals, tracklets, at, side, velocity_window(rows))
        velocity = lines.slope[:, : rows.position.shape[1]].copy()
        frame, group = rows.frame[row], rows.group[row]
        ends = Ends(frame, group, scene.steady[row], velocity, lines.trust, rows.unit[row])
        return cls(row, lines, ends)


@dataclass(frozen=True)
class Links:
    """Candidate links, as a feature sees them. Its arrays have one entry per link."""

    scene: Scene
    tracklets: Tracklets
    tails: Side
    heads: Side
    source: Ints
    """The earlier tracklet."""
    target: Ints
    """The later tracklet."""
    surprise: Floats
    """Minus the log density of the motion, up to a constant."""

    @classmethod
    def gated(cls, scene: Scene, tracklets: Tracklets, max_gap: int, most: int) -> Links:
        """Each tracklet's `most` likeliest continuations, and the one that the tracker chose."""
        tails, heads = Side.of(scene, tracklets, -1), Side.of(scene, tracklets, 1)
        motion = up_to(scene.motion, max_gap)
        source, target, surprise = nearest_links(tails.ends, heads.ends, motion, most)
        starting = np.full(len(scene.rows) + 1, -1)
        starting[heads.row] = np.arange(len(tracklets))
        chosen = starting[scene.following[tails.row]]
        chosen[source[chosen[source] == target]] = -1
        left_out = np.flatnonzero(chosen >= 0)
        own = np.column_stack([left_out, chosen[left_out]])
        own_surprise = np.empty(len(own))
        kernels.surprises(tails.ends, heads.ends, scene.motion, own, own_surprise)
        own_surprise = np.minimum(own_surprise, surprise.max(initial=0) + 5)
        source, target = np.append(source, own[:, 0]), np.append(target, own[:, 1])
        return cls(
            scene, tracklets, tails, heads, source, target, np.append(surprise, own_surprise)
        )

    def __len__(self) -> int:
        return len(self.source)

    def take(self, which: Ints | Bools) -> Links:
        source, target, surprise = self.source[which], self.target[which], self.surprise[which]
        return replace(self, source=source, target=target, surprise=surprise)

    def chance(self, cost: Floats) -> Floats:
        """Roughly how likely each link is to be chosen, given its rivals."""
        odds = np.exp(np.clip(-cost, -50, 50))
        out, into = (np.bincount(node, odds)[node] for node in (self.source, self.target))
        return odds / (1 + np.maximum(out, into))

    @cached_property
    def tail_row(self) -> Ints:
        """The position in the table of the earlier tracklet's last row."""
        return self.tails.row[self.source]

    @cached_property
    def head_row(self) -> Ints:
        """The position in the table of the later tracklet's first row."""
        return self.heads.row[self.target]

    @cached_property
    def gap(self) -> Ints:
        """The frames from tail to head; 1 when none is missing."""
        return self.heads.ends.frame[self.target] - self.tails.ends.frame[self.source]

    @property
    def seconds(self) -> Floats:
        return self.gap / self.scene.rows.fps

    @property
    def own(self) -> Bools:
        """Whether the tracker made this link itself."""
        return self.scene.following[self.tail_row] == self.head_row


class Bridges(NamedTuple):
    """Priced links, from the last row of one tracklet to the first row of another."""

    tail_row: Ints
    head_row: Ints
    cost: Floats
