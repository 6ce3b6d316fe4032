"""An unexpected exception is logged and shown, and the window goes on."""

import logging
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QMessageBox

from discviz.base.errors import DiscvizError, logged
from discviz.base.paths import data_dir
from discviz.gui.common.widgets import message_box
from discviz.gui.window import MainWindow

_NAME = "unexpected error"


def _log_file() -> Path:
    return data_dir() / "discviz.log"


def _start_log() -> None:
    """Errors go to the log file and the terminal. Those that are passed over go to the file."""
    log, terminal = logging.getLogger("discviz"), logging.StreamHandler()
    terminal.setLevel(logging.ERROR)
    log.handlers = [terminal]
    log.setLevel(logging.INFO)
    with logged(OSError):
        data_dir().mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(_log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(module)s: %(message)s"))
        log.addHandler(file)


def report_exceptions(window: MainWindow) -> None:
    _start_log()

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if isinstance(error, DiscvizError):
            window.show_error(str(error))
            return
        details = "".join(traceback.format_exception(error))
        logging.getLogger("discviz").error("%s", details)
        # An error that recurs on every repaint gets one dialog.
        if window.findChild(QMessageBox, _NAME):
            return
        document = window.workspace.document
        safe = "Your edits are stored. " if document and not document.project.unsaved else ""
        text = f"Something went wrong: {kind.__name__}. {safe}The details are in {_log_file()}"
        box = message_box(window, text, QMessageBox.Icon.Critical)
        box.setObjectName(_NAME)
        box.setDetailedText(details)
        box.open()

    sys.excepthook = report
