"""Greedy decoding: link the best-scoring neighbours and drop the child, until one is left."""

import heapq
from functools import partial

import numpy as np

from discviz.base.arrays import Indices
from discviz.decoding.candidates import Candidates
from discviz.decoding.clock import Clock
from discviz.decoding.decoders._trees import IN_WORDS, ONE_PARENT, SCORING, TREE, Tree, solve_tree
from discviz.decoding.decoders.mst import spanning_tree
from discviz.decoding.effects import Forbid, Weigh
from discviz.decoding.records import Decoder
from discviz.decoding.task import Task


def greedy_tree(candidates: Candidates) -> Indices | None:
    """None if forced links rule out all trees."""
    usable, size = candidates.usable_in_tree(), candidates.size
    if usable is None:
        return None
    sources, targets = candidates.sources, candidates.targets
    link_into: dict[int, int] = {}
    tree_of = np.arange(size)

    def attach(link: int) -> bool:
        """Add the link unless its target has a parent or it closes a cycle. Say if it is in."""
        source, target = sources.item(link), targets.item(link)
        if target not in link_into and tree_of[source] != target:
            link_into[target] = link
            tree_of[tree_of == target] = tree_of[source]
        return link_into.get(target) == link

    if not all(attach(link) for link in candidates.forced.nonzero()[0].tolist()):
        return None

    keys = sources[usable] * size + targets[usable]
    order = np.argsort(keys)
    keys, by_key = np.append(keys[order], size * size), usable[order]
    before, after = list(range(-1, size - 1)), list(range(1, size + 1))
    queue: list[int] = []

    def offer(left: int, right: int) -> None:
        """Queue the links between two neighbouring heads. A lower candidate is a better one."""
        if left >= 0 and right < size:
            for key in (left * size + right, right * size + left):
                if keys[place := keys.searchsorted(key)] == key:
                    heapq.heappush(queue, by_key.item(place))

    for edu in range(size - 1):
        offer(edu, edu + 1)
    heads = set(range(size))
    while queue:
        link = heapq.heappop(queue)
        source, target = sources.item(link), targets.item(link)
        if source in heads and target in heads and attach(link):
            heads.remove(target)
            left, right = before[target], after[target]
            if left >= 0:
                after[left] = right
            if right < size:
                before[right] = left
            offer(left, right)

    # Adjacent heads may have no link: the window, a pin or sparse scores can rule it out.
    unattached = tree_of == np.arange(size)
    if np.count_nonzero(unattached) > 1:
        for link in usable[unattached[targets[usable]]].tolist():
            attach(link)
    return np.array(list(link_into.values()), dtype=np.intp)


def _find(task: Task, offered: Candidates, clock: Clock) -> Tree:
    clock.check()
    chosen = greedy_tree(offered)
    if chosen is not None and len(chosen) + len(offered.roots) < offered.size:
        # After a backward link, some EDU has no possible parent left.
        chosen = spanning_tree(offered, task.scores.root, clock)
    return None if chosen is None else (chosen, False)


GREEDY = Decoder(
    "greedy",
    "joins neighbours, best first",
    partial(solve_tree, _find),
    obeys=(Forbid, Weigh),
    options=(SCORING,),
    imposes=TREE,
    shape=f"greedy {IN_WORDS}",
    freer=(("mst", "greedy only joins neighbours"), ONE_PARENT),
    place=4,
)
