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
from discviz.discourse.edits.labels import under
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.discourse.renaming import Renaming
from discviz.discourse.rewording import reworded
from discviz.discourse.text import Text
from discviz.formats.names import Namer


@dataclass(frozen=True, eq=False)
class State:
    """Its layers' EDUs are all pieces of its text."""

    name: str = ""
    source: Path | None = None
    id: int = field(default_factory=lambda: secrets.randbits(52))
    """The same in its hand-outs and copies, which therefore have its line ids."""
    text: Text = field(default_factory=Text)
    layers: Mapping[str, Layer] = field(default_factory=dict)
    conflicts: tuple[Conflict, ...] = ()
    """Those that the user has yet to answer."""
    removed: tuple[str, ...] = ()
    """The source's names for those of its layers that the user does not want."""
    chosen_inventory: Inventory | None = None
    labels_read: tuple[str, ...] = ()
    """The labels that its files had before an inventory was chosen, and may have again."""
    curation: Mapping[str, Any] | None = None
    """The plan by which its gold is made."""
    guidelines: str = ""
    """In Markdown."""
    renamings: tuple[Renaming, ...] = ()
    """In their order. They hold for lines that come later, and never leave the project."""

    @property
    def first_layer(self) -> Layer:
        return next(iter(self.layers.values()))

    @property
    def inventory(self) -> Inventory:
        return self.first_layer.opened.inventory

    @property
    def source_layers(self) -> list[Layer]:
        """Those that were read from the source."""
        own = (it for it in self.layers.values() if not it.origin.identity)
        return [layer for layer in own if self.source and layer.opened.path == self.source]

    @property
    def source_fields(self) -> Mapping[str, str]:
        """The options and the choice of fields with which the source was last read."""
        layers = self.source_layers
        return layers[0].opened.fields if layers else {}

    @property
    def has_work(self) -> bool:
        """Whether it holds anything that its source does not."""
        # A hand-out has no source, and its labels and guidelines are copies of the lead's.
        if self.source and (self.chosen_inventory or self.guidelines):
            return True
        layers = self.layers.values()
        if len(layers) > (len(self.source_layers) if self.source else 1):
            return True
        return any(it.has_edits or it.origin.kept or it.origin.own for it in layers)

    @property
    def known(self) -> list[Sequence[Dialogue]]:
        """For the aligner. One layer's splits and joins go last, so that they shape no other's."""
        layers = self.layers.values()
        return [*(it.opened.dialogues for it in layers), *(it.corrections for it in layers)]

    def with_layer(self, layer: Layer) -> "State":
        """In place of the layer of the same name, or else last."""
        return replace(self, layers={**self.layers, layer.name: layer})

    def with_new_layer(self, layer: Layer) -> "State":
        """For one that has just been read. It gets the corrections that the text has had."""
        state = replace(self, text=self.text.with_lines_of(layer.opened.dialogues))
        layer = replace(layer, opened=self.labelled(layer.opened))
        if self.text.corrected:
            present = reworded(layer.dialogues, self.text.corrected_version).dialogues
            layer = layer.with_dialogues([state.text.with_first_words(it) for it in present])
        return state.with_layer(layer)

    def labelled(self, corpus: Corpus) -> Corpus:
        """Under the inventory that the user has chosen, if any."""
        if not (inventory := self.chosen_inventory):
            return corpus
        dialogues = tuple(under(inventory, dialogue) for dialogue in corpus.dialogues)
        return replace(corpus, dialogues=dialogues, inventory=inventory)

    def replacing(
        self, name: str, before: Sequence[Dialogue], after: Sequence[Dialogue]
    ) -> "State":
        """In one layer, each of `after` replaces the one with its id among `before`.

        One with a new id follows the one before it, or takes the place of the first.
        """
        layer, old = self.layers[name], {dialogue.id for dialogue in before}
        after = [self.text.with_first_words(dialogue) for dialogue in after]
        if old == {dialogue.id for dialogue in after}:
            return self.with_layer(layer.with_each(after))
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
    """With `layer`, where it can be seen."""
    losses: Sequence[Conflict] = ()
    """The work that went with some words."""
    signed: bool = False
    """Whether its links say whose they are already, so that they are not taken for the user's."""


def free_name(taken: Iterable[str], *candidates: str) -> str:
    """The first wanted that is not taken in any case, or else the last with a number."""
    keys = {name.casefold() for name in taken}
    names = chain(candidates, (f"{candidates[-1]} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in keys)


def layer_called(wanted: str, names: Collection[str], owner: object) -> str:
    """The name, which the user may have given in another case."""
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    raise DiscvizError(f"{owner}: no layer {wanted!r}; it has {', '.join(names)}")


def uniquely_named(dialogues: Sequence[Dialogue], taken: Iterable[str] = ()) -> list[Dialogue]:
    """Where two have one id, or an id is taken, the later gets a number."""
    seen = set(taken)
    namer, named = Namer([*seen, *(dialogue.id for dialogue in dialogues)]), []
    for dialogue in dialogues:
        named.append(replace(dialogue, id=namer(dialogue.id)) if dialogue.id in seen else dialogue)
        seen.add(dialogue.id)
    return named
