"""What the curator sees: the annotators' lanes, and each question in words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from discviz.analysis.matching import Mark
from discviz.analysis.study import Study
from discviz.base.progress import Progress, tracked
from discviz.discourse.dialogue import NOTE, SIGNATURE, Cdu, Dialogue, Edu, Relation, feature
from discviz.discourse.lines import text_index
from discviz.layout.picture import Picture, Prediction
from discviz.project.changes import filled
from discviz.structure.naming import ranges_in_words
from discviz.team.curation.ballot import NOTHING, Answer, Arc, ArcOnArc, Ballot, Question
from discviz.team.curation.plan import Plan
from discviz.team.curation.views import Extent


class Option(NamedTuple):
    """One answer to a question."""

    people: list[str]
    text: str
    notes: list[str]
    held: bool
    """Whether it is what gold says now."""


def open_questions(study: Study, plan: Plan, progress: Progress) -> dict[str, int]:
    """How many open questions each dialogue of gold has, by its id."""
    people, dialogues = plan.people(study.layers), study.layers[plan.gold].dialogues
    return {
        dialogue.id: len(Ballot.of(dialogue, people, plan.majority).open)
        for dialogue in tracked(dialogues, progress)
    }


def edus_in_question(ballot: Ballot, question: Question) -> range:
    """The positions of the EDUs that a question is about."""
    end = ballot.stretches[question.edu] if question.kind == "cuts" else question.edu + 1
    return range(question.edu, end)


def question_title(ballot: Ballot, question: Question) -> str:
    titles = {
        "cuts": "Boundaries in",
        "cdus": "CDUs from",
        "links": "Links into",
        "links on links": "Links on links at",
        "acts": "Act of",
    }
    return f"{titles[question.kind]} {ranges_in_words(tuple(edus_in_question(ballot, question)))}"


def options_of(ballot: Ballot, question: Question, picture: Picture) -> list[Option]:
    held = ballot.held(question.kind).get(question.edu, NOTHING)
    people_with = defaultdict[Answer, list[str]](list)
    for name, answer in question.answers.items():
        people_with[answer].append(name)
    return [
        Option(
            people,
            _in_words(ballot, question, answer, picture),
            [f"{name}: {note}" for name in people for note in _notes(ballot, question, name)],
            answer == held,
        )
        for answer, people in people_with.items()
    ]


def _in_words(ballot: Ballot, question: Question, answer: Answer, picture: Picture) -> str:
    def unit(extent: Extent) -> str:
        return (
            f"[{ranges_in_words(extent)}]"
            if len(extent) > 1
            else ranges_in_words(extent) or "another dialogue"
        )

    def link(arc: Arc) -> str:
        return f"{unit(arc.source)} → {unit(arc.target)} {picture.inventory.full(arc.label)}"

    def link_on_link(arc: ArcOnArc) -> str:
        source, target = (f"({' → '.join(map(unit, end))})" for end in (arc.source, arc.target))
        return f"{source} → {target} {picture.inventory.full(arc.label)}"

    if question.kind == "links":
        return "\n".join(map(link, sorted(answer))) or "No link"
    if question.kind == "links on links":
        return "\n".join(map(link_on_link, sorted(answer))) or "No link"
    if question.kind == "acts":
        return "\n".join(f"{field}: {value}" for field, value in sorted(answer))
    if question.kind == "cdus":
        return "\n".join(f"CDU {unit(extent)}" for extent in sorted(answer)) or "No CDU"
    text = " ".join(ballot.gold.edus[row].text for row in edus_in_question(ballot, question))
    cuts = [text_index(text, cut - ballot.starts[question.edu]) for cut in sorted(answer)]
    return " ".join(f"[{text[a:b].strip()}]" for a, b in pairwise([0, *cuts, len(text)]))


def _notes(ballot: Ballot, question: Question, person: str) -> list[str]:
    """The notes and other features on the links or CDUs of a person's answer."""
    items = sorted(question.answers[person])
    things: list[Cdu | Relation | None] = []
    if question.kind in ("links", "links on links"):
        things += (ballot.having(arc)[person] for arc in items)
    elif question.kind == "cdus":
        things += map(ballot.views[person].cdus.get, items)
    features = (pair for thing in things if thing for pair in filled(thing.features))
    return [v if k == NOTE else f"{k} {v}" for k, v in features if k not in SIGNATURE]


def notes_at(ballot: Ballot, edu: int | None) -> list[str]:
    """The annotators' notes on one EDU, and then those on the whole dialogue."""
    on_edu = [(name, view.edus.get(edu)) for name, view in ballot.views.items() if edu is not None]
    noted: list[tuple[str, Edu | Dialogue | None]] = [*on_edu, *ballot.work.items()]
    return [f"{name}: {note}" for name, it in noted if it and (note := feature(it.features, NOTE))]


def with_annotators(ballot: Ballot, picture: Picture) -> Picture:
    """The picture with a lane for each person who has done the dialogue, in place of any other."""
    views = ballot.views
    links = {name: {(at, r.label) for r, at in view.relations()} for name, view in views.items()}

    def voters(rows: Iterable[int]) -> list[str]:
        return [name for name, view in views.items() if view.covered.issuperset(rows)]

    def mark(ends: tuple[int, int], label: str) -> Mark:
        """A link that everyone has is drawn as right, and any other as spurious."""
        is_shared = all((ends, label) in links[name] for name in voters(ends))
        return Mark(*ends, label if is_shared else None, label)

    lanes = []
    for number, (name, view) in enumerate(views.items(), 1):
        marks = tuple(mark(*link) for link in sorted(links[name]))
        cdus = frozenset(e for e in view.cdus if all(e in views[it].units for it in voters(e)))
        noted = sorted(at for at, edu in view.edus.items() if feature(edu.features, NOTE))
        caption = f"notes on {ranges_in_words(tuple(noted))}" if noted else "annotator"
        sdrs = view.on(picture.dialogue)
        lanes.append(Prediction(f"{number} · {name}", caption, marks, sdrs=sdrs, shared_cdus=cdus))
    return replace(picture, predictions=tuple(lanes), place=0)
