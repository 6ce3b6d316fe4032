"""One fold's weights, and the stages that turn text into scores with them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from discviz.scoring.arrays import softmax
from discviz.scoring.cdus import CduModel
from discviz.scoring.edus import Edus
from discviz.scoring.linear import Linear, Terms
from discviz.scoring.maxent import Scores, act_blocks, attach_blocks, label_blocks, with_acts
from discviz.scoring.pairs import Pairs
from discviz.scoring.passes import MeanPass, Pass, plausible


@dataclass(frozen=True, eq=False)
class Weights:
    """Every stage of one fold, or of the mean of the folds."""

    acts: Linear | None
    attach: Linear
    label: Linear
    passes: dict[str, Pass | MeanPass] = field(default_factory=dict)
    """The pass of each distribution that has one. The pass for `head` runs before any other."""
    cdus: CduModel | None = None

    def add_acts(self, edus: Edus, terms: Terms) -> Edus:
        """The EDUs with their predicted dialogue acts."""
        if self.acts is None:
            return edus
        return with_acts(edus, softmax(self.acts.logits(act_blocks(edus, terms))))

    def local_scores(self, edus: Edus, pairs: Pairs, terms: Terms) -> Scores:
        return Scores(
            self.attach.logits(attach_blocks(edus, pairs, terms))[:, 0],
            self.label.logits(label_blocks(edus, pairs, terms)),
        )

    def rescored(self, edus: Edus, pairs: Pairs, local: Scores, distribution: str) -> Scores:
        rows = plausible(pairs, local)
        pairs, scores = pairs.only(rows), local.only(rows)
        for name in dict.fromkeys(("head", distribution)):
            if name in self.passes:
                scores = self.passes[name].scores(edus, pairs, scores)
        return local.changed(rows, scores)

    @classmethod
    def mean(cls, folds: Sequence["Weights"], thorough: bool) -> "Weights":
        """Weights whose every stage gives the mean of the folds' logits."""
        acts = [fold.acts for fold in folds if fold.acts]
        cdus = [fold.cdus for fold in folds if fold.cdus]
        passes: defaultdict[str, list[Pass]] = defaultdict(list)
        for fold in folds:
            for name, step in fold.passes.items():
                assert isinstance(step, Pass)
                passes[name].append(step)
        return cls(
            Linear.mean(acts) if acts else None,
            Linear.mean([fold.attach for fold in folds]),
            Linear.mean([fold.label for fold in folds]),
            {name: MeanPass(steps, thorough, name == "head") for name, steps in passes.items()},
            CduModel.mean(cdus) if cdus else None,
        )
