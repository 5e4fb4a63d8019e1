"""Track and stitch every video with a model that has not seen it, for TrackEval to score.

python -m benchmarks.tracking_videos --data FOLDER -o FOLDER

The data folder holds SET/SEQUENCE/ folders as `assocopt fit` reads them. For each input file,
the output folder gets the result, and for trackers also that of filling and smoothing alone.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

import assocopt as ao
from assocopt.formats.tables import read_ground_truth, read_seqinfo, read_table

SAME_VIDEO = {"Venice-2": "MOT17-02", "ETH-Pedcross2": "MOT17-05", "ADL-Rundle-8": "MOT17-10"}
NOT_LEARNED_FROM = ("mpntrack", "boosttrack")
OWN_LINKS_ONLY = {"motion": lambda links: np.where(links.own, -1, np.inf)}


def video(file: Path) -> str:
    return SAME_VIDEO.get(file.parent.name, file.parent.name.removesuffix("-FRCNN"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--folds", type=int, help="by default, one per video")
    args = parser.parse_args()
    files, sequences = {}, {}
    for info in sorted(args.data.glob("*/*/seqinfo.ini")):
        truth, fps = read_ground_truth(info.with_name("gt.txt")), read_seqinfo(info).fps
        for path in sorted(set(info.parent.glob("*.txt")) - {info.with_name("gt.txt")}):
            files[path] = read_table(path)
            table = files[path].table
            sequences[path] = table.drop(columns="id") if "det" in path.stem else table, truth, fps
    videos = sorted(set(map(video, files)))
    n_folds = args.folds or len(videos)
    for left_out in (videos[fold::n_folds] for fold in range(n_folds)):
        others = [p for p in files if video(p) not in left_out and p.stem not in NOT_LEARNED_FROM]
        model = ao.fit(sequences[path] for path in others)
        for path in (path for path in files if video(path) in left_out):
            table, _, fps = sequences[path]
            out = args.output / path.relative_to(args.data)
            out.parent.mkdir(parents=True, exist_ok=True)
            job = ao.stitch if "id" in table else ao.track
            files[path].write(job(table, fps, model=model), out)
            if job is ao.stitch:
                unlinked = ao.stitch(table, fps, features=OWN_LINKS_ONLY, reject=False)
                files[path].write(unlinked, out.with_suffix(".unlinked.txt"))
        print(*left_out, flush=True)


if __name__ == "__main__":
    main()
