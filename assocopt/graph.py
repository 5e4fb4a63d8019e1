"""Kernels over a list of links: copying, ordering, and following chosen links into tracks."""

from __future__ import annotations

import numpy as np

from .jit import (
    INF,
    ONE,
    Bools,
    Floats,
    Indices,
    Ints,
    frozen,
    inline,
    kernel,
    step,
    unsigned,
    wide,
)

# Sums of costs up to this size cannot overflow, and no real cost comes near it.
MAX_COST = 1e100


@kernel
def narrow(given: Ints, ends: Ints) -> None:
    """Copy flattened 64-bit links into the two rows of `ends`. A node too far out becomes -1."""
    sources, targets = ends[0], ends[1]
    for link in range(len(sources)):
        source, target = given[2 * link], given[2 * link + 1]
        sources[link] = -1 if source >> 31 else source
        targets[link] = -1 if target >> 31 else target


@inline
def is_cost(value: float) -> bool:
    return (abs(value) <= MAX_COST) | (value == INF)


@kernel
def pairs_are_valid(variables: Ints, cost: Floats, n_variables: int) -> bool:
    valid = True
    for place in range(len(variables)):
        valid &= wide(variables[place]) < wide(n_variables)
    for pair in range(len(cost)):
        valid &= is_cost(cost[pair])
    return valid


@kernel
def inspect(ends: Ints, cost: Floats, n_nodes: int) -> tuple[bool, bool, bool, bool]:
    """Look over a problem's arrays, in branch-free loops that the compiler vectorises.

    Returns whether all ends and costs are valid, whether every link leads to a higher node,
    whether the links are sorted by source, and whether a node is forbidden.
    """
    invalid = backward = unsorted = forbidden = False
    sources, targets, limit = ends[0], ends[1], unsigned(n_nodes)
    for link in range(len(sources)):
        invalid |= (unsigned(sources[link]) >= limit) | (unsigned(targets[link]) >= limit)
        backward |= sources[link] >= targets[link]
    for link in range(len(sources) - 1):
        unsorted |= sources[link] > sources[link + 1]
    for variable in range(len(cost)):
        invalid |= not is_cost(cost[variable])
    node_cost = cost[len(cost) - n_nodes :]
    for node in range(n_nodes):
        forbidden |= node_cost[node] == INF
    return not invalid, not backward, not unsorted, forbidden


@step
def counting_sort(keys: Ints, start: Indices, order: Indices) -> None:
    """Fill both arrays so that order[start[k]:start[k + 1]] are the places of key k, ascending.

    `start` has two more entries than there are keys.
    """
    for key in range(len(start)):
        start[key] = 0
    counts, cursors = start[2:], start[1:]
    for place in range(len(keys)):
        counts[unsigned(keys[place])] += 1
    total = 0
    for key in range(len(counts)):
        total += counts[key]
        counts[key] = total
    for place in range(len(keys)):
        key = unsigned(keys[place])
        order[cursors[key]] = place
        cursors[key] += 1


@step
def index_sorted(keys: Ints, start: Indices) -> None:
    """Fill `start` as `counting_sort` would, for keys that are sorted already."""
    for key in range(len(start)):
        start[key] = 0
    for place in range(len(keys)):
        start[unsigned(keys[place]) + ONE] = place + 1
    reached = start[0]
    for key in range(len(start)):
        start[key] = reached = max(reached, start[key])


@kernel
def _group(keys: Ints, start: Indices, order: Indices) -> None:
    counting_sort(keys, start, order)


def group_by(keys: Ints, n_keys: int) -> tuple[Indices, Indices]:
    """Return (start, order): the places of key k are order[start[k]:start[k + 1]]."""
    start, order = np.empty(n_keys + 2, np.uint32), np.empty(len(keys), np.uint32)
    _group(frozen(np.ascontiguousarray(keys, np.int32).view()), start, order)
    return start[:-1], order


@kernel
def _peel(ends: Ints, start: Indices, outgoing: Indices, waiting: Ints, order: Indices) -> int:
    """Kahn's algorithm. `waiting` counts each node's incoming links, and is used up."""
    size = 0
    for node in range(len(order)):
        if waiting[node] == 0:
            order[size] = node
            size += 1
    done = 0
    while done < size:
        node = order[done]
        done += 1
        for place in range(start[node], start[node + ONE]):
            target = unsigned(ends[1, outgoing[place]])
            waiting[target] -= 1
            if waiting[target] == 0:
                order[size] = target
                size += 1
    return size


def topological_order(ends: Ints, n_nodes: int) -> Indices:
    """Return the nodes in the direction of the links, without those on or after a cycle."""
    order = np.empty(n_nodes, np.uint32)
    waiting = np.bincount(ends[1], minlength=n_nodes)
    return order[: _peel(ends, *group_by(ends[0], n_nodes), waiting, order)]


@inline
def find_root(parent: Indices, item: int) -> int:
    """The root of an item's set in a union-find forest, halving the path to it."""
    root = unsigned(item)
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    return root


@inline
def unite(parent: Indices, item: int, other: int) -> None:
    """Put the set of `other` under the root of `item`'s."""
    parent[find_root(parent, other)] = find_root(parent, item)


@inline
def add_exactly(total: float, error: float, term: float) -> tuple[float, float]:
    """Knuth's two-sum: total + error follows the true sum to twice a float's precision."""
    rounded = total + term
    taken = rounded - total
    return rounded, error + ((total - (rounded - taken)) + (term - taken))


@step
def trace_tracks(
    ends: Ints, cost: Floats, chosen: Ints, used: Bools, labels: Ints, path: Ints, onward: Indices
) -> tuple[int, float, float, float]:
    """Follow disjoint chosen links from each first node, filling `labels` and `path`.

    `onward` is scratch space. Returns the number of nodes in `path`, the linear cost as in
    `add_exactly` (NaN if a forbidden variable is used), and the sum of its terms' magnitudes.
    """
    m, n = ends.shape[1], len(labels)
    last, entered = unsigned(n), -2
    total = error = magnitude = 0.0
    for node in range(n):
        labels[node], onward[node] = -1, last
    for place in range(len(chosen)):
        link = unsigned(chosen[place])
        source, target = unsigned(ends[0, link]), unsigned(ends[1, link])
        onward[source], labels[target] = target, entered
        total, error = add_exactly(total, error, cost[link])
        magnitude += abs(cost[link])
    n_tracks = size = 0
    for first in range(n):
        if not used[first] or labels[first] != -1:
            continue
        node = final = unsigned(first)
        while node != last:
            labels[node], path[unsigned(size)] = n_tracks, node
            size += 1
            term = cost[unsigned(m + 2 * n) + node]
            total, error = add_exactly(total, error, term)
            magnitude += abs(term)
            final, node = node, onward[node]
        for term in (cost[m + first], cost[m + n + final]):
            total, error = add_exactly(total, error, term)
            magnitude += abs(term)
        n_tracks += 1
    return size, total, error, magnitude


@kernel
def assemble(
    ends: Ints,
    cost: Floats,
    required: Bools,
    pairs: Ints,
    pair_cost: Floats,
    values: Bools,
    out: Ints,
    scratch: Indices,
) -> tuple[int, int, float]:
    """Complete `values` from its links and nodes. Fill `out` with the links, labels and path.

    Returns the number of links (-1 unless they are disjoint), that of used nodes, and the cost.
    """
    m, n, count = ends.shape[1], len(required), 0
    enters, exits, used = values[m:], values[m + n :], values[m + 2 * n :]
    for node in range(n):
        enters[node] = exits[node] = True
    for link in range(m):
        if values[link]:
            source, target = ends[0, link], ends[1, link]
            if not (exits[source] and enters[target]):
                return -1, 0, INF
            exits[source] = enters[target] = False
            used[source] = used[target] = True
            out[0, count] = link
            count += 1
    size, total, error, _ = trace_tracks(ends, cost, out[0, :count], used, out[1], out[2], scratch)
    for node in range(n):
        enters[node] &= used[node]
        exits[node] &= used[node]
        total = INF if required[node] and not used[node] else total
    for pair in range(len(pair_cost)):
        if values[unsigned(pairs[pair, 0])] & values[unsigned(pairs[pair, 1])]:
            total, error = add_exactly(total, error, pair_cost[pair])
    return count, size, total + error if total < INF else INF
