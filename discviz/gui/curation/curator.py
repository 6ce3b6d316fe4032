"""The question at hand, and the ways to settle it."""

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Picture, Ref
from discviz.project.editing import put
from discviz.structure.units import Units
from discviz.team.curation.ballot import Ballot, Question
from discviz.team.curation.display import edus_in_question, open_questions, with_annotators
from discviz.team.curation.plan import Plan
from discviz.team.curation.settling import settle, settle_all


class Curator(QObject):
    """Keeps the ballot of the dialogue on screen, while gold is edited in the Annotate layout."""

    changed = Signal()
    """The ballot, the question or the counts changed."""
    switched = Signal()
    """`plan` is another one, or None."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._space = workspace
        self.plan: Plan | None = None
        self._ballot: Ballot | None = None
        self._basis: object = None
        """The plan, people and dialogue that the ballot was made for."""
        self._key = ""
        """The key of the question that was chosen, among several at one EDU."""
        self._seen: tuple[str, set[str]] = "", set()
        """The dialogue on screen, and the keys that were settled in it."""
        self._counting = Job()
        self._count_soon = QTimer(self, singleShot=True, interval=0)
        self._count_soon.timeout.connect(self._count)
        for signal in (workspace.listed, workspace.view_changed):
            signal.connect(self._follow_plan)
        workspace.listed.connect(self._count_soon.start)
        workspace.edited.connect(self._follow_edit)
        workspace.selected.connect(self.changed)

    @property
    def counting(self) -> bool:
        return self._counting.running or self._count_soon.isActive()

    @property
    def ballot(self) -> Ballot | None:
        dialogue = self._space.dialogue
        return self._ballot_on(dialogue) if self.plan and dialogue else None

    @property
    def row(self) -> int | None:
        """The position of the EDU that the selection leads into."""
        dialogue, selection = self._space.dialogue, self._space.selection
        return _row(dialogue, selection[0]) if dialogue and selection else None

    @property
    def question(self) -> Question | None:
        """The question at the selection or, with nothing selected, the first that is open."""
        if not (ballot := self.ballot):
            return None
        if not self._space.selection:
            return next(iter(ballot.open), None)
        row = self.row
        here = [each for each in ballot.questions if row in edus_in_question(ballot, each)]
        return min(here, key=lambda it: (it.key != self._key, not it.open), default=None)

    # Settling

    @property
    def _who(self) -> str:
        assert self._space.document
        return self._space.document.project.who

    def take(self, person: str | None) -> None:
        """Settle the question with a person's answer or, with none, with gold's own."""
        ballot, question = self.ballot, self.question
        if not (ballot and question):
            self._space.said.emit("There is no question here. Q goes to the next.")
        elif person is not None and person not in question.answers:
            self._space.said.emit(f"{person} has no answer to this question.")
        else:
            self._store(settle(ballot, question, person, self._who), person)

    def take_all(self, person: str | None) -> None:
        if ballot := self.ballot:
            self._store(settle_all(ballot, person, self._who), person)

    def _store(self, ballot: Ballot, person: str | None) -> None:
        space = self._space
        assert space.document
        assert space.dialogue
        before, self._ballot = space.dialogue, ballot
        title = "keep gold" if person is None else f"take {person}'s answer"
        project = space.document.project
        edit = put(project.state, project.edited, title, [ballot.gold])
        space.document.commit(edit._replace(signed=True))
        if ballot.open:
            self.show(ballot.open[0])
        else:
            self.step(1)
            left = sum((space.questions or {}).values())
            space.said.emit(f"{before.id} is settled. {counted(left, 'question')} left.")

    # Moving

    def show(self, question: Question) -> None:
        if ballot := self.ballot:
            self._key, edus = question.key, ballot.gold.edus
            refs = (Ref("edu", edus[row].id) for row in edus_in_question(ballot, question))
            self._space.go(ballot.gold.id, *refs)
            self.changed.emit()

    def step(self, by: int) -> None:
        """Go to the next open question or the one before, in another dialogue if need be."""
        space, ballot, question = self._space, self.ballot, self.question
        if not (ballot and space.document):
            return
        questions = list(ballot.questions)[::by]
        after = questions.index(question) + 1 if question and space.selection else 0
        if found := next((each for each in questions[after:] if each.open), None):
            self.show(found)
            return
        dialogues, counts = space.document.dialogues, space.questions or {}
        here = space.document.row(ballot.gold.id) or 0
        for distance in range(1, len(dialogues) + 1):
            dialogue = dialogues[(here + by * distance) % len(dialogues)]
            wanted = space.shown is None or dialogue.id in space.shown
            if wanted and counts.get(dialogue.id, 1) and (open_ := self._ballot_on(dialogue).open):
                space.go(dialogue.id)
                self.show(open_[::by][0])
                return
        space.said.emit("Every question is settled.")

    # Following the workspace

    def _follow_plan(self) -> None:
        space, document = self._space, self._space.document
        plan = None
        if document and space.layout == "annotate" and not space.blind:
            stored = Plan.of(document.project.state)
            plan = stored if stored and stored.gold == document.project.edited else None
        if plan != self.plan:
            self.plan = plan
            self._counting.cancel()
            self._count_soon.start()
            space.presenter.rewrite("curation", self._with_lanes if plan else None)
            space.set_curating(bool(plan))
            self._follow_edit()
            self.switched.emit()

    def _with_lanes(self, picture: Picture) -> Picture:
        return with_annotators(self._ballot_on(picture.dialogue), picture)

    def _ballot_on(self, dialogue: Dialogue) -> Ballot:
        assert self.plan
        people = self.plan.people(self._space.layers)
        basis = self.plan, people, dialogue.id, dialogue.covers
        if self._ballot and basis == self._basis:
            self._ballot = self._ballot.after(dialogue)
        else:
            self._basis, self._ballot = basis, Ballot.of(dialogue, people, self.plan.majority)
        return self._ballot

    def _follow_edit(self) -> None:
        if (ballot := self.ballot) and (counts := self._space.questions) is not None:
            (id_, settled), gold = self._seen, ballot.gold
            self._seen = gold.id, set(gold.settled)
            counts[gold.id] = len(ballot.open)
            self._space.counted.emit()
            # After an undo, the question that is open again is the one to look at.
            if id_ == gold.id and (again := [q for q in ballot.open if settled.issuperset(q.keys)]):
                self.show(again[0])
        self.changed.emit()

    def _count(self) -> None:
        self._counting.cancel()
        if self.plan and self._space.questions is not None:
            self._space.questions.clear()
            self._follow_edit()
            self._counting = Job(self._arrive)
            self._space.jobs.on_study(self._counting, open_questions, self.plan)

    def _arrive(self, counts: dict[str, int]) -> None:
        if (known := self._space.questions) is not None:
            # Dialogues that were seen in the meantime may have been edited.
            known.update(counts | known)
            self._space.counted.emit()
            self.changed.emit()


def _row(dialogue: Dialogue, ref: Ref) -> int | None:
    if ref.link:
        return ref.link.target
    relation = dialogue.relation_by_id.get(ref.id) if ref.kind == "relation" else None
    return next(iter(Units(dialogue).edus(relation.target if relation else ref.id)), None)
