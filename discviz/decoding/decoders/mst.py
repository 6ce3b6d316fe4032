"""The maximum spanning tree, by Chu, Liu and Edmonds."""

from functools import partial
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Floats, Indices
from discviz.decoding.candidates import Candidates
from discviz.decoding.clock import Clock
from discviz.decoding.cycles import cycles
from discviz.decoding.decoders._trees import IN_WORDS, ONE_PARENT, SCORING, TREE, Tree, solve_tree
from discviz.decoding.effects import Forbid, Weigh
from discviz.decoding.records import Decoder
from discviz.decoding.task import Task

_LEAST_ROOT_SCORE = 1e-30


class _Entering(NamedTuple):
    """The links into an EDU or a contracted cycle, best first."""

    links: Indices
    weights: Floats


def spanning_tree(candidates: Candidates, root: Floats | None, clock: Clock) -> Indices | None:
    """The best tree with the fewest roots. None if forced links rule out all trees."""
    size, usable = candidates.size, candidates.usable_in_tree()
    if usable is None:
        return None
    if (tree := _best_parents_tree(candidates, usable, root)) is not None:
        return tree
    # Links from an artificial root, each costlier than any tree, so that the fewest are used.
    may_root = np.ones(size, dtype=bool)
    may_root[candidates.targets[candidates.forced]] = False
    roots = may_root.nonzero()[0]
    root_weights = _root_weights(root, size)
    penalty = candidates.root_penalty() - root_weights.min()
    sources = np.append(candidates.sources[usable], np.full(len(roots), size))
    targets = np.append(candidates.targets[usable], roots)
    weights = np.append(candidates.weights[usable], root_weights[roots] - penalty)
    links = _arborescence(size, sources, targets, weights, clock)
    return None if links is None else usable[[link for link in links if link < len(usable)]]


def _best_parents_tree(
    candidates: Candidates, usable: Indices, root: Floats | None
) -> Indices | None:
    """Each EDU's best link in, except the best root's. None unless that is a tree, as is usual."""
    best = candidates.best_parents(usable).tolist()
    if (orphans := best.count(len(candidates.weights))) == 1:
        best.remove(len(candidates.weights))
    elif orphans or np.count_nonzero(candidates.forced):
        return None
    else:
        del best[(_root_weights(root, candidates.size) - candidates.weights[best]).argmax()]
    tree = np.array(best, dtype=np.intp)
    return None if any(cycles(candidates, tree)) else tree


def _root_weights(root: Floats | None, size: int) -> Floats:
    return np.zeros(size) if root is None else np.log(np.maximum(root, _LEAST_ROOT_SCORE))


def _arborescence(
    size: int, sources: Indices, targets: Indices, weights: Floats, clock: Clock
) -> list[int] | None:
    """Follow best links back to the root, contracting each cycle met, as Tarjan does."""
    order = np.argsort(targets.astype(np.uint16), kind="stable")
    starts = np.searchsorted(targets[order], np.arange(size + 1)).tolist()
    # Nodes are the EDUs, the root, then the contracted cycles.
    best: list[int] = [*order[starts[:-1]].tolist(), -1]
    entering: dict[int, _Entering] = {}
    outermost = np.arange(size + 1)
    enclosing: dict[int, int] = {}
    attached = {size}
    for edu in range(size):
        path: dict[int, None] = {}
        node = outermost.item(edu)
        while node not in attached:
            if node in path:
                clock.check()
                cycle = [path.popitem()[0]]
                while cycle[-1] != node:
                    cycle.append(path.popitem()[0])
                node = len(best)
                for member in cycle:
                    enclosing[member] = node
                    outermost[outermost == member] = node
                    if member < size:
                        links = order[starts[member] : starts[member + 1]]
                        entering[member] = _Entering(links, weights[links])
                entering[node] = _merged([entering.pop(m) for m in cycle], node, outermost, sources)
                if not len(entering[node].links):
                    return None
                best.append(entering[node].links.item(0))
            path[node] = None
            node = outermost.item(sources.item(best[node]))
        attached.update(path)

    # The link into a cycle displaces the best link of each node that it enters on its way in.
    tree, displaced = [], {size}
    for node in reversed(range(len(best))):
        if node not in displaced:
            tree.append(best[node])
            inner = targets.item(best[node])
            while inner != node:
                displaced.add(inner)
                inner = enclosing[inner]
    return tree


def _merged(members: list[_Entering], node: int, outermost: Indices, sources: Indices) -> _Entering:
    """The links into a cycle, each weighed against the link that it would displace."""
    links = np.concatenate([member.links for member in members])
    weights = np.concatenate([member.weights - member.weights[0] for member in members])
    order = np.argsort(-weights, kind="stable")
    order = order[outermost[sources[links[order]]] != node]
    if len(order) > 2 * len(outermost):
        # Only the best link from each source can matter.
        order = order[np.sort(np.unique(sources[links[order]], return_index=True)[1])]
    return _Entering(links[order], weights[order])


def _find(task: Task, offered: Candidates, clock: Clock) -> Tree:
    chosen = spanning_tree(offered, task.scores.root, clock)
    return None if chosen is None else (chosen, True)


MST = Decoder(
    "mst",
    "the best tree",
    partial(solve_tree, _find),
    obeys=(Forbid, Weigh),
    options=(SCORING,),
    imposes=TREE,
    shape=f"mst {IN_WORDS}",
    freer=(ONE_PARENT,),
    place=2,
)
