"""The editor's dialogs: notes and features, words and speakers, splitting, and a pasted chat."""

import re
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from discviz.base.direction import MARKS, is_rtl, isolated
from discviz.base.errors import DiscvizError
from discviz.base.files import read_text
from discviz.base.words import counted
from discviz.discourse.dialogue import NOTE, SIGNATURE, Dialogue, Edu, Features, feature
from discviz.formats.chat import parse_chat
from discviz.gui.common import choose
from discviz.gui.common.widgets import Dialog, named, ok_and_cancel, plain_label
from discviz.layout.text import one_line

_BUTTONS = QDialogButtonBox.StandardButton


class Form(Dialog):
    """A dialog of rows above OK and Cancel. `done` runs after OK."""

    def __init__(self, parent: QWidget, title: str, done: Callable[[], object]) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(520)
        self.form = QFormLayout(self)
        self.buttons = ok_and_cancel(self)
        self.accepted.connect(done)

    def require(self, field: QLineEdit) -> None:
        """Allow OK only while the field has some text."""

        def follow() -> None:
            self.buttons.button(_BUTTONS.Ok).setEnabled(bool(field.text().strip()))

        field.textChanged.connect(follow)
        follow()


def side_button(title: str, run: Callable[[], object]) -> QPushButton:
    """A dialog's button that Enter does not press."""
    button = QPushButton(title, autoDefault=False)
    button.clicked.connect(lambda: run())
    return button


class FeatureDialog(Form):
    """Edits a note and features, some with `choices`. `take` gets the changed values by name."""

    def __init__(
        self,
        parent: QWidget,
        subject: str,
        features: Features,
        choices: Mapping[str, Sequence[str]],
        take: Callable[[dict[str, str]], object],
    ) -> None:
        super().__init__(parent, "Note and features", lambda: take(self._changed()))
        self.note = named(QPlainTextEdit(feature(features, NOTE)), "Note")
        self.note.setPlaceholderText("Enter saves; Shift+Enter starts a new line")
        self.note.setTabChangesFocus(True)
        self.note.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self.note.moveCursor(QTextCursor.MoveOperation.End)
        self.note.installEventFilter(self)
        self.form.addRow(plain_label(subject))
        self.form.addRow("Note", self.note)
        self._readers: dict[str, Callable[[], str]] = {NOTE: self.note.toPlainText}
        for name in (*dict(features), *choices):
            if name not in (*self._readers, *SIGNATURE):
                self._add_field(name, feature(features, name), choices.get(name, ()))
        self._before = {name: read() for name, read in self._readers.items()}
        self.new_name = named(QLineEdit(placeholderText="Another feature"), "New feature")
        self.new_value = named(QLineEdit(placeholderText="Its value"), "Its value")
        self.form.addRow(self.new_name, self.new_value)
        self.form.addRow(self.buttons)

    def _add_field(self, name: str, value: str, choices: Sequence[str]) -> None:
        field: QWidget
        if choices:
            field = box = QComboBox(editable=True)
            box.addItems(list(choices))
            box.setCurrentText(value)
            self._readers[name] = box.currentText
        else:
            field = line = QLineEdit(value)
            self._readers[name] = line.text
        field.setAccessibleName(name)
        self.form.addRow(plain_label(name, wrap=False), field)

    def _changed(self) -> dict[str, str]:
        values = {name: read() for name, read in self._readers.items()}
        if name := self.new_name.text().strip():
            values[name] = self.new_value.text()
        return {
            name: text.strip() for name, text in values.items() if text != self._before.get(name)
        }

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            if enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.accept()
                return True
        return False


def speaker_box(
    name: str, speakers: Sequence[str], chosen: str, editable: bool = True
) -> QComboBox:
    box = named(QComboBox(editable=editable), name)
    if completer := box.completer():
        # Completing `Ann` to `Anna` unasked would give words to the wrong person.
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
    box.addItems(sorted(set(speakers), key=str.casefold))
    box.setCurrentText(chosen)
    return box


class WordsDialog(Form):
    """Edits an EDU. `take` gets the speaker, the words, and whether to change the whole line."""

    def __init__(
        self,
        parent: QWidget,
        edu: Edu,
        speakers: Sequence[str],
        line_size: int,
        take: Callable[[str, str, bool], object],
    ) -> None:
        def done() -> None:
            text = self.words.text() if self.words.text() != shown else edu.text
            take(self.speaker.currentText().strip(), text, self.whole_line.isChecked())

        super().__init__(parent, "Words and speaker", done)
        shown = one_line(edu.text)
        self.words = named(QLineEdit(maxLength=2**31 - 1), "Words")
        self.words.setText(shown)
        self.speaker = speaker_box("Speaker", speakers, edu.speaker)
        self.whole_line = QCheckBox(f"Of the whole &line, which has {line_size} EDUs")
        self.whole_line.setChecked(True)
        self.form.addRow("&Words", self.words)
        self.form.addRow("&Speaker", self.speaker)
        self.form.addRow("", self.whole_line)
        self.form.setRowVisible(self.whole_line, line_size > 1)
        self.form.addRow(plain_label("Every layer gets the correction.", quiet=True))
        self.form.addRow(self.buttons)
        self.require(self.words)
        self.words.setFocus()
        self.resize(720, 0)


class SplitDialog(Form):
    """Lists each place where the text can be cut. `take` gets the chosen offset."""

    def __init__(self, parent: QWidget, text: str, take: Callable[[int], object]) -> None:
        super().__init__(parent, "Split the EDU", lambda: take(cuts[self.places.currentRow()]))
        cuts = cut_places(text)
        self.places = named(QListWidget(), "Where to split")
        # A direction mark after the bar keeps the two parts on their sides in mixed-direction text.
        bar = "┃" if isolated(text) == text else f"┃{MARKS[is_rtl(text)]}"
        if is_rtl(text):
            self.places.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.places.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for at in cuts:
            left, right = (" ".join(part.split()) for part in (text[:at][-80:], text[at:][:80]))
            self.places.addItem(f"{'…' if len(left) > 36 else ''}{left[-36:]}   {bar}   {right}")
        after_pause = (row for row, at in enumerate(cuts) if text[:at].rstrip()[-1] in ",;:.?!")
        self.places.setCurrentRow(next(after_pause, 0))
        self.places.itemDoubleClicked.connect(self.accept)
        self.form.addRow(plain_label("The first part keeps the links."))
        self.form.addRow(self.places)
        self.form.addRow(self.buttons)


def cut_places(text: str) -> list[int]:
    """Where an EDU can be split: before words and after punctuation, or failing that anywhere."""
    starts = [match.start() for match in re.finditer(r"(?<=\s)\S|(?<=[^\w\s'’])\w", text)]
    places = [at for at in starts if text[:at].strip()]
    return places or [at for at in range(1, len(text.rstrip())) if text[:at].strip()]


class ChatDialog(Form):
    """Shows the EDUs that a chat would give while it is typed. `take` gets the dialogue."""

    def __init__(self, parent: QWidget, name: str, take: Callable[[Dialogue], object]) -> None:
        super().__init__(parent, "New dialogue", lambda: self.dialogue and take(self.dialogue))
        self.dialogue: Dialogue | None = None
        self.name = named(QLineEdit(name), "Name")
        self.chat = named(QPlainTextEdit(tabChangesFocus=True), "Chat")
        self.chat.setPlaceholderText("Paste the chat here, one turn a line:\nspeaker: text")
        self.preview = named(QListWidget(), "Proposed EDUs")
        self.preview.setUniformItemSizes(True)
        self.summary = plain_label()
        browse = self.buttons.addButton("From a file…", QDialogButtonBox.ButtonRole.ResetRole)
        browse.clicked.connect(self._browse)
        self.form.addRow("Name", self.name)
        self.form.addRow("Chat", self.chat)
        self.form.addRow("EDUs", self.preview)
        self.form.addRow(self.summary)
        self.form.addRow(self.buttons)
        self._parse_soon = QTimer(self, singleShot=True, interval=150)
        self._parse_soon.timeout.connect(self._parse)
        self.chat.textChanged.connect(self._parse_soon.start)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.accept)
        self.chat.setFocus()
        self.resize(680, 560)

    def _parse(self) -> None:
        self.dialogue = None
        self.preview.clear()
        try:
            self.dialogue = parse_chat(self.chat.toPlainText(), self.name.text().strip() or "chat")
        except DiscvizError as error:
            self.summary.setText(str(error))
            return
        edus = self.dialogue.edus
        lines = (f"{isolated(edu.speaker)}   {isolated(edu.text)}" for edu in edus)
        self.preview.addItems([f"{n}   {line}" for n, line in enumerate(lines, 1)])
        self.summary.setText(
            f"{counted(len(edus), 'EDU')}. Afterwards X splits one and J joins two. "
            "Ctrl+Enter adds the dialogue."
        )

    def _browse(self) -> None:
        if path := choose.existing(self, "Open a chat", "Chats (*.txt *.log);;All files (*)"):
            try:
                self.chat.setPlainText(read_text(path))
                self.name.setText(path.stem)
            except DiscvizError as error:
                self.summary.setText(str(error))

    def accept(self) -> None:
        self._parse()
        if self.dialogue:
            super().accept()
