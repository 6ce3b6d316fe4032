"""Finding the links that match a pattern, with the speakers and words at their ends."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from discviz.analysis.lineup import Lineup
from discviz.analysis.matching import Mark
from discviz.analysis.study import Study
from discviz.analysis.tables import Cell, Hit, Table
from discviz.base.direction import said
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.graphs import Graphs
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import Distribution, distribute
from discviz.structure.naming import Names
from discviz.structure.patterns import Pattern
from discviz.structure.patterns_columns import EduColumns, LinkColumns, ends_bit, link_ends
from discviz.structure.units import Units

_NOWHERE = -1
"""The position of an end that holds no EDU, such as one in another dialogue."""


class FoundLink(NamedTuple):
    """A link that matches. Its fields are the keys of the public records."""

    dialogue: str
    label: str
    source: int | None
    """The position of the EDU, or of the CDU's head. None for an end that holds no EDU."""
    source_id: str
    source_name: str
    """The name that the window shows: EDUs count from 1, and a CDU is as in `π2[3–5]`."""
    source_speaker: str
    source_text: str
    """For a CDU, the text of all its EDUs."""
    target: int | None
    target_id: str
    target_name: str
    target_speaker: str
    target_text: str
    then: tuple["FoundLink", ...] = ()
    """For a chain, the links after this one."""

    def as_data(self) -> dict[str, Any]:
        data = self._asdict()
        if then := data.pop("then"):
            data["then"] = [link.as_data() for link in then]
        return data

    @property
    def lines(self) -> tuple[str, str]:
        """The source and the target, each as in `3 B: who has ore?`."""
        return (
            _line(self.source_name, self.source_speaker, self.source_text),
            _line(self.target_name, self.target_speaker, self.target_text),
        )


def _line(name: str, speaker: str, text: str) -> str:
    return " ".join(f"{name} {said(speaker, ' '.join(text.split()))}".split())


def find_links(
    dialogues: Iterable[Dialogue],
    pattern: Pattern,
    inventory: Inventory,
    distribution: Distribution | None = None,
) -> list[FoundLink]:
    """Search the dialogues' own relations or, given a distribution, the links that they become."""
    dialogues = list(dialogues)
    # Most links fail on their label, so drop those early, unless a match depends on other links.
    wanted = cache(lambda label: pattern.reads_graph or pattern.allows(label, inventory))
    searched = [_candidates(each, wanted, inventory, distribution) for each in dialogues]
    rows = [(index, row) for index, own in enumerate(searched) for row in own]
    sizes = [len(dialogue.edus) for dialogue in dialogues]
    graphs = Graphs.of(([row.link for row in own] for own in searched), sizes)
    units = None
    if pattern.reads_graph:
        numbers: dict[tuple[int, str], int] = {}
        ends = [numbers.setdefault((i, id_), len(numbers)) for i, row in rows for id_ in row.ids]
        units = np.array(ends, np.intp).reshape(-1, 2).T
    links = LinkColumns(
        EduColumns(dialogues),
        graphs,
        inventory,
        np.array([row.ends for _, row in rows], np.intp),
        units,
    )

    @cache
    def namers(index: int) -> tuple[Names, Units]:
        return Names(dialogues[index]), Units(dialogues[index])

    def end(index: int, id_: str, head: int) -> tuple[int | None, str, str, str, str]:
        edus = dialogues[index].edus
        if head == _NOWHERE:
            return None, id_, namers(index)[0].unit(id_), "", ""
        if id_ == edus[head].id:
            return head, id_, str(head + 1), edus[head].speaker, edus[head].text
        names, units = namers(index)
        text = " ".join(edus[place].text for place in units.edus(id_))
        return head, id_, names.unit(id_), edus[head].speaker, text

    def found(number: int) -> FoundLink:
        index, (link, (source, target), _) = rows[number]
        ends = *end(index, source, link.source), *end(index, target, link.target)
        return FoundLink(dialogues[index].id, link.label, *ends)

    return [
        found(first)._replace(then=tuple(map(found, later))) if later else found(first)
        for first, *later in pattern.chains(links).tolist()
    ]


class _Candidate(NamedTuple):
    """A relation or a link that the pattern is tested on."""

    link: Link
    """The link between the heads of the two units."""
    ids: tuple[str, str]
    """The ids of the source and the target, each an EDU or a CDU."""
    ends: int
    """The link's entry in `LinkColumns.ends`."""


def _candidates(
    dialogue: Dialogue,
    wanted: Callable[[str], bool],
    inventory: Inventory,
    distribution: Distribution | None,
) -> list[_Candidate]:
    """The dialogue's relations or links that have a wanted label."""
    cdus, edus = dialogue.cdu_by_id, dialogue.edus
    if distribution:
        return [
            _Candidate(
                link, (edus[link[0]].id, edus[link[1]].id), link_ends(dialogue, made.relations)
            )
            for link, made in distribute(dialogue, distribution, inventory).items()
            if wanted(link.label)
        ]
    units = Units(dialogue)
    heads = dialogue.position | {id_: h for id_ in cdus if (h := units.head(id_)) is not None}
    return [
        _Candidate(
            Link(heads.get(r.source, _NOWHERE), heads.get(r.target, _NOWHERE), r.label),
            (r.source, r.target),
            ends_bit(r.source in cdus, r.target in cdus),
        )
        for r in dialogue.relations
        if wanted(r.label)
    ]


def lane_dialogues(
    study: Study, lineup: Lineup, name: str, progress: Progress = silent
) -> list[Dialogue]:
    """A layer's dialogues or, for a system, the reference's dialogues with its predicted links."""

    def in_scope(dialogue: Dialogue) -> bool:
        return lineup.only is None or not lineup.only.isdisjoint(dialogue.covers)

    if not lineup[name].system:
        return list(filter(in_scope, study.layers[name].dialogues))
    cases = study.cases_of(lineup.judging(name), study.reference(lineup), progress)
    return [
        case.dialogue.annotated_with(case.predicted or ())
        for case in cases
        if in_scope(case.dialogue)
    ]


def summary(pattern: Pattern, found: Sequence[FoundLink], searched: Sequence[Dialogue]) -> str:
    within = len({link.dialogue for link in found})
    matches = counted(len(found), "chain" if len(pattern.steps) > 1 else "link")
    return f"{matches} in {within:,} of {counted(len(searched), 'dialogue')}"


def found_table(
    study: Study, lineup: Lineup, name: str, pattern: Pattern, progress: Progress = silent
) -> tuple[Table, list[str]]:
    """A row for each of a lane's links that matches, and what was searched."""
    dialogues, inventory = lane_dialogues(study, lineup, name, progress), study.inventory(lineup)
    found = find_links(dialogues, pattern, inventory)
    rows = []
    for link in found:
        # An end that holds no EDU cannot be shown, so the other stands in for it.
        places = [place for place in (link.source, link.target) if place is not None] or [0]
        mark = Mark(places[0], places[-1], link.label, None)
        hit = Hit(link.dialogue, mark, kind="gold", lane=name)
        texts = [inventory.short(link.label), *link.lines]
        for later in link.then:
            texts += [inventory.short(later.label), later.lines[1]]
        rows.append([Cell(link.dialogue, [hit]), *map(Cell, texts)])
    header = ["Dialogue", "Label", "Source", "Target"]
    for number in range(2, len(pattern.steps) + 1):
        header += f"Label {number}", f"Target {number}"
    what = "relations as they now are"
    if lineup[name].system:
        what = f"predicted links, {lineup.distribution} distribution"
    scope = "" if lineup.only is None else " (filtered)"
    basis = f"{name}{scope}: {what}, where {pattern}."
    return Table("Links found", header, rows, f"{summary(pattern, found, dialogues)}."), [basis]
