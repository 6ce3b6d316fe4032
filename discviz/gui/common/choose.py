"""File dialogs that start where the last one ended."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from discviz.base.files import file_name
from discviz.gui.common import preferences


def existing(parent: QWidget, title: str, filters: str) -> Path | None:
    return _chosen(
        QFileDialog.getOpenFileName(parent, title, str(preferences.folder()), filters)[0]
    )


def several(parent: QWidget, title: str, filters: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, str(preferences.folder()), filters)[0]
    return list(filter(None, map(_chosen, names)))


def folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, str(preferences.folder())))


def new(parent: QWidget, title: str, name: str, filters: str) -> Path | None:
    """A path to write. The user has agreed to replace what is there."""
    dialog = QFileDialog(parent, title, str(preferences.folder() / file_name(name)), filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(chosen: str) -> None:
        suffix = re.search(r"\*\.(\w+)", chosen)
        dialog.setDefaultSuffix(suffix[1] if suffix else "")

    follow(dialog.selectedNameFilter())
    dialog.filterSelected.connect(follow)
    path = _chosen(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    preferences.set_folder(Path(name))
    return Path(name)
