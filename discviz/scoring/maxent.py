"""The local models of Perret et al.: dialogue acts, attachment and labelling."""

from dataclasses import dataclass, replace

import numpy as np

from discviz.scoring.arrays import Flags, Floats, Ints
from discviz.scoring.edus import MOODS, Edus
from discviz.scoring.linear import Block, Terms, plain_block
from discviz.scoring.pairs import SETTINGS, Pairs

ACTS = ("other", "offer", "counteroffer")


def act_blocks(edus: Edus, terms: Terms) -> list[Block]:
    """An EDU's own features, and the cues of the one before, which tell offer from counteroffer."""
    rows = np.arange(len(edus))
    before = np.maximum(rows - 1, 0)
    voice = np.where(edus.position == 0, 2, edus.speaker == edus.speaker[before])
    return [
        plain_block(terms),
        plain_block(edus.cues),
        Block("", edus.cues, edus.cue_names, before, voice, 3, 0.5),
    ]


def with_acts(edus: Edus, acts: Floats) -> Edus:
    """Add the probabilities of an offer and of a counteroffer to the cues."""
    return replace(
        edus,
        cue_names=(*edus.cue_names, "may be an offer", "may be a counteroffer"),
        cues=np.column_stack([edus.cues, acts[:, 1:]]),
    )


def pair_blocks(edus: Edus, pairs: Pairs, terms: Terms, labelling: bool) -> list[Block]:
    """The features of a pair, of its two EDUs, and of each EDU given the mood of the other."""
    i, j, rows = pairs.source, pairs.target, np.arange(len(pairs))
    own = pairs.features, pairs.feature_names, rows
    cues = edus.cues, edus.cue_names
    setting = pairs.setting, SETTINGS
    voice = (pairs.voice, 2) if labelling else (np.where(i == j, 2, pairs.voice), 3)
    wording, crossed = (1.9, 0.45) if labelling else (0.75, 0.6)
    blocks = [
        Block("", *own, pairs.voice, 2),
        Block("source", terms, (), i, *voice, wording),
        Block("target", terms, (), j, *(voice if labelling else setting), wording),
    ]
    for title, end, mood in (("source", i, edus.mood[j]), ("target", j, edus.mood[i])):
        blocks += [
            Block("", *own, mood, len(MOODS), crossed),
            Block(title, *cues, end, *setting, 0.6),
            Block(title, *cues, end, *voice, 0.6),
            Block(title, *cues, end, mood * 2 + pairs.voice, len(MOODS) * 2, crossed),
        ]
    return blocks


@dataclass(frozen=True, eq=False)
class Scores:
    """Logits for each row of some `Pairs`."""

    attach: Floats
    labels: Floats

    def only(self, rows: Ints | Flags) -> "Scores":
        return Scores(self.attach[rows], self.labels[rows])
