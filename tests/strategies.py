"""Random problems: Hypothesis strategies for tiny ones, and a seeded generator of larger ones."""

import math

import numpy as np
from hypothesis import strategies as st

import assocopt as ao

# Small integers make ties, and hundredths make sums that floats cannot hold exactly.
ordinary_costs = st.integers(-4, 4).map(float) | st.integers(-900, 900).map(lambda c: c / 100)
wide_costs = st.builds(
    lambda cost, power: cost * 10.0**power, ordinary_costs, st.sampled_from([-9, -4, 0, 0, 6, 11])
)


def _each(draw, size, values):
    return draw(st.lists(values, min_size=size, max_size=size))


@st.composite
def problems(draw, pairs=False, counts=True, costs=ordinary_costs, max_nodes=6, max_links=9):
    """Any numbering, parallel links, forbidden variables and required nodes; maybe infeasible."""
    n = draw(st.integers(0, max_nodes))
    in_time = draw(st.permutations(range(n)))
    forward = [(in_time[a], in_time[b]) for b in range(n) for a in range(b)]
    m = draw(st.integers(0, max_links)) if forward else 0
    links = _each(draw, m, st.sampled_from(forward)) if m else []
    odds = draw(st.sampled_from([0, 1, 3]))
    cost = st.builds(lambda c, die: math.inf if die >= 10 - odds else c, costs, st.integers(0, 9))
    extra = {}
    if pairs and n:
        q, variable = draw(st.integers(1, 12)), st.integers(0, m + 3 * n - 1)
        extra["pairs"] = _each(draw, q, st.tuples(variable, variable))
        extra["pair_cost"] = _each(draw, q, cost)
    if counts:
        count = st.integers(0, 4)
        span = st.tuples(count, count).map(lambda ends: tuple(sorted(ends)))
        extra["n_tracks"] = draw(st.none() | count | span)
    return ao.Problem(
        n,
        links,
        _each(draw, m, cost),
        node_cost=_each(draw, n, costs | cost),
        entry_cost=_each(draw, n, cost),
        exit_cost=_each(draw, n, cost),
        required=_each(draw, n, st.booleans()) if draw(st.booleans()) else draw(st.booleans()),
        **extra,
    )


def layered(frames, width, seed=0, degree=4, ends=3.0, **more):
    """Frames of `width` rewarding nodes, each linked to `degree` nearby ones in the next frame."""
    rng = np.random.default_rng(seed)
    source = np.repeat(np.arange((frames - 1) * width), degree)
    sideways = (source + rng.integers(-degree, degree + 1, len(source))) % width
    links = np.column_stack([source, (source // width + 1) * width + sideways])
    arguments = {
        "node_cost": rng.normal(-2, 1, frames * width),
        "entry_cost": ends,
        "exit_cost": ends,
    }
    return ao.Problem(frames * width, links, rng.uniform(0, 2, len(links)), **arguments | more)
