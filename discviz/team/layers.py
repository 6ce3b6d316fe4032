"""Giving a person's layer its dialogues, when they are handed out or gathered."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from discviz.base.collections import grouped
from discviz.base.words import some
from discviz.discourse.conflicts import Conflict, proposals
from discviz.discourse.dialogue import Dialogue, identical, lines_in
from discviz.discourse.layers import Layer
from discviz.discourse.line_versions import merged_line
from discviz.discourse.lines import Line
from discviz.discourse.merging import merged
from discviz.discourse.messages import sent_back_unseen
from discviz.discourse.overlap import uncovered
from discviz.discourse.propagation import line_changes, reworded
from discviz.discourse.text import Text
from discviz.project.state import State, uniquely_named

Proposed = dict[int, tuple[Line, Line]]
"""By a line's id: its words as they are, and as an annotator wants them."""


def with_opened(layer: Layer, dialogues: Sequence[Dialogue]) -> Layer:
    """The layer with these dialogues, as its opened state: Revert returns to the last gathering."""
    if len(dialogues) == len(layer.dialogues) and all(map(identical, dialogues, layer.dialogues)):
        return layer
    opened = replace(layer.opened, dialogues=tuple(dialogues))
    return replace(layer, opened=opened, corrections=(), order=None)


def _in_text_order(dialogues: Sequence[Dialogue], text: Text) -> list[Dialogue]:
    ordered = sorted(
        (each for each in dialogues if each.edus), key=lambda it: text.place(it.edus[0])
    )
    return [text.with_first_words(each) for each in uniquely_named(ordered)]


def with_offered(layer: Layer, handed: Sequence[Dialogue], text: Text) -> Layer:
    """The layer with the dialogues that its person is handed.

    Text that the person has not worked on yet is cut as the handed dialogues are.
    """
    lines = lines_in(layer.dialogues)
    dialogues = reworded(handed, lambda line: lines.get(line.id) or text.now(line)).dialogues
    worked, blank = list[Dialogue](), list[Dialogue]()
    for each in layer.dialogues:
        (worked if _has_work(each) else blank).append(each)
    if layer.dialogues:
        # With no base, a merge keeps all that either side has, and the first one's cuts.
        dialogues = merged([], worked, merged([], dialogues, blank, text).dialogues, text).dialogues
    return with_opened(layer, _in_text_order(dialogues, text))


def _has_work(dialogue: Dialogue) -> bool:
    return bool(dialogue.annotation or dialogue.done or dialogue.messages)


def with_changes(
    state: State,
    layer: Layer,
    base: Sequence[Dialogue],
    theirs: Sequence[Dialogue],
    words_before: Sequence[Dialogue] = (),
) -> tuple[Layer, State, list[str]]:
    """Apply to the layer what a returned file has changed between `base` and `theirs`.

    Also gives the state with the conflicts and proposals that arise, and notes for the lead. The
    file's corrections are its differences from `words_before`, or by default from `base`.
    """
    present, old = {each.id: each for each in layer.dialogues}, {each.id: each for each in base}
    rest, applied, notes = [], set[str](), []
    for dialogue in theirs:
        was, own = old.get(dialogue.id), present.get(dialogue.id)
        if was and identical(was, dialogue):
            applied.add(dialogue.id)
        elif was and own and own.edus is was.edus is dialogue.edus and identical(own, was):
            # As nearly always: only the file has changed it, and has left its words and cuts.
            present[dialogue.id] = dialogue
            applied.add(dialogue.id)
        else:
            rest.append(dialogue)
    base, dialogues = [each for each in base if each.id not in applied], list(present.values())
    if base or rest:
        lines = lines_in((*base, *rest)).keys()
        before = [each for each in words_before or base if not lines.isdisjoint(each.lines)]
        version, proposed = _merged_words(state.text, dialogues, base, rest, before)
        # A merge needs all three sides on the same versions of their lines.
        (ours, lost), (rest, lost_too) = (reworded(it, version, base) for it in (dialogues, rest))
        base = reworded(base, version).dialogues
        dialogues, clashes = merged(base, ours, rest, state.text, partial(_stands_alone, state))
        dialogues = _in_text_order(dialogues, state.text)
        notes = _why_not_done(layer.name, base, rest, dialogues)
        conflicts = [*lost, *lost_too, *clashes]
        state = _with_conflicts(state, with_opened(layer, dialogues), conflicts, proposed)
    # A layer of the lead's own files keeps them as its opened state.
    if layer.opened.path and not layer.origin.identity:
        return layer.with_dialogues(dialogues), state, notes
    return with_opened(layer, dialogues), state, notes


def _merged_words(
    text: Text,
    ours: Sequence[Dialogue],
    base: Sequence[Dialogue],
    theirs: Sequence[Dialogue],
    words_before: Sequence[Dialogue],
) -> tuple[Callable[[Line], Line], Proposed]:
    """The layer's version of any line, with the file's corrections; and those as proposals."""
    own_wording = {} if base else lines_in(theirs)
    lines = {id_: text.corrected_version(line) for id_, line in own_wording.items()}
    lines |= lines_in(ours)
    proposed: Proposed = {}
    for was, now in grouped([words_before, theirs], lambda dialogue: dialogue.covers):
        for id_, (old, new) in line_changes(was, now).items():
            own = lines.get(id_) or text.now(old)
            lines[id_], clashed = merged_line(old, own, new)
            # Where both have changed the same words, the lead's stay and the file's are proposed.
            wanted = merged_line(old, new, own)[0] if clashed else lines[id_]
            if not own.deleted and wanted.said != own.said:
                proposed[id_] = own, wanted
    return (lambda line: lines.get(line.id) or text.now(line)), proposed


def _stands_alone(state: State, dialogue: Dialogue) -> bool:
    """Whether one of the lead's own layers has this text in dialogues that hold nothing else."""
    layers = (layer for layer in state.layers.values() if not layer.origin.assigned)
    return any(
        parts and not any(uncovered(part.edus, [dialogue]) for part in parts)
        for parts in (layer.parts_of(dialogue) for layer in layers)
    )


def _with_conflicts(
    state: State, layer: Layer, conflicts: Sequence[Conflict], proposed: Proposed
) -> State:
    """A new proposal for a line takes the place of an earlier one that is still open."""
    kept: list[Conflict] = []
    for conflict in state.conflicts:
        lines = (
            conflict.lines if (conflict.kind, conflict.layer) == ("proposal", layer.name) else ()
        )
        if renewed := {
            old.id: (old, proposed[old.id][1]) for old, _ in lines if old.id in proposed
        }:
            proposed = proposed | renewed
            kept += proposals(layer, [(old, new) for old, new in lines if old.id not in renewed])
        else:
            kept.append(conflict)
    wanted = [(old, new) for old, new in proposed.values() if new.said != state.text.now(old).said]
    added = [*(it._replace(layer=layer.name) for it in conflicts), *proposals(layer, wanted)]
    return replace(state, conflicts=tuple(kept)).with_conflicts(added)


def _why_not_done(
    name: str, base: Sequence[Dialogue], theirs: Sequence[Dialogue], result: Sequence[Dialogue]
) -> list[str]:
    """Notes on the dialogues that a person has newly finished, but that still do not count."""
    was_done = {each.id for each in base if each.done}
    unfinished = {line: each for each in result if not each.done for line in each.lines}
    reasons = defaultdict[str, list[str]](list)
    for dialogue in (each for each in theirs if each.done and each.id not in was_done):
        if unfinished.keys() >= dialogue.lines.keys():
            own = unfinished[next(iter(dialogue.lines))]
            reason = "but not the lines that have come since. Hand it out again"
            if own.withdrawn:
                reason = "which you have withdrawn. The work is kept, and does not count"
            elif sent_back_unseen(own.messages, dialogue.messages):
                reason = "but without having seen your note. It stays sent back"
            reasons[reason].append(dialogue.id)
    return [f"{name} has finished {some(ids)}, {reason}." for reason, ids in reasons.items()]
