"""The main window: the picture in the centre, and places for panels and actions around it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar, QTabWidget, QWidget

from discviz.gui.canvas.legend import Legend
from discviz.gui.canvas.view import Canvas
from discviz.gui.common import preferences
from discviz.gui.common.actions import Action, Actions
from discviz.gui.common.boxes import NO_MARGINS, vbox
from discviz.gui.common.theme import is_dark
from discviz.gui.common.widgets import agrees, message_box
from discviz.gui.files.opening import FileMenu
from discviz.gui.jobs.activity import Activity
from discviz.gui.jobs.job import Jobs
from discviz.gui.shell.banners import Banners
from discviz.gui.shell.dock_title import DockTitle
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Options

TABLES_HEIGHT = 260


class MainWindow(QMainWindow):
    """An empty frame; `discviz.gui.app.build_window` installs the panels and actions."""

    dropped = Signal(list)
    """The paths of files that the user has dropped on the window."""
    returned = Signal(list)
    """Dropped files for the Team menu: returned hand-outs, or any if the open project is one."""
    panel_wanted = Signal(str)
    """The panel of that name is about to be shown."""

    def __init__(self, *, synchronous: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("discviz")
        self.setAcceptDrops(True)
        self.workspace = Workspace(Jobs(self, synchronous=synchronous), self)
        self.canvas = Canvas()
        self.legend = Legend(self.canvas)
        self.banners = Banners()
        self.activity = Activity(self.workspace.jobs)
        self.commands = Actions(self, self.canvas, self.show_error)
        self.files = FileMenu(self)
        self.docks: dict[str, QDockWidget] = {}
        self._unbuilt: dict[str, Callable[[], QWidget]] = {}
        self._titles: dict[QDockWidget, DockTitle] = {}

        self._picture_page = QWidget()
        self.pages = QStackedWidget()
        self.pages.addWidget(self._picture_page)
        vbox(self._picture_page, (self.canvas, 1), self.legend, margins=NO_MARGINS, spacing=0)
        centre = QWidget()
        vbox(centre, self.banners, (self.pages, 1), margins=NO_MARGINS, spacing=0)
        self.setCentralWidget(centre)
        self.statusBar().addPermanentWidget(self.activity)
        # A fixed height, so that progress bars do not move the panels as they come and go.
        self.statusBar().setFixedHeight(self.fontMetrics().height() + 14)
        self.setDockOptions(self.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        # The sliders keep their height when a panel opens below.
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)

        space = self.workspace
        # Many signals come together, and one pass over the actions serves them all.
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.commands.refresh)
        self._docks_moved = QTimer(self, singleShot=True, interval=0)
        self._docks_moved.timeout.connect(self.commands.refresh)
        self._docks_moved.timeout.connect(self._drop_double_titles)
        for signal in (space.edited, space.selected, space.presenter.predicted):
            signal.connect(lambda *_: self.commands.refresh())
        for signal in (space.lineup_changed, space.view_changed):
            signal.connect(self._refresh_soon.start)
        for signal in (space.presenter.picture_changed, space.view_changed):
            signal.connect(self.draw)
        space.prefetcher.pictured.connect(
            lambda picture: self.canvas.prepare(picture, self.options())
        )
        space.selected.connect(self._show_selection)
        space.revealed.connect(self.canvas.reveal)
        space.opened.connect(self.banners.clear)
        space.said.connect(self.say)
        space.jobs.failed.connect(self.show_error)

    def add_dock(
        self,
        name: str,
        title: str,
        panel: QWidget | Callable[[], QWidget],
        area: Qt.DockWidgetArea,
        *,
        visible: bool = True,
        keys: tuple[str, ...] = (),
    ) -> QDockWidget:
        """Add a panel, as a tab behind any other in its area, with the action `panel.NAME`.

        A panel that does nothing while it is hidden is given as a function that builds it. That
        runs when the panel is first shown or asked for, so that the window opens sooner.
        """
        neighbours = [dock for dock in self.docks.values() if self.dockWidgetArea(dock) == area]
        dock = self.docks[name] = QDockWidget(title, self)
        dock.setObjectName(name)
        if isinstance(panel, QWidget):
            dock.setWidget(panel)
        else:
            self._unbuilt[name] = panel
            dock.visibilityChanged.connect(lambda visible: self.panel(name) if visible else None)
        self._titles[dock] = DockTitle(dock, beside=area == Qt.DockWidgetArea.BottomDockWidgetArea)
        self.addDockWidget(area, dock)
        if neighbours:
            self.tabifyDockWidget(neighbours[-1], dock)
            neighbours[0].raise_()
        dock.setVisible(visible)

        def toggle() -> None:
            if dock.isVisible() and not dock.visibleRegion().isEmpty():
                dock.hide()
            else:
                self.show_dock(name)

        menu = "View/Panels"
        self.commands.add(
            Action(f"panel.{name}", title, toggle, menu, keys, checked=lambda: not dock.isHidden()),
            apart=False,
        )
        dock.visibilityChanged.connect(lambda: self._docks_moved.start())
        return dock

    def panel(self, name: str) -> QWidget:
        if build := self._unbuilt.pop(name, None):
            self.docks[name].setWidget(build())
        panel = self.docks[name].widget()
        assert panel
        return panel

    def show_dock(self, name: str) -> None:
        self.panel(name)
        self.panel_wanted.emit(name)
        self.docks[name].show()
        self.docks[name].raise_()

    def make_tall_enough(self, name: str) -> None:
        """Give a panel below the picture the height that its tables need."""
        if self.docks[name].height() < TABLES_HEIGHT:
            self.resizeDocks([self.docks[name]], [TABLES_HEIGHT], Qt.Orientation.Vertical)

    def say(self, text: str) -> None:
        self.statusBar().showMessage(text, 8000)

    def show_error(self, text: str) -> None:
        message_box(self, text).open()

    def options(self) -> Options:
        """The workspace's options, with the theme and the focused unit."""
        space = self.workspace
        units = [ref.id for ref in space.selection if ref.kind in ("edu", "cdu")]
        focus = units[0] if space.focus and units else None
        options = replace(space.options, dark=is_dark(), focus=focus)
        if space.layout == "annotate":
            options = replace(options, overlay=False)
        elif space.lineup.distributed:
            return options
        return replace(options, lanes=("gold", "prediction"))

    def draw(self) -> None:
        picture, loading = self.workspace.presenter.picture, self.files.opening.running
        self.pages.setCurrentIndex(0 if picture or loading else self.pages.count() - 1)
        self.canvas.show_picture(picture, self.options())

    def _drop_double_titles(self) -> None:
        """A panel that has a tab needs no second title."""
        for dock, title in self._titles.items():
            title.set_tabbed(any(not other.isHidden() for other in self.tabifiedDockWidgets(dock)))
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setAccessibleName("Panels")
            if bar.count() < 2:
                # Qt keeps a spare bar for a lone panel, and may leave it over the menus.
                bar.lower()

    def _show_selection(self) -> None:
        if self.workspace.focus:
            self.draw()
        self.canvas.set_selection(self.workspace.selection)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.draw()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        if paths := [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]:
            self.dropped.emit(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        question = "An export, a download or a training run is not finished. Quit anyway?"
        writing = any(job.lasting for job in self.workspace.jobs.running)
        if (writing and not agrees(self, question)) or not self.files.may_leave():
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        preferences.remember("docks", self.saveState())
        preferences.remember("layout", self.workspace.layout)
        self.workspace.close()
        super().closeEvent(event)
