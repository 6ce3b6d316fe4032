"""What a search asks: which links it looks at, and what it counts of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from discviz.analysis import facets
from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import NONE, RIGHT, Marks, merged
from discviz.analysis.slicing import marked_links
from discviz.analysis.weak_spots.cues import Cue, gold_cues
from discviz.analysis.weak_spots.search import Matches, Observed
from discviz.base.arrays import Indices, Mask, among, distinct

Which = Literal["gold", "predicted"]


@dataclass(frozen=True, eq=False)
class SearchGoal:
    """Where does `run` fail on these links: more than expected, or more than `rival` does?"""

    run: Judgement
    which: Which
    marks: Marks
    """One for each link that is looked at. Where `run` is wrong, the mark is its own."""
    wrong: Mask
    common_cues: list[Cue]
    rival: Judgement | None = None
    rival_wrong: Mask | None = None

    @property
    def labels(self) -> Indices:
        return self.marks.gold if self.which == "gold" else self.marks.predicted

    @cached_property
    def observed(self) -> Observed:
        values, marks = self.wrong.astype(float), self.marks
        if self.rival_wrong is not None:
            return Observed(values - self.rival_wrong, np.zeros_like(self.labels), marks.dialogues)
        names, distances = facets.distance(self.run.cases, marks)
        return Observed(values, self.labels * len(names) + distances, marks.dialogues)

    @cached_property
    def _has_cdus(self) -> bool:
        return self.which == "gold" and any(case.dialogue.cdus for case in self.run.cases)

    @cached_property
    def cues(self) -> list[Cue]:
        return self.common_cues + (gold_cues(self._has_cdus) if self.which == "gold" else [])

    @cached_property
    def matches(self) -> Matches:
        run = self.run
        links = marked_links(run.cases, self.marks, self.labels, run.inventory, self._has_cdus)
        rows = [np.flatnonzero(cue.pattern.mask(links)) for cue in self.cues]
        return Matches(rows, len(self.marks))


def _links(run: Judgement, which: Which, absent: Mask) -> Marks:
    """Those between EDUs. A dialogue without a prediction says nothing of where a parser fails."""
    marks = run.all_marks
    return marks[(getattr(marks, which) != NONE) & marks.between_edus & ~absent[marks.dialogues]]


def about_one(run: Judgement, cues: list[Cue]) -> list[SearchGoal]:
    sides: tuple[Which, ...] = ("gold", "predicted")
    links = {which: _links(run, which, run.cases.absent) for which in sides}
    return [SearchGoal(run, which, it, it.verdicts != RIGHT, cues) for which, it in links.items()]


def about_two(run: Judgement, rival: Judgement, cues: list[Cue]) -> list[SearchGoal]:
    """On the gold links, and on the wrong links that either predicts."""
    absent = run.cases.absent | rival.cases.absent
    names = sorted({*run.all_marks.names, *rival.all_marks.names})

    def keys(marks: Marks, which: Which) -> Indices:
        found: Indices = marks.pairs * len(names) + getattr(marks.with_names(names), which)
        return found

    def errors(of: Judgement, which: Which) -> Marks:
        marks = _links(of, which, absent)
        return marks[marks.verdicts != RIGHT]

    gold = _links(run, "gold", absent)
    missed = among(keys(gold, "gold"), distinct(keys(errors(rival, "gold"), "gold")))
    ours, theirs = errors(run, "predicted"), errors(rival, "predicted")
    own_keys, their_keys = (distinct(keys(it, "predicted")) for it in (ours, theirs))
    either = merged([ours, theirs[~among(keys(theirs, "predicted"), own_keys)]])
    wrong, also = (among(keys(either, "predicted"), it) for it in (own_keys, their_keys))
    return [
        SearchGoal(run, "gold", gold, gold.verdicts != RIGHT, cues, rival, missed),
        SearchGoal(run, "predicted", either, wrong, cues, rival, also),
    ]
