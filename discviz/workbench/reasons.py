"""How sure a parser was of a link, and why it made it, where it has said so."""

import json

from discviz.discourse.dialogue import Dialogue, Features, Link
from discviz.discourse.layers import Layer
from discviz.discourse.scores import ScoreTable
from discviz.formats.parsers.output import REASONS
from discviz.structure.distribution import Distribution, distribute


def reasons_in(extra: str) -> Features:
    """The reasons that a relation's `extra` field holds."""
    fields = json.loads(extra or "{}")
    given = ((name, fields[name]) for name in REASONS if fields.get(name) is not None)
    return tuple(
        (name.capitalize(), f"{value:.3g}" if isinstance(value, float) else str(value))
        for name, value in given
    )


def reasons_for(
    link: Link,
    dialogue: Dialogue,
    distribution: Distribution,
    layer: Layer | None,
    scores: ScoreTable | None,
) -> Features:
    """The reasons for a link in a lane, as a function stated them or the lane's layer has them."""
    if scores and scores.stated:
        return reasons_in(scores.stated.get(link, ""))
    own = layer and layer.on(dialogue)
    if not (layer and own):
        return ()
    origin = distribute(own, distribution, layer.opened.inventory).get(link)
    return reasons_in(own.relation_by_id[origin.relations[0]].extra) if origin else ()
