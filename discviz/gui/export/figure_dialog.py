"""Choosing what a figure shows, and saving or copying it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from discviz.gui.common.widgets import Dialog, caption, named, plain_label
from discviz.gui.export import figures
from discviz.gui.export.drawing import page_of, paint
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.layout.figures import Figure
from discviz.layout.picture import CM, LaneKind, Options, Paper, Picture

_KINDS = {"pdf": "PDF", "svg": "SVG", "png": "PNG", "tex": "TikZ", "dot": "Graphviz DOT"}
_BEST = "What fits best"
_MOST_PREVIEWED = 200
_LARGEST_PREVIEW = 1.4
_FEW_EDUS = 20
"""A dialogue with more seldom fits a page, so its figure starts as it is in the window."""


def _choice(name: str, items: Mapping[str, object]) -> QComboBox:
    box = named(QComboBox(), name)
    for title, value in items.items():
        box.addItem(title, value)
    return box


class _Preview(QWidget):
    """Fits the figure to its width, and is as tall as that makes it."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.page: Figure | None = None

    def show_page(self, page: Figure | None) -> None:
        self.page = page
        self._fit()
        self.update()

    def _scale(self, page: Figure) -> float:
        return min(_LARGEST_PREVIEW, self.width() / page.width)

    def _fit(self) -> None:
        self.setMinimumHeight(int(self.page.height * self._scale(self.page)) if self.page else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.page:
            scale = self._scale(self.page)
            paint(self.page, self, scale, (self.width() - scale * self.page.width) / 2)


class FigureDialog(Dialog):
    """Starts from the lanes on screen, and shows the figure as it will be saved."""

    def __init__(self, window: MainWindow, picture: Picture) -> None:
        super().__init__(window, "Export a figure")
        self._window, self._picture = window, picture
        size = len(picture.dialogue.edus)
        self.lanes: dict[LaneKind, QCheckBox] = {}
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
        self.kind = _choice("Format", {title: suffix for suffix, title in _KINDS.items()})
        self.look = _choice("Style", {"For print": True, "As in the window": False})
        self.look.setCurrentIndex(int(size > _FEW_EDUS))
        self.breadth = named(QDoubleSpinBox(minimum=3, maximum=60, suffix=" cm"), "Width")
        self.breadth.setDecimals(1)
        self.breadth.setValue(Paper().width / CM)
        self.nodes = _choice("Nodes", {_BEST: None, "Text": "text", "Numbers": "numbers"})
        self.labels = _choice("Labels", {_BEST: None, "Full names": "full", "Short names": "short"})
        self.mono, self.titles, self.legend = map(QCheckBox, ("Monochrome", "Titles", "Legend"))
        self.preview, self.verdict = _Preview(), plain_label()
        self._drawing = Job()
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._draw)
        self.finished.connect(self._soon.stop)
        self.finished.connect(lambda: self._drawing.cancel())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)

        lanes, edus = QVBoxLayout(), QHBoxLayout()
        for box in (*self.lanes.values(), *self.predictions):
            lanes.addWidget(box)
            box.setChecked(True)
        for box in self.lanes.values():
            self.overlay.toggled.connect(box.setDisabled)
            box.setDisabled(self.overlay.isChecked())
        for widget in (self.first, plain_label("to"), self.last):
            edus.addWidget(widget)
        edus.addStretch()
        form = QFormLayout()
        form.addRow("Lanes", lanes)
        form.addRow("Overlay", self.overlay)
        form.addRow("EDUs", edus)
        form.addRow("Format", self.kind)
        form.addRow("Style", self.look)
        self._for_print = self.breadth, self.nodes, self.labels, self.mono, self.titles, self.legend
        for control in self._for_print:
            form.addRow(control.accessibleName(), control)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(self.preview)
        # The bar is always there, since the preview's height follows its width.
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        grid = QGridLayout(self)
        grid.addLayout(form, 0, 0)
        grid.addWidget(area, 0, 1)
        grid.addWidget(self.verdict, 1, 0, 1, 2)
        grid.addWidget(buttons, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)
        self.resize(820, 620)
        for each in self.findChildren(QCheckBox):
            each.toggled.connect(self._follow)
        for choice in self.findChildren(QComboBox):
            choice.currentIndexChanged.connect(self._follow)
        for spin in (self.first, self.last, self.breadth):
            spin.valueChanged.connect(self._follow)
        buttons.rejected.connect(self.reject)
        self.save.clicked.connect(lambda: window.commands.attempt(self._save))
        self.copy.clicked.connect(lambda: window.commands.attempt(self._copy))
        self._follow()

    def _chosen(self) -> Picture:
        ticks = zip(self._picture.predictions, self.predictions, strict=True)
        lanes = tuple(lane for lane, box in ticks if box.isChecked())
        place = self._picture.place
        if place is not None:
            place = sum(box.isChecked() for box in self.predictions[:place])
        return replace(self._picture, predictions=lanes, place=place)

    def _options(self) -> Options:
        """Figures are for paper, so they are light whatever the window is."""
        edus = range(self.first.value() - 1, self.last.value())
        overlay = self.overlay.isChecked()
        lanes = [lane for lane, box in self.lanes.items() if overlay or box.isChecked()]
        if self._chosen().predictions:
            lanes.append("prediction")
        shown, paper = self._window.options(), None
        if self.look.currentData() and self.kind.currentData() != "dot":
            ticks = (box.isChecked() for box in (self.mono, self.titles, self.legend))
            choices = self.nodes.currentData(), self.labels.currentData()
            paper = Paper(self.breadth.value() * CM, *choices, *ticks)
        return replace(
            shown,
            view="graph" if paper else shown.view,
            paper=paper,
            overlay=overlay,
            lanes=tuple(lanes),
            edus=edus if len(edus) < len(self._picture.dialogue.edus) else None,
            dark=False,
        )

    def _follow(self) -> None:
        options = self._options()
        for button in (self.save, self.copy):
            button.setEnabled(bool(options.lanes))
        self.look.setEnabled(self.kind.currentData() != "dot")
        for control in self._for_print:
            control.setEnabled(options.paper is not None)
        self._drawing.cancel()
        self.verdict.setText("Drawing…")
        self._soon.start()

    def _draw(self) -> None:
        options, suffix = self._options(), f".{self.kind.currentData()}"
        if not options.lanes:
            self._show(None, "Tick a lane.")
        elif suffix == ".dot":
            self._show(None, "A DOT file holds no layout, so there is no preview.")
        elif not options.paper and self.last.value() - self.first.value() >= _MOST_PREVIEWED:
            self._show(None, f"There is no preview of over {_MOST_PREVIEWED} EDUs.")
        else:
            self._drawing = Job(self._show, lambda message: self._show(None, message))
            lay_out = partial(page_of, self._chosen(), options, suffix)
            figures.in_process(self._window, self._drawing, lay_out)

    def _show(self, page: Figure | None, message: str = "") -> None:
        self.preview.show_page(page)
        if page:
            size = f"{page.width / CM:.1f} × {page.height / CM:.1f} cm"
            message = " ".join([f"{size}, in type of 7.5 pt or more.", *page.notes])
        self.verdict.setText(message)

    def _save(self) -> None:
        suffix = self.kind.currentData()
        name, kind = f"{self._picture.dialogue.id}.{suffix}", f"{_KINDS[suffix]} (*.{suffix})"
        if path := self._window.files.destination("Save the figure", name, kind, self):
            figures.save(self._window, self._chosen(), self._options(), path)
            self.accept()

    def _copy(self) -> None:
        figures.copy(self._window, self._chosen(), self._options())
        self.accept()
