"""What the learned networks see of links and tracks of boxes, in seconds and box heights."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..jit import Floats, Ints
from .links import Links, Scene
from .model import Features
from .motion import fit_lines, rivals
from .rows import Tracklets, overlap

X, Y, RAW_X, RAW_Y, WIDTH, HEIGHT, SCORE = range(7)  # the columns of Scene.signals
RECENT = 0.12  # seconds over which the latest velocity is measured


def _log(length: Floats) -> Floats:
    """Sizes of errors on a log scale, down to the jitter of a good detector."""
    return np.log(abs(length) + 0.01)


def link_features(links: Links) -> Features:
    return _motion(links) | _context(links)


def _motion(links: Links) -> Features:
    scene, tracklets, rows = links.scene, links.tracklets, links.scene.rows
    source, target, tail, head = links.source, links.target, links.tail_row, links.head_row
    window = max(RECENT * rows.fps, 1.0)
    recent_tails = fit_lines(
        rows.frame, scene.steady, tracklets, tracklets.start[1:] - 1, -1, window
    )
    recent_heads = fit_lines(rows.frame, scene.steady, tracklets, tracklets.start[:-1], 1, window)

    def columns(values: Floats, which: Ints) -> NDArray[np.float32]:
        return values.T.astype(np.float32, order="C").take(which, axis=1)

    gap = links.gap.astype(np.float32)
    unit = np.sqrt(rows.unit[tail] * rows.unit[head]).astype(np.float32)
    step = (scene.signals[head] - scene.signals[tail]).T.astype(np.float32, order="C")
    level = links.heads.lines.level[target] - links.tails.lines.level[source]
    moved = level.T.astype(np.float32, order="C")
    out, into = columns(links.tails.lines.slope, source), columns(links.heads.lines.slope, target)
    just_out, just_in = columns(recent_tails.slope, source), columns(recent_heads.slope, target)
    errors: Features = {
        "step": step[:2],
        "raw step": step[2:4],
        "forward": moved[:2] - gap * out[:2],
        "backward": moved[:2] - gap * into[:2],
        "two-way": moved[:2] - gap * (out[:2] + into[:2]) / 2,
        "raw two-way": moved[2:4] - gap * (out[2:4] + into[2:4]) / 2,
        "recent forward": step[:2] - gap * just_out,
        "recent backward": step[:2] - gap * just_in,
        "turn": (into[:2] - out[:2]) * rows.fps / 4,
        "recent turn": (just_in - just_out) * rows.fps / 4,
    }
    features: Features = {}
    for name, error in errors.items():
        features[f"{name} x"], features[f"{name} y"] = _log(error / unit)
    before, after = rows.geometry[tail], rows.geometry[head]
    taller = (after[:, 3] - before[:, 3]) / 2
    within = np.minimum(links.gap, len(scene.motion.spread) - 1)
    return features | {
        "overlap": overlap(before, after),
        "top": _log((step[Y] - taller) / unit),
        "bottom": _log((step[Y] + taller) / unit),
        "width": _log(step[WIDTH]),
        "height": _log(step[HEIGHT]),
        "fitted width": _log(moved[WIDTH]),
        "fitted height": _log(moved[HEIGHT]),
        "mean height": _log(np.log(_ratio(links, rows.geometry[:, 3]))),
        "mean width": _log(np.log(_ratio(links, rows.geometry[:, 2]))),
        "tail speed": _log(out[X] * rows.fps / unit),
        "head speed": _log(into[X] * rows.fps / unit),
        "surprise": np.minimum(links.surprise - 2 * np.log(scene.motion.spread[within]), 25),
        "spread": _log(scene.motion.spread[within]),
        "growth": _log(scene.motion.growth[within]),
    }


def _ratio(links: Links, values: Floats) -> Floats:
    mean = links.tracklets.mean(values)
    return mean[links.target] / mean[links.source]


def _context(links: Links) -> Features:
    scene, tracklets, rows = links.scene, links.tracklets, links.scene.rows
    cost = links.surprise + np.log(links.gap)
    preceded = np.zeros(len(rows) + 1, np.bool_)
    preceded[scene.following] = True
    features: Features = {
        "seconds": np.log(np.minimum(links.seconds, 10)),
        "next frame": links.gap == 1,
        "own": links.own,
        "tail goes on": scene.following[links.tail_row] >= 0,
        "head goes on": preceded[links.head_row],
        "same id": np.zeros(len(links)),
        "tracked": np.full(len(links), rows.identity is not None),
    }
    if rows.identity is not None:
        identity = rows.identity[links.tail_row]
        features["same id"] = (identity == rows.identity[links.head_row]) & (identity >= 0)
    score, length = tracklets.mean(rows.score), np.log(np.minimum(tracklets.length / rows.fps, 5))
    rank = tracklets.mean(scene.rank)
    for name, side, node, row in (
        ("tail", links.tails, links.source, links.tail_row),
        ("head", links.heads, links.target, links.head_row),
    ):
        features |= {
            f"{name} lead": np.arcsinh(np.clip(rivals(node, cost) - cost, -12, 12)),
            f"{name} length": length[node],
            f"{name} trust": side.lines.trust[node],
            f"{name} score": rows.score[row],
            f"{name} mean score": score[node],
            f"{name} rank": rank[node],
            f"{name} crowding": scene.crowding[row],
            f"{name} border": scene.border[row],
        }
    return features


def track_features(scene: Scene, tracks: Tracklets) -> Features:
    """What tells an object's track from a chain of false detections."""
    rows = scene.rows
    span = rows.frame[tracks.last] - rows.frame[tracks.first] + 1
    # Against the length of the video, no track of a short clip is short.
    seconds = tracks.length / min(rows.fps, (rows.frame.max(initial=0) + 1) / 3)
    return {
        "length": np.log(np.minimum(seconds, 10)),
        "score": tracks.mean(rows.score),
        "rank": tracks.mean(scene.rank),
        "best rank": np.maximum.reduceat(scene.rank[tracks.path], tracks.start[:-1]),
        "small": np.clip(np.log(tracks.mean(rows.unit) / np.median(rows.unit[tracks.path])), -1, 0),
        "seen": tracks.length / span,
        "crowding": tracks.mean(scene.crowding),
    }
