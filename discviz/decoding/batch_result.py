"""What a decoder gives back for a batch of dialogues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask
from discviz.decoding.result import Result, further_roots
from discviz.discourse.graphs import Graphs


@dataclass(frozen=True, eq=False)
class BatchResult:
    """The graphs as columns. A `Result` for each dialogue is made only when it is asked for."""

    graphs: Graphs
    rows: Indices
    """Each link's row in the batch, or -1 if that is not known."""
    objectives: Floats
    unique_optimum: Mask
    """For each dialogue: its graph is proven optimal, and no tie could give another instead."""
    rooted: bool = False
    """Whether one root was asked for, so that a graph with more needs a message."""
    overrides: Mapping[int, Result] = field(default_factory=dict)
    """The dialogues that the arrays do not describe in full. All others are proven optimal."""

    @classmethod
    def of(cls, results: Sequence[Result], sizes: Indices) -> "BatchResult":
        """Gather the results of dialogues that were decoded one by one."""
        graphs = Graphs.of((result.links for result in results), sizes)
        rows, unique_optimum = np.full(len(graphs.sources), -1), np.zeros(len(sizes), dtype=bool)
        return cls(
            graphs, rows, np.zeros(len(sizes)), unique_optimum, overrides=dict(enumerate(results))
        )

    @cached_property
    def each(self) -> list[Result]:
        graphs, results = self.graphs, []
        columns = graphs.links, self.objectives.tolist(), graphs.sizes.tolist()
        for index, (links, objective, size) in enumerate(zip(*columns, strict=True)):
            if (result := self.overrides.get(index)) is None:
                message = further_roots(links, size) if self.rooted else ""
                result = Result(links, "optimal", objective, 0, message)
            results.append(result)
        return results

    @property
    def possible(self) -> Mask:
        """For each dialogue, whether it has a graph."""
        possible = np.ones(len(self.unique_optimum), dtype=bool)
        possible[[k for k, result in self.overrides.items() if result.graph is None]] = False
        return possible

    def replacing(self, dialogues: Indices, new: "BatchResult") -> "BatchResult":
        """A copy in which these dialogues have the `new` results."""
        replaced = np.zeros(len(self.unique_optimum), dtype=bool)
        replaced[dialogues] = True
        old, kept = self.graphs, (~replaced[self.graphs.dialogues]).nonzero()[0]
        names = tuple(dict.fromkeys(old.names + new.graphs.names))
        codes = np.array([names.index(name) for name in new.graphs.names], np.intp)
        graphs = Graphs(
            old.sizes,
            np.append(old.dialogues[kept], dialogues[new.graphs.dialogues]),
            np.append(old.sources[kept], new.graphs.sources),
            np.append(old.targets[kept], new.graphs.targets),
            np.append(old.labels[kept], codes[new.graphs.labels]),
            names,
        )
        objectives, unique_optimum = self.objectives.copy(), self.unique_optimum.copy()
        objectives[dialogues], unique_optimum[dialogues] = new.objectives, new.unique_optimum
        overrides = {k: result for k, result in self.overrides.items() if not replaced[k]}
        overrides |= {dialogues.item(k): result for k, result in new.overrides.items()}
        rows = np.append(self.rows[kept], new.rows)
        return BatchResult(graphs, rows, objectives, unique_optimum, self.rooted, overrides)
