"""All that a project holds at one time, as a frozen value that any thread may read."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from discviz.base.errors import DiscvizError
from discviz.discourse.conflicts import Conflict
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.discourse.propagation import reworded
from discviz.discourse.renaming import Renaming
from discviz.discourse.text import Text
from discviz.formats.names import Namer


@dataclass(frozen=True, eq=False)
class State:
    """The text and the layers over it. Every EDU of every layer is made of pieces of the text."""

    name: str = ""
    source: Path | None = None
    id: int = field(default_factory=lambda: secrets.randbits(52))
    """Shared with the project's hand-outs and copies, whose lines therefore have the same ids."""
    text: Text = field(default_factory=Text)
    layers: Mapping[str, Layer] = field(default_factory=dict)
    conflicts: tuple[Conflict, ...] = ()
    """The conflicts and proposals that the user has yet to answer."""
    removed: tuple[str, ...] = ()
    """The source's layers that the user has removed, by their names in the source."""
    chosen_inventory: Inventory | None = None
    labels_read: tuple[str, ...] = ()
    """The labels that the files used before an inventory was chosen, and may use again."""
    curation: Mapping[str, Any] | None = None
    """The plan by which the gold layer is made from the annotators' layers."""
    guidelines: str = ""
    """The lead's guidelines, in Markdown, which go out with each hand-out."""
    renamings: tuple[Renaming, ...] = ()
    """The renamings of speakers, oldest first. They apply to later lines too, and stay private."""

    @property
    def first_layer(self) -> Layer:
        return next(iter(self.layers.values()))

    @property
    def inventory(self) -> Inventory:
        return self.first_layer.opened.inventory

    @property
    def source_layers(self) -> list[Layer]:
        """The layers that were read from the source."""
        own = (it for it in self.layers.values() if not it.origin.identity)
        return [layer for layer in own if self.source and layer.opened.path == self.source]

    @property
    def source_fields(self) -> Mapping[str, str]:
        """The options and the choice of fields with which the source was last read."""
        layers = self.source_layers
        return layers[0].opened.fields if layers else {}

    @property
    def has_work(self) -> bool:
        """Whether the project holds anything that its source does not."""
        # A hand-out has no source, and its labels and guidelines are copies of the lead's.
        if self.source and (self.chosen_inventory or self.guidelines):
            return True
        layers = self.layers.values()
        if len(layers) > (len(self.source_layers) if self.source else 1):
            return True
        return any(it.has_edits or it.origin.kept or it.origin.own for it in layers)

    @property
    def known(self) -> list[Sequence[Dialogue]]:
        """The dialogues in which the aligner looks for a new file's text, in the order of search.

        Edited dialogues come last, so that one layer's splits and joins shape no other layer.
        """
        layers = self.layers.values()
        return [*(it.opened.dialogues for it in layers), *(it.corrections for it in layers)]

    def with_layer(self, layer: Layer) -> "State":
        """The layer replaces the one of the same name, or else is added last."""
        return replace(self, layers={**self.layers, layer.name: layer})

    def with_new_layer(self, layer: Layer) -> "State":
        """Add a layer that has just been read, and give it the corrections of the text."""
        state = replace(self, text=self.text.with_lines_of(layer.opened.dialogues))
        layer = replace(layer, opened=self.labelled(layer.opened))
        if self.text.corrected:
            present = reworded(layer.dialogues, self.text.corrected_version).dialogues
            layer = layer.with_dialogues([state.text.with_first_words(it) for it in present])
        return state.with_layer(layer)

    def labelled(self, corpus: Corpus) -> Corpus:
        """The corpus with the labels of the chosen inventory, if the user has chosen one."""
        if not (inventory := self.chosen_inventory):
            return corpus
        dialogues = tuple(
            with_inventory_names(inventory, dialogue) for dialogue in corpus.dialogues
        )
        return replace(corpus, dialogues=dialogues, inventory=inventory)

    def replacing(
        self, name: str, before: Sequence[Dialogue], after: Sequence[Dialogue]
    ) -> "State":
        """Replace the dialogues `before` by `after` in one layer.

        A dialogue that keeps its id keeps its place. One with a new id follows its predecessor in
        `after`. If it has none, it takes the place of the first of `before`, or else goes last.
        """
        layer, old = self.layers[name], {dialogue.id for dialogue in before}
        after = [self.text.with_first_words(dialogue) for dialogue in after]
        if old == {dialogue.id for dialogue in after}:
            return self.with_layer(layer.with_replaced(after))
        replacements: dict[str | None, list[Dialogue]] = {id_: [] for id_ in (*old, None)}
        replaced = before[0].id if before else None
        for dialogue in after:
            replaced = dialogue.id if dialogue.id in old else replaced
            replacements[replaced].append(dialogue)
        dialogues = [new for each in layer.dialogues for new in replacements.get(each.id, [each])]
        return self.with_layer(layer.with_dialogues([*dialogues, *replacements[None]]))

    def with_conflicts(self, conflicts: Iterable[Conflict]) -> "State":
        return replace(self, conflicts=tuple(dict.fromkeys([*self.conflicts, *conflicts])))


class Edit(NamedTuple):
    """What was done, and the state that it leads to."""

    title: str
    state: State
    layer: str = ""
    dialogue: str = ""
    """The layer and the dialogue in which the edit can be seen, where there is just one."""
    losses: Sequence[Conflict] = ()
    """The annotation that was lost because its words were deleted or retyped."""
    signed: bool = False
    """Whether its links name their authors already, and must not be signed with the user's name."""


def free_name(taken: Iterable[str], *candidates: str) -> str:
    """The first candidate that is not taken, ignoring case, or else the last one with a number."""
    keys = {name.casefold() for name in taken}
    names = chain(candidates, (f"{candidates[-1]} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in keys)


def layer_called(wanted: str, names: Collection[str], owner: object) -> str:
    """The layer's name as `names` spells it, ignoring case. The error for none names `owner`."""
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    raise DiscvizError(f"{owner}: no layer {wanted!r}; it has {', '.join(names)}")


def uniquely_named(dialogues: Sequence[Dialogue], taken: Iterable[str] = ()) -> list[Dialogue]:
    """The dialogues, with a number added to each id that is taken or repeats an earlier one."""
    seen = set(taken)
    namer, named = Namer([*seen, *(dialogue.id for dialogue in dialogues)]), []
    for dialogue in dialogues:
        named.append(replace(dialogue, id=namer(dialogue.id)) if dialogue.id in seen else dialogue)
        seen.add(dialogue.id)
    return named
