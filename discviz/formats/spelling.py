"""The spellings that a corpus gives its labels: one name on reading, its own on writing."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.genres import GENRES, genre_of
from discviz.discourse.labels import Inventory, inventory_for, shipped_inventory, spelling_key
from discviz.formats.imported_scores import relabelled

_SPELLINGS = "spellings.json"
"""A key of `Corpus.sources`, for the labels that the files always spell in one other way."""


def spellings(dialogues: tuple[Dialogue, ...]) -> Counter[str]:
    """How often each spelling is used by a relation or a table of scores."""
    counts = Counter(one.spelling or one.label for d in dialogues for one in d.relations)
    counts.update(label for d in dialogues if d.scores for label in d.scores.labels)
    return counts


def usual_inventory(dialogues: tuple[Dialogue, ...]) -> Inventory:
    """The shipped inventory that fits the labels. The text's genre decides between equals."""
    genre = GENRES.get(genre_of(dialogues), GENRES["stac"])
    return inventory_for(spellings(dialogues), genre.inventory)


def renamed_labels(
    corpus: Corpus, names: Mapping[str, str], inventory: Inventory, *, keep_spellings: bool
) -> Corpus:
    """The corpus under this inventory. `names` gives the label for each spelling that it uses."""

    def renamed(one: Relation) -> Relation:
        spelling = one.spelling or one.label
        name = names[spelling]
        if name == one.label:
            return one
        is_kept = keep_spellings and spelling != name
        return replace(one, label=name, spelling=spelling if is_kept else "")

    dialogues = []
    for dialogue in corpus.dialogues:
        scores = dialogue.scores and relabelled(dialogue.scores, names, inventory.commonest)
        relations = tuple(map(renamed, dialogue.relations))
        if scores or relations != dialogue.relations:
            dialogue = replace(dialogue, relations=relations, scores=scores)
        dialogues.append(dialogue)
    return replace(corpus, dialogues=tuple(dialogues), inventory=inventory)


def with_inventory(corpus: Corpus, inventory: Inventory) -> Corpus:
    """The corpus under these labels. An unknown label takes its commonest spelling."""
    counts = spellings(corpus.dialogues)
    unknown: dict[str, str] = {}
    names = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        if spelling in inventory:
            names[spelling] = inventory[spelling].name
        else:
            names[spelling] = unknown.setdefault(spelling_key(spelling), spelling)
    ways = Counter(names.values())
    if usual := {name: one for one, name in names.items() if one != name and ways[name] == 1}:
        corpus = replace(corpus, sources={_SPELLINGS: json.dumps(usual).encode(), **corpus.sources})
    return renamed_labels(corpus, names, inventory, keep_spellings=True)


def is_stac_label(name: str) -> bool:
    """Whether a label is STAC's, or one of the two that Minecraft adds to those."""
    return name in shipped_inventory("minecraft").names


class Speller:
    """Spells a relation's label as its file did, and a new one as the rest of the corpus does."""

    def __init__(self, corpus: Corpus) -> None:
        self.inventory = corpus.inventory
        self._usual: dict[str, str] = json.loads(corpus.sources.get(_SPELLINGS, "{}"))

    def __call__(self, relation: Relation) -> str:
        label, spelling = relation.label, relation.spelling
        if spelling and spelling_key(self.inventory[spelling].name) == spelling_key(label):
            return spelling
        return self.name(label)

    def name(self, label: str) -> str:
        return self._usual.get(label, label)
