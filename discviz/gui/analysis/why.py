"""Why the selected link is or is not predicted, and what forcing the opposite would do."""

from functools import partial
from html import escape

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTextBrowser, QToolButton, QWidget

from discviz.discourse.dialogue import Link
from discviz.gui.common.boxes import NO_MARGINS, hbox, vbox
from discviz.gui.common.widgets import ElidedLabel, named, tooltip
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Ref
from discviz.workbench.why import (
    Lines,
    LinkReasons,
    explain_link,
    layer_lines,
    meant_link,
    system_lines,
    with_what_if,
)

_HINT = "Select a link, or two EDUs, to see why it is or is not predicted."


def explained_lane(space: Workspace) -> str:
    """The lane of the selected link, or else the judged one."""
    picture, lineup = space.presenter.picture, space.lineup
    lanes = picture.predictions if picture else ()
    places = [ref.prediction for ref in space.selection[:1] if ref.kind == "predicted"]
    names = [lanes[place].title for place in places if place < len(lanes)]
    others = (name for name in names if name in lineup.names and name != lineup.reference)
    return next(others, lineup.judged)


def selected_link(space: Workspace) -> Link | None:
    picture, decoded = space.presenter.picture, space.presenter.decoded(explained_lane(space))
    return meant_link(picture, decoded, space.selection) if picture and decoded else None


class WhyPane(QWidget):
    """Explains the selected link, and does no work while it is hidden."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._explaining = workspace, Job()
        self._asked: object = None
        self.answer: LinkReasons | None = None
        self.heading = ElidedLabel()
        self.what_if = QToolButton()
        self.what_if.setText("What if")
        self.what_if.setCheckable(True)
        self.what_if.setToolTip("Draw the graph with this link forced in, or kept out")
        self.what_if.toggled.connect(self._show_what_if)
        self.text = named(QTextBrowser(), "Why")
        top = hbox((self.heading, 1), self.what_if)
        vbox(self, top, self.text, margins=NO_MARGINS, spacing=2)
        for signal in (workspace.selected, workspace.presenter.predicted, workspace.edited):
            signal.connect(self._explain_selection)

    def showEvent(self, event: QShowEvent) -> None:
        self._explain_selection()

    def hideEvent(self, event: QHideEvent) -> None:
        self.what_if.setChecked(False)

    def _explain_selection(self) -> None:
        space, lane = self._workspace, explained_lane(self._workspace)
        link = selected_link(space) if self.isVisible() else None
        decoded, picture = link and space.presenter.decoded(lane), space.presenter.picture
        asked = decoded and (lane, link, decoded.request)
        if asked == self._asked and self.text.toPlainText():
            return
        self._asked, self.answer = asked, None
        self.what_if.setChecked(False)
        self.what_if.setEnabled(False)
        self._explaining.cancel()
        if not (link and decoded and picture):
            self.heading.setText("Why")
            self.text.setPlainText(_HINT)
            return
        question = "Why" if link in decoded.result.links else "Why not"
        where = f" in {lane}" if len(picture.predictions) > 1 else ""
        label = picture.inventory.full(link.label)
        self.heading.setText(f"{question} {link.source + 1}→{link.target + 1} {label}{where}?")
        self.heading.setToolTip(tooltip(self.heading.text()))
        if not space.lineup[lane].system:
            self._show_lines(layer_lines(lane, decoded, link, picture))
        else:
            self.text.setPlainText("Decoding again…")
            self._explaining = Job(self._show_answer, self.text.setPlainText)
            space.jobs.on_thread(self._explaining, partial(explain_link, decoded, link))

    def _show_lines(self, lines: Lines) -> None:
        self.text.setHtml("<br>".join(f"<b>{escape(a)}:</b> {escape(b)}" for a, b in lines))

    def _show_answer(self, answer: LinkReasons) -> None:
        if picture := self._workspace.presenter.picture:
            self.answer, what_if = answer, answer.explanation.what_if
            self._show_lines(system_lines(answer, picture, self._workspace.lineup.counting))
            self.what_if.setEnabled(bool(what_if and what_if.result.status != "impossible"))

    def _show_what_if(self, shown: bool) -> None:
        presenter, answer = self._workspace.presenter, self.answer if shown else None
        presenter.rewrite("what if", partial(with_what_if, answer) if answer else None)
        if answer and presenter.picture:
            last = len(presenter.picture.predictions) - 1
            self._workspace.revealed.emit(Ref("predicted", "", answer.explanation.link, last))
