"""The speed of `track` against ByteTrack, and its growth with the video's length.

python -m benchmarks.tracking [--frames N] [--data FOLDER]

With --data, every */*/det.txt that has a seqinfo.ini beside it is timed as well.
"""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import assocopt as ao
from assocopt.formats.tables import read_seqinfo, read_table

from .measure import best_time, duration, header, peak_megabytes, row

FPS = 25
CROWDS = (10, 50, 200)


def crowd(n_people: int, n_frames: int, seed: int = 0) -> pd.DataFrame:
    """Detections of people who stroll about a square, with jitter, misses and false alarms."""
    rng = np.random.default_rng(seed)
    side = 120 * np.sqrt(n_people)
    heading = rng.uniform(0, 7, n_people) + rng.normal(0, 0.03, (n_frames, n_people)).cumsum(axis=0)
    walked = 2 * np.stack([np.cos(heading), np.sin(heading)], axis=-1).cumsum(axis=0)
    place = abs((rng.uniform(0, side, (n_people, 2)) + walked) % (2 * side) - side)
    height = np.tile(rng.uniform(80, 120, n_people), n_frames)
    boxes = np.column_stack([place.reshape(-1, 2), 0.4 * height, height])
    boxes += rng.normal(0, 1, boxes.shape)
    table = pd.DataFrame(boxes, columns=["left", "top", "width", "height"])
    table.insert(0, "frame", np.repeat(np.arange(n_frames), n_people))
    table["score"] = rng.beta(12, 1.5, len(table))
    occluded = (rng.random((n_frames // 20 + 1, n_people)) < 0.1).repeat(20, axis=0)[:n_frames]
    seen = table[~occluded.ravel() & (rng.random(len(table)) > 0.03)]
    false = table.sample(frac=0.03, random_state=rng).assign(score=0.3)
    false["left"] = rng.uniform(0, side, len(false))
    return pd.concat([seen, false]).sort_values("frame", kind="stable", ignore_index=True)


def bytetrack_seconds(table: pd.DataFrame, fps: float) -> float:
    """The time of the updates alone: the frames are prepared beforehand."""
    import supervision as sv
    from trackers import ByteTrackTracker

    frames = []
    for _, rows in table.groupby("frame"):
        corners = rows[["left", "top", "width", "height"]].to_numpy(float, copy=True)
        corners[:, 2:] += corners[:, :2]
        frames.append(sv.Detections(corners, confidence=rows["score"].to_numpy()))

    def job() -> None:
        tracker = ByteTrackTracker(frame_rate=fps)
        for detections in frames:
            tracker.update(detections)

    return best_time(job)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=500)
    parser.add_argument("--data", type=Path)
    args = parser.parse_args()
    videos = {f"{n} people": (crowd(n, args.frames), float(FPS)) for n in CROWDS}
    for info in sorted(args.data.glob("*/*/seqinfo.ini")) if args.data else ():
        table = read_table(info.with_name("det.txt")).table
        videos["/".join(info.parts[-3:-1])] = table[table["score"] >= 0.1], read_seqinfo(info).fps
    header("Video", "Detections", "track", "ByteTrack", "Ratio")
    for name, (table, fps) in videos.items():
        ao.track(table, fps)
        ours, theirs = best_time(partial(ao.track, table, fps))[0], bytetrack_seconds(table, fps)
        row(name, f"{len(table):,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}x")
    header("Ten times as long", "Time", "Memory")
    for n in CROWDS:
        jobs = [partial(ao.track, crowd(n, k * args.frames), FPS) for k in (1, 10)]
        (short, long), (small, large) = [best_time(j)[0] for j in jobs], map(peak_megabytes, jobs)
        row(f"{n} people", f"{long / short:.1f}x", f"{large / small:.1f}x")


if __name__ == "__main__":
    main()
