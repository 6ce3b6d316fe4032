"""Actions, each declared once as a record. Menus, keys and the shortcut sheet come from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton, QWidget

from discviz.base.errors import DiscvizError

MENUS = (
    "&File",
    "&Edit",
    "A&nnotate",
    "&View",
    "&Go",
    "&Lanes",
    "&Team",
    "&Parser",
    "&Analysis",
    "&Help",
)


@dataclass(frozen=True)
class Action:
    """A command of the window, with its menu, keys and condition."""

    id: str
    title: str
    run: Callable[[], object]
    """What the action does. A `DiscvizError` from it is shown to the user."""
    menu: str = ""
    """Such as "Edit" or "Edit/CDU". With none, the action is only in the shortcut sheet."""
    keys: Sequence[str | QKeySequence.StandardKey] = ()
    tip: str = ""
    enabled: Callable[[], object] | None = None
    checked: Callable[[], bool] | None = None
    on_canvas: bool = False
    """The keys work only while the picture has the focus."""


class Actions(QObject):
    """The window's actions, by id."""

    def __init__(self, window: QMainWindow, canvas: QWidget, fail: Callable[[str], None]) -> None:
        super().__init__(window)
        self._window, self._canvas, self._fail = window, canvas, fail
        self.records: dict[str, Action] = {}
        self._actions: dict[str, QAction] = {}
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in MENUS}
        for widget in (window.menuBar(), *self._menus.values()):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A letter typed in a menu chooses an entry; it must not annotate."""
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False

    def __getitem__(self, action_id: str) -> QAction:
        return self._actions[action_id]

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = self.menu(parent).addMenu(title)
            self._menus[path].installEventFilter(self)
        return self._menus[path]

    def add(self, *records: Action, apart: bool = True) -> None:
        """Add a group of actions. If `apart`, a line parts it from the one before in each menu."""
        for path in dict.fromkeys(record.menu for record in records if record.menu and apart):
            self.menu(path.split("/")[0] if path not in self._menus else path).addSeparator()
        for record in records:
            owner = self._canvas if record.on_canvas else self._window
            action = QAction(record.title, owner, checkable=record.checked is not None)
            action.setShortcuts([each for key in record.keys for each in _sequences(key)])
            if record.on_canvas:
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            action.setStatusTip(record.tip)
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip((record.tip or action.iconText()) + (f" ({keys})" if keys else ""))
            action.triggered.connect(lambda _=False, run=record.run: self.attempt(run))
            owner.addAction(action)
            if record.menu:
                self.menu(record.menu).addAction(action)
            self.records[record.id], self._actions[record.id] = record, action

    def button(self, action_id: str, text: str) -> QToolButton:
        """A button for the action, with a shorter title than its menu entry's."""
        self._actions[action_id].setIconText(text)
        button = QToolButton()
        button.setDefaultAction(self._actions[action_id])
        return button

    def attempt(self, run: Callable[[], object]) -> None:
        """Do what a user asked for, and tell them if it cannot be done."""
        try:
            run()
        except DiscvizError as error:
            self._fail(str(error))
        self.refresh()

    def refresh(self) -> None:
        for record in self.records.values():
            if record.enabled:
                self._actions[record.id].setEnabled(bool(record.enabled()))
            if record.checked:
                self._actions[record.id].setChecked(record.checked())


def _sequences(key: str | QKeySequence.StandardKey) -> list[QKeySequence]:
    return [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
