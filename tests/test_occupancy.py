import itertools
import math

import numpy as np
import pytest

import assocopt as ao


def walker(frames=5, side=7):
    """Somebody crosses the middle row, and is missed in the third frame."""
    grid = np.zeros((frames, side, side))
    grid[range(frames), 3, range(1, frames + 1)] = 1
    grid[2, 3, 3] = 0.3
    return grid


@pytest.mark.parametrize("method", ["auto", "ksp"])
@pytest.mark.parametrize("prune", [0, 0.5])
def test_a_track_comes_back_as_cells(method, prune):
    problem = ao.from_occupancy(walker(), prune=prune, prune_reach=1)
    (track,) = ao.solve(problem, method).named_tracks
    assert track.tolist() == [[frame, 3, frame + 1] for frame in range(5)]
    assert (problem.n_nodes < walker().size) == (prune > 0)


@pytest.mark.parametrize("radius", [0, 1, 2, 50])
def test_links_are_exactly_the_moves_within_the_radius(radius):
    problem = ao.from_occupancy(np.full((3, 2, 4), 0.2), radius=radius)
    cells = problem.node_names.tolist()
    assert problem.links.tolist() == [
        [a, b]
        for (a, (t, r, c)), (b, (u, s, d)) in itertools.product(enumerate(cells), repeat=2)
        if u == t + 1 and max(abs(r - s), abs(c - d)) <= radius
    ]
    assert problem.node_cost == pytest.approx(math.log(4))


def test_tracks_start_and_end_only_at_access_cells():
    grid = np.full((5, 5, 5), 0.01)
    grid[2, 2, 2] = 0.9
    assert ao.solve(ao.from_occupancy(grid)).n_tracks == 0
    door = grid[2] > 0.5
    assert ao.solve(ao.from_occupancy(grid, door)).named_tracks[0].tolist() == [[2, 2, 2]]


@pytest.mark.parametrize("shape", [(0, 3, 3), (1, 3, 3), (3, 0, 0)])
def test_grids_without_moves(shape):
    assert ao.solve(ao.from_occupancy(np.full(shape, 0.9))).n_tracks == math.prod(shape)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((3, 3)),), r"\(frames, rows, columns\)"),
        (([[[0.5, math.nan]]],), r"probability\[0, 0, 1\] is nan"),
        (([[[1.5]]],), "from 0 to 1"),
        ((walker(), np.ones((2, 2))), "access must have"),
        ((walker(), None, 1.5), "radius must be an integer"),
        ((np.zeros((50, 300, 300)), None, 100), "number of moves .* the limit is"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ao.InvalidInputError, match=message):
        ao.from_occupancy(*arguments)
