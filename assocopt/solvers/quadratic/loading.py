"""Write a problem into the arena as frame 0, and split that into its components."""

from __future__ import annotations

import numpy as np

from ...jit import INF, NONE, Floats, Ints, kernel, least, signed, unsigned, wide
from ...problem import Problem
from ...solution import Solution
from ..blocks import Blocks, decompose
from .arena import EDGE, FRAME, GROUP, SLOT, SPLIT, Arena
from .splitting import add_table, spawn

# Frame 0 and its components take one share each, which leaves the search two before it must grow.
SHARES = 4


def load(problem: Problem, start: Solution | None) -> tuple[Arena, Ints]:
    """Returns the arena, and the choice that each slot of frame 0 stands for."""
    blocks = decompose(problem, forbid_clashes=True)
    first_slot, choices, twin, cost = _slots(problem, blocks)
    size = np.diff(first_slot)
    n_groups, n_slots, n_edges = len(size), len(twin), 2 * len(blocks.between)
    arena = Arena(
        np.empty(2 * n_groups + 8, FRAME),
        np.empty(SHARES * n_groups + 1, GROUP),
        np.empty(SHARES * n_slots, SLOT),
        np.empty(SHARES * n_edges, EDGE),
        np.empty(SHARES * (len(blocks.values) + size[blocks.between].sum())),
        np.empty(6 * n_groups + n_slots),
        np.empty(8 * n_groups + n_slots + 1, np.uint32),
        slack=0.0,
        reach=0.0,
    )
    groups, slots = arena.groups[:n_groups], arena.slots[:n_slots]
    groups["start"], groups["stop"], groups["best"] = first_slot[:-1], first_slot[1:], NONE
    degree = np.bincount(blocks.between.ravel(), minlength=n_groups)
    groups["first_edge"] = groups["stop_edge"] = np.cumsum(degree) - degree
    owner = np.repeat(np.arange(n_groups), size)
    slots["twin"], slots["partner"], slots["kept"] = twin, owner[twin], cost
    if start is not None:
        values = problem.variables(start.links, start.used)
        taken = np.flatnonzero(np.r_[values, ~values][choices])
        groups["best"][owner[taken]] = taken
    constant = problem.split(blocks.linear)[3][problem.required].sum()
    _plant(arena, n_groups, n_slots, constant, blocks.between, blocks.offset, blocks.values)
    return arena, choices


@kernel
def _plant(
    arena: Arena,
    n_groups: int,
    n_slots: int,
    constant: float,
    between: Ints,
    offset: Ints,
    values: Floats,
) -> None:
    """Complete frame 0 with its tables, each lifted so that its least entry is 0."""
    root, floats = arena.frames[0], arena.floats
    root.bound, root.limit, root.value, root.state, root.may_probe = constant, INF, INF, SPLIT, True
    root.first = root.first_float = root.stop_float = root.parent = 0
    root.stop, root.stop_slot, root.stop_edge = n_groups, n_slots, 2 * len(between)
    for block in range(len(between)):
        g, h, at = (
            unsigned(between[block, 0]),
            unsigned(between[block, 1]),
            wide(root.stop_float),
        )
        root.stop_float = add_table(arena, g, h, at)
        edge = arena.edges[arena.groups[g].stop_edge - 1]
        table, low = values[offset[block] : offset[block + 1]], INF
        for entry in range(len(table)):
            floats[at + wide(entry)] = table[entry]
            low = least(table[entry], low)
        root.bound += low
        for lift in range(edge.lift, root.stop_float):
            floats[lift] = -low if lift < edge.other_lift and low < INF else 0.0
    index = signed(root.parent)  # a literal 0 would compile `spawn` a second time
    spawn(arena, index, index + 1)


def _slots(problem: Problem, blocks: Blocks) -> tuple[Ints, Ints, Ints, Floats]:
    """Each group's first slot, and each slot's choice, twin and cost."""
    n, n_variables = problem.n_nodes, problem.n_variables
    first_slot = blocks.start.astype(np.int64)
    n_tail, n_plain = first_slot[n], first_slot[2 * n]
    choices, slot = blocks.choices[:n_plain], np.arange(n_plain)
    in_tail = np.full(2 * n_variables, -1)
    in_tail[choices[:n_tail]] = slot[:n_tail]
    shared = n_tail + np.flatnonzero(in_tail[choices[n_tail:]] >= 0)
    twin = slot.copy()
    twin[shared] = in_tail[choices[shared]]
    twin[twin[shared]] = shared

    # A node's cost goes on its tail's choices: on "unused" it would need a constant to cancel it.
    cost = np.where(choices < n_variables, blocks.linear.take(choices, mode="clip"), 0.0)
    cost[shared] = 0.0
    if not problem.required.all():
        node_cost = np.where(problem.required, 0.0, problem.split(blocks.linear)[3])
        used = np.flatnonzero(choices[:n_tail] < n_variables)
        cost[used] += np.repeat(node_cost, np.diff(first_slot[: n + 1]))[used]
    if not len(blocks.isolated):
        return first_slot, choices, twin, cost
    return _with_own_groups(first_slot, choices, twin, cost, blocks.choices[n_plain:], n_variables)


def _with_own_groups(
    first_slot: Ints, choices: Ints, twin: Ints, cost: Floats, own: Ints, n_variables: int
) -> tuple[Ints, Ints, Ints, Floats]:
    """Tie in the groups of isolated variables, whose choices are `own`, as ordinary links.

    Such a group X and a copy Y go between the variable's twins s and t, as s-X, X-Y and Y-t. They
    take the middle link exactly when s and t are not taken.
    """
    slot_of = np.full(2 * n_variables, -1)
    slot_of[choices] = np.arange(len(choices))
    in_x = len(choices) + np.arange(len(own))
    in_y = in_x + len(own)
    twin = np.r_[twin, in_y, in_x]
    outer = slot_of[own] >= 0
    s = slot_of[own[outer]]
    t = np.where(twin[s] == s, in_y[outer], twin[s])
    twin[s], twin[in_x[outer]] = in_x[outer], s
    twin[t], twin[in_y[outer]] = in_y[outer], t
    first_slot = np.r_[first_slot, in_y[1::2] + 1]
    return first_slot, np.r_[choices, own, own], twin, np.r_[cost, np.zeros(2 * len(own))]
