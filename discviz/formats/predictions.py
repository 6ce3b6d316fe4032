"""Reading a file that is said to be a parser's, beside the gold corpus that it was made for."""

from collections.abc import Iterable
from dataclasses import replace
from io import StringIO
from itertools import islice
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted, first_of
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.flaws import end_id, flaws_of, unread_features
from discviz.formats import imported_scores
from discviz.formats.disk import files_at
from discviz.formats.disrpt_labels import gold_for, with_predicted_column
from discviz.formats.json_files import PREDICTION_RECORD
from discviz.formats.loading import assembled
from discviz.formats.parsers.numbering import renumbered
from discviz.formats.parsers.output import Output
from discviz.formats.parsers.pairing import dialogues_by_order, pair_outputs, with_golds_events
from discviz.formats.parsers.shapes import shape_of
from discviz.formats.reading import Fault, Reading, check_count, shown

_UNREADABLE = "of generated text could not be read"


def load_output(
    path: Path, gold: Corpus, progress: Progress = silent, part: Corpus | None = None
) -> Corpus | None:
    """A parser's output over the gold's EDUs. None if the path holds a corpus instead.

    `part` holds some of the gold's dialogues, and the file may be about just those.
    """
    with files_at(path) as files:
        shape = shape_of(files.utf8(files.root)) if files.paths == [files.root] else None
        if shape is None:
            return None
        text = StringIO(files.text(files.root), newline=None).read()
    corpus = corpus_of_outputs(path, shape.read(text), gold, shape.name, progress, part)
    return replace(corpus, path=files.root)


def corpus_of_outputs(
    path: Path,
    read: Iterable[Output],
    gold: Corpus,
    shape: str,
    progress: Progress = silent,
    part: Corpus | None = None,
) -> Corpus:
    """Each output over the EDUs of its gold dialogue. `path` is for messages and the name."""
    reading = Reading(shape, inventory=gold.inventory)
    try:
        outputs = list(islice(read, MAX_DIALOGUES + 1))
        check_count(len(outputs), "dialogues", MAX_DIALOGUES)
        if not outputs:
            raise Fault("holds no dialogues")
        if part and dialogues_by_order(len(outputs), part):
            gold = part
        pairs, notes = pair_outputs(outputs, gold)
    except Fault as error:
        raise DiscvizError(f"{path}: {error}") from error
    for output, dialogue in tracked(pairs, progress):
        with reading.part(path, f"dialogue {dialogue.id}"):
            reading.add(path, _predicted(output, dialogue))
            if isinstance(record := output.fields.get(PREDICTION_RECORD), dict):
                reading.records.append(record)
    if not reading.dialogues:
        raise DiscvizError(first_of(reading.problems or [f"{path}: holds no dialogues"]))
    if pieces := [piece for output in outputs for piece in output.unreadable]:
        count = counted(len(pieces), "piece")
        notes.append(f"{count} {_UNREADABLE}, such as {shown(pieces[0])}")
    for note in notes:
        reading.note(path, note)
    return assembled(path, reading).as_predictions()


def in_terms_of_gold(gold: Corpus, predicted: Corpus, read_as: str | None = None) -> Corpus:
    """Predictions with the gold's events, label column and numbering, ready to be scored.

    `read_as` names a `Numbering`. With `written`, a file is scored however odd it looks.
    """
    if read_as != "written":
        _require_readable(predicted)
    predicted = with_predicted_column(gold, with_golds_events(gold, predicted))
    return renumbered(gold, predicted, read_as)


def as_lane(gold: Corpus, predicted: Corpus, read_as: str | None) -> Corpus:
    """As `in_terms_of_gold`, for the window, where the gold's labels cannot change."""
    predicted = in_terms_of_gold(gold, predicted, read_as)
    if gold_for(gold, predicted) is not gold:
        raise DiscvizError(
            f"{predicted.path}: predicts DISRPT's column label, but {gold.name} is open with the "
            "other labels of orig_label. Score it with `discviz evaluate` or `discviz report`"
        )
    return predicted


def _require_readable(predicted: Corpus) -> None:
    """Refuse generated text in a notation that is not known, where a figure would mean nothing."""
    asked = [dialogue for dialogue in predicted.dialogues if len(dialogue.edus) > 1]
    lost = sum(not d.relations and bool(flaws_of([d], d).unread) for d in asked)
    if 2 * lost > len(asked):
        notes = [
            problem.message for problem in predicted.problems if _UNREADABLE in problem.message
        ]
        count = counted(len(asked), "dialogue")
        raise DiscvizError(
            f"{predicted.path}: no link can be read for {lost:,} of {count}"
            f"{''.join(f' ({note})' for note in notes)}. It seems to be in another notation than "
            "'[edu1] is QAP of [edu0]' or 'QAP(0,1)'; --read-as written scores it all the same"
        )


def _predicted(output: Output, gold: Dialogue) -> Dialogue:
    if output.fault:
        raise Fault(output.fault)
    edus = gold.edus
    relations = []
    for number, link in enumerate(output.links):
        ends = end_id(edus, link.source), end_id(edus, link.target)
        extra = output.reasons.get(link, "")
        relations.append(
            Relation(f"{gold.id}:r{number}", *ends, link.label, by_model=True, extra=extra)
        )
    unread = () if output.answered is None else set(range(len(edus))) - output.answered
    return replace(
        gold.unannotated(),
        relations=tuple(relations),
        features=unread_features(unread),
        pins=(),
        scores=imported_scores.read(output.fields, len(edus)),
        extra="",
    )
