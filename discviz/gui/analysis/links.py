"""The links behind the chosen number, each shown in its dialogue as the user steps to it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTableView, QWidget

from discviz.analysis.matching import ROOT
from discviz.analysis.tables import Hit
from discviz.base.direction import isolated
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.gui.analysis.grid import use_low_rows
from discviz.gui.common.boxes import NO_MARGINS, hbox, vbox
from discviz.gui.common.rows import Index, Role, RowModel
from discviz.gui.common.widgets import ElidedLabel, named, tooltip
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Picture, Ref
from discviz.structure.units import cdu_extents
from discviz.team.pairs import CDU

_HINT = "Click a number"


def describe_hit(hit: Hit, inventory: Inventory) -> str:
    mark = hit.mark
    gold, predicted = (inventory.short(side) if side else "" for side in mark[2:4])
    if hit.kind == "gold":
        return f"{gold} {hit.note}"
    if hit.kind == "sides":
        words = f"{gold or '–'} / {predicted or '–'}"
    elif mark.verdict == "mislabelled":
        words = f"{gold} as {predicted}"
    else:
        words = f"{mark.verdict} {gold or predicted}"
    return f"{words}, {hit.note}" if hit.note else words


def refs_for(hit: Hit, ends: tuple[int, int], picture: Picture, judged: str) -> list[Ref]:
    """What stands for the hit in the picture: its link if that is drawn, else its EDUs."""
    dialogue = picture.dialogue
    if CDU in hit.mark:
        spans = cdu_extents(dialogue).items()
        refs = [Ref("cdu", id_) for edus, id_ in spans if (edus[0], edus[-1]) == ends]
    else:
        refs = [
            Ref("predicted", link=mark.link, prediction=lane)
            for lane, prediction in enumerate(picture.predictions)
            for mark in prediction.marks
            if mark[:2] == ends
        ]
        titles, lane = [each.title for each in picture.predictions], hit.lane or judged
        refs.sort(key=lambda ref: (titles[ref.prediction] != lane, ref.link != hit.mark.link))
        if (hit.kind != "judged" and hit.lane not in titles) or not refs:
            edges = [link for link in picture.graph if link[:2] == ends]
            edges.sort(key=lambda link: link.label != hit.mark.gold)
            refs = [Ref("relation", picture.graph[link].relations[0]) for link in edges] or refs
    return refs[:1] or [Ref("edu", dialogue.edus[end].id) for end in ends if end != ROOT]


class _HitModel(RowModel[Hit]):
    columns = ("Link", "EDUs")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.dialogues: dict[str, Dialogue] = {}
        """The dialogues that the hits' EDU positions refer to, by id."""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        hit = self.rows[index.row()]
        edus = self.dialogues[hit.dialogue].edus
        texts = [
            "(root)" if end == ROOT else " ".join(edus[end].text.split()) for end in hit.mark[:2]
        ]
        if hit.mark.invented and hit.kind == "judged":
            texts[0] = "(invented EDU)"
        words = describe_hit(hit, self._workspace.inventory)
        if role == Role.ToolTipRole:
            return tooltip("\n".join([f"{hit.dialogue}: {words}", *texts]))
        source = texts[0] if len(texts[0]) < 16 else texts[0][:14] + "…"
        return f"{isolated(source)} → {isolated(texts[1])}" if index.column() else words


class LinkList(QWidget):
    """A list of hits. They may be in any layer, and are located again in the edited one."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._model = _HitModel(workspace)
        self._title = ""
        self._awaits_prediction = False
        self.heading = ElidedLabel()
        self.view = named(QTableView(showGrid=False), "Listed links")
        self.view.setModel(self._model)
        use_low_rows(self.view)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().hide()
        self.view.horizontalHeader().setResizeContentsPrecision(30)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Follow the selection: Qt sets the current row by itself when the list gets the focus.
        self.view.selectionModel().selectionChanged.connect(self._visit)
        self.view.clicked.connect(self._visit)
        self.controls = hbox((self.heading, 1), spacing=4)
        vbox(self, self.controls, self.view, margins=NO_MARGINS, spacing=2)
        workspace.presenter.predicted.connect(self._follow_prediction)
        self.clear()

    @property
    def hits(self) -> Sequence[Hit]:
        return self._model.rows

    @property
    def _row(self) -> int:
        return next((index.row() for index in self.view.selectionModel().selectedIndexes()), -1)

    @property
    def current(self) -> Hit | None:
        return self.hits[self._row] if self._row >= 0 else None

    def show_hits(self, title: str, hits: Sequence[Hit], dialogues: dict[str, Dialogue]) -> None:
        # A description that is the same on every row goes in the title, to leave room for the text.
        alike = len(hits) > 1 and len({(hit.mark[2:4], hit.note) for hit in hits}) == 1
        if alike:
            title = f"{describe_hit(hits[0], self._workspace.inventory)} · {title}"
        self._model.dialogues, self._title = dialogues, title
        self._model.show(hits)
        self.view.setColumnHidden(0, alike)
        self.view.resizeColumnToContents(0)
        self._show_heading()

    def clear(self) -> None:
        self.show_hits("", (), {})

    def follow_filter(self) -> None:
        """Clear the list if the filter now hides some of its links."""
        only, dialogues = self._workspace.scope().only, self._model.dialogues
        listed = (dialogues[id_] for id_ in {hit.dialogue for hit in self.hits} & dialogues.keys())
        if only is not None and any(only.isdisjoint(each.covers) for each in listed):
            self.clear()

    def outdate(self) -> None:
        """Keep the list to step through, but title it as being of earlier settings."""
        if self.hits and self.hits[0].kind == "judged":
            self._title = "Earlier settings: " + self._title.removeprefix("Earlier settings: ")
            self._show_heading()

    def step(self, by: int) -> None:
        row = self._row + by
        if 0 <= row < len(self.hits):
            self.view.selectRow(row)
            self.view.scrollTo(self._model.index(row, 0))
        else:
            self._workspace.said.emit(f"That was the {'last' if by > 0 else 'first'} listed link.")

    def _located(self, hit: Hit) -> tuple[Dialogue, dict[int, int]] | None:
        document, dialogue = self._workspace.document, self._model.dialogues[hit.dialogue]
        return document.layer.locate(dialogue, hit.mark.target) if document else None

    def ends(self) -> tuple[int, int] | None:
        """The current hit's EDUs in the dialogue on screen, which may be cut differently."""
        hit, dialogue = self.current, self._workspace.dialogue
        found = hit and self._located(hit)
        if not (hit and found and dialogue and found[0].id == dialogue.id):
            return None
        source, target = map({ROOT: ROOT, **found[1]}.get, hit.mark[:2])
        return None if source is None or target is None else (source, target)

    def _show_heading(self) -> None:
        row = self._row
        place = f"{row + 1:,} of " if row >= 0 else ""
        text = f"{place}{len(self.hits):,} · {self._title}" if self._title else _HINT
        self.heading.setText(text)
        self.heading.setToolTip(tooltip(text))
        self.changed.emit()

    def _visit(self) -> None:
        if hit := self.current:
            if found := self._located(hit):
                self._workspace.go(found[0].id)
                self._select()
            else:
                self._workspace.said.emit(f"The layer that is being edited lacks {hit.dialogue}.")
        self._show_heading()

    def _select(self) -> None:
        space, hit, ends = self._workspace, self.current, self.ends()
        self._awaits_prediction = bool(ends) and space.presenter.solving
        if hit and ends and (picture := space.presenter.picture):
            space.go(picture.dialogue.id, *refs_for(hit, ends, picture, space.lineup.judged))

    def _follow_prediction(self) -> None:
        # A predicted link can be selected only once it is drawn.
        if self._awaits_prediction and not self._workspace.presenter.solving:
            self._select()
