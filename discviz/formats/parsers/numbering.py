"""How a parser's file gives the ends of its links: from 0 or from 1, and which end comes first.

A file that is read the wrong way still gets a score. So one that looks to be written another
way, and fits the gold better so, is refused until the user says how to read it.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened
from discviz.discourse.aligner.dialogues import pair
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.flaws import end_id, flaws_of, unread_features
from discviz.formats.flat_json import ROOT
from discviz.formats.parsers.shapes import TRIPLES
from discviz.formats.reading import with_note
from discviz.structure.distribution import gold_graph

_CHANCE = 0.2
"""The scores of an untrained model may gain so much F1 by being read another way."""

Ends = list[tuple[int, int]]
"""The sources and targets of one dialogue's links, as the file numbers them."""


class Numbering(NamedTuple):
    """One way to read the ends of links. By default EDUs count from 0, and the source is first."""

    from_one: bool = False
    """A link from 0 then marks a root."""
    swapped: bool = False

    @classmethod
    def named(cls, name: str) -> "Numbering":
        words = {word.strip() for word in name.split(",")}
        if words != {"written"} and not words <= {"from-1", "swapped"}:
            raise DiscvizError(
                f"a file cannot be read as {shortened(name, 60)!r}; "
                "choose from-1, swapped, from-1,swapped or written"
            )
        return cls("from-1" in words, "swapped" in words)

    @property
    def name(self) -> str:
        return ",".join(compress(("from-1", "swapped"), self)) or "written"

    @property
    def description(self) -> str:
        return " and ".join(compress(("EDUs counted from 1", "source and target exchanged"), self))

    def ends(self, first: int, second: int) -> tuple[int, int]:
        source, target = (second, first) if self.swapped else (first, second)
        return source - self.from_one, target - self.from_one


AS_WRITTEN, FROM_ONE = Numbering(), Numbering(from_one=True)


class OtherNumbering(DiscvizError):
    """A file seems to be written in the `likely` way, and the user has not said so."""

    def __init__(self, file: object, likely: Numbering) -> None:
        self.likely = likely
        super().__init__(
            f"{file}: seems to have {likely.description}. If so, pass --read-as {likely.name} "
            f'(in Python, read_as="{likely.name}"); --read-as written scores it as it stands'
        )


def renumbered(gold: Corpus, predicted: Corpus, read_as: str | None) -> Corpus:
    """The predictions with their EDUs counted from 0, and each link's source first."""
    asked = None if read_as is None else Numbering.named(read_as)
    if asked == AS_WRITTEN:
        return predicted
    ends = {d.id: found for d in predicted.dialogues if (found := _ends(d))}
    if asked in (None, FROM_ONE) and _has_root_links(predicted, ends):
        return _read_as(predicted, FROM_ONE)
    likely = _likely(predicted, ends)
    other, file = asked or likely, predicted.path or predicted.name
    if other == AS_WRITTEN:
        return predicted
    as_written, otherwise = _link_f1(gold, predicted, ends, (AS_WRITTEN, other))
    if not asked and otherwise <= as_written + (_CHANCE if predicted.has_scores else 0):
        return predicted
    if predicted.has_scores:
        raise DiscvizError(
            f"{file}: seems to have {other.description}, but scores must count EDUs from 0 and "
            "have the source as x, or as a matrix's row; --read-as written decodes them as they are"
        )
    if not asked:
        raise OtherNumbering(file, likely)
    if asked != likely and otherwise < as_written:
        raise DiscvizError(f"{file}: fits {gold.name} better without --read-as {asked.name}")
    return _read_as(predicted, asked)


def _ends(dialogue: Dialogue) -> Ends:
    """A dialogue's links; or of its scores the likeliest, one for each EDU but the first."""
    if table := dialogue.scores:
        rows = np.argsort(-table.attach, kind="stable")[: table.size - 1]
        return list(zip(table.sources[rows].tolist(), table.targets[rows].tolist(), strict=True))
    at = _positions(dialogue)
    ends = ((one.source, one.target) for one in dialogue.relations)
    return [(at[source], at[target]) for source, target in ends if source in at and target in at]


def _positions(dialogue: Dialogue) -> dict[str, int]:
    """The position of each EDU by its id, and of the places just before and after the EDUs."""
    outside = (-1, len(dialogue.edus))
    return {**dialogue.position, **{end_id(dialogue.edus, place): place for place in outside}}


def _likely(predicted: Corpus, ends: dict[str, Ends]) -> Numbering:
    """The numbering that the file suggests by itself. One odd link or dialogue is not enough."""
    # The signs of counting from 1: no link touches EDU 0, or one names the place after the last.
    signs = 0
    for dialogue in predicted.dialogues:
        if named := {end for link in ends.get(dialogue.id, ()) for end in link}:
            signs += (0 not in named) + (max(named) == len(dialogue.edus))
    backward = [x > y for links in ends.values() for x, y in links]
    from_one = 2 * signs > len(ends) and signs > 1
    return Numbering(from_one, 2 * sum(backward) > len(backward) and sum(backward) > 1)


def _has_root_links(predicted: Corpus, ends: dict[str, Ends]) -> bool:
    """Whether the file has Chi and Rudnicky's triples, which count from 1 and need no option.

    In those, every dialogue has a link from 0 and none to it, and the last EDU has the number of
    EDUs.
    """
    if predicted.format != TRIPLES:
        return False
    reaching = 0
    for dialogue in predicted.dialogues:
        if dialogue.id in ends:
            sources, targets = zip(*ends[dialogue.id], strict=True)
            if 0 not in sources or 0 in targets:
                return False
            reaching += len(dialogue.edus) in targets
    return 2 * reaching > len(ends)


def _link_f1(
    gold: Corpus, predicted: Corpus, ends: dict[str, Ends], numberings: Sequence[Numbering]
) -> list[float]:
    """The F1 of the links against the gold, under each of these numberings."""
    ties = pair(gold.dialogues, predicted.dialogues).ties
    wanted = {
        (id_, link[:2])
        for id_, dialogues in ties.items()
        for link in gold_graph(dialogues[0], "head", gold.inventory)
    }
    scores = []
    for numbering in numberings:
        links = ((id_, numbering.ends(*link)) for id_ in ties for link in ends.get(id_, ()))
        found = {(id_, link) for id_, link in links if link[0] != ROOT}
        scores.append(2 * len(found & wanted) / max(len(found) + len(wanted), 1))
    return scores


def _read_as(predicted: Corpus, numbering: Numbering) -> Corpus:
    dialogues = tuple(_with_ends(dialogue, numbering) for dialogue in predicted.dialogues)
    return with_note(replace(predicted, dialogues=dialogues), f"read with {numbering.description}")


def _with_ends(dialogue: Dialogue, numbering: Numbering) -> Dialogue:
    edus, relations = dialogue.edus, []
    ids = {id_: end_id(edus, at - numbering.from_one) for id_, at in _positions(dialogue).items()}
    for one in dialogue.relations:
        ends = [ids.get(one.source, one.source), ids.get(one.target, one.target)]
        source, target = reversed(ends) if numbering.swapped else ends
        if source != end_id(edus, ROOT):
            relations.append(replace(one, source=source, target=target))
    features = dialogue.features
    if numbering.from_one and (unread := flaws_of([dialogue], dialogue).unread):
        # The last EDU's number was out of range, so only a link shows that it was answered.
        linked = {dialogue.position.get(one.target) for one in relations}
        features = unread_features({n - 1 for n in (*unread, len(edus)) if n} - linked)
    return replace(dialogue, relations=tuple(relations), features=features)
