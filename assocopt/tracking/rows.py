"""A table's rows as arrays, and chains of those rows."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..jit import Bools, Floats, Ints
from ..solution import Solution

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])
ACTIONS = ("standing", "walking", "other")


@dataclass(frozen=True)
class Rows:
    """Validated detections, in the order of their table."""

    fps: float
    """Steps of `frame` per second."""
    frame: Ints
    """Counted from 0, in steps of the table's own stride."""
    position: Floats
    """Points, or the centres of boxes."""
    size: Floats | None
    """The width and height of boxes."""
    score: Floats
    """Between 0 and 1."""
    group: Ints
    """The class, as a code."""
    identity: Ints | None = None
    """The tracker's id as a code, or -1."""
    appearance: NDArray[np.float32] | None = None
    """Unit vectors, or zeros where unknown."""
    pose: Floats | None = None
    """The direction faced, in radians from the x axis towards the y axis, or NaN."""
    action: Ints | None = None
    """An index into `ACTIONS`, or -1."""
    first_frame: int = 0
    stride: int = 1

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def unit(self) -> Floats:
        return np.ones(len(self)) if self.size is None else self.size[:, 1].copy()

    @cached_property
    def geometry(self) -> Floats:
        """Position, followed for boxes by size."""
        return self.position if self.size is None else np.hstack([self.position, self.size])

    def frames_in(self, seconds: float) -> int:
        """A duration in whole frames: at least one, and no more than the table spans."""
        return max(1, round(min(seconds * self.fps, self.frame.max(initial=0))))

    def table_frame(self, frame: Ints) -> Ints:
        """Frames as the table numbers them."""
        return self.first_frame + self.stride * frame

    def take(self, which: Any) -> Rows:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays: dict[str, Any] = {k: v[which] for k, v in values.items() if np.ndim(v)}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Tracklets:
    """Disjoint chains of rows: chain k is `path[start[k]:start[k + 1]]`, in time order."""

    path: Ints
    start: Ints

    @classmethod
    def from_labels(cls, labels: Ints, frame: Ints) -> Tracklets:
        """One chain per label. A row labelled -1 stands alone."""
        path = np.lexsort((frame, labels))
        ordered = labels[path]
        return cls.split(path, (ordered[1:] != ordered[:-1]) | (ordered[1:] < 0))

    @classmethod
    def split(cls, path: Ints, breaks: Bools) -> Tracklets:
        """Break `path` after each place that is marked in `breaks`."""
        stops = np.flatnonzero(np.append(breaks, len(path) > 0)) + 1
        return cls(path, np.append(0, stops))

    def __len__(self) -> int:
        return len(self.start) - 1

    @cached_property
    def length(self) -> Ints:
        return np.diff(self.start)

    @cached_property
    def owner(self) -> Ints:
        """The chain of each place in `path`."""
        return np.repeat(np.arange(len(self)), self.length)

    @cached_property
    def first(self) -> Ints:
        return self.path[self.start[:-1]]

    @cached_property
    def last(self) -> Ints:
        return self.path[self.start[1:] - 1]

    @cached_property
    def linked(self) -> Bools:
        """Whether each place in `path` is in the same chain as the next."""
        return self.owner[1:] == self.owner[:-1]

    @cached_property
    def steps(self) -> tuple[Ints, Ints]:
        """The earlier and the later row of every link inside a chain."""
        return self.path[:-1][self.linked], self.path[1:][self.linked]

    def labels(self, n_rows: int) -> Ints:
        """The chain of each row, or -1."""
        labels = np.full(n_rows, -1)
        labels[self.path] = self.owner
        return labels

    def mean(self, values: Floats | Bools) -> Floats:
        """The mean over each chain of one value per row."""
        return np.bincount(self.owner, values[self.path], len(self)) / self.length

    def cut(self, steps: Bools) -> Tracklets:
        """Break the marked ones among `steps`."""
        breaks = ~self.linked
        breaks[self.linked] = steps
        return Tracklets.split(self.path, breaks)

    def take(self, chains: Ints) -> Tracklets:
        length = self.length[chains]
        path = self.path[ranges(self.start[chains], length)]
        return Tracklets(path, np.append(0, length.cumsum()))

    def joined(self, solution: Solution) -> Tracklets:
        """The tracks of a problem whose nodes are these chains."""
        ordered = self.take(solution.path)
        track = solution.labels[solution.path][ordered.owner]
        return Tracklets.split(ordered.path, track[1:] != track[:-1])


def taken(arrays: Arrays, which: Ints | Bools) -> Arrays:
    """The same entries of each array of a named tuple."""
    return type(arrays)(*(array[which] for array in arrays))


def concatenated(first: Arrays, *rest: Arrays) -> Arrays:
    """Named tuples of arrays, joined array by array."""
    return type(first)(*map(np.concatenate, zip(first, *rest, strict=True)))


def ranges(start: Ints, length: Ints) -> Ints:
    """The concatenation of `range(start[k], start[k] + length[k])`."""
    return np.arange(length.sum()) + np.repeat(start - length.cumsum() + length, length)


def matches(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """All (i, j) with `wanted[i] == keys[j]`, in order of i."""
    order = np.argsort(keys, kind="stable")
    low, high = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(wanted)), high - low), order[ranges(low, high - low)]


def norm(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def overlap(a: Floats, b: Floats) -> Floats:
    """The intersection over union of boxes given as centre and size."""
    shared: Any = 1.0
    for axis in (0, 1):
        one, other = a[..., axis + 2], b[..., axis + 2]
        side = (one + other) / 2 - abs(a[..., axis] - b[..., axis])
        shared = shared * np.maximum(np.minimum(side, np.minimum(one, other)), 0)
    return shared / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared)
