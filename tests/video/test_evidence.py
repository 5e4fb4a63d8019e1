import cv2
import numpy as np
import polars as pl
import pytest

import assocopt as ao
from assocopt.video import TRACKERS, evidence

from .clips import BOX, FPS, FRAME, boxes, detour, is_right, meeting, write_frames, write_video


@pytest.mark.parametrize("job", [ao.stitch, ao.track])
@pytest.mark.parametrize("pan", [0, 7])
def test_colour_overrules_motion_with_a_still_or_moving_camera(job, pan, table, tmp_path):
    video = write_video(tmp_path / "clip.avi", meeting(), pan)
    assert not is_right(job(table, FPS))
    assert is_right(job(table, FPS, **evidence(table, video)))


def test_people_who_dress_alike_are_linked_by_motion(table, tmp_path):
    video = write_video(tmp_path / "clip.avi", meeting().assign(person=0))
    with_video = ao.stitch(table, FPS, **evidence(table, video))
    assert with_video.track.tolist() == ao.stitch(table, FPS).track.tolist()


def test_a_track_is_cut_where_its_colour_changes(tmp_path):
    table = boxes(0, 20 + 2.0 * FRAME).assign(person=(FRAME > 30).astype(int))
    video = write_video(tmp_path / "clip.avi", table)
    assert ao.stitch(table, FPS).track.nunique() == 1
    assert is_right(ao.stitch(table, FPS, **evidence(table, video)))


def test_the_background_in_a_loose_box_hardly_counts(video):
    tight = meeting().query("person == 0 and frame < 25")
    loose = tight.assign(top=tight.top - 2, height=64, left=tight.left - 20, width=68)
    # The ground is learned while the box is elsewhere.
    looks = [
        evidence(t.query("frame == 1 or frame > 22"), video)["appearance"] for t in (tight, loose)
    ]
    first, last = (np.sqrt(looks[0][k] * looks[1][k]).sum() / 4 for k in (0, -1))
    assert last > 0.9 > first


def test_order_numbering_names_and_kind_of_table_do_not_matter(video, table):
    expected = evidence(table, video)["appearance"]
    for same, options in [
        (table.assign(frame=table.frame - 1), {}),
        (table.assign(frame=table.frame + 99), {"first_frame": 100}),
        (table.rename(columns={"frame": "t"}), {"columns": {"frame": "t"}}),
        (pl.from_pandas(table), {}),
    ]:
        found = evidence(same, video, **options)
        np.testing.assert_array_equal(found["appearance"], expected)
        assert ao.stitch(same, FPS, **found)["track"].max() == 1
    np.testing.assert_array_equal(evidence(table[::-1], video)["appearance"][::-1], expected)


def test_an_own_embedding_sees_each_rows_frame_in_a_folder(table, tmp_path):
    def centre_colour(image, boxes):
        x, y = (boxes[:, :2] + boxes[:, 2:] / 2).astype(int).T
        return image[y, x] - 128.0

    found = evidence(table, write_frames(tmp_path / "img1", meeting()), appearance=centre_colour)
    np.testing.assert_array_equal(found["appearance"].argmax(axis=1), 2 - 2 * table.person)
    assert is_right(ao.stitch(table, FPS, **found))


def test_no_rows_and_boxes_over_the_edge(video, table):
    assert evidence(table[:0], video, tracker="kcf")["hypotheses"][0].after == {}
    table.loc[0, BOX] = -1e12, -1e12, 2e12, 2e12
    table.loc[1, BOX] = 1e12, 0, 5, 5
    looks = evidence(table, video)["appearance"]
    assert np.isfinite(looks).all()
    assert not looks[1].any()


@pytest.fixture(scope="module")
def detour_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "detour.avi", detour())


def miss_in_the_gap(video, job=ao.stitch, **options):
    truth = detour()
    table = truth.query("not 25 < frame < 37")
    table = table if job is ao.stitch else table.drop(columns="id")
    result = job(table, FPS, smooth=False, **evidence(table, video, appearance=None, **options))
    assert result.track.nunique() == 1
    return abs(result.sort_values("frame").top.to_numpy() - truth.top).max()


@pytest.mark.parametrize("tracker", ["mil", "tld"])
def test_the_coarse_trackers_stay_with_their_object(tracker, detour_video):
    table = detour().query("not 25 < frame < 37")
    trail = evidence(table, detour_video, tracker=tracker)["hypotheses"][0].after[24]
    assert len(trail) == 2 * FPS
    assert abs(trail[-1, 0] - 124) < 28  # it walked there from 84, and is 28 wide


@pytest.mark.parametrize("tracker", ["kcf", "mosse", "csrt"])
def test_the_correlation_filters_follow_a_detour(tracker, detour_video):
    assert miss_in_the_gap(detour_video) > 15
    assert miss_in_the_gap(detour_video, tracker=tracker) < 10


class Scripted:
    """Knows the detour, and strays from it by `drift` pixels a frame."""

    def __init__(self, drift=0):
        self.path = iter(detour().query("frame > 25")[BOX].to_numpy())
        self.drift, self.off = drift, 0

    def init(self, image, box):
        assert box == (70, 30, 28, 60)

    def update(self, image):
        self.off += self.drift
        return True, next(self.path) + np.array([self.off, 0, 0, 0])


@pytest.mark.parametrize("job", [ao.stitch, ao.track])
def test_an_own_tracker_gives_the_path_only_if_it_arrives(job, detour_video):
    assert miss_in_the_gap(detour_video, job, tracker=Scripted) < 1e-9
    assert miss_in_the_gap(detour_video, job, tracker=lambda: Scripted(3)) > 15
    assert miss_in_the_gap(detour_video, job, tracker=Scripted, max_followed=0) > 15


def test_trails_are_refused_for_another_table(video, table):
    with pytest.raises(ao.InvalidInputError, match="another table"):
        ao.stitch(table[::-1], FPS, **evidence(table, video, tracker="mosse"))


def test_a_better_arrival_is_a_cheaper_parallel_link(detour_video):
    table = detour().query("not 25 < frame < 37")
    saved = []
    for drift in (0, 0.5):
        found = evidence(table, detour_video, tracker=lambda drift=drift: Scripted(drift))
        problem = ao.from_tracklets(table, FPS, **found)
        (straight,) = np.flatnonzero((problem.links[:-1] == problem.links[-1]).all(axis=1))
        saved.append(problem.link_cost[straight] - problem.link_cost[-1])
    assert saved[0] > saved[1] > 0


@pytest.mark.parametrize("tracker", TRACKERS)
def test_trackers_survive_awkward_boxes(tracker, video):
    table = boxes(0, 0.0).iloc[[0, 1, 2, 3, 4, 5]].assign(id=range(6))
    table.loc[0, BOX] = -10, -10, 400, 200
    table.loc[1, BOX] = 310, 150, 28, 60
    table.loc[2, BOX] = 300, 148, 28, 60
    table.loc[3, BOX] = 50, 50, 2, 2
    trails = evidence(table, video, tracker=tracker)["hypotheses"][0].after
    assert trails.keys() <= {0, 2}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(frame=t.frame + 1), {}, "has 60 frames, but the boxes need 61"),
        (lambda t: t.assign(frame=t.frame * 10**12), {}, "has 60 frames"),
        (lambda t: t.assign(left=t.left * 2), {}, "is 320×160, but .* lie outside"),
        (lambda t: t.assign(width=0.1, height=0.3), {}, "in pixels"),
        (lambda t: t[["frame", "id"]].assign(x=1, y=2), {}, "these are points"),
        (lambda t: t, {"first_frame": 5}, "row 0: frame is 1, but the video starts at frame 5"),
        (lambda t: t, {"tracker": "best"}, "use kcf, mosse"),
        (lambda t: t, {"max_followed": 3}, "needs a tracker"),
        (lambda t: t, {"appearance": "shape"}, "a function or None"),
        (lambda t: t, {"appearance": lambda image, boxes: [1, 2]}, "one vector per box"),
    ],
)
def test_what_does_not_fit_is_refused(video, table, change, options, message):
    with pytest.raises(ao.InvalidInputError, match=message):
        evidence(change(table), video, **options)


def test_bad_videos_are_refused(table, tmp_path):
    def refused(path, message):
        with pytest.raises(ao.InvalidInputError, match=message):
            evidence(table, path)

    refused(tmp_path / "none.avi", "there is no video")
    refused(tmp_path, "holds no frames")
    for name in ("text.avi", "text.txt"):
        (tmp_path / name).write_text("1,2,3,4,5,6\n" * 5000)
        refused(tmp_path / name, "is not a video")
    folder = write_frames(tmp_path / "img1", meeting())
    cv2.imwrite(str(folder / "frame9.bmp"), np.zeros((8, 8, 3), np.uint8))
    refused(folder, "frame9.bmp differs in size")
    (folder / "frame9.bmp").write_text("no image")
    refused(folder, "frame9.bmp is not an image")
    (folder / "frame9.bmp").unlink()
    refused(folder, "frame10.bmp follows frame8.bmp")
