"""Annotated dialogues as training examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Mask
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import ACT, Dialogue, feature
from discviz.discourse.labels import Inventory
from discviz.scoring.arrays import Ints
from discviz.scoring.cdus import spans_of
from discviz.scoring.edus import Edus, read_edus
from discviz.scoring.maxent import ACTS
from discviz.scoring.pairs import Pairs, read_pairs
from discviz.structure.distribution import Distribution, confirmed, distribute, gold_graph
from discviz.structure.units import Units

NONE = -1
"""In an array of answers: there is no answer."""
FEWEST_GAMES = 3


class TooLittleData(DiscvizError):
    """The annotation is not enough to train on."""


class Answers(NamedTuple):
    """The gold graph under one distribution, as one row for each pair."""

    attached: Ints
    """1 or 0; `NONE` where the annotation does not say."""
    label: Ints
    """`NONE` for a pair with no link."""

    def only(self, rows: Mask) -> "Answers":
        return Answers(self.attached[rows], self.label[rows])

    def masked(self, known: Mask) -> "Answers":
        """All the rows, with no answers outside `known`."""
        return Answers(np.where(known, self.attached, NONE), np.where(known, self.label, NONE))


@dataclass(frozen=True, eq=False)
class Examples:
    """Dialogues with their EDUs and pairs read, ready for any fold to learn from."""

    dialogues: Sequence[Dialogue]
    inventory: Inventory
    labels: tuple[str, ...]
    edus: Edus
    pairs: Pairs
    game: Ints
    """Each EDU's game, by number."""
    has_cdus: Mask
    """For each EDU, whether its game is annotated with CDUs."""
    acts: Ints
    """Each EDU's index in `ACTS`, or `NONE`."""

    @property
    def starts(self) -> list[int]:
        """The row of each dialogue's first EDU."""
        return np.flatnonzero(self.edus.position == 0).tolist()

    def answers(self, dialogues: Sequence[Dialogue], distribution: Distribution) -> Answers:
        """The gold of these dialogues: the examples' own, or other annotations of the same EDUs."""
        pairs = self.pairs
        gold, unconfirmed = [], []
        for start, dialogue in zip(self.starts, dialogues, strict=True):
            links = gold_graph(dialogue, distribution, self.inventory)
            gold += [(start + i, start + j, self.labels.index(label)) for i, j, label in links]
            if any(relation.by_model for relation in dialogue.relations):
                others = distribute(dialogue, distribution, self.inventory).keys() - links.keys()
                unconfirmed += [(start + i, start + j) for i, j, _ in others]
        source, target, label = np.array(gold, np.int64).reshape(-1, 3).T
        # The spare last row takes the links that are too long to be scored.
        found = np.full(len(pairs) + 1, NONE)
        found[pairs.find(source, target)] = label
        orphan = ~np.isin(pairs.target, target)
        attached = np.append(orphan & (pairs.source == pairs.target), 0)
        # An unconfirmed link is neither right nor wrong, and its target is no proven root.
        source, target = np.array(unconfirmed, np.int64).reshape(-1, 2).T
        attached[pairs.find(source, target)] = NONE
        attached[:-1][orphan & np.isin(pairs.target, target)] = NONE
        return Answers(np.where(found == NONE, attached, 1)[:-1], found[:-1])

    def gold_cdu_spans(self, among: Mask) -> Mask:
        """For each of `spans_of(edus)`, whether its EDUs are among these and make a gold CDU."""
        gold = set()
        for start, dialogue in zip(self.starts, map(confirmed, self.dialogues), strict=True):
            if among[start]:
                units = Units(dialogue)
                gold |= {tuple(start + k for k in units.edus(cdu.id)) for cdu in dialogue.cdus}
        spans = zip(*spans_of(self.edus), strict=True)
        return np.array([tuple(range(first, last + 1)) in gold for first, last in spans], bool)


def _act(name: str) -> int:
    if not name:
        return NONE
    return ACTS.index(name if name in ACTS else "other")


def read_examples(
    dialogues: Sequence[Dialogue],
    games: Sequence[str],
    inventory: Inventory,
    reach: int,
    syntax: bool,
) -> Examples:
    """`games` names each dialogue's game. No dialogue may be empty."""
    edus = read_edus(dialogues, syntax)
    used = {r.label for d in dialogues for r in d.relations if not r.by_model}
    labels = (*filter(used.__contains__, inventory.names), *sorted(used - {*inventory.names}))
    if len(labels) < 2:
        raise TooLittleData("too little data to train on: all its relations have one label")
    game = np.unique(games, return_inverse=True)[1]
    with_cdus = game[[bool(confirmed(dialogue).cdus) for dialogue in dialogues]]
    return Examples(
        dialogues,
        inventory,
        labels,
        edus,
        read_pairs(edus, reach),
        game=game[edus.dialogue],
        has_cdus=np.isin(game, with_cdus)[edus.dialogue],
        acts=np.array([_act(feature(e.context, ACT).lower()) for d in dialogues for e in d.edus]),
    )
