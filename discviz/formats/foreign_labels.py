"""Bringing another parser's labels under the gold's names."""

from collections import Counter
from collections.abc import Mapping

from discviz.base.words import counted, some
from discviz.discourse.corpus import Corpus
from discviz.discourse.labels import SHIPPED_INVENTORIES, shipped_inventory, spelling_key
from discviz.formats.spelling import renamed_labels, spellings

MOST_UNKNOWN = 0.1
"""With a greater share of unknown labels, a score would mean nothing."""


def labels_of(gold: Corpus) -> dict[str, str]:
    """The gold's inventory and then any other labels that it uses, by their `spelling_key`."""
    used = sorted({one.label for dialogue in gold.dialogues for one in dialogue.relations})
    return {spelling_key(label): label for label in (*gold.inventory.names, *used)}


def with_labels_of(gold: Corpus, predicted: Corpus, names: Mapping[str, str]) -> Corpus:
    """The predictions under the gold's labels.

    `names` maps the `spelling_key` of a predicted label to the gold's name for it.
    """
    known, gold_names = labels_of(gold), {}
    for spelling in spellings(predicted.dialogues):
        label = gold.inventory[names.get(spelling_key(spelling)) or spelling].name
        gold_names[spelling] = known.get(spelling_key(label), label)
    return renamed_labels(predicted, gold_names, gold.inventory, keep_spellings=False)


def _lacking_in(gold: Corpus, predicted: Corpus) -> Counter[str]:
    """How often each label that the gold lacks is used, by a relation or a table of scores."""
    known, counts = labels_of(gold), spellings(predicted.dialogues)
    keys = {spelling: spelling_key(gold.inventory[spelling].name) for spelling in counts}
    return Counter({s: n for s, n in counts.most_common() if s and keys[s] not in known})


def unknown_labels(gold: Corpus, predicted: Corpus) -> Counter[str]:
    """How often each label is used that the user must map, since no inventory has it.

    A label of another shipped corpus needs no mapping: it is understood, and counts as wrong.
    """
    inventories = list(map(shipped_inventory, SHIPPED_INVENTORIES))
    lacking = _lacking_in(gold, predicted).items()
    return Counter({s: n for s, n in lacking if not any(s in each for each in inventories)})


def label_notes(gold: Corpus, predicted: Corpus) -> list[str]:
    if not (lacking := list(_lacking_in(gold, predicted))):
        return []
    count = counted(len(lacking), "label")
    return [f"{count} that {gold.name} lacks, counted as wrong: {some(lacking, 8)}."]
