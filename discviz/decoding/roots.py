"""Where a graph must have a root, given the links on offer."""

import numpy as np

from discviz.base.arrays import Indices, owners_of, starts_of


def root_groups(sizes: Indices, sources: Indices, targets: Indices) -> Indices:
    """For each EDU, the first EDU of its root group, or -1 if it is in none.

    No link enters a group from outside, so a graph with the fewest roots has one in each group.
    With a model's scores a dialogue has one group: the first EDU, and the rest of its turn if
    links may point backwards. Sparse scores can leave more. EDUs are numbered through dialogues
    of these sizes.
    """
    size, backward = int(sizes.sum()), sources > targets
    first_of = stretches(size, sources[backward], targets[backward])
    no_earlier_parent = np.ones(size, dtype=bool)
    no_earlier_parent[targets[~backward]] = False
    # Where the first EDU reaches all others, the root is whatever can reach it.
    groups = np.where(no_earlier_parent[first_of], first_of, -1)
    no_earlier_parent[starts_of(sizes)[sizes > 0]] = False
    if not (no_earlier_parent.any() and backward.any()):
        return groups
    component, owners = strong_components(size, sources, targets), owners_of(sizes)
    firsts = np.unique(component, return_index=True)[1]
    firsts[component[targets][component[sources] != component[targets]]] = -1
    return np.where(np.isin(owners, owners[no_earlier_parent]), firsts[component], groups)


def stretches(size: int, sources: Indices, targets: Indices) -> Indices:
    """For each EDU, the first of the stretch that these backward links cover without a break."""
    edus = np.arange(size)
    furthest = edus.copy()
    np.maximum.at(furthest, targets, sources)
    # Only the first EDU of a stretch keeps its number, which the running maximum then spreads.
    edus[1:] *= np.maximum.accumulate(furthest)[:-1] < edus[1:]
    return np.maximum.accumulate(edus)


def strong_components(size: int, sources: Indices, targets: Indices) -> Indices:
    """For each EDU, a number that it shares with those that it both reaches and is reached by."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return np.asarray(connected_components(graph, connection="strong")[1], dtype=np.intp)
