"""Where a parser fails: its marks put in groups in several ways, and each group scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.analysis import facets
from discviz.analysis.case import Cases
from discviz.analysis.facets import Groups
from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import (
    MISLABELLED,
    MISSED,
    NONE,
    RIGHT,
    SPURIOUS,
    Marks,
)
from discviz.analysis.matching import Counts
from discviz.analysis.significance import ratios
from discviz.analysis.tables import ERRORS_FIRST, Cell, Lazy, Listing, Plot, Row, Table
from discviz.base.arrays import Mask

ALL = "All"
SCORE_COLUMNS = (
    *("Gold", "Predicted", "Link F1", "Labelled F1", "Missed", "Spurious", "Mislabelled"),
    *("Link P", "Link R", "Labelled P", "Labelled R"),
)
_GOLD, _PREDICTED = (MISSED, MISLABELLED, RIGHT), (SPURIOUS, MISLABELLED, RIGHT)
_ERRORS = (MISSED, SPURIOUS, MISLABELLED)
_CONFUSION_NOTE = "Gold label as predicted label."

Facet = Callable[[Cases, Marks], Groups]


def _header(run: Judgement, *columns: str) -> tuple[str, ...]:
    """The corner names the slice, since a CSV file has no caption to do so."""
    return (f"where {run.where}" if run.where else "", *columns)


def _axis(run: Judgement, rows: str) -> str:
    return rows[0].upper() + rows[1:] + (f", where {run.where}" if run.where else "")


@dataclass(frozen=True, eq=False)
class _GroupScores:
    """The counts and ratios of each group, and last of all groups together.

    Cells are made on demand, since few of a thousand rows are ever looked at.
    """

    listing: Listing
    groups: Groups
    order: list[int]
    """The group of each row."""
    verdicts: NDArray[np.int64]
    ratios: NDArray[np.float64]

    def row(self, place: int) -> Row:
        """The cells of `SCORE_COLUMNS`."""
        group = self.order[place]
        whole = group == len(self.groups.names)
        inside = None if whole else self.groups.numbers == group

        def cell(verdicts: Sequence[int], ratio: float | None = None) -> Cell:
            number = int(self.verdicts[group, list(verdicts)].sum())
            hits = self.listing.hits(inside, verdicts)
            if ratio is None:
                return Cell(number, hits)
            return Cell(ratio if number else None, hits)

        link, labelled = self.ratios[group].tolist()
        name = ALL if whole else self.groups.names[group]
        cells = [Cell(name, self.listing.hits(inside)), cell(_GOLD), cell(_PREDICTED)]
        cells += (cell(ERRORS_FIRST, f1) for _, _, f1 in (link, labelled))
        cells += (cell([verdict]) for verdict in _ERRORS)
        for precision, recall, _ in (link, labelled):
            cells += cell(_PREDICTED, precision), cell(_GOLD, recall)
        return cells


def _scores_by(
    rows: str, facet: Facet, note: str, scale: bool, worst_first: bool, run: Judgement
) -> Table:
    """One row for each group that has a link, and their sum."""
    marks = run.marks
    groups = facet(run.cases, marks)
    size = len(groups.names)
    verdicts, counts = (
        np.concatenate([each, each.sum(axis=0, keepdims=True)])
        for each in (marks.verdict_counts(groups.numbers, size), marks.counts(groups.numbers, size))
    )
    links = verdicts.sum(axis=1)
    order = np.flatnonzero(links[:-1])
    if worst_first:
        # By errors beyond the overall rate, since a plain count would only find the largest groups.
        errors = links - verdicts[:, RIGHT]
        excess = errors * links[-1] - links * errors[-1]
        order = order[np.argsort(-excess[order], kind="stable")]
    figures = ratios(counts, marks.average)
    scores = _GroupScores(run.listing, groups, [*order.tolist(), size], verdicts, figures)
    header = _header(run, *SCORE_COLUMNS)
    plot = Plot(
        _axis(run, rows),
        "F1",
        [header.index("Link F1"), header.index("Labelled F1")],
        groups.names if scale else (),
    )
    return Table(f"By {rows}", header, Lazy(len(order) + 1, scores.row), note, totals=1, plot=plot)


def _labels(marks: Marks) -> list[int]:
    """The labels on either side, the commonest in gold first."""
    names = sorted(marks.by_label, key=lambda name: (-marks.by_label[name].gold, name))
    return list(map(marks.names.index, names))


def by_label(run: Judgement) -> Table:
    marks, hits = run.marks, run.listing.hits

    def row(name: str, counts: Counts, gold: Mask, predicted: Mask) -> Row:
        every = hits(gold | predicted)
        return [
            Cell(name, every),
            Cell(counts.gold, hits(gold)),
            Cell(counts.predicted, hits(predicted)),
            Cell(counts.right, hits(gold, [RIGHT])),
            Cell(counts.precision if counts.predicted else None, hits(predicted)),
            Cell(counts.recall if counts.gold else None, hits(gold)),
            Cell(counts.f1 if counts.gold or counts.predicted else None, every),
        ]

    rows = []
    for label in _labels(marks):
        name = marks.names[label]
        rows.append(row(name, marks.by_label[name], marks.gold == label, marks.predicted == label))
    pooled = sum(marks.by_label.values(), Counts())
    rows.append(row(ALL, pooled, marks.gold != NONE, marks.predicted != NONE))
    if marks.average != "micro":
        means = [Cell(mean, hits()) for mean in marks.tally.labelled.ratios.values()]
        name = f"{marks.average.capitalize()} average"
        rows.append([Cell(name, hits()), *[Cell(None)] * 3, *means])
    header = _header(run, "Gold", "Predicted", "Right", "Precision", "Recall", "F1")
    note = "A link is right when its ends and its label are."
    plot = Plot(_axis(run, "label"), "Score", [header.index("Precision"), header.index("Recall")])
    return Table("By label", header, rows, note, totals=len(rows) - len(marks.by_label), plot=plot)


def confusion(run: Judgement) -> Table:
    """The confusion matrix. Missed and spurious links come first, where a small view shows them."""
    listing = run.whole_listing
    marks, counts = listing.marks, listing.marks.confusions
    labels, most = [NONE, *_labels(marks)], max(counts.values(), default=1)

    def cell(gold: int, predicted: int) -> Cell:
        number = counts.get((gold, predicted), 0)
        heat = (number / most) ** 0.5
        hits = listing.confused(gold, predicted)
        return Cell(number or None, hits, heat if gold == predicted else -heat)

    rows = []
    for gold in labels:
        name = "Spurious" if gold == NONE else marks.names[gold]
        cells = (cell(gold, predicted) for predicted in labels)
        rows.append([Cell(name, listing.hits(marks.gold == gold)), *cells])
    header = _header(run, "Missed", *(run.inventory.short(marks.names[it]) for it in labels[1:]))
    note = "Gold labels down, predicted labels across."
    return Table("Confusion matrix", header, rows, note, ("Gold label", "Predicted label"))


def _confusion_cell(run: Judgement, listing: Listing, pair: tuple[int, int]) -> Cell:
    """The marks with this gold and this predicted label, as in `QAP as Comm`."""
    names = (run.inventory.short(listing.marks.names[it]) for it in pair if it != NONE)
    return Cell(" as ".join(names), listing.confused(*pair))


def confused_labels(run: Judgement) -> Table:
    """A row for each cell off the matrix's diagonal, so that systems can be set side by side."""
    listing, counts, rows = run.whole_listing, run.whole_listing.marks.confusions, []
    for pair in sorted(counts, key=lambda pair: -counts[pair]):
        if NONE not in pair and pair[0] != pair[1]:
            name = _confusion_cell(run, listing, pair)
            rows.append([name, name._replace(value=counts[pair])])
    plot = Plot(_axis(run, "confusion"), "Links", [1])
    return Table("Confused labels", _header(run, "Links"), rows, _CONFUSION_NOTE, plot=plot)


def kinds_of_error(run: Judgement) -> Table:
    """Every wrong link under one kind, the costliest kind first."""
    marks, now = run.marks, run.marks.tally.labelled.f1
    wrong, (names, kinds) = marks.verdicts != RIGHT, facets.kind(run.cases, marks)

    def row(name: str, inside: Mask) -> Row:
        mended = replace(marks, predicted=np.where(inside, marks.gold, marks.predicted))
        gain = mended[~inside | (marks.gold != NONE)].tally.labelled.f1 - now
        own = replace(run.listing, marks=marks[inside])
        counts, verdicts = own.marks.confusions, np.bincount(own.marks.verdicts, minlength=4)
        # A wrong parent gives a missed link and a spurious one. Prefer the missed one's gold label.
        commonest = max(counts, key=lambda pair: (pair[0] != NONE, counts[pair]), default=None)
        return [
            Cell(name, own.hits(verdicts=None)),
            Cell(gain, own.hits(verdicts=None), signed=True),
            *(Cell(int(verdicts[it]), own.hits(verdicts=[it])) for it in _ERRORS),
            _confusion_cell(run, own, commonest) if commonest else Cell(""),
        ]

    rows = [row(names[kind], wrong & (kinds == kind)) for kind in np.unique(kinds[wrong]).tolist()]
    rows.sort(key=lambda cells: (cells[1].value, cells[0].value), reverse=True)
    rows.append(row(ALL, wrong))
    header = _header(run, "F1 if mended", "Missed", "Spurious", "Mislabelled", "Commonest")
    note = f"Labelled F1 is {now:.3f}; mending a kind would add this much."
    plot = Plot(_axis(run, "kind of error"), "F1 if mended", [1])
    return Table("Kinds of error", header, rows, note, totals=1, plot=plot)


class Breakdown(NamedTuple):
    """A way to make a table of one system's marks."""

    title: str
    make: Callable[[Judgement], Table]
    measures: tuple[str, ...]
    """The columns in which systems can be compared, the usual one first."""
    note: str = ""
    """The note under the table that compares several systems."""


def _by_facet(
    rows: str, facet: Facet, note: str = "", scale: bool = False, worst_first: bool = False
) -> Breakdown:
    """`rows` says what the groups are, and `scale` whether they are steps on a scale."""
    make = partial(_scores_by, rows, facet, note, scale, worst_first)
    measures = ("Labelled F1", *(it for it in SCORE_COLUMNS[1:] if it != "Labelled F1"))
    return Breakdown(f"By {rows}", make, measures, note)


BREAKDOWNS = {
    "kind": Breakdown(
        "Kinds of error",
        kinds_of_error,
        ("F1 if mended", "Missed", "Spurious", "Mislabelled"),
        "F1 if mended is what mending the kind would add to labelled F1.",
    ),
    "label": Breakdown("By label", by_label, ("F1", "Precision", "Recall", "Predicted", "Right")),
    "confusion": Breakdown("Confused labels", confused_labels, ("Links",), _CONFUSION_NOTE),
    "distance": _by_facet("link length", facets.distance, scale=True),
    "turn": _by_facet("turn", facets.turn),
    "speaker": _by_facet("speaker", facets.speaker),
    "size": _by_facet("dialogue length", facets.size, scale=True),
    "parents": _by_facet(
        "number of parents",
        facets.parents,
        "By the number of gold parents of the link's target.",
        scale=True,
    ),
    "cdu": _by_facet(
        "origin in a CDU", facets.cdu, "A spurious link counts with the gold links into its target."
    ),
    "game": _by_facet("game", facets.game),
    "dialogue": _by_facet(
        "dialogue",
        facets.dialogue,
        "The worst first: those with most errors beyond the usual for their size.",
        worst_first=True,
    ),
}
"""The breakdowns, by the name that `compare --by` takes."""

TABLES: dict[str, Callable[[Judgement], Table]] = {
    "Kinds of error": kinds_of_error,
    "By label": by_label,
    "Confusion matrix": confusion,
} | {each.title: each.make for each in BREAKDOWNS.values()}
"""All tables of one system, by title."""
