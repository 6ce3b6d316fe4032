"""Which column of a DISRPT table is scored.

`orig_label` has a corpus's own labels, and is what discviz shows. The shared task's systems put
their predictions in the last column, `label`, and its script scores that against gold's `label`,
which in some corpora is coarser.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from discviz.base.words import letters
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Relation, feature
from discviz.discourse.labels import spelling_key
from discviz.formats.disrpt import DISRPT, LAST_COLUMN
from discviz.formats.reading import with_note
from discviz.formats.spelling import usual_inventory, with_inventory

_SCORED = "scored column"
"""A key of the record of predictions whose labels are those of their last column."""


def with_predicted_column(gold: Corpus, predicted: Corpus) -> Corpus:
    """The predictions under the labels of their last column, unless that only repeats gold's."""
    # A column that the gold has as well holds notes, not predictions.
    if _has_added_column(predicted) and not _has_added_column(gold):
        predicted = _changed(predicted, _with_added_label)
    if _has_two_labels(predicted):
        if _rows(predicted) <= _rows(gold):
            return predicted
    elif predicted.format != DISRPT.name or not _has_two_labels(gold):
        return predicted
    relabelled = replace(_by_last_column(predicted), record={**predicted.record, _SCORED: "last"})
    return with_note(
        relabelled, "its labels are read from its last column, as DISRPT's script does"
    )


def gold_for(gold: Corpus, predicted: Corpus) -> Corpus:
    """The gold under the set of labels that the predictions use."""
    if _SCORED in predicted.record and _has_two_labels(gold):
        return _by_last_column(gold)
    return gold


def _last_label(relation: Relation) -> str:
    return feature(relation.features, "label").strip("_") or relation.spelling or relation.label


def _with_added_label(relation: Relation) -> Relation:
    return replace(relation, features=(("label", feature(relation.features, LAST_COLUMN)),))


def _relations(corpus: Corpus) -> Iterator[Relation]:
    """A corpus's relations, if it was read from DISRPT."""
    if corpus.format == DISRPT.name:
        yield from (one for dialogue in corpus.dialogues for one in dialogue.relations)


def _has_added_column(corpus: Corpus) -> bool:
    return any(feature(one.features, LAST_COLUMN) for one in _relations(corpus))


def _rows(corpus: Corpus) -> set[tuple[str, ...]]:
    """Each relation's dialogue, ends and last label.

    EDUs are given by their letters, since their ids depend on the `.conllu` that was found.
    """
    rows = set[tuple[str, ...]]()
    for dialogue in corpus.dialogues:
        said = {edu.id: letters(edu.text) for edu in dialogue.edus}
        for one in dialogue.relations:
            ends = said.get(one.source, ""), said.get(one.target, "")
            rows.add((dialogue.id, *ends, spelling_key(_last_label(one))))
    return rows


def _has_two_labels(corpus: Corpus) -> bool:
    """Whether `label` and `orig_label` differ anywhere."""
    return any(
        spelling_key(_last_label(one)) != spelling_key(one.spelling or one.label)
        for one in _relations(corpus)
    )


def _by_last_column(corpus: Corpus) -> Corpus:
    corpus = _changed(corpus, lambda one: replace(one, label=_last_label(one), spelling=""))
    return with_inventory(corpus, usual_inventory(corpus.dialogues))


def _changed(corpus: Corpus, change: Callable[[Relation], Relation]) -> Corpus:
    dialogues = (replace(d, relations=tuple(map(change, d.relations))) for d in corpus.dialogues)
    return replace(corpus, dialogues=tuple(dialogues))
