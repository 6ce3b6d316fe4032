"""The gold layer that curation starts from: what all the annotators, or most, agree on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, act_of
from discviz.discourse.edits import segments
from discviz.discourse.layers import Layer
from discviz.discourse.overlap import overlaps, uncovered
from discviz.discourse.propagation import reworded, with_new_edus
from discviz.discourse.text import Text
from discviz.project.state import State, uniquely_named
from discviz.team.curation.ballot import KINDS, Ballot, short_hash
from discviz.team.curation.credit import credited
from discviz.team.curation.plan import Plan
from discviz.team.curation.settling import settle_vanished, started


class Consensus(NamedTuple):
    """A project with its gold brought up to date, and how far that is from finished."""

    state: State
    agreed: int
    """The relations that gold holds."""
    open: int
    """The questions that are left to the curator."""
    alone: int
    """The dialogues that only one person has done, which gold takes from them."""

    @property
    def plan(self) -> Plan:
        plan = Plan.of(self.state)
        assert plan
        return plan

    def __str__(self) -> str:
        alone = f" {counted(self.alone, 'dialogue')} had one annotator." if self.alone else ""
        return (
            f"{counted(self.agreed, 'link')} agreed, {counted(self.open, 'question')} open.{alone}"
        )


def consensus(
    state: State, plan: Plan, before: State | None = None, progress: Progress = silent
) -> Consensus:
    """Make gold, or bring it up to date, over the text of all layers. The curator's work is kept.

    `before` is the state before some work was gathered, which shows whose answers are new.
    """
    layers, gold = plan.people(state.layers), state.layers.get(plan.gold)
    formerly = plan.people(before.layers) if before else layers
    # The corpus's own layer goes before an annotator's, whose hand-out had only the bare words.
    ranked = sorted(
        layers, key=lambda it: (it.origin.assigned, -len(it.opened.by_transcript), it.name)
    )
    earlier = [each for each in gold.dialogues if not _is_blank(each, layers)] if gold else []
    dialogues, open_, alone = [], 0, 0
    for dialogue in tracked(_with_further_text(earlier, ranked, state.text), progress):
        new, ballot = _renewed(dialogue, layers, formerly, plan.majority)
        dialogues.append(state.text.with_first_words(new))
        open_ += len(ballot.open)
        alone += len(ballot.work) == 1
    corpora = [layer.opened for layer in ([gold, *ranked] if gold else ranked)]
    corpus = replace(
        corpora[0],
        dialogues=tuple(dialogues),
        sources={name: data for each in corpora[::-1] for name, data in each.sources.items()},
        path=None,
        layer=plan.gold,
        problems=(),
        record={},
    )
    if not gold:
        state = state.with_layer(Layer(plan.gold, corpus))
    elif gold.dialogues != corpus.dialogues:
        state = state.with_layer(Layer(plan.gold, corpus, gold.author, gold.origin))
    agreed = sum(len(each.relations) for each in dialogues)
    return Consensus(plan.stored_in(state), agreed, open_, alone)


def with_gold_updated(before: State, state: State, within: Dialogue | None = None) -> State:
    """Bring gold up to date after a change of labels, or of whose work counts in one dialogue."""
    if not (plan := Plan.of(state)):
        return state
    layers, formerly = plan.people(state.layers), plan.people(before.layers)
    gold, changed = state.layers[plan.gold], []
    dialogues = gold.parts_of(within) if within else [d for d in gold.dialogues if not d.reviewed]
    for old in dialogues:
        earlier = Ballot.of(before.layers[plan.gold][old.id], formerly, plan.majority)
        ballot = Ballot.of(old, layers, plan.majority)
        if _is_untouched(old) or ballot.work.keys() - earlier.work.keys():
            new = _renewed(old, layers, formerly, plan.majority)[0]
        else:
            new = settle_vanished(earlier, ballot).gold
        if new != old:
            changed.append(state.text.with_first_words(new))
    return state.replacing(plan.gold, changed, changed) if changed else state


def _renewed(
    gold: Dialogue, layers: Sequence[Layer], formerly: Sequence[Layer], majority: bool
) -> tuple[Dialogue, Ballot]:
    """Start a gold dialogue again or, if the curator has touched it, reopen what has changed."""
    if _is_untouched(gold):
        ballot = started(Ballot.of(gold.unannotated(), layers, majority))
        return _stamped(_with_steady_ids(ballot.gold, gold)), ballot
    ballot = credited(_with_changes_unsettled(Ballot.of(gold, layers, majority), formerly))
    return ballot.gold, ballot


def _is_blank(gold: Dialogue, layers: Sequence[Layer]) -> bool:
    """Whether a gold dialogue is bare text that another layer has too, as an update adds."""
    worked = gold.settled or gold.relations or gold.cdus or gold.features or gold.reviewed
    parts = (part for layer in layers for part in layer.covering(gold.covers))
    return not worked and any(part.edus == gold.edus for part in parts)


def _is_untouched(gold: Dialogue) -> bool:
    """Whether starting a gold dialogue again would lose none of the curator's work but its cuts."""
    if not (gold.relations or gold.cdus or gold.reviewed):
        return True
    return gold == _stamped(replace(gold, settled=gold.settled[:-1]))


def _with_changes_unsettled(ballot: Ballot, formerly: Sequence[Layer]) -> Ballot:
    """The curator has not seen an answer that its annotator has changed or finished anew."""
    old, unseen = Ballot.of(ballot.gold, formerly, ballot.majority), set[str]()
    for name in (name for name, own in ballot.work.items() if own != old.work.get(name)):
        for kind in KINDS:
            earlier = old.votes(kind)
            for at, answers in ballot.votes(kind).items():
                if answers.get(name) != earlier.get(at, {}).get(name):
                    unseen |= {ballot.start_key(name), short_hash(ballot.key(kind, at), name)}
    settled = tuple(key for key in ballot.gold.settled if key not in unseen)
    ballot = ballot.after(replace(ballot.gold, settled=settled)) if unseen else ballot
    if ballot.gold.reviewed and ballot.open:
        ballot = ballot.after(replace(ballot.gold, reviewed=False))
    return ballot


def _with_further_text(
    gold: Sequence[Dialogue], layers: Sequence[Layer], text: Text
) -> list[Dialogue]:
    """Gold's dialogues with the text that they lack, cut as in the first layer that has it."""
    dialogues = {each.id: each for each in gold}
    by_transcript = defaultdict[str, list[str]](list)
    seen = set[int]()

    def add(new: Iterable[Dialogue]) -> None:
        for dialogue in new:
            dialogues[dialogue.id] = dialogue
            seen.add(id(dialogue.edus))
            for transcript in dialogue.covers:
                by_transcript[transcript].append(dialogue.id)

    add(gold)
    for layer in layers:
        whole = []
        unseen = [each for each in layer.dialogues if id(each.edus) not in seen]
        for own in reworded(unseen, text.now).dialogues:
            ids = dict.fromkeys(id_ for name in own.covers for id_ in by_transcript[name])
            near = [dialogues[id_] for id_ in ids]
            lacking = uncovered(own.edus, near) if near else own.edus
            if len(lacking) == len(own.edus):
                whole.append(own.blank())
            elif lacking and layer.origin.assigned:
                add(with_new_edus(near, own, lacking))
        add(uniquely_named(_joined(whole, layers), dialogues))
    return sorted(dialogues.values(), key=lambda it: text.place(it.edus[0]) if it.edus else (0, ()))


def _joined(dialogues: Sequence[Dialogue], layers: Sequence[Layer]) -> list[Dialogue]:
    """Neighbours that someone has annotated as one become one, or links across would be lost."""

    def are_one(first: Dialogue, second: Dialogue) -> bool:
        seam = (*first.edus[-1:], *second.edus[:1])
        return any(
            len({found.ours for found in overlaps(seam, own.edus)}) == 2
            for layer in layers
            for own in layer.parts_of(second)
            if own.done and own.edus is not second.edus
        )

    result: list[Dialogue] = []
    for dialogue in dialogues:
        result.append(dialogue)
        if len(result) > 1 and are_one(*result[-2:]):
            with logged(DiscvizError):
                result[-2:] = [_with_steady_ids(segments.merge_dialogues(*result[-2:]), result[-2])]
    return result


def _with_steady_ids(dialogue: Dialogue, before: Dialogue) -> Dialogue:
    """Name the new parts after their place, so that the same input gives the same gold."""
    names = (f"discviz_{number}" for number in count(int(short_hash(dialogue.id), 16) * 1000))
    free = (name for name in names if name not in before.position)
    new = (part.id for part in dialogue.parts if part.id not in before.position)
    return segments.with_ids(dialogue, dict(zip(new, free, strict=False)))


def _stamped(dialogue: Dialogue) -> Dialogue:
    """Add to `settled` a last key that is a hash of the annotation, and so shows later edits."""
    edus = [(edu.id, edu.features, act_of(edu)) for edu in dialogue.edus]
    links = [(r.source, r.target, r.label, r.features) for r in dialogue.relations]
    key = short_hash(edus, links, dialogue.cdus, dialogue.features, dialogue.settled)
    return replace(dialogue, settled=(*dialogue.settled, key))
