"""The reduced ILP as columns and rows. Rows against cycles are made only once they are broken."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask, owners_of
from discviz.decoding.cycles import MANY_LINKS, cycles
from discviz.decoding.ilp.problem import IlpProblem

VIOLATION = 1e-4
"""A row is broken when it is missed by more than this."""
_CYCLES_AT_ONCE = 300
_NO_COLUMNS: Indices = np.empty(0, np.intp)


class LpRow(NamedTuple):
    """`sum(plus) - sum(minus) <= limit`, over columns that lie between 0 and 1."""

    plus: Indices = _NO_COLUMNS
    minus: Indices = _NO_COLUMNS
    limit: int = 0


class LpRows(NamedTuple):
    """Constraints `sum(value * column) <= limit`, with one entry for each term."""

    rows: Indices
    columns: Indices
    values: Floats
    limits: Floats

    @classmethod
    def of(cls, rows: Sequence[LpRow]) -> "LpRows":
        sides = [side for row in rows for side in (row.plus, row.minus)]
        lengths = np.array([len(side) for side in sides], dtype=np.intp)
        return cls(
            owners_of(lengths) // 2,
            np.concatenate(sides),
            np.repeat([1.0, -1.0] * len(rows), lengths),
            np.array([row.limit for row in rows], dtype=np.float64),
        )

    @classmethod
    def at_most(cls, limit: int | Indices, row_of: Indices, count: int) -> "LpRows":
        """`count` sums of columns. `row_of` says which sum each column is in, or -1 for none."""
        columns = (row_of >= 0).nonzero()[0]
        return cls(row_of[columns], columns, np.ones(len(columns)), np.full(count, limit, float))

    @classmethod
    def at_least_one(cls, row_of: Indices, count: int) -> "LpRows":
        rows, columns, values, limits = cls.at_most(1, row_of, count)
        return cls(rows, columns, -values, -limits)

    @classmethod
    def stack(cls, blocks: Sequence["LpRows"]) -> "LpRows":
        numbered, count = [], 0
        for block in blocks:
            numbered.append(block._replace(rows=block.rows + count))
            count += len(block.limits)
        return cls(*map(np.concatenate, zip(*numbered, strict=True)))


class Formulation:
    """Columns stand for candidates, and after those for "this EDU is a root"."""

    def __init__(self, problem: IlpProblem) -> None:
        self.problem = problem
        self.candidates = candidates = problem.candidates
        self.link_of, gains, self.as_parent = self._columns()
        self.sources = candidates.sources[self.link_of]
        self.targets = candidates.targets[self.link_of]
        self.roots = np.concatenate(candidates.roots) if problem.effects.rooted else _NO_COLUMNS
        """The EDUs that may be a root."""
        self.root_columns = len(gains) + np.arange(len(self.roots))
        self.gains = np.append(gains, np.zeros(len(self.roots)))
        self.into = columns_by_edu(self.targets)

    def _columns(self) -> tuple[Indices, Floats, Mask]:
        """Each column's candidate and gain, and whether it can be the parent that an EDU needs."""
        gains = self.problem.gains
        return np.arange(len(gains)), gains, np.ones(len(gains), dtype=bool)

    def shares(self, values: Floats) -> Floats:
        """How much of each candidate these values take."""
        taken = values[: len(self.link_of)]
        return np.bincount(self.link_of, taken, len(self.candidates.weights)).astype(np.float64)

    def first_rows(self) -> list[LpRows]:
        """The counts of links, children, parents and roots. Alone, these describe a flow."""
        problem, candidates, size = self.problem, self.candidates, self.candidates.size
        link_of, blocks = self.link_of, []
        if (limits := problem.max_links) is not None:
            blocks.append(LpRows.at_most(limits, candidates.owners(link_of), len(limits)))
        blocks += [LpRows.at_most(most, edus[link_of], size) for edus, most in problem.quotas]
        if (max_in := problem.effects.max_in) is not None:
            # A root has no parent, so to be one takes up a place.
            blocks.append(LpRows.at_most(max_in, np.append(self.targets, self.roots), size))
        if problem.effects.rooted:
            groups = owners_of(np.array([len(members) for members in candidates.roots]))
            group_of = np.append(np.full(len(link_of), -1), groups)
            blocks.append(LpRows.at_most(1, group_of, len(candidates.roots)))
            given_parent = np.where(self.as_parent, self.targets, -1)
            blocks.append(LpRows.at_least_one(np.append(given_parent, self.roots), size))
        if len(forced := candidates.forced.nonzero()[0]):
            blocks.append(LpRows.at_least_one(_places(forced, link_of), len(forced)))
        if shared := candidates.shared:
            pair_of = np.full(len(candidates.weights), -1)
            pair_of[shared.links] = shared.pairs
            pairs, forced = pair_of[link_of], shared.forced.nonzero()[0]
            blocks.append(LpRows.at_most(1, pairs, len(shared.forced)))
            blocks.append(LpRows.at_least_one(_places(forced, pairs), len(forced)))
        return [*blocks, self._one_way()]

    def _one_way(self) -> LpRows:
        """Two EDUs are not linked both ways. Most cycles are of that kind."""
        earlier = np.minimum(self.sources, self.targets)
        pairs = earlier * self.candidates.size + np.maximum(self.sources, self.targets)
        both_ways = np.unique(pairs[self.sources > self.targets])
        return LpRows.at_most(1, _places(both_ways, pairs), len(both_ways))

    def broken_rows(self, values: Floats) -> Iterator[LpRow]:
        """Rows that these values break. If the values are whole and none is found, none exists."""
        shares = self.shares(values)
        used = (shares > VIOLATION).nonzero()[0]
        if len(used) > MANY_LINKS:
            # Any broken rows will do, so stay among the best links if they hold a whole cycle.
            whole = used[shares[used] > 1 - VIOLATION / self.candidates.size][:MANY_LINKS]
            if any(cycles(self.candidates, whole)):
                used = whole
        # The slight excess makes the cycle of fewest links the shortest among whole values.
        lengths = np.maximum(1 - shares[used], 0) + VIOLATION / 100
        found = islice(cycles(self.candidates, used, lengths), _CYCLES_AT_ONCE)
        distinct = {frozenset(cycle): cycle for cycle in found}.values()
        groups = [frozenset(self.candidates.targets[cycle].tolist()) for cycle in distinct]
        rows = [self._against_cycle(cycle) for cycle in distinct]
        for edu, root in zip(self.roots.tolist(), self.root_columns.tolist(), strict=True):
            if values[root] > VIOLATION:
                # A root has no parent.
                taken = self.into(edu)[values[self.into(edu)] > VIOLATION].tolist()
                rows += [LpRow(np.array([root, column]), limit=1) for column in taken]
        for group in dict.fromkeys(groups + _unions(groups)):
            rows += self._ordering_rows(sorted(group))
        for row in rows:
            if values[row.plus].sum() - values[row.minus].sum() > row.limit + VIOLATION:
                yield row

    def _against_cycle(self, cycle: list[int]) -> LpRow:
        sources, targets = self.candidates.sources[cycle], self.candidates.targets[cycle]
        parts = zip(sources.tolist(), map(self.into, targets.tolist()), strict=True)
        columns = np.concatenate([into[self.sources[into] == source] for source, into in parts])
        return LpRow(columns, limit=len(cycle) - 1)

    def _ordering_rows(self, edus: list[int]) -> Iterator[LpRow]:
        """Rows that hold since, without cycles, these EDUs have an order that all links follow."""
        effects, member = self.problem.effects, np.zeros(self.candidates.size, dtype=bool)
        member[edus] = True
        entering = np.concatenate([self.into(edu) for edu in edus])
        inside = member[self.sources[entering]]
        caps = [cap for cap in (effects.max_in, effects.max_out) if cap is not None]
        if caps:
            # The first has no parent among them, the second one at most; so too with children.
            yield LpRow(entering[inside], limit=sum(min(k, *caps) for k in range(len(edus))))
        if effects.rooted:
            # The first is a root, or has a parent outside.
            roots = self.root_columns[member[self.roots]]
            yield LpRow(minus=np.append(entering[~inside], roots), limit=-1)


def columns_by_edu(ends: Indices) -> Callable[[int], Indices]:
    """A cached look-up of the columns whose entry in `ends` is a given EDU."""
    return cache(lambda edu: (ends == edu).nonzero()[0])


def _places(ordered: Indices, keys: Indices) -> Indices:
    """Each key's place among the ordered ones, or -1 if it is not among them."""
    return np.where(np.isin(keys, ordered), ordered.searchsorted(keys), -1)


def _unions(groups: list[frozenset[int]]) -> list[frozenset[int]]:
    """The unions of overlapping groups."""
    unions: list[frozenset[int]] = []
    for group in groups:
        apart = [union for union in unions if union.isdisjoint(group)]
        unions = [*apart, group.union(*(union for union in unions if union & group))]
    return unions
