"""The tool bar: which dialogue this is, and the switches for how it is drawn."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar

from discviz.gui.common.actions import Actions
from discviz.gui.common.widgets import ElidedLabel, bold, plain_label
from discviz.gui.workspace.workspace import Workspace
from discviz.structure.distribution import DISTRIBUTIONS
from discviz.team.messaging import status_of


class HeaderBar(QToolBar):
    """The bar above the picture."""

    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__("Tool bar", movable=False)
        self.setObjectName("header")
        self._workspace = workspace
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.toggleViewAction().setVisible(False)
        self.addActions([actions["view.analyse"], actions["view.annotate"]])
        self._after_layouts = self.addSeparator()
        self._analyse = actions["view.analyse"]
        for action_id, sign in (("go.previous", "‹"), ("go.next", "›")):
            actions[action_id].setIconText(f"  {sign}  ")
            self.addAction(actions[action_id])
            self.widgetForAction(actions[action_id]).setAccessibleName(actions[action_id].text())
        self.title = bold(ElidedLabel())
        policy = self.title.sizePolicy()
        policy.setHorizontalStretch(1)
        self.title.setSizePolicy(policy)
        self.title.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.title)
        self.note = plain_label(wrap=False, quiet=True)
        self.addWidget(self.note)
        self._switch = [actions[f"view.{name}"] for name in DISTRIBUTIONS]
        self.addActions(self._switch)
        for group in (("transcript", "graph"), ("overlay", "focus"), ("fit",)):
            self.addSeparator()
            self.addActions([actions[f"view.{name}"] for name in group])
        self.addSeparator()
        self.addAction(actions["file.export"])
        self._overlay = actions["view.overlay"]
        for signal in (workspace.edited, workspace.view_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        space = self._workspace
        dialogue = space.dialogue
        title, analysing = "", space.layout == "analyse"
        if dialogue and space.document:
            project = space.document.project
            layer = f"layer {project.edited}" if len(project.layers) > 1 else ""
            state = "" if analysing else (status_of(dialogue) or space.document.state(dialogue.id))
            origin = space.document.layer.origin
            task = f"round {origin.round}" if project.is_handout and origin.round else ""
            task = f"correcting {origin.corrects}" if origin.corrects else task
            parts = dialogue.id, layer, task, state
            title = "  ·  ".join(filter(None, parts))
        self.title.setText(title)
        has_cdus = bool(analysing and space.document and space.document.has_cdus)
        flat = "No CDUs in this corpus, so nothing to distribute " if dialogue and analysing else ""
        self.note.setText("Distribution " if has_cdus else flat)
        self._after_layouts.setVisible(self._analyse.isVisible())
        self._overlay.setVisible(analysing)
        for action in self._switch:
            action.setVisible(has_cdus)
