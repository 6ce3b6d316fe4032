"""A valid graph, quickly and with no proof: for time limits, and to prune the exact search."""

from collections.abc import Iterator

import numpy as np

from discviz.base.arrays import Floats, Indices
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.problem import IlpProblem

_EXTRAS_TRIED_PER_EDU = 12
_LINKS_BETWEEN_CHECKS = 500


class _Builder:
    """A graph that grows link by link and breaks no constraint, except that EDUs lack parents."""

    def __init__(self, problem: IlpProblem) -> None:
        self.problem, self.candidates = problem, problem.candidates
        size = self.candidates.size
        self.chosen: dict[tuple[int, int], int] = {}
        """The candidate that each linked pair has taken."""
        self.parents, self.children = [0] * size, [0] * size
        self._quotas = [(edus, most, [0] * size) for edus, most in problem.quotas]
        self.waiting: set[int] = set()
        """The EDUs that must still get a parent."""
        self._ancestors = [1 << edu for edu in range(size)]
        """For each EDU, a bit for itself and for each EDU that reaches it."""
        self._may_cycle = bool((self.candidates.sources > self.candidates.targets).any())
        self._closed_at, self._last_exposed = [size] * size, [0] * size

    def add(self, link: int, *, leave_room: bool = False) -> bool:
        """Add the link if it fits. `leave_room` reserves a link for each waiting EDU."""
        source, target = self.candidates.sources.item(link), self.candidates.targets.item(link)
        if (source, target) in self.chosen:
            return True
        if not (
            self._within_limits(source, target, leave_room)
            and self._within_quotas(link)
            and not self._ancestors[source] >> target & 1
            and self._enter_frontier(link, source, target)
        ):
            return False
        self.chosen[source, target] = link
        self.parents[target] += 1
        self.children[source] += 1
        for edus, _, loads in self._quotas:
            loads[edus[link]] += int(edus[link] >= 0)
        self.waiting.discard(target)
        above, bit = self._ancestors[source], 1 << target
        if self._may_cycle and above & ~self._ancestors[target]:
            self._ancestors = [known | above if known & bit else known for known in self._ancestors]
        return True

    def add_forced(self) -> bool:
        """Add each forced link, and one candidate of each forced pair. False if that fails."""
        if not all(map(self.add, self.candidates.forced.nonzero()[0].tolist())):
            return False
        if not (shared := self.candidates.shared):
            return True
        options = (shared.links[shared.pairs == pair] for pair in shared.forced.nonzero()[0])
        return all(any(map(self.add, links.tolist())) for links in options)

    def choose_roots(self, preferred: Indices) -> bool:
        """Make all EDUs wait for a parent but one root in each group. False if one has none.

        The root is an EDU that none of the `preferred` links enters, if there is one.
        """
        self.waiting = {edu for edu, parents in enumerate(self.parents) if not parents}
        entered = set(self.candidates.targets[preferred].tolist())
        for group in self.candidates.roots:
            if not (free := [edu for edu in group if edu in self.waiting]):
                return False
            self.waiting.remove(min(free, key=entered.__contains__))
        return True

    def _within_limits(self, source: int, target: int, leave_room: bool) -> bool:
        problem, links, children = self.problem, len(self.chosen), self.children[source]
        if leave_room:
            # The last resort of a waiting EDU is the one before it.
            links += len(self.waiting) - (target in self.waiting)
            children += source + 1 in self.waiting and target != source + 1
        return (
            (problem.max_links is None or links < problem.max_links[0])
            and (problem.effects.max_out is None or children < problem.effects.max_out)
            and (problem.effects.max_in is None or self.parents[target] < problem.effects.max_in)
        )

    def _within_quotas(self, link: int) -> bool:
        return all(edus[link] < 0 or loads[edus[link]] < most for edus, most, loads in self._quotas)

    def _enter_frontier(self, link: int, source: int, target: int) -> bool:
        """Record the link unless it is closed, or closes another."""
        frontier = self.candidates.frontier
        if frontier is None or source > target:
            return True
        exposed = target > frontier[source]
        closes = slice(source if self.candidates.losses[link] == np.inf else source + 1, target)
        if exposed and self._closed_at[source] < target:
            return False
        if max(self._last_exposed[closes], default=0) > target:
            return False
        self._closed_at[closes] = [min(at, target) for at in self._closed_at[closes]]
        if exposed:
            self._last_exposed[source] = max(self._last_exposed[source], target)
        return True


def valid_graph(problem: IlpProblem, guide: Floats, clock: Clock) -> Indices | None:
    """A valid graph near `guide`, which has a share for each link. It may miss one that exists."""
    wanted = (guide > 0.01).nonzero()[0]
    wanted = wanted[np.argsort(-guide[wanted].round(3), kind="stable")]
    forward = problem.candidates.sources[wanted] < problem.candidates.targets[wanted]
    for first_choices in (wanted, wanted[forward], wanted[:0]):
        if (graph := _build(problem, first_choices, clock)) is not None:
            return graph
    return None


def _while_in_time(links: Indices, clock: Clock) -> Iterator[int]:
    """Yield links until the clock is overdue. The graph must be able to do without the rest."""
    for start in range(0, len(links), _LINKS_BETWEEN_CHECKS):
        clock.check()
        if start and clock.overdue:
            return
        yield from links[start : start + _LINKS_BETWEEN_CHECKS].tolist()


def _build(problem: IlpProblem, first_choices: Indices, clock: Clock) -> Indices | None:
    candidates, builder = problem.candidates, _Builder(problem)
    if not builder.add_forced() or (
        problem.effects.rooted and not builder.choose_roots(first_choices)
    ):
        return None
    gains = problem.gains
    for link in _while_in_time(first_choices, clock):
        if gains[link] > 0 or candidates.targets[link] in builder.waiting:
            builder.add(link, leave_room=True)
    for edu in sorted(builder.waiting):
        clock.check()
        offers = (candidates.targets == edu).nonzero()[0].tolist()
        added = any(builder.add(link, leave_room=True) for link in offers)
        if not (added or any(map(builder.add, offers))):
            return None
    extras = (gains[: _EXTRAS_TRIED_PER_EDU * candidates.size] > 0).nonzero()[0]
    for link in _while_in_time(extras, clock):
        builder.add(link)
    return np.array(sorted(builder.chosen.values()), dtype=np.intp)
