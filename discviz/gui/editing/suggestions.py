"""The likeliest parents of the unit under the cursor, and the likeliest labels of a link."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from discviz.discourse.dialogue import feature
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.formats.replies import REPLY_TO, reply_links
from discviz.gui.editing.cursor import Cursor
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.workbench.outline import Outline

LIKELIEST = 5
"""How many parents are offered with scores."""
NEAREST = 9
"""How many are offered without, which is one for each digit."""


class Parent(NamedTuple):
    """A unit that is offered as a parent."""

    unit: str
    probability: float | None = None
    label: str | None = None
    """The probability and the label are None without scores, as in blind mode."""
    recorded: bool = False
    """The chat's own export says that the unit replies to it."""


def recorded_parents(outline: Outline, target: str) -> list[str]:
    """The EDUs that the source says the unit replies to."""
    row, edus = outline.units.head(target), outline.dialogue.edus
    if row is None or not feature(edus[row].context, REPLY_TO):
        return []
    own, links = outline.units.edus(target), reply_links(outline.dialogue)
    sources = [link.source for link in links if link.target == row and link.source not in own]
    return [edus[source].id for source in sources[:NEAREST]]


def ranked_parents(
    outline: Outline, target: str, scores: ScoreTable | None
) -> Iterator[tuple[str, float | None]]:
    """Every unit that could be the parent: the likeliest first, and then the nearest."""
    units, edus = outline.units, outline.dialogue.edus
    row = units.head(target)
    if row is None:
        return
    headed: dict[int | None, list[str]] = {}
    for id_ in outline.order:
        if id_ in outline.dialogue.cdu_by_id and not outline.overlap(id_, target):
            headed.setdefault(units.head(id_), []).append(id_)
    scored: dict[int, float | None] = dict(scores.ranked_parents(row)) if scores else {}
    for other in (*reversed(range(row)), *range(row + 1, len(edus))):
        scored.setdefault(other, None)
    own = set(units.edus(target))
    for other, probability in scored.items():
        if other not in own:
            # A link from a CDU is scored as one from its head, and is the likelier of the two.
            for id_ in (*headed.get(other, ()), edus[other].id):
                yield id_, probability


def ranked_labels(
    outline: Outline, source: str, target: str, scores: ScoreTable | None, inventory: Inventory
) -> dict[str, float | None]:
    """All the inventory's labels: the likeliest first, and then the commonest."""
    first, second = outline.units.head(source), outline.units.head(target)
    ranked: dict[str, float | None] = {}
    if scores and first is not None and second is not None:
        for label, probability in scores.ranked_labels(first, second):
            if label in inventory:
                ranked.setdefault(inventory[label].name, probability)
    return ranked | {name: None for name in inventory.names if name not in ranked}


class Suggestions(QObject):
    """The parents on offer, always from the head distribution's scores. GUI thread only."""

    changed = Signal()

    def __init__(self, workspace: Workspace, cursor: Cursor) -> None:
        super().__init__(workspace)
        self._space, self._cursor = workspace, cursor
        self._subject: object = None
        """The scorer and the EDUs that `scores` are for."""
        self._asked, self._scoring = False, Job()
        self.scores: ScoreTable | None = None
        """None in blind mode, and until the scores arrive."""
        self.parents: list[Parent] = []
        for signal in (cursor.changed, workspace.presenter.predicted, workspace.view_changed):
            signal.connect(self._refresh)

    @property
    def waiting(self) -> bool:
        return self._scoring.running

    def labels(self, source: str, target: str) -> dict[str, float | None]:
        outline = self._cursor.outline
        return ranked_labels(outline, source, target, self.scores, self._space.inventory)

    def _refresh(self) -> None:
        self._fetch()
        outline, unit = self._cursor.outline, self._cursor.unit
        self.parents = []
        # A curator's digits choose among annotators.
        if self._space.questions is None and unit and len(self._cursor.units()) < 2:
            recorded = recorded_parents(outline, unit)
            others = () if self.waiting else self._likeliest(outline, unit)
            most = max(len(recorded), LIKELIEST if self.scores else NEAREST)
            self.parents = [Parent(id_, recorded=True) for id_ in recorded]
            self.parents += islice(
                (it for it in others if it.unit not in recorded), most - len(recorded)
            )
        self.changed.emit()

    def _likeliest(self, outline: Outline, unit: str) -> Iterator[Parent]:
        """The parents that have scores, or without any scores the nearest earlier units."""
        for id_, chance in ranked_parents(outline, unit, self.scores):
            if chance is not None:
                yield Parent(id_, chance, self._label(id_, unit))
            elif not self.scores and outline.index[id_] < outline.index[unit]:
                yield Parent(id_)

    def _label(self, source: str, target: str) -> str | None:
        """The label of the relation that is there already, or else the likeliest."""
        present = self._cursor.relations_into(target)
        label, chance = next(iter(self.labels(source, target).items()))
        return next((r.label for r in present if r.source == source), label if chance else None)

    def _fetch(self) -> None:
        """Take the scores from the picture's decoding if they fit, or else start a job for them."""
        space, dialogue, system = self._space, self._space.dialogue, self._space.system
        scorer = system.model, system.layer, system.modified, system.function
        decoded = space.presenter.live.decoded
        # A stand-in's scores give way when the model's own arrive.
        provisional = bool(decoded and decoded.provisional)
        subject = (scorer, dialogue.edus, provisional) if dialogue and space.predicting else None
        if subject != self._subject:
            self._subject, self.scores, self._asked = subject, None, False
            self._scoring.cancel()
        if not (dialogue and subject) or self.scores:
            return
        fits = (
            decoded
            and decoded.request.dialogue.edus == dialogue.edus
            and system.with_scorer_of(decoded.request.system) == system
        )
        if decoded and fits and decoded.request.system.distribution == "head":
            self.scores = decoded.scores
            self._scoring.cancel()
        elif not self._asked and (fits or self._cursor.unit):
            self._asked, self._scoring, layers = True, Job(self._arrive, self._fail), space.layers
            space.jobs.on_thread(
                self._scoring,
                lambda progress: system.suggestion_scorer(layers, dialogue).table(
                    dialogue, "head", progress
                ),
            )

    def _arrive(self, scores: ScoreTable) -> None:
        self.scores = scores
        self._refresh()

    def _fail(self, message: str) -> None:
        self._space.said.emit(f"No suggestions: {message}")
        self._refresh()
