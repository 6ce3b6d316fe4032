"""The controls that narrow the corpus list, and with it the analysis."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPushButton, QToolButton, QWidget

from discviz.analysis.find import SHAPES, Query, read_split
from discviz.analysis.study import Study
from discviz.gui.common import choose
from discviz.gui.common.actions import Actions
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import named, narrow_box
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.workbench.corpus_jobs import filter_dialogues

_NO_LIST = "From a file…"


def _fill(box: QComboBox, titles: Mapping[str, str]) -> None:
    box.clear()
    box.addItem("Any", "")
    for value, title in titles.items():
        box.addItem(title, value)


class CorpusFilter(QWidget):
    """The filter's fields. It tells the workspace which dialogues pass."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._names: frozenset[str] = frozenset()
        self._passed: frozenset[str] = frozenset()
        self._searching = Job()
        self._labels: tuple[str, ...] = ()
        self._delay = QTimer(self, singleShot=True, interval=120)
        self._delay.timeout.connect(self._apply)

        self.text = named(QLineEdit(placeholderText="Find words or an id"), "Find")
        self.speaker = named(QLineEdit(placeholderText="Any"), "Speaker")
        self.more = QToolButton()
        self.more.setText("Filters")
        self.more.setCheckable(True)
        self.more.setToolTip("More ways to filter")
        self.boxes = {name: narrow_box(name) for name in ("Label", "Error", "Shape", "Review")}
        self.split = named(QPushButton(_NO_LIST), "List of games or dialogues")
        self.split.setToolTip("Keep the games or dialogues that a file names, such as a test split")
        self.split.clicked.connect(lambda: commands.attempt(self._choose_split))
        clear = QPushButton("Clear all")
        clear.clicked.connect(self.clear)

        details = QWidget()
        details.setVisible(False)
        self.more.toggled.connect(details.setVisible)
        form = QFormLayout(details)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        form.addRow("Speaker", self.speaker)
        for name, box in self.boxes.items():
            box.activated.connect(self._apply)
            form.addRow(name, box)
        form.addRow("List", self.split)
        form.addRow("", clear)
        for line in (self.text, self.speaker):
            line.setClearButtonEnabled(True)
            line.installEventFilter(self)
            line.textChanged.connect(lambda: self._delay.start())
        top = hbox(self.text, self.more)
        vbox(self, top, details, margins=(4, 4, 4, 0))

        workspace.opened.connect(self.clear)
        workspace.rows_replaced.connect(self._follow_edit)
        workspace.listed.connect(self._follow_layer)
        workspace.lineup_changed.connect(self._follow_lineup)
        workspace.view_changed.connect(self._follow_blind_mode)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On Linux a text box claims Ctrl+E for "end of line", which would hide File ▸ Export."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            return QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E")
        return False

    @property
    def query(self) -> Query:
        chosen = {name: box.currentData() or "" for name, box in self.boxes.items()}
        return Query(
            self.text.text().strip(),
            self.speaker.text().strip(),
            chosen["Label"],
            chosen["Error"] or None,  # type: ignore[arg-type]
            chosen["Shape"],
            self._names,
        )

    def clear(self) -> None:
        self.text.clear()
        self.speaker.clear()
        self._names = frozenset()
        self.split.setText(_NO_LIST)
        values = {
            "Error": ("spurious", "missed", "mislabelled"),
            "Review": ("untouched", "in progress", "reviewed"),
        }
        for name, choices in values.items():
            _fill(self.boxes[name], {value: value[0].upper() + value[1:] for value in choices})
        _fill(self.boxes["Shape"], {name: shape.title for name, shape in SHAPES.items()})
        self.boxes["Label"].setCurrentIndex(0)
        self._apply()

    def _follow_layer(self) -> None:
        box, names = self.boxes["Label"], self._workspace.inventory.names
        if names != self._labels:
            self._labels, chosen = names, box.currentData()
            _fill(box, {name: name for name in names})
            box.setCurrentIndex(max(0, box.findData(chosen)))
        self._apply()

    def _choose_split(self) -> None:
        path = choose.existing(self, "A list of games or dialogues", "All files (*)")
        self._names = read_split(path) if path else frozenset()
        self.split.setText(f"{len(self._names)} names" if path else _NO_LIST)
        self._apply()

    def _follow_lineup(self) -> None:
        query = self.query
        if query.verdict or query.label or query.shape:
            self._delay.start()

    def _follow_blind_mode(self) -> None:
        errors = self.boxes["Error"]
        errors.setEnabled(not self._workspace.blind)
        if self._workspace.blind and errors.currentData():
            errors.setCurrentIndex(0)
            self._apply()

    def _follow_edit(self, start: int, removed: int, added: int) -> None:
        """An edit can bring a dialogue into the list, but never removes the one being edited."""
        document = self._workspace.document
        changed = document.dialogues[start : start + added] if document else []
        if not self._delay.isActive() and any(d.id not in self._passed for d in changed):
            self._search()

    def _apply(self) -> None:
        self._passed = frozenset()
        self._search()

    def _search(self) -> None:
        space, query, review = self._workspace, self.query, self.boxes["Review"].currentData()
        self._delay.stop()
        self._searching.cancel()
        document = space.document
        if not document or not (query or review):
            if space.shown is not None:
                space.set_shown(None)
            return

        def show(found: set[str]) -> None:
            ids = (d.id for d in document.dialogues if d.id in found)
            self._passed |= {i for i in ids if review in ("", document.state(i))}
            space.set_shown(self._passed)

        self._searching, arguments = Job(show), (space.lineup, document.project.edited, query)
        if query.verdict:
            space.jobs.on_study(self._searching, filter_dialogues, *arguments)
        else:
            study = Study(*space.jobs.layers)
            space.jobs.on_thread(self._searching, partial(filter_dialogues, study, *arguments))
