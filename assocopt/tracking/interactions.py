"""Choi and Savarese's interactions: people who were together tend to come out of a gap together.

Two tracklets that were seen together get a class from that time. Each way to continue them gives
a pair of tracklets after the gap, described by histograms ψ, and earns w[class] · ψ. That is a
linear term where one of the two simply goes on, and a pair cost where both need a link.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..errors import InvalidInputError
from ..jit import Bools, Floats, Ints
from .kernels import Ends, Motion
from .links import Links
from .model import Model
from .motion import fit_lines, nearest_links, velocity_window
from .rows import ACTIONS, matches, norm, taken

CLASSES = ("side by side", "following", "standing together", "facing", "approaching", "passing")
# Lengths are in paces: how far a walker goes in a second.
DISTANCES = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
CHANGES = (0.12, 0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2.0)
SPEEDS = (0.1, 0.2, 0.3, 0.5, 0.9)
DELAYS = (0.2, 0.6, 1.2)  # seconds
N_ANGLES = 4  # ahead, left, behind, right
_SIZES = {
    "distance": len(DISTANCES) + 1,  # ψ_l: the difference of location,
    "formation": len(CHANGES) + 1,  # how it has changed across the gap,
    "velocity": len(SPEEDS) + 1,  # and the difference of velocity
    "absence": len(DELAYS) + 2,  # how differently long the two were hidden, if both were
    "angles": N_ANGLES * (N_ANGLES + 1) // 2,  # ψ_p
    "actions": len(ACTIONS) * (len(ACTIONS) + 1) // 2,  # ψ_a
}
BINS = tuple(f"{c}: {name} {k}" for c in CLASSES for name, n in _SIZES.items() for k in range(n))

WINDOW = 1.6  # seconds on either side of a gap
N_SAMPLES = 4  # per window
NEAR = 2.0  # paces
N_NEIGHBOURS = 5
N_OPTIONS = 6  # the links of a tail that take part
UNLIKELY = 4.0  # and the most that they cost
STANDING = 0.3  # paces a second
WEIGHT = 0.7  # fitting sees the neighbours' true links, so it trusts them too much

Labels = Mapping[tuple[int, int], int]
"""The class of pairs of ids, as codes."""


class _People:
    """Where everybody is, how they move, which way they face and what they do, at any frame."""

    def __init__(self, links: Links) -> None:
        rows, self.chains = links.scene.rows, links.tracklets
        self.rows, path = rows, self.chains.path
        places = np.arange(len(path))
        lines = fit_lines(
            rows.frame, links.scene.steady, self.chains, places, 0, velocity_window(rows)
        )
        self.position, self.velocity = lines.level[:, :2], lines.slope[:, :2] * rows.fps
        speed = norm(self.velocity)
        if rows.size is None:
            self.pace = np.full(len(path), np.quantile(speed, 0.8) or 1.0)
        else:
            self.pace = 0.75 * rows.unit[path]
        self.heading = np.arctan2(self.velocity[:, 1], self.velocity[:, 0])
        self.walking = speed > STANDING * self.pace
        self.posed = np.zeros(len(path), np.bool_)
        if rows.pose is not None:
            self.posed = ~np.isnan(rows.pose[path])
            self.heading[self.posed] = rows.pose[path][self.posed]
        self.action = self.walking.astype(np.int64)
        if rows.action is not None:
            self.action = np.where(rows.action[path] >= 0, rows.action[path], self.action)
        self.frame = rows.frame[path]
        frames, slot = np.unique(self.frame, return_inverse=True)
        self._frames, self._keys = frames, self.chains.owner * len(frames) + slot

    def at(self, chain: Ints, frame: Ints) -> tuple[Ints, Floats]:
        """The chains' nearest places at or after these frames, and their positions then."""
        key = chain * len(self._frames) + np.searchsorted(self._frames, frame)
        place = np.minimum(np.searchsorted(self._keys, key), self.chains.start[chain + 1] - 1)
        late = (frame - self.frame[place]) / self.rows.fps
        return place, self.position[place] + late[..., None] * self.velocity[place]

    def relation(self, one: Ints, other: Ints, frames: Ints) -> _Relation:
        (a, here), (b, there) = self.at(one[:, None], frames), self.at(other[:, None], frames)
        pace = (self.pace[a] + self.pace[b])[..., None] / 2
        offset = (there - here) / pace
        bearing = np.arctan2(offset[..., 1], offset[..., 0])
        sees, seen = (
            np.round((bearing + turn - self.heading[place]) * N_ANGLES / (2 * np.pi)).astype(int)
            % N_ANGLES
            for place, turn in ((a, 0), (b, np.pi))
        )
        return _Relation(a, b, offset, (self.velocity[b] - self.velocity[a]) / pace, sees, seen)


class _Relation(NamedTuple):
    """Pairs of people (first axis) at some frames (second axis)."""

    one: Ints
    other: Ints
    offset: Floats
    drift: Floats
    sees: Ints
    """The angle at which the one sees the other, in the one's own frame."""
    seen: Ints


@dataclass(frozen=True)
class Meetings:
    """Every way to continue two tracklets that were seen together."""

    link: Ints
    other: Ints
    """The second link, or -1 where the second tracklet goes on by itself."""
    histograms: csr_array
    """ψ, in the columns of the pair's class."""

    @classmethod
    def among(cls, links: Links, cost: Floats, labels: Labels | None = None) -> Meetings:
        options = _options(links, cost)
        if not len(options):
            return cls(options, options, csr_array((0, len(BINS))))
        people, chains, rows = _People(links), links.tracklets, links.scene.rows
        first, last = rows.frame[chains.first], rows.frame[chains.last]
        steps = np.round(np.linspace(0, WINDOW * rows.fps, N_SAMPLES + 1)[:-1]).astype(np.int64)
        one, other = _neighbours(people, np.unique(links.source[options]), labels)
        since = np.maximum(first[one], first[other])
        before = people.relation(one, other, np.maximum(last[one, None] - steps, since[:, None]))
        kind = _classes(people, before, labels)

        pair, option = matches(links.source[options], one)
        link = options[option]
        goes_on = last[other[pair]] >= first[links.target[link]]
        both, option = matches(links.source[options], other[pair])
        both, second = both[~goes_on[both]], options[option[~goes_on[both]]]
        alone = np.flatnonzero(goes_on)
        pair, link = (np.append(values[alone], values[both]) for values in (pair, link))
        a, b = links.target[link], np.append(other[pair[: len(alone)]], links.target[second])
        second = np.append(np.full(len(alone), -1), second)
        start, stop = np.maximum(first[a], first[b]), np.minimum(last[a], last[b])
        kept = (a != b) & (start <= stop + WINDOW * rows.fps)
        pair, link, second, a, b, start, stop = (
            values[kept] for values in (pair, link, second, a, b, start, stop)
        )
        frames = np.minimum(start[:, None] + steps, np.maximum(start, stop)[:, None])
        after = people.relation(a, b, frames)
        delay = abs(links.seconds[link] - links.seconds[second])
        absence = np.where(second < 0, 0, 1 + np.digitize(delay, DELAYS))
        histograms = _histograms(people, before.offset[pair], after, absence, kind[pair])
        return cls(link, second, histograms)

    def given(self, chosen: Bools) -> csr_array:
        """Each link's summed histograms, if the other links are `chosen`."""
        on = np.append(chosen, True)  # at -1, a tracklet that goes on
        first, second = on[self.other], on[self.link] & (self.other >= 0)
        link = np.append(self.link[first], self.other[second])
        meeting = np.append(np.flatnonzero(first), np.flatnonzero(second))
        shape = (len(chosen), len(self.link))
        return csr_array((np.ones(len(link)), (link, meeting)), shape=shape) @ self.histograms

    def costs(self, model: Model, n_links: int) -> tuple[Floats, Ints, Floats]:
        """The linear cost of each link, the pairs of links, and their costs."""
        network = model.networks["interactions"]
        if network.inputs != BINS:
            raise InvalidInputError("the model's interactions have other bins than this version")
        cost = -WEIGHT * (self.histograms @ network.layers[0][0][:, 0].astype(np.float64))
        alone = self.other < 0
        linear = np.bincount(self.link[alone], cost[alone], n_links).astype(np.float64)
        return linear, np.column_stack([self.link, self.other])[~alone], cost[~alone]


def _options(links: Links, cost: Floats) -> Ints:
    """The cheapest few links of each tail."""
    order = np.lexsort((cost, links.source))
    source = links.source[order]
    rank = np.arange(len(order)) - np.searchsorted(source, source)
    return order[(rank < N_OPTIONS) & (cost[order] < UNLIKELY)]


def _neighbours(people: _People, ending: Ints, labels: Labels | None) -> tuple[Ints, Ints]:
    """Each of the `ending` tracklets with those near its last row, and each such pair once."""
    chains, n = people.chains, len(people.frame)
    everyone = Ends(
        people.frame,
        np.zeros(n, np.int64),
        np.ascontiguousarray(people.position),
        np.zeros((n, 2)),
        np.zeros(n),
        people.pace,
    )
    tails = taken(everyone, chains.start[ending + 1] - 1)
    reach, most = (2 * NEAR, 3 * N_NEIGHBOURS) if labels else (NEAR, N_NEIGHBOURS)
    motion = Motion(*np.ones((6, 1)))._replace(reach=np.array([reach]))
    tail, place, _ = nearest_links(tails, everyone, motion, most + 1, 0)
    one, other = ending[tail], chains.owner[place]
    key = np.minimum(one, other) * len(chains) + np.maximum(one, other)
    once = np.unique(key, return_index=True)[1]
    once = once[one[once] != other[once]]
    return one[once], other[once]


def _classes(people: _People, seen: _Relation, labels: Labels | None) -> Ints:
    """The class of each pair: the user's label, or else what its time together shows."""
    a, b = seen.one[:, 0], seen.other[:, 0]
    distance, drift = norm(seen.offset).mean(axis=1), norm(seen.drift.mean(axis=1))
    standing: Bools = ~people.walking[a] & ~people.walking[b]
    ahead = (seen.sees[:, 0] == 0) & (seen.seen[:, 0] == 0)
    closing = (seen.offset * seen.drift).sum(axis=(1, 2)) < 0
    rules = {
        "facing": standing & ahead & people.posed[a] & people.posed[b],
        "standing together": standing,
        "side by side": (drift < 0.2) & (distance < 1.0),
        "following": drift < 0.3,
        "approaching": closing,
    }
    kind = np.select(
        list(rules.values()), list(map(CLASSES.index, rules)), CLASSES.index("passing")
    )
    if labels and (identity := people.rows.identity) is not None:
        ids = zip(*(identity[people.chains.path[place]].tolist() for place in (a, b)), strict=True)
        given = np.array([labels.get(pair, -1) for pair in ids], np.int64)
        kind = np.where(given >= 0, given, kind)
    return kind


def _histograms(
    people: _People, offset_before: Floats, after: _Relation, absence: Ints, kind: Ints
) -> csr_array:
    change = norm(after.offset[:, :1] - offset_before[:, :1])
    bins = {
        "distance": np.digitize(norm(after.offset), DISTANCES),
        "formation": np.digitize(change, CHANGES).repeat(N_SAMPLES, axis=1),
        "velocity": np.digitize(norm(after.drift), SPEEDS),
        "absence": absence[:, None].repeat(N_SAMPLES, axis=1),
        "angles": _unordered(after.sees, after.seen),
        "actions": _unordered(people.action[after.one], people.action[after.other]),
    }
    first = np.cumsum([0, *_SIZES.values()])
    columns = np.hstack([bins[name] + start for name, start in zip(_SIZES, first, strict=False)])
    columns += kind[:, None] * first[-1]
    starts = np.arange(len(kind) + 1) * columns.shape[1]
    parts = (np.full(columns.size, 1 / N_SAMPLES), columns.ravel(), starts)
    return csr_array(parts, shape=(len(kind), len(BINS)))


def _unordered(one: Ints, other: Ints) -> Ints:
    high = np.maximum(one, other)
    return high * (high + 1) // 2 + np.minimum(one, other)
