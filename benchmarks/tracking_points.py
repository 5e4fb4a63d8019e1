"""Accuracy on points: interactions on ETH-UCY, and cells against laptrack.

python -m benchmarks.tracking_points --data FOLDER [--export FOLDER]

The data folder holds ETH-UCY/*/obsmat.txt and cells/*/regionprops.csv.
"""

from __future__ import annotations

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import assocopt as ao

from .measure import header, row

FPS, RADIUS, NOISE = 2.5, 3.0, 0.08
HIDDEN_SAMPLES = (4, 8)  # 1.6 to 3.2 s
PEOPLE_PER_OCCLUSION = 10
STAGGER = 3  # samples by which each person may vanish and come back later than the others
TRAINING = [(seed, STAGGER * (seed % 2)) for seed in range(24)]
TEST_SEEDS = range(100, 110)


def read_scene(path: Path) -> pd.DataFrame:
    frame, person, x, _, y = np.loadtxt(path).T[:5]
    step = np.median(np.diff(np.unique(frame)))
    frame = np.floor((frame - frame.min()) / step).astype(int)
    return pd.DataFrame({"frame": frame, "id": person.astype(int), "x": x, "y": y})


def occluded(scene: pd.DataFrame, seed: int, stagger: int = 0) -> pd.DataFrame:
    """Hide everybody near random people for a while. They come back under new ids."""
    rng = np.random.default_rng(seed)
    hidden = np.zeros(len(scene), bool)
    for centre in scene.sample(scene.id.nunique() // PEOPLE_PER_OCCLUSION, random_state=rng).values:
        frame, _, x, y = centre
        near = scene.id[(scene.frame == frame) & (np.hypot(scene.x - x, scene.y - y) <= RADIUS)]
        until = frame + rng.integers(*HIDDEN_SAMPLES, endpoint=True)
        lost, found = scene.frame, scene.frame
        if stagger:
            lost, found = (
                lost.values - rng.integers(stagger + 1, size=(2, scene.id.max() + 1))[:, scene.id]
            )
        hidden |= scene.id.isin(near) & (lost > frame) & (found <= until)
    seen = scene[~hidden].sort_values(["id", "frame"]).rename(columns={"id": "person"})
    seen["id"] = ((seen.person.diff() != 0) | (seen.frame.diff() > 1)).cumsum()
    seen[["x", "y"]] += rng.normal(0, NOISE, (len(seen), 2))
    return seen.reset_index(drop=True)


def links(table: pd.DataFrame, column: str) -> set[tuple[int, int]]:
    groups = table[table[column] >= 0].sort_values("frame").groupby(column).groups
    return {link for rows in groups.values() for link in pairwise(rows)}


def link_errors(table: pd.DataFrame, **options: object) -> int:
    """Wrong joins plus missed ones."""
    result = ao.stitch(table, fps=FPS, **options)
    return len(links(result, "track") ^ links(table, "person"))


def interactions(scenes: dict[str, pd.DataFrame]) -> None:
    models = {}
    for name, scene in scenes.items():
        others = [other for other in scenes.values() if other is not scene]
        models[name] = ao.fit((occluded(s, *how), s, FPS) for s in others for how in TRAINING)
    for title, stagger in (("Scene left out", 0), ("The same, staggered", STAGGER)):
        header(title, "Gaps", "Errors without interactions", "With", "Change")
        counts = {}
        for name, scene in scenes.items():
            tables = [occluded(scene, seed, stagger) for seed in TEST_SEEDS]
            counts[name] = [sum(t.id.nunique() - t.person.nunique() for t in tables)] + [
                sum(link_errors(t, interactions=on, model=models[name]) for t in tables)
                for on in (False, True)
            ]
        counts["All"] = np.sum(list(counts.values()), axis=0)
        for name, (gaps, without, used) in counts.items():
            row(name, gaps, without, used, f"{used / without - 1:+.0%}")


def cells(path: Path) -> None:
    from laptrack import LapTrack

    table = pd.read_csv(path).rename(columns={"centroid-0": "y", "centroid-1": "x"})
    table = table[["frame", "x", "y"]].assign(cell=table.track.fillna(-1))
    true = links(table, "cell")

    def report(name: str, tracks: pd.Series) -> None:
        found = links(table.assign(track=tracks), "track")
        found = {link for link in found if (table.cell[list(link)] >= 0).all()}
        row(
            name,
            len(found - true),
            len(true - found),
            f"{2 * len(found & true) / (len(found) + len(true)):.3f}",
        )

    header(f"Cells, {len(true)} true links", "Wrong", "Missed", "F1")
    report("assocopt, defaults", ao.track(table).track)
    for pixels in (15, 30, 45, 60):
        tracker = LapTrack(cutoff=pixels**2, gap_closing_cutoff=pixels**2)
        result = tracker.predict_dataframe(table.reset_index(), ["x", "y"])[0]
        report(f"laptrack, cutoff {pixels} px", result.set_index("index").track_id)


def export(scenes: dict[str, pd.DataFrame], folder: Path) -> None:
    """Write the occluded scenes as sequences for `assocopt fit`."""
    for name, scene in scenes.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "seqinfo.ini").write_text(f"[Sequence]\nframeRate={FPS}\n")
        scene.to_csv(folder / name / "gt.csv", index=False)
        for seed, stagger in TRAINING:
            occluded(scene, seed, stagger).to_csv(
                folder / name / f"occluded{seed}.csv", index=False
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--export", type=Path, help="only write the training sequences here")
    args = parser.parse_args()
    scenes = {p.parent.name: read_scene(p) for p in sorted(args.data.glob("ETH-UCY/*/obsmat.txt"))}
    if args.export:
        export(scenes, args.export)
        return
    for path in sorted(args.data.glob("cells/*/regionprops.csv")):
        cells(path)
    interactions(scenes)


if __name__ == "__main__":
    main()
