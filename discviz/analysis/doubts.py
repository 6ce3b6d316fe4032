"""The gold links that the model doubts most: where to look for mistakes in the annotation."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from discviz.analysis.case import Case
from discviz.analysis.find import parents_by_edu
from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Mark
from discviz.analysis.tables import Cell, Hit, Row, Table, count
from discviz.discourse.labels import Inventory

MARGIN = 0.5


class Doubt(NamedTuple):
    """A gold link to which the model prefers another parent or label."""

    margin: float
    """How much likelier the model finds its own choice than gold's."""
    about_label: bool
    hit: Hit


def _doubts(case: Case, inventory: Inventory) -> Iterator[Doubt]:
    scores, gold = case.table, parents_by_edu(case.gold)
    if scores is None:
        return
    for source, target, label in case.gold:
        labels = dict(scores.ranked_labels(source, target))
        # The model has no opinion of a pair that it never scores, or of a label that it lacks.
        if label not in labels:
            continue
        gold_score = scores.attachment(source, target)
        rivals = (entry for entry in scores.ranked_parents(target) if entry[0] not in gold[target])
        parent, rival_score = next(rivals, (source, 0.0))
        best = next(iter(labels))
        label_score = 0.0 if (source, target, best) in case.gold else labels[best]
        about_label = label_score - labels[label] > rival_score - gold_score
        if about_label:
            gold_score, rival_score, choice = labels[label], label_score, inventory.short(best)
        else:
            choice = f"{parent + 1}→{target + 1}"
        if rival_score - gold_score > MARGIN:
            note = f"{gold_score:.0%} < {choice} {rival_score:.0%}"
            hit = Hit(case.dialogue.id, Mark(source, target, label, None), note, "gold")
            yield Doubt(rival_score - gold_score, about_label, hit)


def doubts(run: Judgement) -> list[Doubt]:
    """The most doubted first."""
    found = (doubt for case in run.cases for doubt in _doubts(case, run.inventory))
    return sorted(found, key=lambda doubt: -doubt.margin)


def doubt_table(run: Judgement) -> Table:
    def row(name: str, group: list[Doubt]) -> Row:
        hits = [doubt.hit for doubt in group]
        parts = ([d.hit for d in group if d.about_label == label] for label in (False, True))
        return [Cell(name, hits), count(hits), *map(count, parts)]

    found, groups = doubts(run), defaultdict(list)
    for doubt in found:
        groups[doubt.hit.mark.link.label].append(doubt)
    rows = [row(name, groups[name]) for name in sorted(groups, key=lambda n: (-len(groups[n]), n))]
    note = f"Gold links where the judged lane finds another parent or label over {MARGIN} likelier."
    header = ("", "Doubted", "For the parent", "For the label")
    return Table("Doubted gold links", header, [row("All", found), *rows], note)
