"""Problems that the tests of several formats share."""

import numpy as np

import assocopt as ao

LINEAR = ao.Problem(
    4,
    [(0, 2), (1, 2), (1, 3), (1, 3)],
    [0.1, -2.5, np.inf, 1e-9],
    node_cost=[-4, -3, -5, 1],
    entry_cost=[1, 1, np.inf, 2],
    exit_cost=0.5,
    required=[False, False, False, True],
    n_tracks=(1, 2),
    node_names=["a", "b c", "é", '"d"'],
)
EVERYTHING = LINEAR.replace(pairs=[(3, 0), (0, 3), (4, 4), (1, 7)], pair_cost=[1, -3, 0.25, np.inf])
PLAIN = ao.Problem(3, [(0, 1), (0, 2)], [1, 4], node_cost=-3, entry_cost=4, exit_cost=[1, 0, 0])
