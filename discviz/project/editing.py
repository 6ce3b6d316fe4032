"""The edits of annotation, dialogues, layers and labels, which the window and scripts both make."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import naming, read_text
from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits import groups, links, segments
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer, Origin
from discviz.discourse.messages import after_finishing
from discviz.formats.glozz.text import decode_text
from discviz.formats.names import Namer
from discviz.project.renaming import with_renamings
from discviz.project.state import Edit, State, free_name
from discviz.structure.distribution import confirmed
from discviz.structure.units import Units

MAX_GUIDELINES_BYTES = 2**20


def relied_on(dialogue: Dialogue) -> list[str]:
    """The model's CDUs that a person has linked or grouped."""
    return [cdu.id for cdu in confirmed(dialogue).cdus if cdu.by_model]


def annotate(state: State, layer: str, title: str, after: Dialogue) -> Edit:
    """Change one dialogue, which takes off its review. Building on a model's CDU confirms that."""
    before = state.layers[layer][after.id]
    if cdus := relied_on(after):
        after = links.confirm(after, cdus)
    if before.reviewed and after.parts != before.parts:
        after = replace(after, reviewed=False)
    return put(state, layer, title, [after])


def ungrouped(dialogue: Dialogue, cdu: str) -> Dialogue:
    """The dialogue without this CDU, whose links go to its head member. That may be a CDU too."""
    units = Units(dialogue)
    heads = units.head_candidates(cdu) or units.members(cdu)
    return groups.ungroup(dialogue, cdu, next(iter(heads), None))


def put(state: State, layer: str, title: str, dialogues: Sequence[Dialogue]) -> Edit:
    """Replace the dialogues that have these ids, without the side effects of `annotate`."""
    return Edit(title, state.replacing(layer, dialogues, dialogues), layer, dialogues[-1].id)


def review(state: State, layer: str, dialogue: Dialogue, reviewed: bool) -> Edit:
    """Set or clear the mark. From now on that alone says whether the dialogue is done."""
    marked = replace(dialogue, reviewed=reviewed, came_done=False)
    if reviewed:
        round_ = state.layers[layer].origin.round
        marked = replace(marked, round=round_, messages=after_finishing(dialogue.messages))
    return put(state, layer, "review", [marked])


def free_id(layer: Layer, name: str) -> str:
    """An unused id. Those of opened dialogues stay taken after a join, for Revert to use."""
    return Namer([*layer.opened.by_id, *layer.corrected_by_id])(name)


def join_edus(state: State, layer: str, dialogue: Dialogue, id_: str, following: int = 1) -> Edit:
    """Join an EDU with the `following` EDUs after it."""
    own, after = state.layers[layer], dialogue
    source = decode_text(own.opened.sources.get(f"text/{dialogue.document}.ac", b""))
    for _ in range(following):
        after = segments.merge_edus(after, id_, source)
    names = dict.fromkeys(dialogue.position.keys() - after.position.keys(), id_)
    # Links across dialogues may name the EDUs that have gone.
    others = [
        links.renamed(other, names)
        for other in own.dialogues
        if other.document == dialogue.document
        and other.position.keys().isdisjoint(names)
        and links.refers_to_any(other, names)
    ]
    return annotate(state.replacing(layer, others, others), layer, "join EDUs", after)


def split_dialogue(state: State, layer: str, dialogue: Dialogue, id_: str) -> Edit:
    """Start a new dialogue at this EDU."""
    own, whole = state.layers[layer], re.sub(r"-part\d+$", "", dialogue.id)
    names = (f"{whole}-part{number}" for number in count(2))
    name = next(it for it in names if it not in own.opened.by_id and it not in own.corrected_by_id)
    halves = segments.split_dialogue(replace(dialogue, reviewed=False), id_, name)
    return Edit("split dialogue", state.replacing(layer, [dialogue], halves), layer, dialogue.id)


def join_dialogues(state: State, layer: str, first: Dialogue, second: Dialogue) -> Edit:
    whole = replace(segments.merge_dialogues(first, second), reviewed=False)
    return Edit("join dialogues", state.replacing(layer, [first, second], [whole]), layer, first.id)


def add_dialogue(state: State, layer: str, dialogue: Dialogue) -> Edit:
    """Add a dialogue on new lines, even if other dialogues have the same words."""
    name = free_id(state.layers[layer], dialogue.id)
    game = name if dialogue.game == dialogue.id else dialogue.game
    new = anchored([replace(dialogue, id=name, source_id=name, game=game)])
    after = replace(state, text=state.text.with_lines_of(new)).replacing(layer, [], new)
    return Edit("new dialogue", with_renamings(state, after), layer, name)


def add_empty_layer(state: State, like: str, author: str) -> Edit:
    """Add a layer with the EDUs of `like` and no annotation. It keeps the Glozz sources."""
    text, name = state.layers[like].corpus, free_name(state.layers, author)
    dialogues = tuple(each.blank() for each in text.dialogues)
    blank = replace(text, dialogues=dialogues, path=None, problems=(), record={})
    layer = Layer(name, blank, author, Origin(assigned=True))
    return Edit(f"add the layer {name}", state.with_layer(layer))


def remove_layer(state: State, name: str) -> Edit:
    if len(state.layers) == 1:
        raise DiscvizError(f"{name} is the only layer")
    corpus = state.layers[name].opened
    state = replace(
        state,
        layers={key: layer for key, layer in state.layers.items() if key != name},
        conflicts=tuple(each for each in state.conflicts if each.layer != name),
    )
    unwanted = [corpus.layer] if corpus.path == state.source else []
    return Edit(f"remove the layer {name}", with_source_layers_removed(state, *unwanted))


def with_source_layers_removed(state: State, *layers: str) -> State:
    """Keep the source's layers of these names out of the project in later updates."""
    return replace(state, removed=tuple(dict.fromkeys([*state.removed, *layers])))


def labels_read(state: State) -> set[str]:
    """The labels that the project's files use, as the files name them."""
    if state.chosen_inventory:
        return set(state.labels_read)
    opened = (each for layer in state.layers.values() for each in layer.opened.dialogues)
    used = {relation.label for each in opened for relation in each.relations}
    return used.union(state.labels_read)


def set_inventory(state: State, title: str, inventory: Inventory) -> Edit:
    """Put all links and pins under the inventory's names. That counts as no correction."""
    state = replace(
        state, chosen_inventory=inventory, labels_read=tuple(sorted(labels_read(state)))
    )
    for layer in state.layers.values():
        present = [with_inventory_names(inventory, dialogue) for dialogue in layer.dialogues]
        opened = replace(layer, opened=state.labelled(layer.opened))
        state = state.with_layer(opened.with_dialogues(present))
    return Edit(title, state)


def read_guidelines(path: Path) -> str:
    with naming(path):
        if path.stat().st_size > MAX_GUIDELINES_BYTES:
            raise DiscvizError(f"{path}: is over 1 MB, which is too large for guidelines")
    return read_text(path).replace("\r\n", "\n")


def set_guidelines(state: State, markdown: str) -> Edit:
    return Edit("set the guidelines", replace(state, guidelines=markdown.strip()))
