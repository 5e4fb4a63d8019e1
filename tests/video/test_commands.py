import subprocess
import sys

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from assocopt.cli import main
from assocopt.video import render

from .clips import BOX, HEIGHT, LENGTH, WIDTH, is_right, meeting, write_frames


@pytest.fixture
def run(table, video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clip.avi").write_bytes(video.read_bytes())
    table.to_csv("in.csv", index=False)
    table[["frame", "id", *BOX]].to_csv("in.txt", index=False, header=False)
    for name, line in {
        "fits": "seqLength=60",
        "long": "seqLength=61",
        "wide": "imWidth=640",
    }.items():
        (tmp_path / f"{name}.ini").write_text(f"[Sequence]\nframeRate=10\n{line}\n")
    return lambda line: CliRunner().invoke(main, line.split())


def frames(path):
    capture = cv2.VideoCapture(str(path))
    return np.array([capture.read()[1] for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))])


@pytest.mark.parametrize("command", ["stitch", "track"])
@pytest.mark.parametrize("more", ["", "--seqinfo fits.ini", "--fps 10 --tracker KCF"])
def test_the_video_puts_the_tracks_right(run, command, more):
    assert run(f"{command} in.csv --video clip.avi -o out.csv {more}").exit_code == 0
    assert is_right(pd.read_csv("out.csv"))


def test_a_folder_of_frames_needs_a_rate(run, tmp_path):
    write_frames(tmp_path / "img1", meeting())
    for line in ("stitch in.csv --video img1 -o out.csv", "render out.csv --video img1 -o out.avi"):
        assert "give --fps or --seqinfo" in run(line).output
        assert run(f"{line} --fps 10").exit_code == 0
    assert is_right(pd.read_csv("out.csv"))
    assert len(frames("out.avi")) == LENGTH


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stitch in.txt --video clip.avi --window 5 -o out.txt", "cannot be used with --window"),
        ("track . --video clip.avi -o out", "for one sequence"),
        ("stitch in.txt --fps 10 --tracker kcf -o out.txt", "need --video"),
        ("stitch in.txt --video clip.avi --seqinfo long.ini -o out.txt", "length of 60, but"),
        ("stitch in.txt --video clip.avi --first-frame 0 -o out.txt", "boxes need 61"),
        ("stitch in.txt --video clip.avi -o clip.avi", "is the input"),
        ("render in.txt --video clip.avi -o clip.avi", "is the input"),
        ("render in.txt --video clip.avi --seqinfo wide.ini -o out.avi", "width of 320, but"),
        ("render in.txt --video clip.avi --first-frame 0 -o out.avi", "boxes need 61"),
        ("render in.txt --video clip.avi -o out.gif", "use one of .mp4"),
        ("render in.txt --video clip.avi --fps 0 -o out.avi", "positive"),
    ],
)
def test_refusals_leave_the_files_alone(run, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(line)
    assert result.exit_code != 0
    assert message in result.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("suffix", ["mp4", "MOV", "mkv", "avi"])
def test_render_draws_boxes_on_their_frames(run, suffix):
    assert run(f"render in.txt --video clip.avi -o out.{suffix}").exit_code == 0
    drawn = frames(f"out.{suffix}")
    assert drawn.shape == (LENGTH, HEIGHT, WIDTH, 3)
    changed = (abs(drawn.astype(int) - frames("clip.avi")).max(axis=3) > 80).sum(axis=(1, 2))
    np.testing.assert_array_equal(np.flatnonzero(changed < 100) + 1, np.arange(27, 35))


def test_render_prefers_track_to_id_and_leaves_rejected_rows_out(video, table, tmp_path):
    output = tmp_path / "out.avi"
    assert render(table.assign(track=-table.person), video, output) == LENGTH
    changed = abs(frames(output)[0].astype(int) - frames(video)[0]).max(axis=2) > 80
    assert changed[:, : WIDTH // 2].any()
    assert not changed[:, WIDTH // 2 :].any()


def test_render_reads_a_file_as_people_save_it(run, tmp_path):
    clean = "frame,track,left,top,width,height,filled\n1,0,99,40,28,60,True\n1,-1,9,9,9,9,False\n"
    drawn = []
    for text in (clean, clean.upper().replace(",", ", ").replace("-", "−")):
        (tmp_path / "tracks.csv").write_text(text, encoding="utf-8")
        assert run("render tracks.csv --video clip.avi -o out.avi").exit_code == 0
        drawn.append(frames("out.avi")[0])
    np.testing.assert_array_equal(*drawn)


def test_only_a_video_needs_opencv(run):
    code = "import sys; sys.modules['cv2'] = None; from assocopt.cli import main; main()"
    line = [sys.executable, "-c", code, "stitch", "in.txt", "--video", "clip.avi", "-o", "out.txt"]
    result = subprocess.run(line, capture_output=True, text=True)
    assert result.stderr.startswith("Error: cv2 is not installed")
    assert "[video]" in result.stderr
