"""How far two annotations of the same dialogues agree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from discviz.analysis.matching import Counts, Mark, Tally, match, tally
from discviz.analysis.tables import Cell, Hit, Table, by_verdict, count, ratio
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import Distribution, confirmed, gold_graph
from discviz.structure.units import Units

CDU = "(CDU)"
"""The label of a mark that stands for a CDU, from its first EDU to its last."""


@dataclass(frozen=True)
class Agreement:
    """The first annotation, A, has the place of gold in the marks."""

    hits: list[Hit]
    cdus: list[Hit]
    unannotated: int
    """Dialogues left out because one side has not annotated them."""

    @property
    def links(self) -> Tally:
        return tally(hit.mark for hit in self.hits)

    @property
    def cdu_counts(self) -> Counts:
        return tally(hit.mark for hit in self.cdus).labelled

    @property
    def kappa(self) -> float | None:
        """Cohen's κ on the labels of shared links; None where chance alone gives agreement."""
        shared = [m for _, m, *_ in self.hits if m.verdict in ("right", "mislabelled")]
        first, second = Counter(m.gold for m in shared), Counter(m.predicted for m in shared)
        size, same = len(shared), sum(mark.gold == mark.predicted for mark in shared)
        chance = sum(first[label] * second[label] for label in first)
        return (same * size - chance) / (size**2 - chance) if chance < size**2 else None

    def table(self) -> Table:
        same, relabelled, second, first = by_verdict(self.hits).values()
        differing = [hit for hit in self.hits if hit.mark.verdict != "right"]
        shared, links = relabelled + same, self.links
        cells = {
            "Disagreements": count(differing),
            "Shared links": Cell(links.link.right, [h for h in shared if not h.mark.repeat]),
            "With the same label": count(same),
            "With another label": count(relabelled),
            "Only in A": count(first),
            "Only in B": count(second),
            "Link agreement (F1)": ratio(links.link.f1, differing + same),
            "Labelled agreement (F1)": ratio(links.labelled.f1, differing + same),
            "Kappa on shared links' labels": Cell(self.kappa, shared, unit="number"),
        }
        if self.cdus:
            both, _, second, first = by_verdict(self.cdus).values()
            cells["CDU agreement (F1)"] = ratio(self.cdu_counts.f1, first + second + both)
            cells |= {"CDUs only in A": count(first), "CDUs only in B": count(second)}
        rows = [[Cell(name, cell.hits), cell] for name, cell in cells.items()]
        note = "Two CDUs agree when they hold the same EDUs." if self.cdus else ""
        return Table("Agreement", ("", "A and B"), rows, note)


def cdu_extents(dialogue: Dialogue) -> dict[tuple[int, ...], str]:
    """The id of each CDU that holds an EDU, by the EDUs that it holds."""
    units = Units(dialogue)
    return {units.edus(cdu.id): cdu.id for cdu in dialogue.cdus if units.edus(cdu.id)}


def agreement(
    pairs: Sequence[tuple[Dialogue, Dialogue]], distribution: Distribution, inventory: Inventory
) -> Agreement:
    """Compare annotations of the same EDUs. Links that only a model vouches for do not count."""
    usable = [pair for pair in pairs if pair[0].annotated and pair[1].annotated]
    hits, cdus = [], []
    for pair in usable:
        id_, size = pair[0].id, len(pair[0].edus)
        one, two = (gold_graph(d, distribution, inventory) for d in pair)
        hits += [Hit(id_, mark, kind="sides") for mark in match(one, two, size)]
        first, second = (cdu_extents(confirmed(dialogue)) for dialogue in pair)
        for edus in sorted(first | second):
            sides = (CDU if edus in first else None, CDU if edus in second else None)
            mark = Mark(edus[0], edus[-1], *sides)
            cdus.append(Hit(id_, mark, counted(len(edus), "EDU"), "sides"))
    return Agreement(hits, cdus, len(pairs) - len(usable))
