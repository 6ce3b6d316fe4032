"""Finding dialogues by their words, links, errors and shape."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from discviz.analysis.matching import Mark, Verdict
from discviz.base.errors import DiscvizError
from discviz.base.files import read_text
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory, spelling_key
from discviz.structure.distribution import DependencyGraph, distribute
from discviz.structure.right_frontier import closed_links


def parents_by_edu(links: Iterable[Link]) -> defaultdict[int, set[int]]:
    """Each EDU's parents."""
    found = defaultdict(set)
    for source, target, _ in links:
        found[target].add(source)
    return found


def _nested(dialogue: Dialogue, *_: object) -> bool:
    return any(member in dialogue.cdu_by_id for cdu in dialogue.cdus for member in cdu.members)


def _several_parents(_: Dialogue, graph: DependencyGraph, __: Inventory) -> bool:
    return any(len(sources) > 1 for sources in parents_by_edu(graph).values())


def _lozenge(_: Dialogue, graph: DependencyGraph, __: Inventory) -> bool:
    """Two paths of two links each, between the same EDUs."""
    import networkx as nx

    linked = nx.DiGraph(link[:2] for link in graph)
    return any(
        not set(linked.predecessors(left)).isdisjoint(linked.predecessors(right))
        for edu in linked
        for left, right in combinations(linked.predecessors(edu), 2)
    )


def _crossing(_: Dialogue, graph: DependencyGraph, __: Inventory) -> bool:
    open_ends: list[int] = []
    spans = {(min(source, target), max(source, target)) for source, target, _ in graph}
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            return True
        open_ends.append(end)
    return False


def _backward(_: Dialogue, graph: DependencyGraph, __: Inventory) -> bool:
    return any(link.source > link.target for link in graph)


def _off_frontier(dialogue: Dialogue, graph: DependencyGraph, inventory: Inventory) -> bool:
    # The right frontier is defined without CDUs, so only the head distribution can be held to it.
    heads = distribute(dialogue, "head", inventory) if dialogue.cdus else graph
    return bool(closed_links(list(heads), dialogue.speakers, inventory, False))


class DialogueShape(NamedTuple):
    """A structure that the filter can ask a dialogue to have."""

    title: str
    found_in: Callable[[Dialogue, DependencyGraph, Inventory], bool]


SHAPES = {
    "cdu": DialogueShape("CDU", lambda dialogue, *_: bool(dialogue.cdus)),
    "nested_cdu": DialogueShape("Nested CDU", _nested),
    "several_parents": DialogueShape("Several parents", _several_parents),
    "lozenge": DialogueShape("Lozenge", _lozenge),
    "crossing": DialogueShape("Crossing links", _crossing),
    "backward": DialogueShape("Backward link", _backward),
    "right_frontier": DialogueShape("Right-frontier violation", _off_frontier),
}


@dataclass(frozen=True)
class Query:
    """What a dialogue must have. An empty field asks nothing, and letter case never matters."""

    text: str = ""
    """Part of an EDU's text, or of the dialogue's id."""
    speaker: str = ""
    """Part of a speaker's name."""
    label: str = ""
    """A gold link's label; with `verdict`, either label of the link that has the verdict."""
    verdict: Verdict | None = None
    shape: str = ""
    """A key of `SHAPES`."""
    names: frozenset[str] = frozenset()
    """Games, documents or dialogues, such as a train, dev or test split."""

    def __bool__(self) -> bool:
        return self != Query()

    @cached_property
    def _folded_names(self) -> frozenset[str]:
        return frozenset(name.casefold() for name in self.names)

    def lists(self, dialogue: Dialogue) -> bool:
        """Whether `names` is empty, or holds one of the dialogue's names."""
        return not self.names or not self._folded_names.isdisjoint(names_of(dialogue))


def names_of(dialogue: Dialogue) -> set[str]:
    """Every name by which a split may list the dialogue, in lower case."""
    names = (dialogue.id, dialogue.source_id, dialogue.game, dialogue.document)
    return {name.casefold() for name in names}


def matches(
    query: Query,
    dialogue: Dialogue,
    gold: DependencyGraph,
    marks: Sequence[Mark],
    inventory: Inventory,
) -> bool:
    """`marks` is read only for a verdict, and `gold` only for a label or a shape."""
    if not (
        query.lists(dialogue)
        and _occurs(query.text, (dialogue.id, *(edu.text for edu in dialogue.edus)))
        and _occurs(query.speaker, dialogue.speakers)
    ):
        return False
    if query.verdict or query.label:
        labels: Iterable[str | None] = (link.label for link in gold)
        if query.verdict:
            judged = (mark for mark in marks if mark.verdict == query.verdict)
            labels = (label for mark in judged for label in (mark.gold, mark.predicted))
        wanted = spelling_key(inventory[query.label].name)
        if not any(label is not None and wanted in ("", spelling_key(label)) for label in labels):
            return False
    return not query.shape or SHAPES[query.shape].found_in(dialogue, gold, inventory)


def _occurs(part: str, texts: Iterable[str]) -> bool:
    part = part.strip().casefold()
    return not part or any(part in text.casefold() for text in texts)


def read_split(path: Path) -> frozenset[str]:
    """Names of games or dialogues: a JSON list, or text with lines, commas, semicolons or tabs."""
    text = re.sub(r"(?m)^[ \t]*(#|//|```)[^\r\n]*", "", read_text(path)).strip()
    if text.startswith(("[", "{")):
        try:
            listed = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise DiscvizError(f"{path}: not a JSON list of names ({error})") from error
        if not (isinstance(listed, list) and all(isinstance(n, str | int) for n in listed)):
            raise DiscvizError(f'{path}: expected one list of names, such as ["pilot01"]')
        cells = [str(name) for name in listed]
    else:
        cells = re.split(r"[\r\n,;\t|]", text)
    names = frozenset(filter(None, (cell.strip().strip("\"'") for cell in cells)))
    if not names:
        raise DiscvizError(f"{path}: names no game or dialogue")
    if len({name.casefold().rstrip(":") for name in names} & {"train", "dev", "test"}) > 1:
        raise DiscvizError(f"{path}: holds several splits; keep one of them in a file")
    return names
