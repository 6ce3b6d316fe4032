"""Choosing what a figure shows, and saving or copying it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
)

from discviz.gui.common.widgets import caption, named, plain_label
from discviz.gui.export import figures
from discviz.gui.window import MainWindow
from discviz.layout.picture import Kind, Options, Picture

_KINDS = {"pdf": "PDF", "svg": "SVG", "png": "PNG", "tex": "TikZ", "dot": "Graphviz DOT"}


class FigureDialog(QDialog):
    """Starts from the lanes on screen."""

    def __init__(self, window: MainWindow, picture: Picture) -> None:
        super().__init__(window)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._picture = window, picture
        size = len(picture.dialogue.edus)
        self.lanes: dict[Kind, QCheckBox] = {}
        if picture.place is not None:
            self.lanes["gold"] = QCheckBox(caption(picture.title))
            if picture.dialogue.cdus and "distributed" in window.options().lanes:
                self.lanes["distributed"] = QCheckBox("Distributed")
        titles = (caption(prediction.title) for prediction in picture.predictions)
        self.predictions = [QCheckBox(title) for title in titles]
        self.overlay = QCheckBox("As one graph")
        self.overlay.setChecked(window.options().overlay)
        self.first = named(QSpinBox(minimum=1, maximum=max(size, 1)), "First EDU")
        self.last = named(QSpinBox(minimum=1, maximum=max(size, 1)), "Last EDU")
        self.last.setValue(size)
        self.first.valueChanged.connect(self.last.setMinimum)
        self.kind = named(QComboBox(), "Format")
        for suffix, title in _KINDS.items():
            self.kind.addItem(title, suffix)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)

        lanes, edus = QHBoxLayout(), QHBoxLayout()
        for box in (*self.lanes.values(), *self.predictions):
            lanes.addWidget(box)
            box.setChecked(True)
            box.toggled.connect(self._need_a_lane)
        for box in self.lanes.values():
            self.overlay.toggled.connect(box.setDisabled)
            box.setDisabled(self.overlay.isChecked())
        self.overlay.toggled.connect(self._need_a_lane)
        for widget in (self.first, plain_label("to"), self.last):
            edus.addWidget(widget)
        edus.addStretch()
        form = QFormLayout(self)
        form.addRow("Lanes", lanes)
        form.addRow("Overlay", self.overlay)
        form.addRow("EDUs", edus)
        form.addRow("Format", self.kind)
        form.addRow(buttons)
        buttons.rejected.connect(self.reject)
        self.save.clicked.connect(lambda: window.commands.attempt(self._save))
        self.copy.clicked.connect(lambda: window.commands.attempt(self._copy))

    def _chosen(self) -> Picture:
        ticks = zip(self._picture.predictions, self.predictions, strict=True)
        place = self._picture.place
        return replace(
            self._picture,
            predictions=tuple(lane for lane, box in ticks if box.isChecked()),
            place=place and sum(box.isChecked() for box in self.predictions[:place]),
        )

    def _options(self) -> Options:
        """Figures are for paper, so they are light whatever the window is."""
        edus = range(self.first.value() - 1, self.last.value())
        overlay = self.overlay.isChecked()
        lanes = [lane for lane, box in self.lanes.items() if overlay or box.isChecked()]
        if self._chosen().predictions:
            lanes.append("prediction")
        return replace(
            self._window.options(),
            overlay=overlay,
            lanes=tuple(lanes),
            edus=edus if len(edus) < len(self._picture.dialogue.edus) else None,
            dark=False,
        )

    def _need_a_lane(self) -> None:
        for button in (self.save, self.copy):
            button.setEnabled(bool(self._options().lanes))

    def _save(self) -> None:
        suffix = self.kind.currentData()
        name, kind = f"{self._picture.dialogue.id}.{suffix}", f"{_KINDS[suffix]} (*.{suffix})"
        if path := self._window.files.destination("Save the figure", name, kind, self):
            figures.save(self._window, self._chosen(), self._options(), path)
            self.accept()

    def _copy(self) -> None:
        figures.copy(self._window, self._chosen(), self._options())
        self.accept()
