"""Annotated dialogues as training examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from discviz.model.dialogue import ACT, Dialogue, feature
from discviz.model.labels import Inventory
from discviz.scoring.arrays import Flags, Ints
from discviz.scoring.edus import Edus, read_edus
from discviz.scoring.maxent import ACTS
from discviz.scoring.pairs import Pairs, read_pairs
from discviz.structure.distribution import DISTRIBUTIONS, Distribution, distribute, gold_graph

NONE = -1


@dataclass(frozen=True, eq=False)
class Answers:
    """The gold graph under one distribution, as one row for each pair."""

    attached: Ints
    """1 or 0; `NONE` where the annotation does not say."""
    label: Ints
    """`NONE` for a pair with no link."""


@dataclass(frozen=True, eq=False)
class Examples:
    dialogues: Sequence[Dialogue]
    labels: tuple[str, ...]
    edus: Edus
    pairs: Pairs
    game: Ints
    """Each EDU's game, by number."""
    has_cdus: Flags
    """For each EDU, whether its game is annotated with CDUs."""
    acts: Ints
    """Each EDU's index in `ACTS`, or `NONE`."""
    answers: dict[Distribution, Answers]


def _act(name: str) -> int:
    return ACTS.index(name) if name in ACTS else 0 if name else NONE


def _answers(
    dialogues: Sequence[Dialogue],
    pairs: Pairs,
    labels: tuple[str, ...],
    distribution: Distribution,
    inventory: Inventory,
) -> Answers:
    gold: dict[tuple[int, int], int] = {}
    unconfirmed: set[tuple[int, int]] = set()
    start = 0
    for dialogue in dialogues:
        for source, target, label in gold_graph(dialogue, distribution, inventory):
            gold.setdefault((start + source, start + target), labels.index(label))
        if any(relation.by_model for relation in dialogue.relations):
            links = distribute(dialogue, distribution, inventory)
            unconfirmed.update((start + link.source, start + link.target) for link in links)
        start += len(dialogue.edus)
    ends = list(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True))
    found = np.array([gold.get(pair, NONE) for pair in ends], np.int64)
    orphan = ~np.isin(pairs.target, [target for _, target in gold])
    attached = ((found != NONE) | orphan & (pairs.source == pairs.target)).astype(np.int64)
    if unconfirmed := unconfirmed - gold.keys():
        # An unconfirmed link is neither right nor wrong, and its target is no proven root.
        attached[np.array([pair in unconfirmed for pair in ends])] = NONE
        attached[orphan & np.isin(pairs.target, [target for _, target in unconfirmed])] = NONE
    return Answers(attached, found)


def read_examples(
    dialogues: Sequence[Dialogue],
    games: Sequence[str],
    inventory: Inventory,
    reach: int,
    syntax: bool,
) -> Examples:
    edus = read_edus(dialogues, syntax)
    pairs = read_pairs(edus, reach)
    used = {r.label for d in dialogues for r in d.relations if not r.by_model}
    labels = (
        *(name for name in inventory.names if name in used),
        *sorted(used - {*inventory.names}),
    )
    game = np.unique(games, return_inverse=True)[1]
    with_cdus = game[[any(not cdu.by_model for cdu in d.cdus) for d in dialogues]]
    return Examples(
        *(dialogues, labels, edus, pairs),
        game=game[edus.dialogue],
        has_cdus=np.isin(game, with_cdus)[edus.dialogue],
        acts=np.array([_act(feature(e.context, ACT).lower()) for d in dialogues for e in d.edus]),
        answers={
            distribution: _answers(dialogues, pairs, labels, distribution, inventory)
            for distribution in (DISTRIBUTIONS if len(with_cdus) else DISTRIBUTIONS[:1])
        },
    )
