"""A gate for links with pair costs, which keeps the branch-and-bound small in dense crowds."""

from __future__ import annotations

import numpy as np

from ..jit import Bools, Floats, Ints
from .links import Links

N_UPDATES, N_BALANCES = 25, 8
FEW_PAIRS = 500  # this many are searched as they are
HOPELESS = 0.1


def hopeful(links: Links, cost: Floats, pairs: Ints, pair_cost: Floats) -> Bools:
    """The links that have a chance of being chosen, by a mean-field estimate.

    Each link feels its pairs in proportion to the belief in their other links. Beliefs are then
    balanced, as in Sinkhorn's algorithm, so that no tail or head has more than 1.
    """
    if len(pairs) <= FEW_PAIRS:
        return np.ones(len(links), np.bool_)
    m, n, (one, other) = len(links), len(links.tracklets), pairs.T
    belief, head_free = np.zeros(m), np.ones(n)
    for _ in range(N_UPDATES):
        felt = cost + np.bincount(one, pair_cost * belief[other], m)
        felt += np.bincount(other, pair_cost * belief[one], m)
        odds = np.exp(np.clip(-felt, -80, 80))
        for _ in range(N_BALANCES):
            tail_free = 1 / (1 + np.bincount(links.source, odds * head_free[links.target], n))
            head_free = 1 / (1 + np.bincount(links.target, odds * tail_free[links.source], n))
        belief = (belief + odds * tail_free[links.source] * head_free[links.target]) / 2
    return belief > HOPELESS
