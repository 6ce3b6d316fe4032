"""The best reading-order tree under the plain right frontier, by a programme over spans.

Under the frontier a subtree covers a span that starts at its head, and only a head's last child
may coordinate. With links at most L long the work grows as n·L².
"""

from dataclasses import dataclass

import numpy as np

from discviz.base.arrays import Floats, Indices
from discviz.decoding.candidates import Candidates
from discviz.decoding.clock import Clock


@dataclass(frozen=True)
class Band:
    """Weights by link length and source; minus infinity where there is no link.

    An EDU may also be a further root, at a penalty. That is entered as a subordinating link from
    the EDU before, which closes nothing and is never closed.
    """

    last: Floats
    """The weights of links to a last child, which take their best label."""
    earlier: Floats
    """The weights of links to earlier children, which must subordinate."""

    @classmethod
    def of(cls, candidates: Candidates, usable: Indices) -> "Band":
        sources = candidates.sources[usable]
        lengths = candidates.targets[usable] - sources
        last = np.full((lengths.max(initial=1) + 1, candidates.size), -np.inf)
        earlier = last.copy()
        last[lengths, sources] = candidates.weights[usable]
        earlier[lengths, sources] = candidates.weights[usable] - candidates.losses[usable]
        as_root = np.full(candidates.size, -candidates.root_penalty())
        as_root[candidates.targets[candidates.forced] - 1] = as_root[-1] = -np.inf
        np.maximum(last[1], as_root, out=last[1])
        np.maximum(earlier[1], as_root, out=earlier[1])
        return cls(last, earlier)


def best_parents(band: Band, clock: Clock) -> list[int] | None:
    """Each EDU's parent, with -1 for the first; None if forced links rule out all trees."""
    longest, size = len(band.last) - 1, band.last.shape[1]
    # Row t of these two: the best weight of a head's link to its child at distance t, together
    # with the subtrees of all its children before that one.
    to_last, to_earlier = band.last.copy(), band.earlier.copy()
    # Row d: the best subtree over d + 1 EDUs, by where it ends.
    subtrees = np.zeros((longest, size))
    for width in range(1, longest):
        clock.check_deadline()
        starts, below = size - width, subtrees[width - 1 :: -1, width:]
        subtrees[width, width:] = (to_last[1 : width + 1, :starts] + below).max(axis=0)
        still_open = (to_earlier[1 : width + 1, :starts] + below).max(axis=0)
        to_last[width + 1, :starts] += still_open
        to_earlier[width + 1, :starts] += still_open
    # A wider subtree is never passed over by a link, so it runs to the end.
    to_end = np.zeros(size)
    for head in reversed(range(size - 1)):
        reach = min(longest, size - 1 - head)
        to_end[head] = (to_last[1 : reach + 1, head] + to_end[head + 1 : head + reach + 1]).max()
    if to_end[0] == -np.inf:
        return None

    parents = [-1] * size
    spans = [(0, size - 1, to_last)]
    while spans:
        head, end, links = spans.pop()
        if head < end:
            reach = min(longest, end - head)
            rest = to_end[head + 1 :] if end == size - 1 else subtrees[end - head - 1 :: -1, end]
            child = head + 1 + int((links[1 : reach + 1, head] + rest[:reach]).argmax())
            parents[child] = head
            spans += [(head, child - 1, to_earlier), (child, end, to_last)]
    return parents
