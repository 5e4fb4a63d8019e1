import os
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster, WorkerPlugin

from assocopt.cli import main, sequences
from assocopt.formats.tables import read_chunks

from .test_stream import FPS, walkers

NAMES = ("a", "b", "c")
COLUMNS = ["frame", "id", "left", "top", "width", "height"]


def call(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def save(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    table[COLUMNS].assign(score=1).to_csv(path, index=False, header=path.suffix == ".csv")
    return path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(NAMES):
        table = walkers(seed=seed)
        save(table.assign(id=-1), tmp_path / "train" / name / "det" / "det.txt")
        save(table, tmp_path / "train" / name / "sort.txt")
        save(table, tmp_path / "results" / f"{name}.txt")
        (tmp_path / "train" / name / "seqinfo.ini").write_text(f"[Sequence]\nframeRate={FPS}\n")
    return tmp_path


def test_a_folder_gives_what_each_file_gives(folder):
    result = call("track", "train", "-o", "out")
    assert [line[:7] for line in result.stdout.splitlines()] == ["[1/3] a", "[2/3] b", "[3/3] c"]
    for name in NAMES:
        call("track", f"train/{name}/det/det.txt", "--fps", FPS, "-o", "one.txt")
        assert (folder / "one.txt").read_text() == (folder / "out" / f"{name}.txt").read_text()
    call("track", "train/b", "-o", "only")
    assert contents(folder / "only") == {"b.txt": contents(folder / "out")["b.txt"]}


def test_both_layouts_of_a_trackers_results(folder):
    call("stitch", "train", "--input-name", "sort.txt", "-o", "inner")
    call("stitch", "results", "--seqinfo", "train", "--detections", "train", "-o", "flat")
    assert len(contents(folder / "flat")) == 3
    assert contents(folder / "flat") == contents(folder / "inner")


def test_processes_give_the_same_files(folder):
    expected = call("track", "train", "-o", "here", "--window", 5)
    assert call("track", "train", "-o", "pool", "--window", 5, "-j", 2).stdout == expected.stdout
    assert contents(folder / "pool") == contents(folder / "here")


class DiesOnce(WorkerPlugin):
    """Ends the first worker that is handed a sequence."""

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if finish == "executing":
            with suppress(FileExistsError):
                self.marker.touch(exist_ok=False)
                os._exit(1)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_files(folder, monkeypatch):
    expected = call("track", "train", "-o", "here")
    monkeypatch.chdir(folder / "results")  # the workers have another working folder
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        with Client(cluster) as client:
            client.register_plugin(DiesOnce(folder / "died"))
        monkeypatch.chdir(folder)
        result = call("track", "train", "-o", "far", "--scheduler", cluster.scheduler_address)
    assert (folder / "died").exists()
    assert result.stdout == expected.stdout
    assert contents(folder / "far") == contents(folder / "here")


def test_a_bad_sequence_does_not_stop_the_others(folder):
    save(walkers().assign(width=-1), folder / "results" / "b.txt")
    result = call("stitch", "results", "--fps", FPS, "-o", "out")
    assert result.exit_code == 1
    assert "b.txt: line 1: width is -1" in result.stderr
    assert "1 of 3 failed: b" in result.stderr
    assert contents(folder / "out").keys() == {"a.txt", "c.txt"}


@pytest.mark.parametrize("rows", [7, 1000])
def test_windows_follow_detections_across_chunks(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(sequences, "read_chunks", partial(read_chunks, rows=rows))
    everyone = walkers().query("who != 1").reset_index(drop=True)
    hidden = (everyone["who"] == 0) & everyone["frame"].between(71, 80)
    tracks = save(everyone[~hidden & (everyone["frame"] < 110)], tmp_path / "tracks.csv")
    detections, out = save(everyone, tmp_path / "det.csv"), tmp_path / "out.csv"
    result = call(
        "stitch", tracks, "--detections", detections, "--fps", FPS, "--window", 5, "-o", out
    )
    assert "208 rows in 2 tracks" in result.stdout
    assert pd.read_csv(out).query("filled")["detection"].tolist() == everyone.index[hidden].tolist()


def test_windows_refuse_an_unsorted_file_and_keep_the_old_output(tmp_path, monkeypatch):
    monkeypatch.setattr(sequences, "read_chunks", partial(read_chunks, rows=100))
    file = save(pd.concat([walkers(), walkers(1)]), tmp_path / "det.txt")
    (out := tmp_path / "out.txt").write_text("old")
    result = call("track", file, "--fps", FPS, "--window", 2, "-o", out)
    assert result.exit_code == 1
    assert "det.txt: line 341: frame 1 comes after frame 120" in result.stderr
    assert contents(tmp_path).keys() == {"det.txt", "out.txt"}
    assert out.read_text() == "old"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stitch results --fps 10 -o results", "is the input"),
        ("stitch results -o out", "boxes need the frame rate"),
        ("stitch results --seqinfo results -o out", "has no seqinfo.ini for a"),
        ("stitch results --fps 10 -o results/a.txt", "must be one too"),
        ("stitch results --fps 10 --detections train/a -o out", "no detections for b, c"),
        ("stitch train --input-name missing.txt -o out", "has no missing.txt"),
        ("stitch results/a.txt --fps 10 -o train", "it is a folder"),
        ("stitch results/a.txt --fps 10 -j 2 -o out.txt", "for a folder"),
        ("track . -o out", "has no folders with det/det.txt"),
        ("track train -j 2 --scheduler unused -o out", "not both"),
        ("track train --scheduler nonsense://127.0.0.1 -o out", "cannot use the scheduler"),
        ("track train --window 5 --n-tracks 2 -o out", "n_tracks cannot be used in windows"),
    ],
)
def test_wrong_use_gets_a_message(folder, line, message):
    result = call(*line.split())
    assert result.exit_code != 0
    assert message in result.stderr
