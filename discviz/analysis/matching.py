"""What the matcher in `marks` gives, as single values: a mark, and the counts of many."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

from discviz.discourse.dialogue import Link

Verdict = Literal["right", "mislabelled", "spurious", "missed"]

ROOT = -1
"""The source of the root links that a counting adds."""
ROOT_LABEL = "(root)"


class Mark(NamedTuple):
    """A predicted link, a gold link, or one of each on the same pair of EDUs."""

    source: int
    target: int
    gold: str | None
    predicted: str | None
    repeat: bool = False
    """A further label on a pair that an earlier mark has counted."""

    @property
    def verdict(self) -> Verdict:
        if self.gold is None:
            return "spurious"
        if self.predicted is None:
            return "missed"
        return "right" if self.gold == self.predicted else "mislabelled"

    @property
    def invented(self) -> bool:
        """Whether the link names an EDU that does not exist. Its mark is then a loop."""
        return self.source == self.target and self.gold is None

    @property
    def link(self) -> Link:
        """The predicted link, or the gold one if it was missed."""
        label = self.gold if self.predicted is None else self.predicted
        return Link(self.source, self.target, label or "")


@dataclass(frozen=True, slots=True)
class Counts:
    """Numbers of links, and the precision, recall and F1 that they give."""

    right: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.predicted + self.gold) if self.right else 0.0

    @property
    def ratios(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True, slots=True)
class Averaged(Counts):
    """Counts whose precision, recall and F1 are means over labels. A sum of them is pooled."""

    labels: Mapping[str, Counts] = field(default_factory=dict, hash=False)
    weighted: bool = False
    """Whether each label is weighted by its number of gold links."""

    def _mean(self, ratio: str) -> float:
        weights = [each.gold if self.weighted else 1 for each in self.labels.values()]
        ratios = [each.ratios[ratio] for each in self.labels.values()]
        return fmean(ratios, weights) if any(weights) else 0.0

    @property
    def precision(self) -> float:
        return self._mean("precision")

    @property
    def recall(self) -> float:
        return self._mean("recall")

    @property
    def f1(self) -> float:
        return self._mean("f1")


@dataclass(frozen=True, slots=True)
class Tally:
    """`link` asks only for the right source and target; `labelled` for the right label too."""

    link: Counts = Counts()
    labelled: Counts = Counts()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.link + other.link, self.labelled + other.labelled)
