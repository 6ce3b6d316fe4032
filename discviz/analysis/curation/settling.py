"""Giving gold the answers that were agreed on or chosen."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import accumulate

from discviz.analysis.curation.ballot import KINDS, Answer, Arc, Ballot, Kind, Question
from discviz.analysis.curation.views import Extent, extents, starts_of
from discviz.discourse.carrying import carry
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.edits import groups, links, segments, words
from discviz.discourse.edits.acts import with_act
from discviz.discourse.edits.ids import new_id
from discviz.discourse.transcript import Transcript
from discviz.structure.units import Units

Answers = Mapping[int, Answer]
"""By the position of a gold EDU."""


def started(ballot: Ballot) -> Ballot:
    """Gold says what enough people agree on, and nothing else."""
    # The transcript is the lead's, so no number of annotators changes its words unasked.
    for kind in (kind for kind in KINDS if kind != "words"):
        votes = ballot.votes(kind)
        ballot = _given(ballot, kind, {at: ballot.agreed(votes[at]) for at in votes})
    return _marked(ballot, map(ballot.start_key, ballot.work))


def settle(ballot: Ballot, question: Question, person: str | None) -> Ballot:
    """Take a person's answer or, with none, keep gold's."""
    before = ballot
    if person is not None:
        ballot = _given(ballot, question.kind, {question.edu: question.answers[person]})
    if ballot is not before:
        for kind in KINDS[KINDS.index(question.kind) + 1 :]:
            if kind != "words":
                ballot = _given(ballot, kind, _newly_agreed(before, ballot, kind))
    return _marked(ballot, question.keys)


def settle_all(ballot: Ballot, person: str | None) -> Ballot:
    """Take all of a person's dialogue or, with none, keep all of gold's."""
    for kind in KINDS if person is not None else ():
        view, votes = ballot.views[person or ""], ballot.votes(kind)
        answers = {at: it[person] for at, it in votes.items() if person in it}
        if kind in ("cuts", "cdus", "links"):
            answers = dict.fromkeys(view.covered & ballot.held(kind).keys(), frozenset()) | answers
        ballot = _given(ballot, kind, answers)
    return _marked(ballot, [key for question in ballot.questions for key in question.keys])


def _marked(ballot: Ballot, keys: Iterable[str]) -> Ballot:
    """A dialogue with no open question is done."""
    settled = tuple(dict.fromkeys([*ballot.gold.settled, *keys]))
    ballot = ballot.after(replace(ballot.gold, settled=settled))
    done = ballot.after(replace(ballot.gold, reviewed=bool(ballot.work) and not ballot.open))
    done.questions = ballot.questions
    return done


def _newly_agreed(before: Ballot, now: Ballot, kind: Kind) -> Answers:
    """A new boundary or CDU can show agreement that gold could not state before.

    Points where the curator has decided otherwise are left alone.
    """
    held, edus = before.held(kind), before.gold.edus
    decided = {edus[q.edu].id for q in before.questions if q.kind == kind and not q.open}
    decided.update(
        edus[at].id
        for at, answers in before.votes(kind).items()
        if held.get(at, frozenset()) != before.agreed(answers)
    )
    votes = now.votes(kind).items()
    return {at: now.agreed(it) for at, it in votes if now.gold.edus[at].id not in decided}


def _given(ballot: Ballot, kind: Kind, answers: Answers) -> Ballot:
    held = ballot.held(kind)
    changed = {at: new for at, new in answers.items() if new != held.get(at, frozenset())}
    return ballot.after(_GIVERS[kind](ballot, changed)) if changed else ballot


def _with_cuts(ballot: Ballot, answers: Answers) -> Dialogue:
    gold, starts = ballot.gold, ballot.starts
    # From the end, so that the positions still to come do not move.
    for first in sorted(answers, reverse=True):
        for at in reversed(range(first + 1, ballot.stretches[first])):
            if starts[at] not in answers[first]:
                gold = segments.merge_edus(gold, gold.edus[at - 1].id)
        for cut in sorted(answers[first].difference(starts)):
            now = starts_of(Transcript.of(gold))
            at = bisect_right(now, cut) - 1
            edu = gold.edus[at]
            gold = segments.split_edu(gold, edu.id, text_index(edu.text, cut - now[at]))
    units = Units(gold)
    for id_ in ballot.cdus.values():
        if id_ in gold.cdu_by_id and len(edus := units.edus(id_)) == 1:
            gold = groups.ungroup(gold, id_, gold.edus[edus[0]].id)
    return gold


def _with_words(ballot: Ballot, answers: Answers) -> Dialogue:
    gold = retyped = ballot.gold
    for at, (text,) in answers.items():
        retyped = words.retyped(retyped, gold.edus[at].id, text)
    return carry([gold], [gold], [retyped], "cuts", same_ids=True).dialogues[0]


def text_index(text: str, offset: int) -> int:
    """The character that lies so far into a text when blanks are not counted."""
    sizes = accumulate(0 if letter.isspace() else len(letter.casefold()) for letter in text)
    return bisect_right(list(sizes), offset)


def _with_cdus(ballot: Ballot, answers: Answers) -> Dialogue:
    gold = ballot.gold
    for extent, id_ in ballot.cdus.items():
        if extent not in answers.get(extent[0], [extent]) and id_ in gold.cdu_by_id:
            head = Units(gold).head(id_) or extent[0]
            gold = groups.ungroup(gold, id_, gold.edus[head].id)
    wanted = {extent for answer in answers.values() for extent in answer}
    for extent in sorted(wanted - ballot.cdus.keys(), key=lambda each: (len(each), each)):
        gold = groups.group(gold, _members(gold, extent))
        origin = next(view.cdus[extent] for view in ballot.views.values() if extent in view.cdus)
        gold = links.set_features(gold, gold.cdus[-1].id, origin.features)
    return gold


def _members(gold: Dialogue, extent: Extent) -> list[str]:
    """The largest CDUs inside the extent, and the EDUs that none of those holds."""
    loose, members = set(extent), []
    for inner, id_ in sorted(extents(gold).items(), key=lambda item: -len(item[0])):
        if loose.issuperset(inner):
            loose.difference_update(inner)
            members.append((inner[0], id_))
    return [id_ for _, id_ in sorted([*members, *((at, gold.edus[at].id) for at in loose)])]


def _with_links(ballot: Ballot, answers: Answers) -> Dialogue:
    gold, held = ballot.gold, ballot.gold_arcs
    leaving = {id_: a for id_, a in held.items() if a not in answers.get(a.edu, [a])}
    relabelled = {arc._replace(label=""): id_ for id_, arc in leaving.items()}
    new: dict[str, Relation] = {}

    def unit(extent: Extent, beyond: str) -> str:
        if not extent:
            return beyond
        return ballot.cdus[extent] if extent[1:] else gold.edus[extent[0]].id

    wanted: set[Arc] = {arc for answer in answers.values() for arc in answer}
    for arc in sorted(wanted.difference(held.values()), key=lambda arc: (arc.edu, arc)):
        origin = next(own[arc] for own in ballot.arcs.values() if arc in own)
        # Relabelling keeps a relation's id and the curator's note.
        id_ = relabelled.pop(arc._replace(label=""), None) or new_id()
        features = gold.relation_by_id.get(id_, origin).features
        ends = unit(arc.source, arc.beyond), unit(arc.target, arc.beyond)
        new[id_] = Relation(id_, *ends, arc.label, origin.spelling, features)
    gold = replace(gold, relations=tuple((gold.relation_by_id | new).values()))
    return links.delete(gold, leaving.keys() - new.keys())


def _with_acts(ballot: Ballot, answers: Answers) -> Dialogue:
    edus = list(ballot.gold.edus)
    for at, answer in answers.items():
        edus[at] = with_act(edus[at], dict(answer))
    return replace(ballot.gold, edus=tuple(edus))


_GIVERS: dict[Kind, Callable[[Ballot, Answers], Dialogue]] = {
    "cuts": _with_cuts,
    "words": _with_words,
    "cdus": _with_cdus,
    "links": _with_links,
    "acts": _with_acts,
}
