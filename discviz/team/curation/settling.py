"""Giving gold the answers that were agreed on or chosen."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from discviz.discourse.dialogue import SIGNATURE, Dialogue, Features, Relation
from discviz.discourse.edits import groups, links, segments
from discviz.discourse.edits.acts import with_act
from discviz.discourse.edits.ids import new_id
from discviz.discourse.lines import text_index
from discviz.structure.units import Units
from discviz.team.curation.ballot import KINDS, NOTHING, Answer, Ballot, Question, QuestionKind
from discviz.team.curation.credit import credited, pooled_features
from discviz.team.curation.views import Extent, cdus_by_extent, edu_starts

AnswersByEdu = Mapping[int, Answer]
"""The answer for each point of one kind, by the position of its gold EDU."""


def started(ballot: Ballot) -> Ballot:
    """Make gold say what enough people agree on, and nothing else."""
    for kind in KINDS:
        votes = ballot.votes(kind)
        ballot = _with_answers(ballot, kind, {at: ballot.agreed(votes[at]) for at in votes})
    return _with_settled(credited(ballot), map(ballot.start_key, ballot.work))


def settle(ballot: Ballot, question: Question, person: str | None, curator: str) -> Ballot:
    """Take a person's answer or, with none, keep gold's."""
    before = ballot
    if person is not None:
        ballot = _with_answers(ballot, question.kind, {question.edu: question.answers[person]})
    if ballot is not before:
        ballot = _with_new_agreement(before, ballot, KINDS[KINDS.index(question.kind) + 1 :])
    return _with_settled(credited(ballot, curator, [(question.kind, question.edu)]), question.keys)


def settle_all(ballot: Ballot, person: str | None, curator: str) -> Ballot:
    """Take all of a person's dialogue or, with none, keep all of gold's."""
    if person is not None:
        for kind in KINDS:
            answers = {at: it[person] for at, it in ballot.votes(kind).items() if person in it}
            if kind != "acts":
                # What only gold has goes, wherever the person has done the text.
                held = ballot.views[person].covered & ballot.held(kind).keys()
                answers = dict.fromkeys(held, NOTHING) | answers
            ballot = _with_answers(ballot, kind, answers)
    keys = [key for question in ballot.questions for key in question.keys]
    points = {(question.kind, question.edu) for question in ballot.questions}
    return _with_settled(credited(ballot, curator, points), keys)


def settle_vanished(before: Ballot, ballot: Ballot) -> Ballot:
    """Give gold the agreed answer wherever a question has gone, with a person or a label."""
    ballot = credited(_with_new_agreement(before, ballot, KINDS))
    return _with_settled(ballot, ()) if len(ballot.open) != len(before.open) else ballot


def _with_settled(ballot: Ballot, keys: Iterable[str]) -> Ballot:
    """Add these keys to gold's `settled`, and mark it as done if no question is then open."""
    settled = tuple(dict.fromkeys([*ballot.gold.settled, *keys]))
    ballot = ballot.after(replace(ballot.gold, settled=settled))
    done = ballot.after(replace(ballot.gold, reviewed=ballot.complete))
    done.questions = ballot.questions  # The mark changes none, and they are slow to work out.
    return done


def _with_new_agreement(before: Ballot, now: Ballot, kinds: Iterable[QuestionKind]) -> Ballot:
    """A new boundary or CDU can show agreement that gold could not state before.

    Points where the curator has decided otherwise are left alone.
    """
    for kind in kinds:
        held, edus = before.held(kind), before.gold.edus
        decided = {edus[q.edu].id for q in before.questions if q.kind == kind and not q.open}
        for at, answers in before.votes(kind).items():
            if held.get(at, NOTHING) != before.agreed(answers):
                decided.add(edus[at].id)
        votes = now.votes(kind).items()
        agreed = {at: now.agreed(it) for at, it in votes if now.gold.edus[at].id not in decided}
        now = _with_answers(now, kind, agreed)
    return now


def _with_answers(ballot: Ballot, kind: QuestionKind, answers: AnswersByEdu) -> Ballot:
    held = ballot.held(kind)
    changed = {at: new for at, new in answers.items() if new != held.get(at, NOTHING)}
    return ballot.after(_EDITS[kind](ballot, changed)) if changed else ballot


def _gained(answers: AnswersByEdu, held: Iterable[object]) -> Answer:
    """The items of these answers that gold does not hold yet."""
    return NOTHING.union(*answers.values()).difference(held)


def _with_cuts(ballot: Ballot, answers: AnswersByEdu) -> Dialogue:
    gold, starts = ballot.gold, ballot.starts
    # From the end, so that the positions still to come do not move.
    for first in sorted(answers, reverse=True):
        for at in reversed(range(first + 1, ballot.stretches[first])):
            if starts[at] not in answers[first]:
                gold = segments.merge_edus(gold, gold.edus[at - 1].id)
        for cut in sorted(answers[first].difference(starts)):
            now = edu_starts(gold)
            at = bisect_right(now, cut) - 1
            edu = gold.edus[at]
            gold = segments.split_edu(gold, edu.id, text_index(edu.text, cut - now[at]))
    # A CDU whose EDUs have become one is that EDU.
    units = Units(gold)
    for id_ in ballot.cdus.values():
        if id_ in gold.cdu_by_id and len(edus := units.edus(id_)) == 1:
            gold = groups.ungroup(gold, id_, gold.edus[edus[0]].id)
    return gold


def _with_cdus(ballot: Ballot, answers: AnswersByEdu) -> Dialogue:
    gold = ballot.gold
    for extent, id_ in ballot.cdus.items():
        if extent not in answers.get(extent[0], [extent]) and id_ in gold.cdu_by_id:
            head = Units(gold).head(id_) or extent[0]
            gold = groups.ungroup(gold, id_, gold.edus[head].id)
    for extent in sorted(_gained(answers, ballot.cdus), key=lambda each: (len(each), each)):
        gold = groups.group(gold, _members(gold, extent))
        origins = {name: it.cdus[extent] for name, it in ballot.views.items() if extent in it.cdus}
        gold = links.set_features(gold, gold.cdus[-1].id, pooled_features(origins))
    return gold


def _gold_link(
    theirs: Relation, id_: str, ends: tuple[str, str], label: str, features: Features
) -> Relation:
    """A person's link, made one of gold's. Their file's unmodelled fields are left out."""
    in_gold = replace(theirs, id=id_, source=ends[0], target=ends[1], label=label)
    return replace(in_gold, features=features, by_model=False, extra="")


def _unit(ballot: Ballot, extent: Extent) -> str:
    return ballot.cdus[extent] if len(extent) > 1 else ballot.gold.edus[extent[0]].id


def _members(gold: Dialogue, extent: Extent) -> list[str]:
    """The largest CDUs inside the extent, and the EDUs that none of those holds."""
    loose, members = set(extent), []
    for inner, id_ in sorted(cdus_by_extent(gold).items(), key=lambda item: -len(item[0])):
        if loose.issuperset(inner):
            loose.difference_update(inner)
            members.append((inner[0], id_))
    return [id_ for _, id_ in sorted([*members, *((at, gold.edus[at].id) for at in loose)])]


def _with_links(ballot: Ballot, answers: AnswersByEdu) -> Dialogue:
    gold, held = ballot.gold, ballot.gold_arcs
    leaving = {id_: a for id_, a in held.items() if a not in answers.get(a.edu, [a])}
    relabelled = {arc._replace(label=""): id_ for id_, arc in leaving.items()}
    new: dict[str, Relation] = {}
    for arc in sorted(_gained(answers, held.values()), key=lambda arc: (arc.edu, arc)):
        origins = ballot.having(arc)
        # Relabelling keeps a relation's id and the curator's note.
        id_ = relabelled.pop(arc._replace(label=""), None) or new_id()
        own = gold.relation_by_id[id_].features if id_ in leaving else ()
        own = tuple(pair for pair in own if pair[0] not in SIGNATURE)
        features = links.merged_features(own, pooled_features(origins))
        source, target = (_unit(ballot, end) if end else arc.beyond for end in arc[:2])
        new[id_] = _gold_link(
            next(iter(origins.values())), id_, (source, target), arc.label, features
        )
    gold = replace(gold, relations=tuple((gold.relation_by_id | new).values()))
    return links.delete(gold, leaving.keys() - new.keys())


def _with_links_on_links(ballot: Ballot, answers: AnswersByEdu) -> Dialogue:
    held = ballot.gold_arcs_on_arcs
    leaving = [id_ for id_, arc in held.items() if arc not in answers.get(arc.edu, [arc])]
    relations = list(links.delete(ballot.gold, leaving).relations)
    between = {(arc.source, arc.target): id_ for id_, arc in ballot.gold_arcs.items()}

    def end(units: tuple[Extent, ...], label: str) -> str:
        """The id of a unit, or of the relation between two, which gold gains if it lacks it."""
        if len(units) == 1:
            return _unit(ballot, units[0])
        if (ends := (units[0], units[1])) not in between:
            between[ends] = new_id()
            source, target = (_unit(ballot, extent) for extent in ends)
            relations.append(Relation(between[ends], source, target, label))
        return between[ends]

    for arc in sorted(_gained(answers, held.values())):
        owners = ballot.having(arc)
        name, origin = next(iter(owners.items()))
        theirs = ballot.work[name].relation_by_id
        source, target = (
            end(units, theirs[id_].label if id_ in theirs else "")
            for units, id_ in ((arc.source, origin.source), (arc.target, origin.target))
        )
        notes = pooled_features(owners)
        relations.append(_gold_link(origin, new_id(), (source, target), arc.label, notes))
    return replace(ballot.gold, relations=tuple(relations))


def _with_acts(ballot: Ballot, answers: AnswersByEdu) -> Dialogue:
    edus = list(ballot.gold.edus)
    for at, answer in answers.items():
        edus[at] = with_act(edus[at], dict(answer))
    return replace(ballot.gold, edus=tuple(edus))


_EDITS: dict[QuestionKind, Callable[[Ballot, AnswersByEdu], Dialogue]] = {
    "cuts": _with_cuts,
    "cdus": _with_cdus,
    "links": _with_links,
    "links on links": _with_links_on_links,
    "acts": _with_acts,
}
