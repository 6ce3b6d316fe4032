"""Where the keyboard is in the dialogue, and what the selection means to an edit."""

from PySide6.QtCore import QObject, Qt, Signal

from discviz.discourse.dialogue import Dialogue, Link, Relation
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Prediction, Ref
from discviz.workbench.outline import Outline
from discviz.workbench.pictures import SUGGESTIONS

_UNITS = ("edu", "cdu")
_NO_DIALOGUE = Dialogue("", ())


class Cursor(QObject):
    """Rests on a unit, and follows the selection whoever makes that. GUI thread only."""

    changed = Signal()
    """The unit, the selection or the dialogue changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._space = workspace
        self._unit = ""
        self._row = 0
        """The position of the unit's first EDU, to fall back on if an edit removes the unit."""
        self._selecting = False
        """Whether the cursor itself is changing the selection just now."""
        self._last_dialogue = _NO_DIALOGUE
        self._outline = Outline(_NO_DIALOGUE)
        workspace.moved.connect(self._leave)
        workspace.edited.connect(self._follow_edit)
        workspace.selected.connect(self._follow_selection)

    @property
    def outline(self) -> Outline:
        dialogue = self._space.dialogue or _NO_DIALOGUE
        if self._outline.dialogue is not dialogue:
            self._outline = Outline(dialogue)
        return self._outline

    @property
    def dialogue(self) -> Dialogue:
        return self.outline.dialogue

    @property
    def unit(self) -> str:
        """The id of the unit that it rests on; empty if there is none."""
        return self._unit if self._unit in self.outline.index else ""

    @property
    def edu(self) -> str:
        """As `unit`, but empty on a CDU too."""
        return self._unit if self._unit in self.dialogue.position else ""

    @property
    def lane(self) -> int | None:
        """The index of the lane to accept from: the selection's, the judged or the steered one."""
        space, picture = self._space, self._space.presenter.picture
        lanes = picture.predictions if picture else ()
        names = [lane.title if not lane.message else None for lane in lanes]
        chosen = [ref.prediction for ref in space.selection if ref.kind.startswith("predicted")]
        edited = space.document and space.document.project.edited
        usual = (space.lineup.judged, space.lineup.steered, SUGGESTIONS)
        chosen += (names.index(name) for name in usual if name in names and name != edited)
        return next((index for index in chosen if index < len(names) and names[index]), None)

    @property
    def prediction(self) -> Prediction | None:
        picture, index = self._space.presenter.picture, self.lane
        return picture.predictions[index] if picture and index is not None else None

    # What is selected

    def units(self) -> list[str]:
        """The ids of the selected units, in reading order."""
        index = self.outline.index
        ids = {ref.id for ref in self._space.selection if ref.kind in _UNITS and ref.id in index}
        return sorted(ids, key=index.__getitem__)

    def edus(self) -> list[str]:
        """The selected EDUs or, if none is selected, the one at the cursor."""
        return [id_ for id_ in self.units() if id_ in self.dialogue.position] or [self.edu]

    def cdus(self) -> list[str]:
        return [id_ for id_ in self.units() if id_ in self.dialogue.cdu_by_id]

    def chosen_relations(self) -> list[str]:
        """The selected relations. A selected edge stands for the relations that it came from."""
        picture, ids = self._space.presenter.picture, []
        for ref in self._space.selection:
            if ref.kind == "relation":
                ids.append(ref.id)
            elif ref.link and picture:
                edges = [link for link in picture.graph if link[:2] == ref.link[:2]]
                if ref.link in edges:
                    edges = [ref.link]
                for link in edges:
                    ids += picture.graph[link].relations
        return [id_ for id_ in dict.fromkeys(ids) if id_ in self.dialogue.relation_by_id]

    def incoming(self) -> list[str]:
        """The ids of the relations that enter the selected units."""
        return [id_ for unit in self.units() for id_ in self.outline.incoming[unit]]

    def relations(self) -> list[str]:
        """The selected relations or, if there are none, those that enter the selected units."""
        return self.chosen_relations() or self.incoming()

    def relations_into(self, unit: str) -> list[Relation]:
        return [self.dialogue.relation_by_id[id_] for id_ in self.outline.incoming[unit]]

    def chosen_links(self) -> list[Link]:
        """The selected links of the prediction lane."""
        return [r.link for r in self._space.selection if r.kind == "predicted" and r.link]

    def predicted_into_units(self) -> list[Link]:
        prediction = self.prediction
        rows = {row for unit in self.units() for row in self.outline.units.edus(unit)}
        marks = prediction.marks if prediction else ()
        return [mark.link for mark in marks if mark.predicted is not None and mark.target in rows]

    # Moving

    def go(self, unit: str, *others: Ref) -> None:
        """Select a unit, and perhaps more with it, and bring it into view."""
        self._select(unit, (self.outline.ref(unit), *others))

    def show(self, relation: str) -> None:
        self._space.select(Ref("relation", relation))

    def step(self, by: int) -> None:
        """The first key after opening a dialogue lands on its first unit that needs a parent."""
        order = self.outline.order
        self.go(self.outline.step(self.unit, by) if self.unit else self.outline.after(order[0]))

    def jump(self, index: int) -> None:
        self.go(self.outline.order[index])

    def glide(self, by: int) -> None:
        """Move and leave the selection as it is."""
        unit = self.outline.step(self.unit, by) if self.unit else self.outline.order[0]
        self._select(unit, self._space.selection)

    def extend(self, by: int) -> None:
        """Add the neighbour to the selection or, if that is selected already, drop this unit."""
        here = self.unit or self.outline.order[0]
        there, selected = self.outline.beside(here, by), self.units()
        if there in selected and there != here:
            ids = [id_ for id_ in selected if id_ != here]
        else:
            ids = list(dict.fromkeys([*selected, here, there]))
        self._select(there, tuple(map(self.outline.ref, ids)))

    def toggle(self) -> None:
        if unit := self.unit:
            ids = set(self.units()) ^ {unit}
            self._select(unit, tuple(map(self.outline.ref, sorted(ids))))

    def select_all(self) -> None:
        edus = self.dialogue.edus
        self._select(self.unit or edus[0].id, tuple(Ref("edu", edu.id) for edu in edus))

    def across(self, by: int) -> None:
        """Step from the unit through its relations and the links predicted for it."""
        unit = self.unit
        if not unit:
            self.step(1)
            return
        outline, prediction = self.outline, self.prediction
        leaving = (r.id for r in self.dialogue.relations if r.source == unit)
        ids = dict.fromkeys([unit, *outline.incoming[unit], *leaving])
        stops = list(map(outline.ref, ids))
        if prediction:
            position = self.dialogue.position
            row = position.get(unit)
            links = [mark.link for mark in prediction.marks if mark.target == row]
            vetoed = (p.source for p in self.dialogue.pins if p.forbid and p.target == unit)
            sources = {position[id_] for id_ in vetoed} - {link.source for link in links}
            links += (Link(source, position[unit], "") for source in sorted(sources))
            stops += (Ref("predicted", "", link, self.lane or 0) for link in links)
        at = next((stops.index(ref) for ref in self._space.selection if ref in stops), 0)
        self._select(unit, (stops[(at + by) % len(stops)],))

    def next_to_do(self) -> None:
        order = self.outline.order
        start = self.outline.index[self.unit] + 1 if self.unit else 0
        if unit := next(filter(self.outline.needs_work, order[start:] + order[:start]), None):
            self.go(unit)
        else:
            self._space.said.emit("Every unit has a parent, and nothing is unconfirmed.")

    def clear(self) -> None:
        self._space.select()
        self._leave()
        self.changed.emit()

    def click(self, ref: Ref | None, modifiers: Qt.KeyboardModifier) -> None:
        selection, position = self._space.selection, self.dialogue.position
        if ref is None:
            self.clear()
        elif modifiers & Qt.KeyboardModifier.ShiftModifier and ref.kind == "edu" and self.edu:
            first, last = sorted((position[self.edu], position[ref.id]))
            edus = self.dialogue.edus[first : last + 1]
            self._select(self.edu, tuple(Ref("edu", edu.id) for edu in edus), reveal=False)
        elif modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier):
            others = [each for each in selection if each != ref]
            toggled = others if ref in selection else [*others, ref]
            self._space.select(*toggled)
        else:
            self._select(self._unit_of(ref), (ref,), reveal=False)

    def _select(self, unit: str, selection: tuple[Ref, ...], reveal: bool = True) -> None:
        self._rest_on(unit)
        self._selecting = True
        self._space.select(*selection)
        self._selecting = False
        self.changed.emit()
        if reveal and unit:
            link = selection[0] if selection and selection[0].kind not in _UNITS else None
            self._space.revealed.emit(link or self.outline.ref(unit))

    def _rest_on(self, unit: str) -> None:
        self._unit = unit
        self._row = next(iter(self.outline.units.edus(unit)), 0)

    def _unit_of(self, ref: Ref) -> str:
        dialogue = self.dialogue
        if ref.link and 0 <= ref.link.target < len(dialogue.edus):
            return dialogue.edus[ref.link.target].id
        if ref.kind == "relation" and (relation := dialogue.relation_by_id.get(ref.id)):
            ends = (relation.target, relation.source)
            return next((end for end in ends if end in self.outline.index), "")
        return ref.id if ref.kind in _UNITS else ""

    def _follow_selection(self) -> None:
        if not self._selecting:
            if self._space.selection:
                self._rest_on(self._unit_of(self._space.selection[-1]))
            self.changed.emit()

    def _leave(self) -> None:
        self._unit = ""

    def _follow_edit(self) -> None:
        """If an edit removed a link, go to its target. If it removed the unit, take the next."""
        before, now = self._last_dialogue, self.dialogue
        self._last_dialogue = now
        gone = [r for r in before.relations if r.id not in now.relation_by_id]
        if self._unit and len(gone) == 1 and gone[0].target in self.outline.index:
            self.go(gone[0].target)
            return
        if self._unit and not self.unit and now.edus:
            self._rest_on(now.edus[min(self._row, len(now.edus) - 1)].id)
        self.changed.emit()
