"""What a search looks for: which links it looks at, and what it counts of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from discviz.analysis import facets
from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import NONE, RIGHT, Marks, concatenated
from discviz.analysis.slicing import marked_links
from discviz.analysis.weak_spots.cues import Cue, gold_cues
from discviz.analysis.weak_spots.search import Observed, TermMatches
from discviz.base.arrays import Indices, Mask, among, distinct

LinkSide = Literal["gold", "predicted"]


@dataclass(frozen=True, eq=False)
class SearchGoal:
    """Links among which to find where `run` fails more than expected, or more than `rival`."""

    run: Judgement
    side: LinkSide
    marks: Marks
    """A mark for each link. Where `run` is wrong, the mark is from `run`."""
    wrong: Mask
    """Which of the links `run` has wrong."""
    common_cues: list[Cue]
    rival: Judgement | None = None
    rival_wrong: Mask | None = None

    @property
    def labels(self) -> Indices:
        return self.marks.gold if self.side == "gold" else self.marks.predicted

    @cached_property
    def observed(self) -> Observed:
        values, marks = self.wrong.astype(float), self.marks
        if self.rival_wrong is not None:
            return Observed(values - self.rival_wrong, np.zeros_like(self.labels), marks.dialogues)
        names, distances = facets.distance(self.run.cases, marks)
        return Observed(values, self.labels * len(names) + distances, marks.dialogues)

    @cached_property
    def _has_cdus(self) -> bool:
        return self.side == "gold" and any(case.dialogue.cdus for case in self.run.cases)

    @cached_property
    def cues(self) -> list[Cue]:
        return self.common_cues + (gold_cues(self._has_cdus) if self.side == "gold" else [])

    @cached_property
    def matches(self) -> TermMatches:
        run = self.run
        links = marked_links(run.cases, self.marks, self.labels, run.inventory, self._has_cdus)
        rows = [np.flatnonzero(cue.pattern.mask(links)) for cue in self.cues]
        return TermMatches(rows, len(self.marks))


def _links(run: Judgement, side: LinkSide, absent: Mask) -> Marks:
    """The marks with a link between EDUs on this side, in dialogues that have a prediction."""
    marks = run.all_marks
    return marks[(getattr(marks, side) != NONE) & marks.between_edus & ~absent[marks.dialogues]]


def goals_for_one(run: Judgement, cues: list[Cue]) -> list[SearchGoal]:
    sides: tuple[LinkSide, ...] = ("gold", "predicted")
    links = {side: _links(run, side, run.cases.absent) for side in sides}
    return [SearchGoal(run, side, it, it.verdicts != RIGHT, cues) for side, it in links.items()]


def goals_for_two(run: Judgement, rival: Judgement, cues: list[Cue]) -> list[SearchGoal]:
    """Where `run` does worse than `rival`: on gold's links, and on the wrong links of either."""
    absent = run.cases.absent | rival.cases.absent
    names = sorted({*run.all_marks.names, *rival.all_marks.names})

    def keys(marks: Marks, side: LinkSide) -> Indices:
        found: Indices = marks.pairs * len(names) + getattr(marks.with_names(names), side)
        return found

    def errors(of: Judgement, side: LinkSide) -> Marks:
        marks = _links(of, side, absent)
        return marks[marks.verdicts != RIGHT]

    gold = _links(run, "gold", absent)
    missed = among(keys(gold, "gold"), distinct(keys(errors(rival, "gold"), "gold")))
    ours, theirs = errors(run, "predicted"), errors(rival, "predicted")
    own_keys, their_keys = (distinct(keys(it, "predicted")) for it in (ours, theirs))
    either = concatenated([ours, theirs[~among(keys(theirs, "predicted"), own_keys)]])
    wrong, also = (among(keys(either, "predicted"), it) for it in (own_keys, their_keys))
    return [
        SearchGoal(run, "gold", gold, gold.verdicts != RIGHT, cues, rival, missed),
        SearchGoal(run, "predicted", either, wrong, cues, rival, also),
    ]
