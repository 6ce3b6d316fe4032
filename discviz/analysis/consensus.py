"""The gold layer that curation starts from: what all the annotators, or most, agree on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from discviz.analysis.curation.ballot import Ballot, key_of
from discviz.analysis.curation.plan import Plan
from discviz.analysis.curation.settling import started
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, act_of
from discviz.discourse.edits import segments
from discviz.discourse.layers import Layer
from discviz.discourse.transcript import Transcript
from discviz.project.incoming import Incoming, Reading, prepared


class Consensus(NamedTuple):
    """A gold layer's dialogues, and how far they are from finished."""

    corpus: Corpus
    agreed: int
    """The relations that gold holds."""
    open: int
    """The questions that are left to the curator."""
    alone: int
    """The dialogues that only one person has done, which gold takes from them."""

    def __str__(self) -> str:
        alone = f" {counted(self.alone, 'dialogue')} had one annotator." if self.alone else ""
        return (
            f"{counted(self.agreed, 'link')} agreed, {counted(self.open, 'question')} open.{alone}"
        )


def gold_layer(
    plan: Plan, layers: Mapping[str, Layer], progress: Progress = silent
) -> tuple[Incoming, Consensus]:
    """Ready to be put into the project that has these layers."""
    found = consensus(plan.people(layers), plan.majority, layers.get(plan.gold), progress)
    layer = Layer(plan.gold, replace(found.corpus, layer=plan.gold))
    return prepared(layer, (), Reading()), found


def consensus(
    layers: Sequence[Layer],
    majority: bool = False,
    gold: Layer | None = None,
    progress: Progress = silent,
) -> Consensus:
    """Over all the layers' text. What the curator has worked on in an earlier `gold` is kept.

    A layer without finished work, such as the raw chats, only gives its text.
    """
    # The corpus's own layer goes before an annotator's, whose handout had only the bare words.
    ranked = sorted(
        layers, key=lambda it: (-len(it.opened.by_transcript), bool(it.author), it.name)
    )
    earlier = [each for each in (gold.in_order if gold else ()) if not _is_blank(each, layers)]
    dialogues, open_, alone = [], 0, 0
    for dialogue in tracked([*earlier, *_further_text(earlier, ranked)], progress):
        if dialogue.settled and dialogue == _stamped(
            replace(dialogue, settled=dialogue.settled[:-1])
        ):
            ballot = _fresh(dialogue, layers, majority)
        else:
            ballot = Ballot.of(dialogue, layers, majority)
            if dialogue.reviewed and ballot.open:
                ballot = ballot.after(replace(dialogue, reviewed=False))
        dialogues.append(ballot.gold)
        open_ += len(ballot.open)
        alone += len(ballot.work) == 1
    corpora = [layer.opened for layer in ([gold, *ranked] if gold else ranked)]
    corpus = replace(
        corpora[0],
        dialogues=tuple(dialogues),
        sources={name: data for each in corpora[::-1] for name, data in each.sources.items()},
        path=None,
        problems=(),
        record={},
    )
    return Consensus(corpus, sum(len(each.relations) for each in dialogues), open_, alone)


def _is_blank(gold: Dialogue, layers: Sequence[Layer]) -> bool:
    """Whether it is bare text that another layer has too, as an update adds."""
    worked = gold.settled or gold.relations or gold.cdus or gold.features or gold.reviewed
    parts = (part for layer in layers for part in layer.covering(gold.covers))
    return not worked and any(part.edus == gold.edus for part in parts)


def _further_text(gold: Sequence[Dialogue], layers: Sequence[Layer]) -> Iterator[Dialogue]:
    """The text that gold lacks, each part from the first layer that has it, without annotation."""
    covered = {id_ for dialogue in gold for id_ in dialogue.covers}
    ids = {dialogue.id for dialogue in gold}
    for layer in layers:
        new = [each for each in layer.in_order if covered.isdisjoint(each.covers)]
        covered.update(id_ for each in new for id_ in each.covers)
        for dialogue in _joined(new, layers):
            id_ = dialogue.id if dialogue.id not in ids else f"{dialogue.id} ({layer.name})"
            ids.add(id_)
            bare = replace(dialogue.unannotated(), id=id_, pins=(), scores=None)
            yield _stamped(bare.over(dialogue.covers))


def _joined(dialogues: Sequence[Dialogue], layers: Sequence[Layer]) -> list[Dialogue]:
    """Neighbours that someone has annotated as one become one, or links across would be lost."""

    def are_one(first: Dialogue, second: Dialogue) -> bool:
        for layer in layers:
            for own in layer.covering(second.covers):
                if layer.done(own) and not set(first.covers).isdisjoint(own.covers):
                    edus = (*first.edus[-1:], *second.edus[:1])
                    seam = "".join(Transcript(tuple(edu.text for edu in edus)).squeezed)
                    if seam in "".join(Transcript.of(own).squeezed):
                        return True
        return False

    result: list[Dialogue] = []
    for dialogue in dialogues:
        result.append(dialogue)
        if result[1:2] and are_one(*result[-2:]):
            with logged(DiscvizError):
                result[-2:] = [_with_steady_ids(segments.merge_dialogues(*result[-2:]), result[-2])]
    return result


def _fresh(dialogue: Dialogue, people: Sequence[Layer], majority: bool) -> Ballot:
    ballot = started(Ballot.of(dialogue.unannotated(), people, majority))
    return ballot.after(_stamped(_with_steady_ids(ballot.gold, dialogue)))


def _with_steady_ids(dialogue: Dialogue, before: Dialogue) -> Dialogue:
    """New parts are named after their place, so that the same input gives the same gold."""
    names = (f"discviz_{number}" for number in count(int(key_of(dialogue.id), 16) * 1000))
    free = (name for name in names if name not in before.position)
    new = (part.id for part in dialogue.parts if part.id not in before.position)
    return segments.with_ids(dialogue, dict(zip(new, free, strict=False)))


def _stamped(dialogue: Dialogue) -> Dialogue:
    """With a last key among `settled` that fits only until the curator touches it."""
    edus = [(edu.id, edu.features, act_of(edu)) for edu in dialogue.edus]
    links = [(r.source, r.target, r.label, r.features) for r in dialogue.relations]
    key = key_of(edus, links, dialogue.cdus, dialogue.features, dialogue.settled)
    return replace(dialogue, settled=(*dialogue.settled, key))
