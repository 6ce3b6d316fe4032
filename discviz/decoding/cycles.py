"""Cycles among chosen links."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from math import inf

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask
from discviz.decoding.candidates import Candidates
from discviz.decoding.roots import stretches, strong_components

MANY_LINKS = 50_000
"""To look for cycles among more links than this takes long, and cannot be interrupted."""
_LONG_STRETCH = 64
"""From this many EDUs on, it pays to load SciPy and find strong components."""

_Leaving = defaultdict[int, list[tuple[int, int, float]]]
"""By source: each link's target, candidate and length."""


def near_cycles(candidates: Candidates, chosen: Indices) -> Indices:
    """The places in `chosen` of the links that may lie on a cycle."""
    sources, targets = candidates.sources[chosen], candidates.targets[chosen]
    if not np.count_nonzero(backward := sources > targets):
        return chosen[:0]
    # A cycle stays inside a stretch of EDUs that backward links cover.
    part = stretches(candidates.size, sources[backward], targets[backward])
    if np.bincount(part).max() > _LONG_STRETCH:
        part = strong_components(candidates.size, sources, targets)
    inside: Mask = part[sources] == part[targets]
    return inside.nonzero()[0]


def cycles(
    candidates: Candidates, chosen: Indices, lengths: Floats | None = None
) -> Iterator[list[int]]:
    """For each backward link on a cycle, the candidates of the shortest cycle through it.

    `lengths` has one for each chosen link. Without it, every link is as long as any other.
    """
    near = near_cycles(candidates, chosen)
    links = chosen[near]
    ends = candidates.sources[links].tolist(), candidates.targets[links].tolist()
    steps = [1.0] * len(links) if lengths is None else lengths[near].tolist()
    leaving: _Leaving = defaultdict(list)
    closing: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for source, target, link, step in zip(*ends, links.tolist(), steps, strict=True):
        leaving[source].append((target, link, step))
        if source > target:
            closing[target][source] = link
    for start in sorted(closing):
        yield from _shortest_cycles(leaving, start, closing[start])


def _shortest_cycles(leaving: _Leaving, start: int, closing: dict[int, int]) -> Iterator[list[int]]:
    """Dijkstra's paths from `start` to each EDU in `closing`, with that EDU's link back."""
    queue: list[tuple[float, int, list[int]]] = [(0.0, start, [])]
    nearest = {start: 0.0}
    while queue and closing:
        distance, edu, path = heapq.heappop(queue)
        if distance > nearest[edu]:
            continue
        if edu in closing:
            yield [closing.pop(edu), *path]
        for target, link, step in leaving[edu]:
            if distance + step < nearest.get(target, inf):
                nearest[target] = distance + step
                heapq.heappush(queue, (distance + step, target, [*path, link]))
