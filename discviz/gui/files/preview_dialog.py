"""Showing how a chat will be read, and letting the user change that, before it is opened."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QGridLayout

from discviz.base.direction import isolated
from discviz.base.words import counted, first_of, shortened
from discviz.formats.cutting import UNCUT
from discviz.formats.options import DIALOGUES_BY, ENCODING, roles_in
from discviz.formats.records.choice import CUT
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import bold, named, plain_label, tooltip
from discviz.gui.files.cut_chooser import CutChooser
from discviz.gui.files.field_chooser import FieldChooser
from discviz.gui.files.preview import Preview, read_preview
from discviz.gui.files.text_table import TextTable
from discviz.gui.jobs.job import Job

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_ENCODINGS = {
    "UTF-8": "Unicode",
    "cp1252": "Western European",
    "mac_roman": "Western European, Mac",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "utf-16-le": "Unicode",
    "latin-1": "Any bytes",
}
_MOST_SPEAKERS = 500
_BUTTONS = QDialogButtonBox.StandardButton


class PreviewDialog(QDialog):
    """Each change reads the files again, on a thread. `then` gets the choice, if it is accepted."""

    def __init__(
        self,
        window: MainWindow,
        path: Path,
        chosen: Mapping[str, str],
        then: Callable[[dict[str, str]], object],
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(f"How {isolated(path.name)} is read")
        self._jobs, self._job = window.workspace.jobs, Job()
        self._path, self._chosen = path, chosen
        self._cut_is_chosen = DIALOGUES_BY in chosen
        self.fields, self.cut = FieldChooser(), CutChooser()
        self.messages = TextTable("The first messages")
        self.speakers, self.records = TextTable("Speakers"), TextTable("Records")
        self.outcome, self.warning = bold(plain_label()), plain_label()
        self.encoding = named(QComboBox(maxVisibleItems=25), "Encoding")
        given = chosen.get(ENCODING, "UTF-8")
        for name, title in ({given: "As given"} | _ENCODINGS).items():
            self.encoding.addItem(f"{title} ({name})", name)
        self.buttons = QDialogButtonBox(_BUTTONS.Open | _BUTTONS.Cancel)
        self.open_button = self.buttons.button(_BUTTONS.Open)
        self.fields_button = self.buttons.addButton(
            "Choose the &fields…", QDialogButtonBox.ButtonRole.ResetRole
        )
        self._lay_out()
        self.cut.show_rule(chosen.get(DIALOGUES_BY, ""))
        self.cut.changed.connect(self._read_with_chosen_cut)
        self.fields.changed.connect(self._read_with_new_cut)
        self.encoding.activated.connect(self._read_with_new_cut)
        self.fields_button.clicked.connect(self._ask_for_fields)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: self._job.cancel())
        self.accepted.connect(lambda: then(self.choice()))
        self.finished.connect(self.deleteLater)

    def _lay_out(self) -> None:
        tables = QGridLayout()
        tables.addWidget(self.messages, 0, 0, 2, 1)
        tables.addWidget(self.speakers, 0, 1)
        tables.addWidget(self.records, 1, 1)
        tables.setColumnStretch(0, 5)
        tables.setColumnStretch(1, 2)
        self._form = QFormLayout(
            fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint
        )
        self._form.addRow("C&ut", self.cut)
        self._form.addRow("&Encoding", self.encoding)
        below = self.warning, self.outcome, self._form, self.buttons
        vbox(self, (self.fields, 1), (tables, 1), *below)
        for widget in (self.fields, self.fields_button, self.warning):
            widget.hide()
        self.fields_button.setAutoDefault(False)
        self.open_button.setDefault(True)
        self.resize(1040, 640)

    def start(self, first: Preview | None = None) -> None:
        """Show the dialog. `first` is the preview for the given choice, if there is one already."""
        self.open()
        if first:
            self._show(first)
        else:
            self._read_with_new_cut()
        if first and first.failure and not first.proposal:
            (self.fields.boxes["speaker"] if first.samples else self.encoding).setFocus()
        else:
            self.open_button.setFocus()

    def choice(self) -> dict[str, str]:
        fields = roles_in(self._chosen) if self.fields.isHidden() else self.fields.choice()
        if ENCODING in self._chosen or self.encoding.currentIndex():
            fields[ENCODING] = self.encoding.currentData()
        return fields | ({DIALOGUES_BY: self.cut.rule} if self.cut.rule else {})

    def _read_with_chosen_cut(self) -> None:
        self._cut_is_chosen = True
        self._read(self.choice())

    def _read_with_new_cut(self) -> None:
        """Read again, and propose a new cut unless the user has chosen one."""
        if not self._cut_is_chosen:
            self.cut.show_rule("")
        self._read(self.choice())

    def _ask_for_fields(self) -> None:
        """Read with a choice that names no field. That fails, and gives the rows to choose from."""
        self._read({ENCODING: self.encoding.currentData(), CUT: "no"})

    def _read(self, fields: Mapping[str, str]) -> None:
        self.outcome.setText("Reading…")
        self.open_button.setEnabled(True)
        earlier, self._job = self._job, Job(self._show, lambda text: self._show(Preview(text)))
        self._jobs.on_thread(self._job, partial(read_preview, self._path, fields), earlier)

    def _show(self, preview: Preview) -> None:
        rows, speakers = preview.rows, preview.speakers
        events = {number for number, row in enumerate(rows) if row.is_event}
        self.messages.fill(("Dialogue", "Time", "Speaker", "EDUs"), [r[:4] for r in rows], events)
        self.messages.setColumnHidden(1, not any(row.time for row in rows))
        self.speakers.fill(
            ("Messages", counted(len(speakers), "speaker")),
            [(f"{count:,}", name or "(no name)") for name, count in speakers[:_MOST_SPEAKERS]],
        )
        self.records.fill(
            ("Records", "What became of them"), [(f"{n:,}", what) for n, what in preview.records]
        )
        self.warning.setVisible(bool(preview.warnings))
        if preview.warnings:
            self.warning.setText(f"⚠ {isolated(shortened(first_of(preview.warnings), 300))}")
            self.warning.setToolTip(tooltip("\n".join(preview.warnings[:20])))
        self.outcome.setText(isolated(shortened(preview.failure, 300)) or preview.dialogues)
        self.open_button.setEnabled(not preview.failure)
        self._form.setRowVisible(self.cut, preview.proposal is not None or self._cut_is_chosen)
        if preview.samples and self.fields.isHidden():
            self.fields.offer(preview.samples, roles_in(self._chosen))
            self._read_with_new_cut()
        elif preview.proposal and not self.cut.rule:
            self.cut.show_rule(preview.proposal)
            if preview.proposal != UNCUT:
                self._read(self.choice())
        self.fields_button.setVisible(preview.may_have_fields and self.fields.isHidden())
