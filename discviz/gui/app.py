"""Putting the window together, and starting it."""

import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from discviz.base.paths import RESOURCES, SAMPLE_DATA
from discviz.desktop import APP_ID
from discviz.gui.analysis import commands as analysis
from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.gui.corpus import list as corpus_list
from discviz.gui.curation import commands as curation
from discviz.gui.decoder import commands as decoder
from discviz.gui.decoder import models as parser
from discviz.gui.editing import commands as editing
from discviz.gui.editing import learning
from discviz.gui.export import commands as export
from discviz.gui.files import conflicts, fetch, history, notices, person, updating
from discviz.gui.files import opening as files
from discviz.gui.files.welcome import Welcome
from discviz.gui.lanes import commands as lanes
from discviz.gui.shell import appearance, view
from discviz.gui.shell import help as help_menu
from discviz.gui.shell.crash import report_exceptions
from discviz.gui.shell.header import HeaderBar
from discviz.gui.shell.layouts import Layouts
from discviz.gui.shell.pointers import point_out_once
from discviz.gui.team import commands as team
from discviz.gui.window import MainWindow

_NO_DISPLAY = (
    "there is no display to open the window on. "
    "`discviz render PATH -o figure.png` draws a dialogue without one."
)


def build_window(*, synchronous: bool = False) -> MainWindow:
    """`synchronous` is for tests: every job then ends before its start returns."""
    window = MainWindow(synchronous=synchronous)
    # The order is that of the menus.
    for part in (
        files,
        fetch,
        updating,
        person,
        export,
        history,
        help_menu,
        view,
        appearance,
        parser,
        corpus_list,
        decoder,
    ):
        part.install(window)
    for part in (editing, learning, analysis, lanes, team, curation, notices, conflicts):
        part.install(window)
    history.add_panel(window)
    commands = window.commands
    # Last of all, so that it ends the File menu.
    commands.add(Action("file.quit", "&Quit", window.close, "File", ["Ctrl+Q"]))
    # A change of layout shows actions that the tool bar may hide again, so it must follow first.
    Layouts(window)
    window.addToolBar(HeaderBar(window.workspace, commands))
    starts = ("file.open", "file.folder", "file.fetch", "file.samples", "dialogue.new")
    window.pages.addWidget(Welcome([commands[name] for name in starts]))
    window.resize(1366, 768)
    docks = [window.docks["corpus"], window.docks["decoder"]]
    window.resizeDocks(docks, [262, 270], Qt.Orientation.Horizontal)
    if geometry := preferences.recall("geometry"):
        window.restoreGeometry(geometry)
        window.restoreState(preferences.recall("docks"))
    elif QApplication.platformName() != "offscreen" and window.screen().size().height() < 900:
        window.setWindowState(Qt.WindowState.WindowMaximized)
    commands.refresh()
    window.canvas.setFocus()
    return window


def start_qt() -> QApplication:
    """Where Qt would abort for want of a display or a library, say so and exit with status 2."""

    def explain(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            from discviz.base.qt_libraries import installation_advice, missing_libraries

            has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            missing = missing_libraries() if has_display else []
            print(
                f"discviz: {installation_advice(missing) if missing else _NO_DISPLAY}",
                file=sys.stderr,
            )
            os._exit(2)

    qInstallMessageHandler(explain)
    application = QApplication(["discviz"])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    application.setDesktopFileName(APP_ID)
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "discviz.svg")))
    # The default lets a busy worker keep the interpreter for a third of a frame at a time.
    sys.setswitchinterval(0.0005)
    return application


def run(
    path: Path | None, layer: str | None = None, fields: Mapping[str, str] | None = None
) -> int:
    """Open the window on `path`; with none, on the last corpus, or the samples the first time."""
    application = start_qt()
    window = build_window()
    report_exceptions(window)
    point_out_once(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if path is None:
        last = preferences.recent()[:1]
        path = last[0] if last and last[0].exists() else SAMPLE_DATA
    window.files.open(path, layer, fields=fields)
    window.show()
    return application.exec()
