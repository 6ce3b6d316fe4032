"""The line in which a pattern is typed."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Signal
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QToolButton, QWidget

from discviz.base.errors import logged
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.gui.common.pattern_form import PatternForm
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import named, plain_label, tooltip
from discviz.structure.patterns import Pattern, parse_pattern
from discviz.structure.patterns_columns import NAMED, EduColumns
from discviz.structure.patterns_syntax import PatternError, read_terms


class _PatternLine(QLineEdit):
    """Underlines the fault in its text."""

    error: PatternError | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.error:
            return
        text, width = self.text(), self.fontMetrics().horizontalAdvance
        # Only the cursor tells how far a long text has scrolled.
        origin = self.cursorRect().center().x() - width(text, self.cursorPosition())
        left, right = (origin + width(text[:at]) for at in (self.error.start, self.error.end))
        with QPainter(self) as painter:
            length = max(right - left, width("n"))
            painter.fillRect(left, self.height() - 5, length, 2, ink("spurious"))


class PatternEdit(QWidget):
    """A line for a pattern, a button that opens a form for it, and a message on any error."""

    changed = Signal(object)
    """The pattern, or None if the text is empty or bad; `error` tells which."""

    def __init__(
        self,
        inventory: Callable[[], Inventory],
        *,
        for_rule: bool = False,
        dialogues: Callable[[], Sequence[Dialogue]] | None = None,
    ) -> None:
        """`dialogues` give the speakers, acts and further labels that a pattern may name."""
        super().__init__()
        self._inventory, self._for_rule, self._dialogues = inventory, for_rule, dialogues
        self.pattern: Pattern | None = None
        self.form: PatternForm | None = None
        self.line = named(_PatternLine(clearButtonEnabled=True), "Pattern")
        self.line.setPlaceholderText("label=Comment speaker=same")
        self.line.textChanged.connect(lambda: self.check())
        self.button = named(QToolButton(), "Build the pattern in a form")
        self.button.setText("Build…")
        self.button.setToolTip(tooltip("Build the pattern in a form"))
        self.button.clicked.connect(self._open_form)
        self.message = plain_label()
        """The error's label. It is under the line, unless the owner moves it to a wider place."""
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(self.line, 0, 0)
        grid.addWidget(self.button, 0, 1)
        grid.addWidget(self.message, 1, 0, 1, 2)
        self.message.hide()

    @property
    def error(self) -> PatternError | None:
        return self.line.error

    def set_text(self, text: str) -> None:
        self.line.setText(text)

    def check(self) -> None:
        """Read the text again, as is needed when another corpus has been opened."""
        before = self.pattern, bool(self.error)
        try:
            self.pattern, self.line.error = self._read(), None
        except PatternError as error:
            self.pattern, self.line.error = None, error
        self.line.update()
        self._show_error()
        if (self.pattern, bool(self.error)) != before:
            self.changed.emit(self.pattern)

    def _read(self) -> Pattern | None:
        if not self.line.text().strip():
            return None
        pattern = parse_pattern(self.line.text())
        if self._for_rule:
            pattern.check_as_rule()
        if self._dialogues:
            pattern.check_on(self._inventory(), self._dialogues())
        else:
            pattern.check(self._inventory())
        return pattern

    def _show_error(self) -> None:
        text = f"Column {self.error.start + 1}: {self.error.problem}" if self.error else ""
        self.line.setAccessibleDescription(text)
        labels = [self.message, self.form.message] if self.form else [self.message]
        for label in labels:
            label.setText(text)
            label.setVisible(bool(text))

    def _open_form(self) -> None:
        terms = []
        with logged(PatternError):  # Of a bad pattern, the form shows the terms before the fault.
            for term in read_terms(self.line.text()):
                terms.append(term)
        dialogues = self._dialogues() if self._dialogues else ()
        used = (relation.label for dialogue in dialogues for relation in dialogue.relations)
        labels = list(dict.fromkeys((*self._inventory().names, *used)))
        edus = EduColumns(dialogues)
        offers = {"label": labels, **{kind: sorted(edus.named(kind)) for kind in NAMED}}
        form = self.form = PatternForm(self, terms, offers, self._for_rule)
        form.edited.connect(self.set_text)
        form.installEventFilter(self)
        self._show_error()
        form.show()

    def focusInEvent(self, event: QFocusEvent) -> None:
        # As a focus proxy, the line would get two places in the order of the Tab key.
        self.line.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.form and watched is self.form:
            if event.type() in (QEvent.Type.Show, QEvent.Type.Resize):
                self._place(self.form)
            elif event.type() == QEvent.Type.Close:
                self.form = None
        return False

    def _place(self, form: PatternForm) -> None:
        """Put the form under the line, or above it where the screen ends."""
        screen, corner = self.screen().availableGeometry(), self.line.mapToGlobal(QPoint())
        top = corner.y() + self.line.height()
        if top + form.height() > screen.bottom():
            top = max(screen.top(), corner.y() - form.height())
        form.move(max(screen.left(), min(corner.x(), screen.right() - form.width())), top)
