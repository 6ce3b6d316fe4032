"""What the editing commands share: the cursor, the suggestions and the two pickers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QObject, QPoint

from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, Label
from discviz.formats.glozz.acts import offered_features
from discviz.gui.common.actions import Action
from discviz.gui.editing.cursor import Cursor
from discviz.gui.editing.picker import Offer, Picker, percent
from discviz.gui.editing.suggestions import Parent, Suggestions
from discviz.gui.window import MainWindow
from discviz.gui.workspace.document import Document
from discviz.project.editing import relied_on
from discviz.project.state import State


class Editor(QObject):
    """One for each window. GUI thread only."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.space = window, window.workspace
        self.cursor = Cursor(self.space)
        self.suggestions = Suggestions(self.space, self.cursor)
        self.picker = Picker(window)
        self.say = window.say
        self.cursor.changed.connect(self._show_cursor)
        self.suggestions.changed.connect(self._show_hints)
        self.picker.pointed.connect(self._show_candidate)
        # What the picker offers was worked out for the dialogue as it was.
        self.space.edited.connect(self.picker.hide)

    @property
    def dialogue(self) -> Dialogue:
        return self.cursor.dialogue

    @property
    def document(self) -> Document:
        """The open document, for commands that are enabled only while there is one."""
        assert self.space.document
        return self.space.document

    @property
    def state(self) -> State:
        return self.document.project.state

    @property
    def features(self) -> tuple[Inventory, ...]:
        """The acts and the features of links, which are the same whichever layer is edited."""
        return offered_features(self.state.first_layer.opened)

    def unit_names(self, ids: Iterable[str]) -> str:
        """Such as `2, 3, π1[4–5]`."""
        return ", ".join(map(self.cursor.outline.names.unit, ids))

    def edit(self, title: str, after: Dialogue, remark: str = "") -> None:
        """Change the dialogue as one undo step, and say so if that confirms a model's CDU."""
        self.space.edit(title, after)
        if cdus := relied_on(after):
            remark += f" That confirms the model's CDU {self.unit_names(cdus)}."
        if remark:
            self.say(remark.strip())

    def hint(self, parent: Parent) -> str:
        """Such as `QAP 82%` or `reply`, with a tick where a person has made that link."""
        present = self.cursor.relations_into(self.cursor.unit)
        done = any(r.source == parent.unit and not r.by_model for r in present)
        label = self.space.inventory.short(parent.label) if parent.label else ""
        if parent.recorded:
            label = "reply"
        return " ".join(filter(None, [label, percent(parent.probability), "✓" if done else ""]))

    def pick_label(self, source: str, target: str, take: Callable[[str], object]) -> None:
        inventory, names = self.space.inventory, self.cursor.outline.names
        choices = [
            Offer(name, inventory.short(name), name, probability, _explained(inventory[name]))
            for name, probability in self.suggestions.labels(source, target).items()
        ]
        title = f"Label {names.unit(source)} → {names.unit(target)}"
        self.ask(title, choices, take, target)

    def pick_unit(
        self, title: str, units: Mapping[str, float | None], take: Callable[[str], object]
    ) -> None:
        """Let the user choose among units, given by id with their probabilities."""
        outline = self.cursor.outline
        choices = [
            Offer(id_, outline.names.unit(id_), outline.text(id_), probability)
            for id_, probability in units.items()
        ]
        if choices:
            self.ask(title, choices, take, numbered=False)
        else:
            self.say("There is no unit to choose.")

    def ask(
        self,
        title: str,
        choices: list[Offer],
        take: Callable[[str], object],
        unit: str = "",
        *,
        numbered: bool = True,
    ) -> None:
        """Open the picker beside a unit, by default the cursor's."""
        canvas = self.window.canvas
        node = canvas.rect_of(self.cursor.outline.ref(unit or self.cursor.unit))
        # To the right of the node, where it hides none of the text.
        spot = node.topRight() + QPoint(110, -8)
        if not self.window.docks["guidelines"].visibleRegion().isEmpty():
            # The guidelines are read while choosing, so the picker covers the text instead.
            spot.setX(min(spot.x(), canvas.width() - self.picker.width()))
            if spot.x() < node.right():
                spot = node.bottomLeft() + QPoint(-self.picker.width() - 30, 12)
        near = canvas.mapToGlobal(spot if canvas.rect().contains(spot) else canvas.rect().center())

        def attempt(value: str) -> None:
            self.window.commands.attempt(partial(take, value))

        self.picker.ask(title, choices, attempt, near, numbered=numbered)

    def _show_cursor(self) -> None:
        unit = self.cursor.unit
        self.window.canvas.set_cursor(self.cursor.outline.ref(unit) if unit else None)

    def _show_hints(self) -> None:
        # Hints would hide a selected link, and in a picker the digits have other meanings.
        wanted = self.cursor.units() and not self.picker.isVisible()
        parents = self.suggestions.parents if wanted else []
        hints = {p.unit: f"{key}  {self.hint(p)}".strip() for key, p in enumerate(parents, 1)}
        self.window.canvas.set_hints(hints)

    def _show_candidate(self, value: str) -> None:
        outline = self.cursor.outline
        refs = {outline.ref(value)} if value in outline.index else set()
        self._show_hints()
        self.window.canvas.light(refs)
        for ref in refs:
            self.window.canvas.reveal(ref)


class Commands(ABC):
    """Related actions, which stand together in the menus."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._cursor = editor, editor.cursor
        self._space, self._window = editor.space, editor.window

    @abstractmethod
    def actions(self) -> list[Action]: ...


def _explained(label: Label) -> str:
    kind = "Coordinating" if label.coordinating else "Subordinating"
    example = f"\n“{label.example}”" if label.example else ""
    return f"{label.definition} ({kind.lower()}){example}" if label.definition else kind + example
