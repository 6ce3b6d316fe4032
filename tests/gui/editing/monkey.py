"""Random use of the mouse and the keyboard in a real window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from discviz.gui.editing.dialogs import ChatDialog
from discviz.gui.editing.editor import Editor
from discviz.gui.lanes.panel import LanesPanel
from tests.gui.driving import LEFT, drag

# Every key that is bound, but for those that leave the window or wait for a file's name.
_LEAVING = ("file.", "help.", "parser.", "go.find", "panel.corpus", "panel.analysis")
_OFTEN = ["Down"] * 12 + ["Up", "Right", "1", "2", "Return", "Shift+Down", "Ctrl+Z"] * 3
_TYPING = ["Down", "Up", "Return", "Return", "Return", "Esc", "1", "2", "3", "C", "E", "Backspace"]
_CHAT = "ada: <b>ore</b>? I have wool\nben: none. sorry & all\nada: fine"


def strike(widget, key):
    chord = QKeySequence(key)[0]
    QTest.keyClick(widget, chord.key(), chord.keyboardModifiers())


class Monkey:
    def __init__(self, window, rng):
        self.window, self.canvas, self.rng = window, window.canvas, rng
        self.editor = window.findChild(Editor)
        commands = window.commands
        ids = [id_ for id_ in commands.records if not id_.startswith(_LEAVING)]
        self.keys = _OFTEN + [key for id_ in ids for key in commands[id_].shortcuts()[:1]]

    def act(self):
        rng, popup = self.rng, QApplication.activePopupWidget()
        dialog = next((d for d in self.window.findChildren(QDialog) if d.isVisible()), None)
        if isinstance(popup, QMenu):
            action = rng.choice(popup.actions())
            QTest.mouseClick(popup, LEFT, pos=popup.actionGeometry(action).center())
        elif isinstance(dialog, ChatDialog):
            dialog.chat.setPlainText(rng.choice([_CHAT, ""]))
            rng.choice([dialog.accept, dialog.reject])()
        elif other := popup or dialog:
            strike(other.focusWidget() or other, rng.choice(_TYPING))
        elif rng.random() < 0.06:
            self._among_the_lanes()
        else:
            self._in_the_picture()
        QApplication.processEvents()

    def _among_the_lanes(self):
        rng, panel = self.rng, self.window.findChild(LanesPanel)
        kind, lanes = rng.random(), self.window.workspace.lineup.lanes
        panel.list.setCurrentRow(rng.randrange(panel.list.count()))
        if kind < 0.55:
            strike(rng.choice(list(panel.roles.values())), rng.choice(["Up", "Down"]))
        elif kind < 0.7:
            strike(panel.list, "Space")
        elif kind < 0.8:
            strike(rng.choice(list(panel.switches.values())), "Space")
        elif kind < 0.9:
            QTest.mouseClick(panel.buttons[rng.choice(["Up", "Down"])], LEFT)
        elif lanes[panel.list.currentRow()].system and rng.random() < 0.7:
            QTest.mouseClick(panel.buttons["Remove"], LEFT)
        else:
            self.window.commands["lanes.copy"].trigger()

    def _in_the_picture(self):
        rng, surface, kind = self.rng, self.canvas.surface, self.rng.random()
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            QTest.qWaitForWindowActive(self.window)
        self.canvas.setFocus()
        if kind < 0.65:
            strike(self.canvas, rng.choice(self.keys))
        elif kind < 0.8:
            modifiers = Qt.KeyboardModifier
            held = rng.choice(
                [modifiers.NoModifier, modifiers.ControlModifier, modifiers.ShiftModifier]
            )
            QTest.mouseClick(surface, LEFT, held, self._spot())
        elif kind < 0.9:
            drag(surface, self._spot(), self._spot(), 2)
        elif kind < 0.94:
            QTest.mouseDClick(surface, LEFT, pos=self._spot())
        else:
            spot = self._spot()
            event = QContextMenuEvent(
                QContextMenuEvent.Reason.Mouse, spot, surface.mapToGlobal(spot)
            )
            QApplication.sendEvent(surface, event)

    def _spot(self):
        """Mostly on something."""
        size = self.canvas.surface.size()
        left = self.rng.choice([0, size.width() // 3])
        for _ in range(self.rng.choice([1, 60, 60])):
            spot = QPoint(self.rng.randrange(left, size.width()), self.rng.randrange(size.height()))
            if self.canvas.ref_at(spot):
                break
        return spot
