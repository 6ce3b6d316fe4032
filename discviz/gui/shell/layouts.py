"""The window's two layouts. Each shows only the panels that its user needs.

An annotator's project has the Annotate layout alone, and only the commands that work there.
"""

from PySide6.QtCore import QObject

from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.gui.window import MainWindow
from discviz.project.project import Project
from discviz.team.handouts import is_blind
from discviz.workbench.session import Layout

_OWN_PANELS: dict[Layout, dict[str, bool]] = {
    "analyse": {"decoder": True, "lanes": True, "analysis": False},
    "annotate": {"checks": False, "curation": False},
}
"""The panels of one layout alone, and whether each is open at first. The rest belong to both."""
_FRONT: dict[Layout, str] = {"analyse": "decoder", "annotate": "inspector"}
_LEADS_MENUS = ("Analysis", "Lanes", "Parser", "Team", "File/Update", "View/&Distribution")
# Actions, by the start of their ids.
_FOR_ANNOTATORS = ("annotator.",)
_FOR_LEADS = (
    *("labels.", "file.add", "file.person", "edit.forget", "dialogue.new", "speaker.pseudonyms"),
    *("panel.analysis", "panel.curation", "panel.decoder", "panel.lanes", "panel.team"),
    *("view.analyse", "view.annotate", "view.overlay", "curation."),
)
_ALSO_FOR_ANNOTATORS = (*_FOR_ANNOTATORS, "team.next", "parser.default", "parser.learned")
_NEED_A_MODEL = (
    *("parser.", "model.accept", "model.complete", "model.pin", "model.forbid", "model.unpin"),
    *("go.unsure", "view.blind", "view.predict_cdus", "view.own_layouts"),
)


class Layouts(QObject):
    """Follows the workspace's `layout`, and remembers which panels each layout had open."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._shown = self._space.layout
        self._space.view_changed.connect(self._follow)
        self._space.listed.connect(self._show_menus)
        window.panel_wanted.connect(self._switch_to_layout_of)
        self._show_menus()

    def _switch_to_layout_of(self, panel: str) -> None:
        for layout, panels in _OWN_PANELS.items():
            if panel in panels:
                self._space.set_layout(layout)

    def _follow(self) -> None:
        docks, before, self._shown = self._window.docks, self._shown, self._space.layout
        if before == self._shown:
            return
        for name in _OWN_PANELS[before]:
            preferences.remember(f"open/{name}", int(not docks[name].isHidden()))
            docks[name].hide()
        for name, usual in _OWN_PANELS[self._shown].items():
            docks[name].setVisible(bool(int(preferences.recall(f"open/{name}", int(usual)))))
        docks[_FRONT[self._shown]].raise_()
        self._show_menus()

    def _show_menus(self) -> None:
        commands, document = self._window.commands, self._space.document
        project = document.project if document and document.project.is_handout else None
        for id_, record in commands.records.items():
            commands[id_].setVisible(_is_offered(record, project))
            if id_.startswith("panel.") and not commands[id_].isVisible():
                self._window.docks[id_.removeprefix("panel.")].hide()
        for menu in map(commands.menu, {it.menu for it in commands.records.values() if it.menu}):
            entries = (each for each in menu.actions() if not each.isSeparator())
            menu.menuAction().setVisible(any(each.isVisible() for each in entries))
        if self._shown != "analyse":
            commands.menu("Analysis").menuAction().setVisible(False)


def _is_offered(record: Action, handout: Project | None) -> bool:
    action = record.id
    if not handout:
        return not action.startswith(_FOR_ANNOTATORS)
    if is_blind(handout) and action.startswith(_NEED_A_MODEL):
        return False
    # An older hand-out may hold layers that its annotator added, which must stay in reach.
    if action in ("panel.lanes", "view.analyse", "view.annotate") and len(handout.layers) > 1:
        return True
    is_leads = action.startswith(_FOR_LEADS) or record.menu.startswith(_LEADS_MENUS)
    return action.startswith(_ALSO_FOR_ANNOTATORS) or not is_leads
