"""One dialogue's attachment scores as a table, with gold and prediction marked."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from discviz.analysis.matching import Mark
from discviz.analysis.tables import Cell, Hit, Lazy, Table
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable

_SIGNS = {"right": "●", "mislabelled": "◐", "missed": "○", "spurious": "×"}
_NOTE = "Link scores in %, parents across. " + "  ".join(f"{s} {v}" for v, s in _SIGNS.items())


def score_map(dialogue: Dialogue, scores: ScoreTable, marks: Sequence[Mark]) -> Table:
    hits = defaultdict(list)
    for mark in marks:
        hits[mark[:2]].append(Hit(dialogue.id, mark))

    def cell(target: int, column: int) -> Cell:
        if column == 0:
            into = [Hit(dialogue.id, mark) for mark in marks if mark.target == target]
            return Cell(f"{target + 1}  {dialogue.edus[target].text}", into)
        found, score = hits.get((column - 1, target), []), scores.attachment(column - 1, target)
        sign = _SIGNS[found[0].mark.verdict] if found else ""
        number = f"{100 * score:.0f}" if sign or score >= 0.005 else ""
        return Cell(f"{sign} {number}".strip(), found, score)

    size = len(dialogue.edus)
    rows = Lazy(size, lambda target: Lazy(size + 1, partial(cell, target)))
    header = ("", *map(str, range(1, size + 1)))
    return Table("Attachment scores", header, rows, _NOTE, ("EDU", "Parent"))
