"""The right frontier as rows.

Pairwise conflicts would let a linear programme take half of every link. So a forward link has up
to three columns, and rows over those can say that an EDU is closed only once:

- `STAYS`: its source is the target's leftmost parent, and it subordinates. The source stays open.
- `COORDINATES`: the leftmost parent too, but it coordinates, which closes the source.
- `FURTHER`: the target has a parent further left, whose link closes this source anyway.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask
from discviz.decoding.ilp.formulation import VIOLATION, Formulation, LpRow, LpRows, columns_by_edu
from discviz.decoding.ilp.problem import IlpProblem

STAYS, COORDINATES, FURTHER = range(3)

_Shares = defaultdict[int, dict[int, list[float]]]
"""By one end of a link and then the other: the values of its three columns."""


def formulation_of(problem: IlpProblem) -> Formulation:
    frontier = problem.candidates.frontier
    return Formulation(problem) if frontier is None else FrontierFormulation(problem, frontier)


class FrontierFormulation(Formulation):
    """The formulation, with the columns and rows of the right frontier."""

    def __init__(self, problem: IlpProblem, open_until: Indices) -> None:
        super().__init__(problem)
        self._open_until: list[int] = open_until.tolist()
        self._forward = self.sources < self.targets
        self._leftmost = self._forward & (self._kinds != FURTHER)
        self._exposed = self.targets > open_until[self.sources]
        """Marks the columns of links that the frontier can close."""
        self._out_of = columns_by_edu(self.sources)

    def _columns(self) -> tuple[Indices, Floats, Mask]:
        problem, candidates = self.problem, self.candidates
        forward = candidates.sources < candidates.targets
        losses = np.where(forward, candidates.losses, 0)
        one_parent = np.full(len(candidates.sizes), problem.effects.max_in == 1)
        if problem.effects.rooted and problem.max_links is not None:
            firsts = [group[0] for group in candidates.roots]
            roots = np.bincount(candidates.edu_owners[firsts], minlength=len(one_parent))
            one_parent |= problem.max_links == candidates.sizes - roots
        # Whether each candidate has each of the three columns.
        exists = losses < np.inf, losses > 0, forward & ~one_parent.repeat(candidates.counts)
        links, self._kinds = np.column_stack(exists).nonzero()
        gains = problem.gains[links] - np.where(self._kinds == STAYS, losses[links], 0)
        return links, gains, self._kinds != FURTHER

    def first_rows(self) -> list[LpRows]:
        """An EDU has one leftmost parent, and closes itself by one link at most."""
        closing, size = self._exposed & (self._kinds != STAYS), self.candidates.size
        return [
            *super().first_rows(),
            LpRows.at_most(1, np.where(self._leftmost, self.targets, -1), size),
            LpRows.at_most(1, np.where(closing, self.sources, -1), size),
        ]

    def broken_rows(self, values: Floats) -> Iterator[LpRow]:
        yield from super().broken_rows(values)
        used = (self._forward & (values[: len(self._forward)] > VIOLATION / 100)).nonzero()[0]
        parents: _Shares = defaultdict(dict)
        children: _Shares = defaultdict(dict)
        columns = (
            part[used].tolist() for part in (self.sources, self.targets, self._kinds, values)
        )
        for source, target, kind, value in zip(*columns, strict=True):
            shares = children[source][target] = parents[target].setdefault(source, [0.0] * 3)
            shares[kind] += value
        for source, targets in children.items():
            # For each EDU in reach: how far its leftmost parent lies left of this source.
            passed = {
                edu: sum(s[STAYS] + s[COORDINATES] for h, s in parents[edu].items() if h < source)
                for edu in range(source + 1, max(targets) + 1)
            }
            for target, shares in targets.items():
                if shares[FURTHER] > passed[target] + VIOLATION:
                    yield self._needs_leftmost(source, target)
                if target > self._open_until[source]:
                    yield from self._closed_source(source, target, targets, passed)
                    yield from self._closed_parents(source, target, parents[target], passed)

    def _needs_leftmost(self, source: int, target: int) -> LpRow:
        """A `FURTHER` column needs a leftmost parent before its source."""
        into = self.into(target)
        further = into[(self.sources[into] == source) & (self._kinds[into] == FURTHER)]
        return LpRow(further, self._leftmost_from(range(source), target), limit=0)

    def _closed_source(
        self, source: int, target: int, children: dict[int, list[float]], passed: dict[int, float]
    ) -> Iterator[LpRow]:
        """`source` is closed at one EDU at most, and if that lies before `target`, not linked."""
        # `worst` is the sum of the most broken row, with the EDU that gives that row.
        later, worst = sum(children[target]), (1 + VIOLATION, -1)
        for edu in range(target - 1, source, -1):
            shares: Sequence[float] = children.get(edu, (0, 0, 0))
            worst = max(worst, (later + passed[edu] + shares[COORDINATES], edu))
            if edu > self._open_until[source]:
                later += shares[COORDINATES] + shares[FURTHER]
        if (edu := worst[1]) >= 0:
            out = self._out_of(source)
            ends, kinds = self.targets[out], self._kinds[out]
            closes_later = (edu < ends) & (ends < target) & self._exposed[out] & (kinds != STAYS)
            own = out[(ends == target) | closes_later | ((ends == edu) & (kinds == COORDINATES))]
            yield LpRow(np.append(own, self._leftmost_from(range(source), edu)), limit=1)

    def _closed_parents(
        self, source: int, target: int, parents: dict[int, list[float]], passed: dict[int, float]
    ) -> Iterator[LpRow]:
        """A link over `source` closes all that it passes, so none of that is `target`'s parent."""
        if len(parents) < 2:
            return
        covered, worst = 0.0, (1 + VIOLATION, -1)
        for edu in range(source + 1, target):
            if edu - 1 in parents and target > self._open_until[edu - 1]:
                covered += parents[edu - 1][STAYS] + parents[edu - 1][COORDINATES]
            worst = max(worst, (covered + passed[edu], edu))
        if (edu := worst[1]) >= 0:
            closed = self._leftmost_from(range(source, edu), target)
            closers = self._leftmost_from(range(source), edu)
            yield LpRow(np.append(closed[self._exposed[closed]], closers), limit=1)

    def _leftmost_from(self, sources: range, target: int) -> Indices:
        into = self.into(target)
        starts = self.sources[into]
        wanted: Mask = self._leftmost[into] & (sources.start <= starts) & (starts < sources.stop)
        return into[wanted]
