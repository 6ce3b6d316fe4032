"""Making a project's layer of a corpus that has just been read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, attributes
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.formats.replies import REPLIES
from discviz.project.state import State
from discviz.structure.units import Units

BEST = "best"
"""The name of a layer that has the best annotation of each document."""
_UNSIGNED = (BEST, "gold", "silver", "bronze", "unannotated")
"""The names of Glozz layers that are no annotator's name."""


def as_layer(corpus: Corpus) -> Layer:
    """The corpus under the name and author that its files give it. It has no lines yet."""
    named = [name for name in corpus.layers if name != REPLIES]
    offered = [name for name in named if name != "unannotated"] or named
    if offered and not corpus.layer:
        corpus = replace(corpus, layer=BEST if len(offered) > 1 else offered[0])
    signed = corpus.format == "glozz" and corpus.layer.lower() not in _UNSIGNED
    return Layer(corpus.layer or corpus.name or "layer", corpus, corpus.layer if signed else "")


def imported(layer: Layer, state: State) -> Layer:
    """The layer on the project's lines, where it has their words. Slow; any thread may call."""
    dialogues = anchored(with_done(layer.opened.dialogues), state.known, state.text)
    return replace(layer, opened=replace(layer.opened, dialogues=tuple(dialogues)))


def with_done(dialogues: Sequence[Dialogue]) -> Sequence[Dialogue]:
    """In a file that marks nothing as reviewed, what is annotated counts as done."""
    if any(each.done for each in dialogues) or not any(map(has_own_links, dialogues)):
        return dialogues
    return [replace(each, came_done=True) if mostly_linked(each) else each for each in dialogues]


def has_own_links(dialogue: Dialogue) -> bool:
    return any(not relation.by_model for relation in dialogue.relations)


def mostly_linked(dialogue: Dialogue) -> bool:
    """Whether a person's links and CDUs reach more than half of its EDUs, or it has only one."""
    reached = {end for r in dialogue.relations if not r.by_model for end in (r.source, r.target)}
    reached.update(id_ for cdu in dialogue.cdus if not cdu.by_model for id_ in cdu.members)
    size = len(dialogue.edus)
    return size < 2 or 2 * len(reached & dialogue.position.keys()) > size


def differ(old: Sequence[Dialogue], new: Sequence[Dialogue], inventory: Inventory) -> bool:
    """Whether dialogues differ in words, cuts or annotation. A newer reader may change the rest."""

    def substance(dialogue: Dialogue) -> tuple[object, ...]:
        edus = Units(dialogue).edus
        links = []
        for each in dialogue.relations:
            label = inventory[each.spelling or each.label].name
            values = [value for name, value in attributes(each).items() if name != "by_model"]
            links.append((edus(each.source), edus(each.target), label, *values))
        words = tuple((edu.speaker, edu.text) for edu in dialogue.edus)
        return words, tuple(sorted(map(edus, dialogue.cdu_by_id))), tuple(sorted(links))

    return list(old) != list(new) and Counter(map(substance, old)) != Counter(map(substance, new))
