"""The local models of Perret et al.: dialogue acts, attachment and labelling."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from discviz.base.arrays import Mask
from discviz.scoring.arrays import AnyFloats, Ints
from discviz.scoring.edus import MOODS, Edus
from discviz.scoring.linear import Block, Terms, plain_block
from discviz.scoring.pairs import SETTINGS, Pairs

ACTS = ("other", "offer", "counteroffer", "accept", "refusal")
ACT_CUE = "seems to be the act"


def _neighbour(edus: Edus, rows: Ints, step: int) -> tuple[Ints, Ints]:
    """The EDU before or after each, and who says it: another 0, the same speaker 1, nobody 2."""
    others = np.clip(rows + step, 0, len(edus) - 1)
    absent = (edus.dialogue[others] != edus.dialogue[rows]) | (others == rows)
    who = np.where(absent, 2, edus.speaker[others] == edus.speaker[rows])
    return np.where(absent, rows, others), who


def act_blocks(edus: Edus, terms: Terms) -> list[Block]:
    """An EDU's own features, and the cues of the one before, which tell offer from counteroffer."""
    before = _neighbour(edus, np.arange(len(edus)), -1)
    return [plain_block(terms), plain_block(edus.cues), Block("", edus.cues, (), *before, 3, 0.5)]


def with_acts(edus: Edus, acts: AnyFloats) -> Edus:
    """Add the probability of each dialogue act to the cues."""
    return replace(
        edus,
        cue_names=(*edus.cue_names, *(f"{ACT_CUE} {act}" for act in ACTS)),
        cues=np.column_stack([edus.cues, acts]),
    )


def _crossed_blocks(edus: Edus, pairs: Pairs, speakers: Ints, scale: float) -> list[Block]:
    """The features of a pair and of its two EDUs, alone and given the mood of either."""
    i, j = pairs.source, pairs.target
    own = pairs.features, pairs.feature_names, np.arange(len(pairs))
    cues = edus.cues, edus.cue_names
    blocks = [Block("", *own, pairs.same_speaker, 2)]
    for title, end, mood in (("source", i, edus.mood[j]), ("target", j, edus.mood[i])):
        blocks += [
            Block("", *own, mood, len(MOODS), scale),
            Block(title, *cues, end, pairs.setting, SETTINGS, 0.6),
            Block(title, *cues, end, speakers, 3, 0.6),
            Block(title, *cues, end, mood * 2 + pairs.same_speaker, len(MOODS) * 2, scale),
        ]
    return blocks


def label_blocks(edus: Edus, pairs: Pairs, terms: Terms) -> list[Block]:
    i, j, no_context = pairs.source, pairs.target, np.zeros_like(pairs.same_speaker)
    return [
        *_crossed_blocks(edus, pairs, pairs.same_speaker, 0.45),
        Block("source", terms, (), i, no_context, 1, 1.4),
        Block("target", terms, (), j, no_context, 1, 1.8),
        Block("target", terms, (), j, pairs.same_speaker, 2, 1.6),
    ]


def attach_blocks(edus: Edus, pairs: Pairs, terms: Terms) -> list[Block]:
    i, j = pairs.source, pairs.target
    root, last = i == j, edus.previous[j]
    speakers = np.where(root, 2, pairs.same_speaker)
    cues = edus.cues, edus.cue_names
    # Whether either speaker has spoken since the source.
    since = np.where(root, 8, pairs.same_speaker * 4 + (last > i) * 2 + (edus.following[i] < j))
    # The target's speaker last spoke before the source (0), in it (1), after it (2) or never (3).
    last_place = np.where(root | (last < 0), 3, 1 + np.sign(last - i))
    last_row = np.where(last < 0, j, last)
    blocks = [
        *_crossed_blocks(edus, pairs, speakers, 0.5),
        Block("source", terms, (), i, speakers, 3, 0.75),
        Block("target", terms, (), j, pairs.setting, SETTINGS, 0.75),
        Block("source", *cues, i, since, 9, 0.5),
        Block("target", *cues, j, since, 9, 0.5),
        Block("", pairs.features, pairs.feature_names, np.arange(len(pairs)), since, 9, 0.5),
        Block("the last EDU of the target's speaker", *cues, last_row, last_place, 4, 0.4),
    ]
    for (title, end), (side, step) in product(
        (("source", i), ("target", j)), (("before", -1), ("after", 1))
    ):
        other, who = _neighbour(edus, end, step)
        context = who * 3 + speakers
        blocks.append(Block(f"the EDU {side} the {title}", *cues, other, context, 9, 0.3))
    return blocks


@dataclass(frozen=True, eq=False)
class Scores:
    """Logits for each row of some `Pairs`."""

    attach: AnyFloats
    labels: AnyFloats

    def only(self, rows: Ints | Mask) -> "Scores":
        return Scores(self.attach[rows], self.labels[rows])

    def changed(self, rows: Ints | Mask, others: "Scores") -> "Scores":
        attach, labels = self.attach.copy(), self.labels.copy()
        attach[rows], labels[rows] = others.attach, others.labels
        return Scores(attach, labels)
