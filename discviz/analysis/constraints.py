"""What each constraint costs: how often gold breaks it, and the scores with and without it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from discviz.analysis.case import Case
from discviz.analysis.judgement import Judgement, constraint_title
from discviz.analysis.matching import Mark, Tally
from discviz.analysis.tables import Cell, Hit, Table, count
from discviz.base.progress import Progress, silent, subprogress, tracked
from discviz.decoding import decode_many
from discviz.decoding.settings import (
    Settings,
    Value,
    applies,
    constraint_of,
    in_force,
    unconstrained,
)
from discviz.decoding.violations import violations
from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable

ConstraintValue = tuple[str, Value]
"""A constraint's name, and a value of it."""


def constraints_to_study(settings: Settings) -> list[ConstraintValue]:
    """Each constraint at its present value if it is on, and otherwise at its usual ones.

    A constraint with several usual values is tried at each, so that they can be compared.
    """
    studied: list[ConstraintValue] = []
    for name in settings.constraints:
        values = constraint_of(name).usual
        if name in in_force(settings):
            others = values if len(values) > 1 else ()
            values = (*others, settings.values[name])
        studied += [(name, value) for value in dict.fromkeys(values)]
    return studied


class GoldFit(NamedTuple):
    """How well gold itself keeps one constraint."""

    dialogues: list[Hit]
    """One link of each dialogue that breaks the constraint."""
    breaches: list[Hit]
    """The gold links that take part in a violation."""
    lost: list[Hit]
    """The gold links that a best graph under this constraint alone must do without."""
    gold: Counter[str]
    """The number of gold links, by label."""
    unsolved: list[str]
    """The dialogues whose best graph was not found, so that `lost` may be too long."""

    @property
    def best_recall(self) -> float:
        return 1 - len(self.lost) / max(1, self.gold.total())


class ConstraintCost(NamedTuple):
    """One row of the report's table of constraints."""

    title: str
    state: Literal["on", "off", "unused"]
    fit: GoldFit
    scores: tuple[Tally, Tally] | None
    """With the constraint and without it; None if the decoder does not read it."""


def _hits(case: Case, links: Iterable[Link], note: str) -> list[Hit]:
    return [Hit(case.dialogue.id, Mark(*link, None), note, "gold") for link in links]


def against_gold(run: Judgement, name: str, value: Value, progress: Progress) -> GoldFit:
    """Where gold breaks a constraint, and which gold links it costs under perfect scores."""
    alone = unconstrained().with_values({"threshold": 0.01, name: value})
    fit = GoldFit([], [], [], Counter(link.label for case in run.cases for link in case.gold), [])
    breaking = []
    for case in tracked(run.cases, subprogress(progress, 0, 2)):
        involved = violations(case.dialogue, case.gold, alone, run.inventory).get(name)
        if involved is not None and case.gold:
            breaking.append(case)
            fit.breaches.extend(_hits(case, involved, "involved"))
            fit.dialogues.extend(_hits(case, [*involved, *case.gold][:1], "and its dialogue"))
    dialogues = [case.dialogue for case in breaking]
    perfect = [ScoreTable.certain(len(case.dialogue.edus), case.gold) for case in breaking]
    results = decode_many(dialogues, perfect, alone, run.inventory, subprogress(progress, 1, 2))
    for case, result in zip(breaking, results, strict=True):
        if result.status in ("limit", "impossible"):
            fit.unsolved.append(case.dialogue.id)
        kept = {link[:2] for link in result.links}
        fit.lost.extend(_hits(case, (g for g in case.gold if g[:2] not in kept), "out of reach"))
    return fit


def cost(
    run: Judgement, constraint: ConstraintValue, progress: Progress = silent
) -> ConstraintCost:
    name, value = constraint
    with_it = run.settings.with_values({name: value})
    title = constraint_title(with_it, name)
    fit = against_gold(run, name, value, subprogress(progress, 0, 3))
    if not applies(name, run.settings):
        return ConstraintCost(title, "unused", fit, None)
    on = run.decoded_with(with_it, subprogress(progress, 1, 3))
    off = run.decoded_with(with_it.without([name]), subprogress(progress, 2, 3))
    scores = on.marks.tally, off.marks.tally
    return ConstraintCost(title, "on" if on is run else "off", fit, scores)


def cost_table(costs: Sequence[ConstraintCost]) -> Table:
    rows = []
    for each in costs:
        fit = each.fit
        cells = [
            Cell(each.title, fit.breaches),
            Cell(each.state),
            count(fit.dialogues),
            count(fit.breaches),
            Cell(fit.best_recall, fit.lost),
        ]
        if each.scores:
            on, off = each.scores
            figures = (on.link.f1, off.link.f1, on.labelled.f1, off.labelled.f1)
            cells += map(Cell, figures)
        else:
            cells += [Cell(None)] * 4
        rows.append(cells)
    header = (
        *("", "Now", "Dialogues breaking", "Links involved", "Best recall"),
        *("Link F1 on", "Link F1 off", "Labelled F1 on", "Labelled F1 off"),
    )
    return Table("With and without each constraint", header, rows, _note(costs))


def recall_table(costs: Sequence[ConstraintCost]) -> Table:
    gold = costs[0].fit.gold if costs else Counter()
    rows = []
    for label in sorted(gold, key=lambda label: (-gold[label], label)):
        groups = [[hit for hit in each.fit.lost if hit.mark.gold == label] for each in costs]
        shares = [len(lost) / gold[label] for lost in groups]
        cells = (Cell(1 - share, lost, -share) for share, lost in zip(shares, groups, strict=True))
        rows.append([Cell(label, [hit for lost in groups for hit in lost]), *cells])
    note = _note(costs) + " Where several graphs are best, the labels are those of one of them."
    return Table("Best recall by label", ("", *(each.title for each in costs)), rows, note)


def _note(costs: Sequence[ConstraintCost]) -> str:
    note = "Breaking: in gold itself. Best recall: with perfect scores, under it alone."
    if unproven := ", ".join(each.title for each in costs if each.fit.unsolved):
        note += f" Only a lower bound for {unproven}, where some dialogues were not solved."
    return note
