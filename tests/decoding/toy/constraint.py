"""All that it takes to add constraints: `test_tables` puts this file in `constraints/`."""

import numpy as np

from discviz.decoding.effects import Cap, Forbid, Weigh
from discviz.decoding.records import Constraint


def _to_others(dialogue, sources, targets):
    speakers = np.array(dialogue.speakers)
    return speakers[sources] != speakers[targets]


REPLIES = Constraint(
    "replies",
    "Replies",
    "The most links from one EDU to other speakers.",
    "int",
    maximum=5,
    may_be_none=True,
    usual=(1,),
    effects=lambda most: [Cap("source", most, _to_others)],
)
COLD = Constraint(
    "cold",
    "Cold",
    "Links to other speakers have half the odds, and are never labelled co.",
    "switch",
    default=False,
    lifted=False,
    usual=(True,),
    effects=lambda _: [Weigh(_to_others, 0.5), Forbid(_to_others, lambda label, _: label == "co")],
)
