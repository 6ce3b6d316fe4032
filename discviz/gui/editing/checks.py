"""The live list of findings, each leading to its place."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QToolButton, QWidget

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.rows import Index, Role, RowModel
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import ElidedLabel, named
from discviz.gui.editing.editor import Editor
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.document import Document
from discviz.structure.checks import KINDS, SILENCED, SILENCED_BY_DEFAULT, Finding, check
from discviz.workbench.corpus_jobs import check_layer

_Row = tuple[str, Finding]
"""A finding, after the id of its dialogue."""


class _Findings(RowModel[_Row]):
    columns = ("Severity", "Dialogue", "Message")

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        dialogue, finding = self.rows[index.row()]
        if role == Role.DisplayRole:
            return (finding.severity, dialogue, finding.message)[index.column()]
        if role == Role.ToolTipRole:
            return finding.kind
        if role == Role.ForegroundRole and index.column() == 0:
            return ink("spurious" if finding.severity == "error" else "quiet")
        return None


class Checks(QWidget):
    """The panel of findings in the dialogue on screen, or in the whole edited layer."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._space = editor, editor.space
        self._opened: dict[str, list[Finding]] | None = None
        """The findings in the corpus as it was opened, once they have been asked for."""
        self._edited: dict[str, tuple[Dialogue, list[Finding]]] = {}
        """Each edited dialogue as it was last checked, with its findings."""
        self._checked_corpus: object = None
        self._checking = Job()
        self.everywhere = QCheckBox("Whole corpus")
        self.notices = QCheckBox("Notices too")
        self.notices.setChecked(True)
        self.notices.setToolTip("A notice is something that annotators may do on purpose")
        self.kinds = QMenu(self)
        self.kinds.aboutToShow.connect(self._list_kinds)
        self._counts = Counter[str]()
        kinds = QPushButton("Kinds")
        kinds.setToolTip("Untick a kind of finding to silence it in this project")
        kinds.setMenu(self.kinds)
        self.summary = ElidedLabel()
        self.badge = named(QToolButton(autoRaise=True), "Checks")
        """For the status bar: the count in the dialogue on screen."""
        self.badge.hide()
        self.badge.setToolTip("List the findings of the checks")
        self.badge.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.findings = _Findings(self)
        self.view = self.findings.new_view("Findings")
        self.view.setHeaderHidden(True)
        self.view.setColumnWidth(0, 9 * self.fontMetrics().averageCharWidth())
        self.view.setColumnWidth(1, 30 * self.fontMetrics().averageCharWidth())
        top = hbox((self.summary, 1), kinds, self.notices, self.everywhere)
        vbox(self, top, self.view, margins=(6, 2, 6, 2))

        # The delay lets the picture be drawn first, and checks a burst of edits only once.
        self._refresh_soon = QTimer(self, singleShot=True, interval=60)
        self._refresh_soon.timeout.connect(self.refresh)
        for signal in (self._space.edited, self._space.view_changed):
            signal.connect(self._refresh_soon.start)
        self.everywhere.toggled.connect(self.refresh)
        self.notices.toggled.connect(self.refresh)
        self.view.selectionModel().selectionChanged.connect(self._visit)
        self.view.clicked.connect(self._visit)
        self.view.activated.connect(lambda: editor.window.canvas.setFocus())

    def _findings_in(self, dialogue: Dialogue) -> list[Finding]:
        known = self._edited.get(dialogue.id)
        if not known or known[0] is not dialogue:
            known = dialogue, check(dialogue, self._space.inventory)
            if self._space.document and dialogue.id in self._space.document.touched:
                self._edited[dialogue.id] = known
        return known[1]

    @property
    def _silenced(self) -> set[str]:
        document = self._space.document
        return set(document.project.recall(SILENCED, SILENCED_BY_DEFAULT) if document else ())

    def _list_kinds(self) -> None:
        self.kinds.clear()
        for kind, severity in KINDS.items():
            title = f"{kind} ({severity})\t{self._counts[kind] or ''}"
            action = self.kinds.addAction(title, partial(self._toggle, kind))
            action.setCheckable(True)
            action.setChecked(kind not in self._silenced)

    def _toggle(self, kind: str) -> None:
        if document := self._space.document:
            store = partial(document.project.remember, SILENCED, sorted(self._silenced ^ {kind}))
            self._editor.window.commands.attempt(store)
            self.refresh()

    def refresh(self) -> None:
        space, document = self._space, self._space.document
        if (opened := document and document.original) is not self._checked_corpus:
            self._checked_corpus, self._opened, self._edited = opened, None, {}
            self._checking.cancel()
        dialogue = space.dialogue
        rows = (
            [(dialogue.id, finding) for finding in self._findings_in(dialogue)] if dialogue else []
        )
        silenced = self._silenced
        self.badge.setText(_tally([row for row in rows if row[1].kind not in silenced]))
        self.badge.setVisible(bool(self.badge.text()) and space.layout == "annotate")
        everywhere = self.everywhere.isChecked()
        self.view.setColumnHidden(1, not everywhere)
        if not (everywhere and document):
            self._list(rows, "the corpus" if everywhere else "this dialogue")
        elif self._opened is not None:
            self._list(self._in_corpus(document, self._opened), "the corpus")
        else:
            self.summary.setText("Checking…")
            self.findings.show([])
            if not self._checking.running:
                self._checking = Job(self._arrive)
                space.jobs.on_study(self._checking, check_layer, document.project.edited)

    def _in_corpus(self, document: Document, opened: dict[str, list[Finding]]) -> list[_Row]:
        """All findings, with the errors first. Only the edited dialogues are checked again."""
        rows = [
            (each.id, finding)
            for each in document.dialogues
            for finding in (
                self._findings_in(each) if each.id in document.touched else opened[each.id]
            )
        ]
        return sorted(rows, key=lambda row: row[1].severity != "error")

    def _list(self, rows: list[_Row], place: str) -> None:
        silenced = self._silenced
        self._counts = Counter(finding.kind for _, finding in rows)
        rows = [row for row in rows if row[1].kind not in silenced]
        hidden = self._counts.total() - len(rows)
        rest = f"; {hidden:,} silenced" if hidden else ""
        self.summary.setText(f"{_tally(rows) or 'Nothing to report'} in {place}{rest}")
        wanted = ("error", "notice") if self.notices.isChecked() else ("error",)
        rows = [row for row in rows if row[1].severity in wanted]
        # Showing the same rows again would drop the selection.
        if rows != self.findings.rows:
            self.findings.show(rows)

    def _arrive(self, findings: dict[str, list[Finding]]) -> None:
        self._opened = findings
        self.refresh()

    def _visit(self) -> None:
        for index in self.view.selectionModel().selectedRows():
            dialogue, finding = self.findings.rows[index.row()]
            self._space.go(dialogue)
            outline = self._editor.cursor.outline
            known = {*outline.index, *outline.dialogue.relation_by_id}
            self._space.go(dialogue, *(outline.ref(id_) for id_ in finding.ids if id_ in known))


def _tally(rows: list[_Row]) -> str:
    errors = sum(finding.severity == "error" for _, finding in rows)
    counts = ((errors, "error"), (len(rows) - errors, "notice"))
    return ", ".join(counted(count, noun) for count, noun in counts if count)
