"""The ILP as Perret et al. (2016, section 4) write it, in PuLP.

For EDUs i and j, label k and turn t, with n EDUs:

- a[i, j] is 1 if i is linked to j, and r[i, j, k] is 1 if that link has label k;
- h[i] is 1 if i is the root;
- c[i] is the place of i in an order of its turn that every link follows.

Where the paper fixes a variable at 0 (a link to itself or to an earlier turn, a score of zero), the
variable is left out. The `ilp` decoder finds the same optimum in far less time.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from discviz.base.arrays import Indices
from discviz.base.errors import DiscvizError
from discviz.decoding import ilp
from discviz.decoding.clock import Clock
from discviz.decoding.decoders.ilp import ILP, problem_of
from discviz.decoding.effects import Budget, Cap, Forbid, Require, Root, Weigh
from discviz.decoding.ilp.problem import IlpProblem, Solution
from discviz.decoding.label_caps import best_within
from discviz.decoding.pairs import AllowedPairs
from discviz.decoding.result import Result
from discviz.decoding.task import Task

MOST_VARIABLES = 120_000


class _Programme:
    """The paper's variables, objective and constraints for one dialogue."""

    def __init__(self, task: Task, problem: IlpProblem) -> None:
        import pulp

        self._task, self._problem, self._sum = task, problem, pulp.lpSum
        self.model = pulp.LpProblem("perret", pulp.LpMinimize)
        self.a: dict[tuple[int, int], Any] = {}
        self.r: dict[tuple[int, int], list[tuple[Any, int]]] = {}
        """Under caps on labels: each pair's r, with a bit for each of the caps that counts it."""
        self.terms: list[Any] = []
        """The terms of the objective."""

    def _integer(self, name: str, lowest: int = 0, highest: int = 1) -> Any:
        return self.model.add_variable(name, lowest, highest, cat="Integer")

    def constraints(self) -> Iterator[Any]:
        yield from self._links_and_labels()
        if self._problem.effects.rooted:
            yield from self._one_root()
        yield from self._no_cycle()
        yield from self._counts()

    def _links_and_labels(self) -> Iterator[Any]:
        """Maximise Σ a·s_a + Σ r·s_r, where a link has one label and an unlinked pair has none."""
        task = self._task
        dialogues = np.array([task.index])
        pairs = AllowedPairs(task.batch, dialogues, task.settings.effects, task.pair_pins)
        for row, (i, j) in enumerate(np.column_stack((pairs.sources, pairs.targets)).tolist()):
            s_a, s_r = pairs.attach.item(row), pairs.scores[row].tolist()
            # A link that the chain or a pin requires has a lower bound of 1.
            a = self.a[i, j] = self._integer(f"a_{i}_{j}", lowest=int(pairs.forced[row]))
            r = {k: self._integer(f"r_{i}_{j}_{k}") for k, score in enumerate(s_r) if score}
            if pairs.cap_bits is not None:
                self.r[i, j] = [(r[k], pairs.cap_bits.item(row, k)) for k in r]
            if task.settings.objective == "paper":
                self.terms += [s_a * a, *(s_r[k] * r[k] for k in r)]
            elif pairs.cap_bits is not None:
                # A link that gives up its best label to a cap counts as that much less likely.
                caps = pairs.cap_bits[row]
                kept = best_within(pairs.scores[row], caps, caps[:, None])[1] / max(s_r)
                self.terms += [(s_a * kept.item(k) - self._problem.threshold) * r[k] for k in r]
            else:
                self.terms.append((s_a - self._problem.threshold) * a)
            if r:
                yield self._sum(r.values()) == a

    def _one_root(self) -> Iterator[Any]:
        """Σ h = 1, and 1 ≤ n·h[j] + Σ a[i, j] ≤ n. Sparse scores can call for further roots."""
        n = self._task.scores.size
        h = [self._integer(f"h_{i}") for i in range(n)]
        yield self._sum(h) == len(self._problem.candidates.roots)
        for j in range(n):
            parents = self._sum(self.a[i, j] for i in range(n) if (i, j) in self.a)
            yield n * h[j] + parents >= 1
            yield n * h[j] + parents <= n

    def _no_cycle(self) -> Iterator[Any]:
        """1 ≤ c[i] ≤ the length of i's turn, and c[j] ≤ c[i] − 1 + n·(1 − a[i, j]) in a turn."""
        n, t = self._task.scores.size, self._task.dialogue.turns
        if any(t[i] > t[j] for i, j in self.a):
            # Without the turn constraint a cycle can cross turns, so all EDUs share one order.
            t = (0,) * n
        c = [self._integer(f"c_{i}", 1, t.count(t[i])) for i in range(n)]
        for (i, j), a in self.a.items():
            if t[i] == t[j]:
                yield c[j] <= c[i] - 1 + n * (1 - a)

    def _counts(self) -> Iterator[Any]:
        """Σ a ≤ δ·(n − 1) and n − 1 + η; and at each EDU, Σ a ≤ eₒ, with any other such cap."""
        effects, dialogue = self._task.settings.effects, self._task.dialogue
        for budget in effects.budgets:
            yield self._sum(self.a.values()) <= budget.limit(len(dialogue.edus))
        ends = np.array(list(self.a))
        for cap in effects.pair_caps:
            at_edu = defaultdict(list)
            for i, j in (ends[cap.matches(dialogue, *ends.T)] if cap.matches else ends).tolist():
                at_edu[i if cap.end == "source" else j].append(self.a[i, j])
            yield from (self._sum(links) <= cap.most for links in at_edu.values())
        for bit, cap in enumerate(effects.label_caps):
            at_edu = defaultdict(list)
            for (i, j), labels in self.r.items():
                at_edu[i if cap.end == "source" else j] += [r for r, c in labels if c >> bit & 1]
            yield from (self._sum(links) <= cap.most for links in at_edu.values() if links)

    def solve(self, clock: Clock) -> Solution | None:
        """None if no graph is valid."""
        from discviz.decoding.ilp.highs import maximise, own_scheduler

        with own_scheduler():
            found, bound, finished = maximise(self.model, self.constraints(), self.terms, clock)
        if not found:
            return None if finished else self._any_valid_graph(clock)
        # HiGHS may have no bound yet, but no graph is worth more than all the positive gains.
        ceiling = float(self._problem.gains.clip(0).sum())
        return Solution(self._chosen(), None if finished else min(bound, ceiling))

    def _chosen(self) -> Indices:
        """Each link takes the best label that needs no further cap, as the r of an optimum do."""
        offered = self._problem.candidates
        pairs = zip(offered.sources.tolist(), offered.targets.tolist(), strict=True)
        chosen: dict[tuple[int, int], int] = {}
        on_labels = (1 << len(self._task.settings.effects.label_caps)) - 1
        for link, pair in enumerate(pairs):
            used = sum(caps for r, caps in self.r.get(pair, ()) if round(r.varValue or 0))
            further = offered.caps[link] & on_labels & ~used if on_labels else 0
            if round(self.a[pair].varValue or 0) and not further:
                chosen.setdefault(pair, link)
        return np.array(list(chosen.values()), dtype=np.intp)

    def _any_valid_graph(self, clock: Clock) -> Solution | None:
        """Time ran out before HiGHS had a graph, so take the first valid one of `ilp`."""
        first = ilp.solve(self._problem, Clock(clock.progress, 0))
        if first is None or first.bound is not None:
            return first
        return Solution(first.chosen, self._problem.objective(first.chosen))


def _solve(task: Task, clock: Clock) -> Result | None:
    if (count := len(task.scores.attach) * (len(task.scores.labels) + 1)) > MOST_VARIABLES:
        raise DiscvizError(
            f"{task.dialogue.id}: too large for the perret decoder, with {count:,} variables of at "
            f"most {MOST_VARIABLES:,}; the ilp decoder finds the same graph"
        )
    if (problem := problem_of(task, task.settings.objective)) is None:
        return None
    if len(problem.gains):
        solution = _Programme(task, problem).solve(clock)
    else:
        # With no link on offer there is no programme to write.
        solution = ilp.solve(problem, clock)
    return None if solution is None else problem.result(solution)


PERRET = replace(
    ILP,
    name="perret",
    gives="as ilp, but slowly, by the programme as the paper writes it",
    solve=_solve,
    solve_all=None,
    obeys=(Forbid, Weigh, Require, Cap, Budget, Root),
    place=7,
)
