"""An unexpected exception is logged and shown, and the window goes on."""

import sys
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from PySide6.QtWidgets import QMessageBox

from discviz.base.errors import DiscvizError
from discviz.base.paths import data_dir
from discviz.gui.common.widgets import message_box
from discviz.gui.window import MainWindow

_NAME = "unexpected error"


def report_exceptions(window: MainWindow) -> None:
    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if isinstance(error, DiscvizError):
            window.show_error(str(error))
            return
        details = "".join(traceback.format_exception(error))
        print(details, file=sys.stderr)
        log = data_dir() / "discviz.log"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("a", encoding="utf-8") as file:
                file.write(f"{datetime.now().isoformat(timespec='seconds')}\n{details}\n")
        # An error that recurs on every repaint gets one dialog.
        if window.findChild(QMessageBox, _NAME):
            return
        document = window.workspace.document
        safe = "Your edits are stored. " if document and not document.project.unsaved else ""
        text = f"Something went wrong: {kind.__name__}. {safe}The details are in {log}"
        box = message_box(window, text, QMessageBox.Icon.Critical)
        box.setObjectName(_NAME)
        box.setDetailedText(details)
        box.open()

    sys.excepthook = report
