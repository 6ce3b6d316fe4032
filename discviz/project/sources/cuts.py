"""Keeping a project's dialogues steady when a chat that is cut by a rule is read again."""

from collections import defaultdict
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Edu
from discviz.formats.cutting import CutRule, rules_in
from discviz.formats.options import DIALOGUES_BY
from discviz.project.state import State, uniquely_named


def _rules(corpus: Corpus) -> list[CutRule]:
    return rules_in(corpus.fields.get(DIALOGUES_BY, ""))


def check_may_cut(state: State, old: Corpus, new: Corpus) -> None:
    """Refuse another way to cut a chat if people's layers rest on it. Those would not follow."""
    own = {layer.name for layer in state.source_layers}
    others = [n for n, it in state.layers.items() if n not in own and not it.opened.predicted]
    if others and new.account and _rules(old) != _rules(new):
        raise DiscvizError(
            f"{new.path}: cannot be cut another way, since the layer {others[0]} rests on its "
            "dialogues. Split or join those in the window."
        )


def with_earlier_cuts(old: Corpus, new: Corpus) -> Corpus:
    """The new version of a chat that is cut by size, with the old version's dialogues kept.

    Further messages move the best places for such cuts, which must not move anyone's dialogue.
    Both corpora are on the project's lines.
    """
    sizes = [rule.amount for rule in _rules(new) if rule.kind == "size"]
    if not sizes or _rules(old) != _rules(new) or any(each.relations for each in new.dialogues):
        return new
    parts = _parts(old, new, min(sizes))
    kept = [id_ for is_old, id_ in parts if is_old]
    added = [
        replace(new.by_id[id_], edus=tuple(edus))
        for (is_old, id_), edus in parts.items()
        if not is_old
    ]
    named = iter(uniquely_named(added, kept))
    dialogues = (
        replace(old.by_id[id_], edus=tuple(edus)) if is_old else next(named)
        for (is_old, id_), edus in parts.items()
    )
    return replace(new, dialogues=tuple(dialogues))


def _parts(old: Corpus, new: Corpus, size: float) -> dict[tuple[bool, str], list[Edu]]:
    """The new version's EDUs, by the dialogue that they go to: whether it is old, and its id."""
    homes = {id_: (True, dialogue.id) for dialogue in old.dialogues for id_ in dialogue.lines}
    parts = defaultdict[tuple[bool, str], list[Edu]](list)
    for dialogue in new.dialogues:
        known = [at for at, edu in enumerate(dialogue.edus) if _line_id(edu) in homes]
        end = known[-1] + 1 if known else 0
        key = homes[_line_id(dialogue.edus[known[0]])] if known else (False, dialogue.id)
        for edu in dialogue.edus[:end]:
            key = homes.get(_line_id(edu), key)
            parts[key].append(edu)
        # What follows the last known line stays with it as long as there is room.
        if rest := dialogue.edus[end:]:
            has_room = len(parts[key]) + len(rest) <= size
            parts[key if has_room else (False, dialogue.id)] += rest
    return parts


def _line_id(edu: Edu) -> int:
    return edu.pieces[0].line.id
