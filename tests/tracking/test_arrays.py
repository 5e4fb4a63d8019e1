"""The layer's own loops, against numpy's."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import assocopt as ao
from assocopt.tracking.arrays import quantile
from assocopt.tracking.motion import fit_lines
from assocopt.tracking.rows import Tracklets

from .scenes import FPS, walkers


def chains(tracklets):
    return [part.tolist() for part in np.split(tracklets.path, tracklets.start[1:])[:-1]]


@pytest.mark.parametrize("shape", [(1,), (2,), (7,), (40, 3)])
@pytest.mark.parametrize("share", [0, 0.002, 0.5, 0.98, 1])
def test_quantile(shape, share):
    values = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_allclose(quantile(values, share), np.quantile(values, share, axis=0))


def test_chains_are_taken_and_bridged():
    pieces = Tracklets(np.array([5, 6, 0, 1, 2, 9, 3]), np.array([0, 2, 5, 6, 7]))
    assert chains(pieces.take(np.array([2, 0]))) == [[9], [5, 6]]
    assert chains(pieces.take(np.empty(0, int))) == []
    assert chains(pieces.bridged(np.array([0, 1]), np.array([2, 0]))) == [[0, 1, 2, 5, 6, 9], [3]]


def test_a_line_is_a_weighted_fit_within_its_own_chain():
    frame = np.array([0, 1, 2, 4, 5, 30, 3, 4])
    values = np.random.default_rng(0).normal(size=(8, 2))
    both = Tracklets(np.arange(8), np.array([0, 6, 8]))
    lines = fit_lines(frame, values, both, np.array([3]), 0, 2.0)
    time = frame[:5] - 4
    slope, level = np.polyfit(time, values[:5], 1, w=np.exp(-0.25 * (time / 2) ** 2))
    np.testing.assert_allclose([lines.level[0], lines.slope[0]], [level, slope], atol=1e-8)


def test_results_share_no_header_and_no_memory():
    table = walkers()
    first = ao.track(table, FPS, smooth=False)
    expected = first.copy(deep=True).set_axis(list(first), axis=1)
    first.columns.name = "changed"
    with suppress(ValueError):  # newer pandas refuses
        first.columns.values[-1] = "changed"
    first.loc[:, ["frame", "left", "score"]] = 0
    pd.testing.assert_frame_equal(table, walkers())
    pd.testing.assert_frame_equal(ao.track(table, FPS, smooth=False), expected)
