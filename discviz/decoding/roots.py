"""Where a graph must have a root, given the links on offer."""

import numpy as np
from numpy.typing import NDArray


def root_groups(size: int, sources: NDArray[np.intp], targets: NDArray[np.intp]) -> list[list[int]]:
    """Disjoint groups of EDUs, each of which holds one root of any graph with the fewest roots.

    With a model's scores there is one: the first EDU, and the rest of its turn if links may point
    backwards. Sparse scores can leave more.
    """
    forward = sources < targets
    if size and np.count_nonzero(np.bincount(targets[forward])) == size - 1:
        # The first EDU reaches all others, so the root is whatever can reach it.
        last = 0
        while (furthest := int(sources[targets <= last].max(initial=0))) > last:
            last = furthest
        return [list(range(last + 1))]
    if forward.all():
        return [[edu] for edu in np.flatnonzero(np.bincount(targets, minlength=size) == 0).tolist()]
    component = strong_components(size, sources, targets)
    entered = component[targets][component[sources] != component[targets]]
    return sorted(
        np.flatnonzero(component == index).tolist() for index in np.setdiff1d(component, entered)
    )


def strong_components(
    size: int, sources: NDArray[np.intp], targets: NDArray[np.intp]
) -> NDArray[np.intp]:
    """For each EDU, a number that it shares with those that it both reaches and is reached by."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(size, size))
    return np.asarray(connected_components(graph, connection="strong")[1], dtype=np.intp)
