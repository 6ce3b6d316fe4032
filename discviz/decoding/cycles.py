"""Cycles among chosen links."""

import heapq
from collections.abc import Iterator
from itertools import groupby
from math import inf

import numpy as np

from discviz.decoding.candidates import Candidates
from discviz.decoding.effects import Floats, Indices
from discviz.decoding.roots import strong_components

MANY_LINKS = 50_000
"""To look for cycles among more takes long, and the clock cannot interrupt it."""
_LONG_RUN = 64
"""From this many EDUs on, it pays to load SciPy and find strong components."""

_Leaving = dict[int, list[tuple[int, int, float]]]


def cycles(
    candidates: Candidates, chosen: Indices, lengths: Floats | None = None
) -> Iterator[list[int]]:
    """For each backward link on a cycle, the shortest cycle through it, as candidates."""
    sources, targets = candidates.sources[chosen], candidates.targets[chosen]
    if not np.count_nonzero(is_backward := sources > targets):
        return
    ends = targets[is_backward].tolist(), sources[is_backward].tolist()
    backward = sorted(zip(*ends, chosen[is_backward].tolist(), strict=True))
    # A cycle stays inside a run of EDUs that backward links cover, so no other link is followed.
    part_of: dict[int, int] = {}
    end = -1
    for first, last, _ in backward:
        part_of.update(dict.fromkeys(range(max(first, end), last + 1), part_of.get(first, first)))
        end = max(end, last)
    if any(edu - start > _LONG_RUN for edu, start in part_of.items()):
        part_of = dict(enumerate(strong_components(candidates.size, sources, targets).tolist()))
    leaving: _Leaving = {edu: [] for edu in part_of}
    steps = [1.0] * len(chosen) if lengths is None else lengths.tolist()
    links = zip(sources.tolist(), targets.tolist(), chosen.tolist(), steps, strict=True)
    for source, target, link, step in links:
        if part_of.get(source, -1) == part_of.get(target, -2):
            leaving[source].append((target, link, step))
    for start, group in groupby(backward, key=lambda entry: entry[0]):
        closing = {last: link for _, last, link in group if part_of[last] == part_of[start]}
        yield from _shortest_cycles(leaving, start, closing)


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
