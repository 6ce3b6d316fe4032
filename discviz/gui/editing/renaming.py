"""The dialogs that rename speakers, each with a preview of the mentions that would change."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from discviz.base.direction import isolated
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.renaming import Renaming, Spot
from discviz.gui.common.widgets import named, plain_label, wait_for
from discviz.gui.editing.dialogs import Form, speaker_box
from discviz.layout.text import one_line
from discviz.project.renaming import Mention, key_to_pseudonyms, mentions, pseudonyms_for
from discviz.project.state import State

Take = Callable[[Renaming, Dialogue | None, set[Spot]], object]
"""Gets the new names, the one dialogue that they are for, and the mentions that are to stay."""
_MOST_LISTED = 300
_PRIVATE = "It stays in this project. No export or hand-out has it."
_HINT = "Untick what is no mention. A spelling that is unticked stays in later lines too."


class MentionList(QTreeWidget):
    """A row for each spelling, above its places in the text."""

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setAccessibleName("Mentions")
        self._groups: list[tuple[QTreeWidgetItem, list[Mention]]] = []

    def show_mentions(self, found: Iterable[Mention]) -> None:
        """List these mentions. Those that were unticked before stay so."""
        by_spelling = defaultdict(list)
        for mention in found:
            by_spelling[mention.found].append(mention)
        kept, skipped = self.kept(), self.skipped()
        self.clear()
        self._groups = []
        for spelling, own in by_spelling.items():
            group = QTreeWidgetItem(self, [f"“{isolated(spelling)}”, {counted(len(own), 'time')}"])
            group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            for it in own[:_MOST_LISTED]:
                words = one_line(f"{it.before[-40:]}[{it.found}]{it.after[:60]}")
                stays = spelling in kept or it.spot in skipped
                state = Qt.CheckState.Unchecked if stays else Qt.CheckState.Checked
                QTreeWidgetItem(group, [isolated(words)]).setCheckState(0, state)
            group.setExpanded(len(by_spelling) < 6)
            self._groups.append((group, own))
        if not by_spelling:
            QTreeWidgetItem(self, ["No mention in the text"]).setDisabled(True)

    def kept(self) -> tuple[str, ...]:
        """The spellings that are unticked as a whole."""
        return tuple(own[0].found for group, own in self._groups if _is_unticked(group))

    def skipped(self) -> set[Spot]:
        """The single mentions that are unticked."""
        return {
            mention.spot
            for group, own in self._groups
            for row, mention in enumerate(own[:_MOST_LISTED])
            if _is_unticked(group.child(row))
        }


def _listed(typed: str) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()]


def _is_unticked(item: QTreeWidgetItem | None) -> bool:
    return item is not None and item.checkState(0) == Qt.CheckState.Unchecked


def _mentions(
    parent: QWidget, state: State, names: Renaming, within: Dialogue | None
) -> list[Mention]:
    return wait_for(parent, "Looking for mentions…", partial(list, mentions(state, names, within)))


class RenameDialog(Form):
    """Renames one speaker of the dialogue."""

    def __init__(
        self, parent: QWidget, state: State, dialogue: Dialogue, speaker: str, take: Take
    ) -> None:
        def done() -> None:
            renaming = Renaming(names(self.new.text().strip()), self.mentions.kept())
            take(renaming, within(), self.mentions.skipped())

        def names(new: str) -> tuple[tuple[str, str], ...]:
            return tuple((old, new) for old in (self.old.currentText(), *_listed(self.also.text())))

        def within() -> Dialogue | None:
            return None if self.everywhere.isChecked() else dialogue

        def preview() -> None:
            # The mentions are the same whatever the new name is.
            self.mentions.show_mentions(_mentions(parent, state, Renaming(names("…")), within()))

        super().__init__(parent, "Rename a speaker", done)
        self.old = speaker_box("Speaker", dialogue.speakers, speaker, editable=False)
        self.new = named(QLineEdit(), "New name")
        self.also = named(
            QLineEdit(placeholderText="Nicknames, with commas between"), "Also called"
        )
        self.everywhere = QCheckBox("In &all dialogues, and in lines that come later")
        self.everywhere.setChecked(True)
        self.mentions = MentionList()
        self.form.addRow("&Speaker", self.old)
        self.form.addRow("&New name", self.new)
        self.form.addRow("Also &called", self.also)
        self.form.addRow("", self.everywhere)
        self.form.addRow("&Mentions", self.mentions)
        self.form.addRow("", plain_label(_HINT, quiet=True))
        self.form.addRow(self.buttons)
        self.old.currentIndexChanged.connect(preview)
        self.everywhere.toggled.connect(preview)
        self.also.textChanged.connect(preview)
        preview()
        self.require(self.new)
        self.new.setFocus()
        self.resize(720, 440)


class PseudonymDialog(Form):
    """Shows the key, with the speakers who are about to get a pseudonym, and takes nicknames."""

    def __init__(self, parent: QWidget, state: State, take: Take) -> None:
        def renaming() -> Renaming:
            cells = {real: self.key.item(row, 2) for row, real in enumerate(key)}
            also = {it: real for real, cell in cells.items() if cell for it in _listed(cell.text())}
            return pseudonyms_for(state, nicknames=also)

        def preview() -> None:
            self.mentions.show_mentions(_mentions(parent, state, renaming(), None))

        def done() -> None:
            if (new := renaming()).names:
                take(new._replace(keep=self.mentions.kept()), None, self.mentions.skipped())

        super().__init__(parent, "Pseudonyms", done)
        key = key_to_pseudonyms(state) | dict(pseudonyms_for(state).names)
        self.key = named(QTableWidget(len(key), 3), "Key")
        self.key.setHorizontalHeaderLabels(["Real name", "Pseudonym", "Also called (type here)"])
        self.key.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.key.verticalHeader().hide()
        self.key.setTabKeyNavigation(False)
        for row, names in enumerate(key.items()):
            for column, name in enumerate(names):
                self.key.setItem(row, column, item := QTableWidgetItem(isolated(name)))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.key.setCurrentCell(0, 2)
        self.key.itemChanged.connect(preview)
        self.mentions = MentionList()
        self.form.addRow("&Key", self.key)
        self.form.addRow("", plain_label(_PRIVATE, quiet=True))
        self.form.addRow("&Mentions", self.mentions)
        self.form.addRow("", plain_label(_HINT, quiet=True))
        self.form.addRow(self.buttons)
        preview()
        self.resize(720, 560)
