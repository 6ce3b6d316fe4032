"""Choosing what to export, hearing what the format cannot hold, and writing it."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
)

from discviz import formats
from discviz.base.errors import DiscvizError
from discviz.base.files import file_name, write_text
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.formats.glozz.save import add_layer
from discviz.formats.saving import why_not_writable
from discviz.formats.tables import csv_text
from discviz.gui.common import choose, preferences
from discviz.gui.common.boxes import hbox
from discviz.gui.common.widgets import Dialog, agrees, named, plain_label, wait_for
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.gui.workspace.document import Document
from discviz.project import any_format
from discviz.project.changes import change_table
from discviz.project.editing import with_source_layers_removed
from discviz.project.renaming import with_public_ids
from discviz.project.state import Edit
from discviz.workbench import corpus_jobs

_WHAT = {
    "corrected": "The annotation, with your corrections",
    "predicted": "The predictions",
    "sdrs": "The predictions, with CDUs",
    "changes": "A table of your changes",
}
_WHICH = {
    "all": "All",
    "shown": "Those in the filtered list",
    "touched": "Corrected or reviewed",
    "reviewed": "Reviewed",
    "current": "The one on screen",
}
_ADDING = (
    "The layer goes into {}. The shared text and the other layers stay as they are; "
    "an EDU whose words you changed keeps them in a feature."
)


def _box(titles: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for value, title in titles.items():
        box.addItem(title, value)
    return box


class ExportDialog(Dialog):
    """Exports the edited layer, or the predictions of the system that the sliders move."""

    def __init__(self, window: MainWindow, document: Document) -> None:
        super().__init__(window, "Export")
        self.setMinimumWidth(560)
        self._window, self._workspace, self._document = window, window.workspace, document
        hidden = ("predicted", "sdrs") if self._workspace.blind else ()
        self.what = _box({key: title for key, title in _WHAT.items() if key not in hidden})
        self.which = _box(_WHICH)
        self.format = _box({name: entry.title for name, entry in formats.FORMATS.items()})
        self.format.setCurrentIndex(self.format.findData("glozz"))
        self.layer = QLineEdit(preferences.recall("annotator", "discviz"))
        if document.project.edited.lower() == "gold" and not document.original.path:
            self.layer.setText("GOLD")
        elif document.project.person:
            self.layer.setText(file_name(document.project.person))
        self.layer.setToolTip("The folder under each game's discourse/ that gets the annotation")
        self.path = named(QLineEdit(), "Destination")
        self.beside = QCheckBox("Add it to the opened corpus, beside its other layers")
        self.path.editingFinished.connect(self._refresh)
        self.beside.toggled.connect(self._refresh)
        browse = QPushButton("Browse…", autoDefault=False)
        self.notice = plain_label()
        self.notice.setMinimumHeight(4 * self.fontMetrics().height())
        self.notice.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)

        self._path_row = hbox(self.path, browse)
        form = self._form = QFormLayout(self)
        rows = {"What": self.what, "Dialogues": self.which, "Format": self.format}
        for title, box in rows.items():
            box.setAccessibleName(title)
            box.currentIndexChanged.connect(self._refresh)
            form.addRow(title, box)
        self.layer.setAccessibleName("Annotator layer")
        form.addRow("Annotator layer", self.layer)
        form.addRow("", self.beside)
        form.addRow("Write to", self._path_row)
        form.addRow(self.notice)
        form.addRow(buttons)
        browse.clicked.connect(self._browse)
        buttons.rejected.connect(self.reject)
        buttons.accepted.connect(lambda: window.commands.attempt(self._confirm))
        self._losses_job = Job()
        self.finished.connect(lambda: self._losses_job.cancel())
        self._proposed_path = ""
        self._refresh()

    @property
    def _format(self) -> str:
        return "csv" if self.what.currentData() == "changes" else str(self.format.currentData())

    @property
    def _can_add_layer(self) -> bool:
        """Whether Glozz is to be written, and the project was made from a STAC folder."""
        project = self._document.project
        source = project.state.source
        if self._format != "glozz" or source is None or source.suffix.lower() == ".zip":
            return False
        corpora = (layer.opened for layer in project.layers.values())
        return any(c.format == "glozz" and c.layers and c.path == source for c in corpora)

    @property
    def _adds_layer(self) -> bool:
        return self._can_add_layer and self.beside.isChecked()

    def _destination(self) -> Path | None:
        """Where the export goes; None while the user has not said."""
        if self._adds_layer:
            return self._document.project.state.source
        # `Path.expanduser` would fail on a name such as `~draft.json`.
        typed = os.path.expanduser(self.path.text().strip())  # noqa: PTH111
        return preferences.folder() / typed if typed else None

    def _corpus(self) -> Corpus:
        space, document = self._workspace, self._document
        ids = {
            "all": None,
            "shown": space.shown,
            "touched": document.touched.keys(),
            "reviewed": {id_ for id_, dialogue in document.touched.items() if dialogue.reviewed},
            "current": {space.dialogue.id} if space.dialogue else set(),
        }[self.which.currentData()]
        return document.corrected() if ids is None else document.corrected().subset(ids)

    def _refresh(self) -> None:
        space, what, kind = self._workspace, self.what.currentData(), formats.FORMATS[self._format]
        self._form.setRowVisible(self.which, what != "changes")
        self._form.setRowVisible(self.format, what != "changes")
        self._form.setRowVisible(self.layer, self._format == "glozz")
        self._form.setRowVisible(self.beside, self._can_add_layer)
        self._form.setRowVisible(self._path_row, not self._adds_layer)
        if self.path.text() == self._proposed_path:
            name = file_name(f"{self._document.original.name}-{what}")
            self._proposed_path = str(preferences.folder() / f"{name}{kind.suffix}")
            self.path.setText(self._proposed_path)
        self._losses_job.cancel()
        corpus = self._corpus()
        count = f"{counted(len(corpus.dialogues), 'dialogue')}."
        if what == "changes":
            self._show_notice(["One row for each change from the annotation as it was opened."])
        elif reason := why_not_writable(self._format, corpus if what == "corrected" else None):
            self.notice.setText(f"It cannot be written: {reason}.")
            self.export.setEnabled(False)
        elif what == "corrected":
            # Nothing may be written before the user can read what it leaves out.
            self.export.setEnabled(False)
            into = self._destination()
            work = partial(formats.losses, corpus, self._format, space.distribution, into)
            job = Job(lambda lost: self._show_notice([count, *lost]))
            self._losses_job = space.jobs.on_thread(job, lambda _: work())
        else:
            system = space.system.for_heads() if what == "sdrs" else space.system
            made = f"{space.lineup.steered}, without pins: {system.description}."
            lines = [count, made]
            if what == "sdrs" and not kind.has_cdus:
                lines.append("This format flattens the CDUs.")
            self._show_notice(lines)

    def _show_notice(self, lines: list[str]) -> None:
        if self._adds_layer:
            lines = [*lines, _ADDING.format(self._document.project.state.source)]
        self.notice.setText("\n".join(lines))
        self.export.setEnabled(
            self.what.currentData() == "changes" or bool(self._corpus().dialogues)
        )

    def _browse(self) -> None:
        kind = formats.FORMATS[self._format]
        name = Path(self.path.text()).name
        if not kind.write_folder:
            path = choose.new(self, "Export to", name, f"{kind.title} (*{kind.suffix})")
        elif path := choose.folder(self, "Export into a new folder inside"):
            path /= name
        if path:
            self.path.setText(str(path))
            self._refresh()

    def _confirm(self) -> None:
        path, layer = self._destination(), self.layer.text().strip()
        if path is None:
            raise DiscvizError("Say where to write the export.")
        if self._adds_layer:
            is_file, has_layer = False, any(path.glob(f"**/discourse/{file_name(layer)}"))
        else:
            self._document.project.protect(path)
            is_file, has_layer = path.is_file(), any(path.glob(f"*/discourse/{file_name(layer)}"))
            preferences.set_folder(path)
        if is_file or has_layer:
            found = f"already has a layer {layer}" if has_layer else "exists"
            if not agrees(self, f"{path} {found}. Replace it?"):
                return
        preferences.remember("annotator", layer)
        self._start(path, layer, has_layer or is_file)

    def _start(self, path: Path, layer: str, replacing: bool) -> None:
        window, space, what = self._window, self._workspace, self.what.currentData()
        corpus = with_public_ids(self._corpus(), self._document.project.state)
        distribution = "head" if what == "sdrs" else space.distribution
        save = partial(
            any_format.save,
            path=path,
            format=self._format,
            distribution=distribution,
            layer=layer,
            replace=replacing,
        )
        if self._adds_layer:
            if self._document.layer.curated:
                self._document.commit(
                    Edit("", with_source_layers_removed(self._document.project.state, layer))
                )
            corpus = replace(corpus, path=path)
            save = partial(add_layer, layer=layer, replace=replacing)

        def write(content: Corpus) -> None:
            done = f"Exported {counted(len(content.dialogues), 'dialogue')} to {path}"
            whole = replace(
                content, path=corpus.path, sources=corpus.sources, left_out=corpus.left_out
            )
            job = Job(lambda _: window.say(done), title="Exporting", lasting=True)
            space.jobs.on_thread(job, lambda progress: save(whole, progress=progress))

        if what == "changes":
            project = self._document.project
            table = partial(change_table, project.contents(), project.edited)
            write_text(path, csv_text(wait_for(self, "Reading the history…", table)))
            window.say(f"Exported the changes to {path}")
        elif what == "corrected":
            write(corpus)
        else:
            # The process needs no sources, so `write` puts them back.
            arguments = replace(corpus, sources={}, left_out=()), space.system, what == "sdrs"
            job = Job(write, title="Predicting", lasting=True)
            space.jobs.on_study(job, corpus_jobs.parse_corpus, *arguments)
        self.accept()
