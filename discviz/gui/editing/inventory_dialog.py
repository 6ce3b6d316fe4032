"""The editor of the label inventory. Nothing changes in the project until it is accepted."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QHeaderView,
    QInputDialog,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from discviz.base.errors import DiscvizError
from discviz.base.words import counted, some
from discviz.discourse.dialogue import ACT, SURFACE_ACT
from discviz.discourse.edits import labels
from discviz.discourse.labels import Inventory, Label, spelling_key
from discviz.formats.inventory import save_inventory
from discviz.formats.names import Namer
from discviz.gui.common.boxes import hbox
from discviz.gui.common.widgets import Dialog, named, narrow_box, plain_label
from discviz.gui.editing.dialogs import side_button
from discviz.gui.lanes.label_dialog import LabelDialog

_TEXTS = {"name": "&Name", "short": "&On links", "definition": "&Definition", "example": "&Example"}
RELATIONS = ""
"""Among the names of an inventory's features, this stands for its own labels."""
_TITLES = {RELATIONS: "Relations", ACT: "Dialogue acts", SURFACE_ACT: "Surface acts"}
_FLAGS = {
    "coordinating": "&Coordinates; otherwise it subordinates",
    "left_distributive": "Distributes over a CDU that is its so&urce",
    "right_distributive": "Distributes over a CDU that is its &target",
}


class InventoryDialog(Dialog):
    """The labels on the left, and the chosen one's properties on the right.

    The acts, and the values of each feature of links, are further lists of labels.
    """

    def __init__(
        self,
        parent: QWidget,
        inventory: Inventory,
        features: Sequence[Inventory],
        uses: Mapping[str, Mapping[str, int]],
        read: Collection[str],
        destination: Callable[[QWidget], Path | None],
    ) -> None:
        """`uses` counts each list's labels in all layers, and `read` has the files' own labels."""
        super().__init__(parent, "Edit the labels")
        self._originals = {RELATIONS: inventory} | {each.name: each for each in features}
        self._drafts, self._kind = dict(self._originals), RELATIONS
        self._all_uses, self._labels_read, self._destination = uses, read, destination
        self.kinds = named(QComboBox(), "List")
        for name in self._drafts:
            self._add_list(name)
        self.new_feature = self._button("New &feature of links…", self._ask_feature)
        self._model_labels: Sequence[str] = ()
        self._chosen = ""
        self.list = named(QTreeWidget(), "Labels")
        self.list.setHeaderLabels(["Label", "Uses"])
        self.list.setRootIsDecorated(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.lines = {field: QLineEdit(maxLength=1000) for field in _TEXTS}
        self.flags = {field: QCheckBox(title) for field, title in _FLAGS.items()}
        self.aliases, self.message = plain_label(), plain_label()
        self.into = narrow_box("Merge into")
        self.merge = self._button("Mer&ge", self._merge)
        self.add = self._button("&Add", self._add)
        self.remove = self._button("&Remove", self._remove)
        self.map = self._button("&Map the model's labels…", self._map)
        self.map.setEnabled(False)
        self.save = self._button("&Save as a file…", self._save)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(partial(self._attempt, self.accept))
        self.buttons.rejected.connect(self.reject)
        self._lay_out()
        self.list.currentItemChanged.connect(self._choose)
        self.kinds.currentIndexChanged.connect(self._show_list)
        self.lines["name"].textEdited.connect(self._drop_short_name)
        for line in self.lines.values():
            line.editingFinished.connect(self._attempt)
        for flag in self.flags.values():
            flag.clicked.connect(lambda: self._attempt())
        self._show(inventory.commonest)
        self.list.setFocus()

    @property
    def _draft(self) -> Inventory:
        """The list of labels that is shown, with the changes made so far."""
        return self._drafts[self._kind]

    @_draft.setter
    def _draft(self, draft: Inventory) -> None:
        self._drafts[self._kind] = draft

    @property
    def _original(self) -> Inventory:
        return self._originals.get(self._kind, Inventory(self._kind, ()))

    @property
    def _uses(self) -> Mapping[str, int]:
        return self._all_uses.get(self._kind, {})

    @property
    def _in_files(self) -> Collection[str]:
        return self._labels_read if self._kind == RELATIONS else ()

    def _add_list(self, kind: str) -> None:
        self.kinds.addItem(_TITLES.get(kind, f"Links: {kind}"), kind)

    def _show_list(self) -> None:
        self._kind = self.kinds.currentData()
        for widget in (self.lines["short"], *self.flags.values()):
            self._form.setRowVisible(widget, self._kind == RELATIONS)
        self.map.setVisible(self._kind == RELATIONS)
        self._show(self._draft.commonest)

    def _ask_feature(self) -> None:
        question = QInputDialog(self)
        question.setWindowTitle("New feature of links")
        question.setLabelText("Its name, such as Confidence:")
        question.textValueSelected.connect(lambda it: self._attempt(partial(self._add_feature, it)))
        question.finished.connect(question.deleteLater)
        question.open()

    def _add_feature(self, typed: str) -> None:
        if reason := labels.why_not_feature(name := typed.strip()):
            raise DiscvizError(reason)
        if name not in self._drafts:
            values = self._all_uses.get(name) or ["New_value"]
            self._drafts[name] = Inventory(name, tuple(map(Label, values)))
            self._add_list(name)
        self.kinds.setCurrentIndex(self.kinds.findData(name))
        self.lines["name"].setFocus()
        self.lines["name"].selectAll()

    def _button(self, title: str, run: Callable[[], object]) -> QPushButton:
        return side_button(title, partial(self._attempt, run))

    def _lay_out(self) -> None:
        form = self._form = QFormLayout()
        for field, title in _TEXTS.items():
            form.addRow(title, self.lines[field])
        for flag in self.flags.values():
            form.addRow("", flag)
        form.addRow("Stands for", self.aliases)
        form.addRow("Merge into", hbox(self.into, self.merge))
        form.addRow(self.message)
        grid = QGridLayout(self)
        grid.addLayout(hbox(self.kinds, self.new_feature), 0, 0)
        grid.addWidget(self.list, 1, 0)
        grid.addLayout(form, 1, 1)
        grid.addLayout(hbox(self.add, self.remove), 2, 0)
        grid.addLayout(hbox(self.map, self.save, self.buttons), 2, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        self.resize(860, 480)

    def inventory(self) -> Inventory:
        """The edited inventory. The offered features join it only once one of them is changed."""
        edited, *features = self._drafts.values()
        if self._drafts == self._originals:
            return edited
        if features != list(self._originals.values())[1:]:
            edited = replace(edited, features=tuple(features))
        return replace(edited, name=f"{edited.name.removesuffix(', edited')}, edited")

    def _drop_temporary_aliases(self) -> None:
        """Drop the names that a label had only in this dialog, such as a new label's first."""
        known = {*self._uses, *self._in_files, *self._model_labels}
        temporary = [
            alias
            for label in self._draft.labels
            for alias in label.aliases
            if alias not in known and alias not in self._original
        ]
        self._draft = labels.with_aliases(self._draft, dict.fromkeys(temporary, ""))

    def offer_mapping(self, model_labels: Sequence[str]) -> None:
        self._model_labels = model_labels
        self.map.setEnabled(bool(model_labels))

    def _attempt(self, then: Callable[[], object] | None = None) -> None:
        """Take what has been typed, and go on only if that is valid."""
        try:
            self._read_form()
            if then:
                then()
        except DiscvizError as error:
            self.message.setText(str(error))

    def _read_form(self) -> None:
        label = self._label()
        texts = {field: line.text().strip() for field, line in self.lines.items()}
        flags = {field: flag.isChecked() for field, flag in self.flags.items()}
        if (edited := replace(label, **texts, **flags)) != label:  # type: ignore[arg-type]
            self._draft = labels.put_label(self._draft, edited, label.name)
            self._show(edited.name)

    def _label(self) -> Label:
        return self._draft[self._chosen]

    def _drop_short_name(self) -> None:
        """Clear the old abbreviation of a renamed label, which would hide its new name on links."""
        if self.lines["short"].text() == self._original[self._chosen].short:
            self.lines["short"].clear()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._chosen = self._rows[self.list.indexOfTopLevelItem(item)]
            self._show_form()

    def _show(self, chosen: str) -> None:
        """Show the draft. The list's items are reused, since this may run during a click on one."""
        self._drop_temporary_aliases()
        draft, self._counts = self._draft, Counter[str]()
        for spelling, count in self._uses.items():
            self._counts[draft[spelling].name] += count
        self._rows = [*draft.names, *(name for name in self._counts if name not in draft)]
        self.list.blockSignals(True)
        while self.list.topLevelItemCount() > len(self._rows):
            self.list.takeTopLevelItem(0)
        for row, name in enumerate(self._rows):
            item = self.list.topLevelItem(row) or QTreeWidgetItem(self.list)
            item.setText(0, name if name in draft else f"{name} (not in the inventory)")
            item.setText(1, f"{self._counts[name]:,}")
            if name == chosen:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        self._chosen = chosen
        self._show_form()

    def _show_form(self) -> None:
        label, draft = self._label(), self._draft
        for field, line in self.lines.items():
            line.setText(getattr(label, field))
            line.setCursorPosition(0)
        for field, flag in self.flags.items():
            flag.setChecked(getattr(label, field))
        self.aliases.setText(some(label.aliases, 12) or "no other name")
        self.into.clear()
        self.into.addItems([name for name in draft.names if name != label.name])
        self.merge.setEnabled(self.into.count() > 0)
        used = self._counts[label.name] or label.name in (draft[s].name for s in self._in_files)
        self.remove.setEnabled(not used and (len(draft.labels) > 1 or self._kind not in _TITLES))
        self.message.clear()

    def _add(self) -> None:
        """Add a new label, or the chosen one if links use it and the inventory lacks it."""
        taken = (name for label in self._draft.labels for name in (label.name, *label.aliases))
        name = self._chosen
        if name in self._draft:
            name = Namer([*taken, *self._rows], spelling_key)("New_label")
        self._draft = labels.put_label(self._draft, Label(name))
        self._show(name)
        self.lines["name"].setFocus()
        self.lines["name"].selectAll()

    def _remove(self) -> None:
        """Remove the chosen label. A feature goes with its last value."""
        if len(self._draft.labels) == 1:
            del self._drafts[self._kind]
            self.kinds.removeItem(self.kinds.currentIndex())
            return
        self._draft = labels.without(self._draft, self._chosen)
        self._show(self._draft.commonest)

    def _merge(self) -> None:
        name, into, count = self._chosen, self.into.currentText(), self._counts[self._chosen]
        self._draft = labels.merge_label(self._draft, name, into)
        self._show(into)
        noun = "EDU" if self._kind in (ACT, SURFACE_ACT) else "link"
        self.message.setText(f"{name} is merged into {into}, with {counted(count, noun)}.")

    def _map(self) -> None:
        """Ask what the model's labels stand for, except those with a meaning here already."""
        draft = self._draft
        own = {
            *map(spelling_key, draft.names),
            *(spelling_key(s) for s in self._in_files if s in draft),
        }
        free = [name for name in self._model_labels if spelling_key(name) not in own]
        if not free:
            raise DiscvizError(
                "Each of the model's labels is one of yours, or was merged into one."
            )
        question = "Choose which of your labels each of the model's stands for."
        dialog = LabelDialog(self, question, dict.fromkeys(free, 0), draft.names, draft)
        dialog.show_names({spelling_key(name): name for name in free})

        def take() -> None:
            names = dialog.names()
            self._draft = labels.with_aliases(
                draft, {name: names[spelling_key(name)] for name in free}
            )
            self._show(self._draft[self._chosen].name)

        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _save(self) -> None:
        if path := self._destination(self):
            save_inventory(self.inventory(), path)
            self.message.setText(f"Saved as {path}.")
