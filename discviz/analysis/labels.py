"""Bringing another parser's labels under the reference's names."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import read_text
from discviz.base.words import counted, some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.labels import SHIPPED_INVENTORIES, shipped_inventory, spelling_key
from discviz.formats.imported_scores import relabelled
from discviz.formats.parsers.shapes import SHAPES

_MOST_UNKNOWN = 0.1
_MOST_MADE_UP = 0.5
"""A language model makes up some labels, and those are simply wrong."""


def read_label_map(path: Path) -> dict[str, str]:
    """From a JSON object of the gold's names and theirs, each of theirs with the gold's name.

    A JSON list gives the gold's names in the order of their numbers.
    """
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DiscvizError(f"{path}: not valid JSON: {error}") from error
    if isinstance(data, list) and all(isinstance(name, str) for name in data):
        data = {name: number for number, name in enumerate(data)}
    try:
        return label_map(data)
    except DiscvizError as error:
        raise DiscvizError(f"{path}: {error}") from error


def label_map(data: object) -> dict[str, str]:
    if not isinstance(data, Mapping):
        raise DiscvizError('expected the gold\'s labels with theirs, as in {"Comment": 0}')
    names: dict[str, str] = {}
    for ours, value in data.items():
        for theirs in value if isinstance(value, list) else [value]:
            if type(theirs) not in (str, int):
                raise DiscvizError(f"{ours} must be given a name or a number, not {theirs!r}")
            if names.setdefault(spelling_key(str(theirs)), str(ours)) != str(ours):
                raise DiscvizError(f"{theirs} stands for two of the gold's labels")
    return names


def under_labels_of(
    gold: Corpus, predicted: Corpus, names: Mapping[str, str]
) -> tuple[Corpus, list[str]]:
    """The predictions with the gold's names for their labels, and notes on those that have none.

    Many unknown labels would give a score that means nothing, and so are refused.
    """
    used = {relation.label for dialogue in gold.dialogues for relation in dialogue.relations}
    known = {spelling_key(label): label for label in (*used, *gold.inventory.names)}
    counts = Counter(r.spelling or r.label for d in predicted.dialogues for r in d.relations)
    for table in filter(None, (dialogue.scores for dialogue in predicted.dialogues)):
        counts.update(table.labels)
    ours = {}
    for spelling in counts:
        label = gold.inventory[names.get(spelling_key(spelling), spelling)].name
        ours[spelling] = known.get(spelling_key(label), label)
    strange = [s for s, _ in counts.most_common() if s and spelling_key(ours[s]) not in known]
    # A label of another corpus, as from a shipped model, is understood and simply wrong.
    inventories = list(map(shipped_inventory, SHIPPED_INVENTORIES))
    unknown = [s for s in strange if not any(ours[s] in each for each in inventories)]
    generated = any(shape.generated and shape.name == predicted.format for shape in SHAPES)
    most = _MOST_MADE_UP if generated else _MOST_UNKNOWN
    if sum(counts[spelling] for spelling in unknown) > most * counts.total():
        raise DiscvizError(
            f"{predicted.name}: {gold.name} does not know the labels {some(unknown, 8)}. "
            'Map them with --labels FILE, a JSON object such as {"Comment": "theirs"}'
        )

    def renamed(one: Relation) -> Relation:
        label = ours[one.spelling or one.label]
        return one if label == one.label else replace(one, label=label, spelling="")

    def relabel(dialogue: Dialogue) -> Dialogue:
        scores = dialogue.scores and relabelled(dialogue.scores, ours, gold.inventory.commonest)
        return replace(dialogue, relations=tuple(map(renamed, dialogue.relations)), scores=scores)

    dialogues = tuple(map(relabel, predicted.dialogues))
    count = counted(len(strange), "label")
    notes = [f"{count} that {gold.name} lacks, counted as wrong: {some(strange, 8)}."]
    corpus = replace(predicted, dialogues=dialogues, inventory=gold.inventory)
    return corpus, notes if strange else []
