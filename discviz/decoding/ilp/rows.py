"""The ILP's constraints as rows. Those against cycles and closed links are made when broken.

Columns lie between 0 and 1. With m candidates and n EDUs there are m for the links, n for "is a
root" and, under the right frontier, m for "takes its subordinating label".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from discviz.decoding.candidates import Floats, Indices
from discviz.decoding.ilp.problem import Problem, cycles

_VIOLATION = 1e-4
_CLOSERS_PER_LINK = 3


class Rows(NamedTuple):
    """Constraints `sum(value * column) <= limit`, as one entry for each term."""

    rows: Indices
    columns: Indices
    values: Floats
    limits: Floats

    @classmethod
    def stack(cls, blocks: Sequence["Rows"]) -> "Rows":
        starts = np.cumsum([0, *(len(block.limits) for block in blocks)])
        return cls(
            np.concatenate([b.rows + start for b, start in zip(blocks, starts, strict=False)]),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.values for block in blocks]),
            np.concatenate([block.limits for block in blocks]),
        )


class _Row(NamedTuple):
    plus: list[int]
    minus: list[int]
    limit: int


class Formulation:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.candidates = candidates = problem.candidates
        self.links = len(candidates.weights)
        self._may_be_root = np.full(candidates.size, not problem.rooted)
        if problem.rooted:
            self._may_be_root[np.concatenate(candidates.roots)] = True
        losses = np.nan_to_num(candidates.losses, posinf=0)
        self.gains = np.concatenate([problem.gains, np.zeros(candidates.size), -losses])
        self.forced = np.zeros(len(self.gains), dtype=bool)
        self.forced[: self.links] = candidates.forced
        self._entering: dict[int, Indices] = {}
        tree = candidates.size - len(candidates.roots)
        self._one_parent = problem.max_in == 1 or (problem.rooted and problem.max_links == tree)

    def degree_rows(self) -> Rows:
        """The counts of links, children, parents and roots. Alone, these describe a flow."""
        problem, candidates, size = self.problem, self.candidates, self.candidates.size
        links, blocks = np.arange(self.links), []
        if problem.max_links is not None:
            blocks.append(_sums(np.zeros_like(links), links, 1, problem.max_links))
        if problem.max_out is not None:
            blocks.append(_sums(candidates.sources, links, size, problem.max_out))
        if problem.max_in is not None:
            blocks.append(_sums(candidates.targets, links, size, problem.max_in))
        if problem.rooted:
            roots, groups = np.concatenate(candidates.roots), len(candidates.roots)
            group = np.repeat(np.arange(groups), [len(members) for members in candidates.roots])
            blocks.append(_sums(group, self.links + roots, groups, 1))
            edus = np.append(candidates.targets, roots)
            blocks.append(_sums(edus, np.append(links, self.links + roots), size, 1, sign=-1))
        return Rows.stack(blocks or [_as_rows([])])

    def broken_rows(self, values: Floats) -> Rows:
        """Rows that these values break. If the values are whole and none is found, none exists."""
        used = (values[: self.links] > _VIOLATION).nonzero()[0]
        value = values.item
        broken = {
            (frozenset(row.plus), frozenset(row.minus)): row
            for rows in (self._cycle_rows(used), self._frontier_rows(used, values))
            for row in rows
            if sum(map(value, row.plus)) - sum(map(value, row.minus)) > row.limit + _VIOLATION
        }
        return _as_rows(list(broken.values()))

    def _cycle_rows(self, used: Indices) -> Iterator[_Row]:
        sources = self.candidates.sources
        for cycle in cycles(self.candidates, used):
            yield _Row(cycle, [], len(cycle) - 1)
            if self.problem.rooted:
                # The cycle's EDUs hold a root, or a link enters them from outside.
                edus = sources[cycle]
                inside = np.zeros(self.candidates.size, dtype=bool)
                inside[edus] = True
                entering = np.concatenate([self._into(edu) for edu in edus.tolist()])
                roots = self.links + edus[self._may_be_root[edus]]
                yield _Row(
                    [], [*entering[~inside[sources[entering]]].tolist(), *roots.tolist()], -1
                )

    def _frontier_rows(self, used: Indices, values: Floats) -> Iterator[_Row]:
        candidates = self.candidates
        if candidates.frontier is None:
            return
        used = used[np.argsort(candidates.targets[used], kind="stable")]
        sources, targets, shares = candidates.sources[used], candidates.targets[used], values[used]
        firsts = np.searchsorted(targets, np.arange(candidates.size + 1)).tolist()
        costly = candidates.losses[used] > 0
        for index in (targets > candidates.frontier[sources]).nonzero()[0].tolist():
            link, source, target = int(used[index]), int(sources[index]), int(targets[index])
            under = slice(firsts[source + 1], firsts[target])
            both = shares[under] + shares[index] > 1 + _VIOLATION
            crossing = sources[under] < source
            for closer in used[under][crossing & both][:_CLOSERS_PER_LINK].tolist():
                yield self._crossing_row(link, closer)
            for closer in used[under][(sources[under] == source) & costly[under] & both].tolist():
                can_yield = np.isfinite(candidates.losses[closer])
                demotion = [self.links + candidates.size + closer] if can_yield else []
                yield _Row([link, closer], demotion, 1)
            # An EDU under the link needs a parent, which then cannot lie before the link.
            for edu in dict.fromkeys(targets[under][crossing][:_CLOSERS_PER_LINK].tolist()):
                if not self._may_be_root[edu]:
                    parents = self._into(edu)
                    yield _Row([link], parents[candidates.sources[parents] >= source].tolist(), 0)

    def _crossing_row(self, link: int, closer: int) -> _Row:
        """With one parent each, all the links that cross in the same way exclude one another."""
        if not self._one_parent:
            return _Row([link, closer], [], 1)
        sources, targets, frontier = (
            self.candidates.sources,
            self.candidates.targets,
            self.candidates.frontier,
        )
        assert frontier is not None
        closers, closed = self._into(int(targets[closer])), self._into(int(targets[link]))
        starts = sources[closed]
        closed = closed[
            (starts >= sources[link])
            & (starts < targets[closer])
            & (frontier[starts] < targets[link])
        ]
        return _Row([*closed.tolist(), *closers[sources[closers] < sources[link]].tolist()], [], 1)

    def _into(self, edu: int) -> Indices:
        if edu not in self._entering:
            self._entering[edu] = (self.candidates.targets == edu).nonzero()[0]
        return self._entering[edu]


def _sums(rows: Indices, columns: Indices, count: int, limit: int, sign: float = 1) -> Rows:
    values = np.full(len(rows), float(sign))
    return Rows(rows, columns, values, np.full(count, float(sign * limit)))


def _as_rows(rows: Sequence[_Row]) -> Rows:
    lengths = np.array([(len(row.plus), len(row.minus)) for row in rows], dtype=np.intp).ravel()
    return Rows(
        np.repeat(np.arange(len(lengths)) // 2, lengths),
        np.array([column for row in rows for column in row.plus + row.minus], dtype=np.intp),
        np.repeat(np.tile([1.0, -1.0], len(rows)), lengths),
        np.array([row.limit for row in rows], dtype=np.float64),
    )
