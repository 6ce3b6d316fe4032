"""Putting the editor into the main window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from discviz.gui.common.actions import Action
from discviz.gui.editing import guidelines
from discviz.gui.editing.acts import Acts
from discviz.gui.editing.bulk import BulkCommands
from discviz.gui.editing.checks import Checks
from discviz.gui.editing.corpus import CorpusCommands
from discviz.gui.editing.decoder import DecoderCommands
from discviz.gui.editing.editor import Editor
from discviz.gui.editing.grouping import Grouping
from discviz.gui.editing.guidance import KeyLine, context_menu
from discviz.gui.editing.inspector import Inspector
from discviz.gui.editing.inventory import InventoryCommands
from discviz.gui.editing.linking import Linking
from discviz.gui.editing.segmenting import Segmenting
from discviz.gui.editing.transcript import Correcting
from discviz.gui.window import MainWindow
from discviz.layout.picture import Ref


def _movements(editor: Editor) -> list[Action]:
    cursor = editor.cursor
    move = partial(Action, on_canvas=True, enabled=lambda: cursor.dialogue.edus)

    def go_to() -> None:
        editor.pick_unit("Go to", dict.fromkeys(cursor.outline.order), cursor.go)

    return [
        move("cursor.down", "Next unit", partial(cursor.step, 1), keys=["Down"]),
        move("cursor.up", "Previous unit", partial(cursor.step, -1), keys=["Up"]),
        move("cursor.right", "The unit's next link", partial(cursor.across, 1), keys=["Right"]),
        move("cursor.left", "Its previous link", partial(cursor.across, -1), keys=["Left"]),
        move("cursor.first", "First unit", partial(cursor.jump, 0), keys=["Home"]),
        move("cursor.last", "Last unit", partial(cursor.jump, -1), keys=["End"]),
        move("select.down", "Select downwards", partial(cursor.extend, 1), keys=["Shift+Down"]),
        move("select.up", "Select upwards", partial(cursor.extend, -1), keys=["Shift+Up"]),
        move(
            "glide.down",
            "Down, keeping the selection",
            partial(cursor.glide, 1),
            keys=["Ctrl+Down"],
        ),
        move("glide.up", "Up, keeping the selection", partial(cursor.glide, -1), keys=["Ctrl+Up"]),
        move("select.toggle", "Select the unit too, or no longer", cursor.toggle, keys=["Space"]),
        move(
            "select.all", "Select all", cursor.select_all, keys=[QKeySequence.StandardKey.SelectAll]
        ),
        move("select.none", "Select nothing", cursor.clear, keys=["Esc"]),
        move("go.unit", "To a &unit…", go_to, "Go", ["Ctrl+G"]),
        move(
            "go.to_do",
            "Next to &do",
            cursor.next_to_do,
            "Go",
            ["D"],
            "The next unit that has no parent, or an unconfirmed one",
        ),
    ]


def install(window: MainWindow) -> None:
    editor, commands, canvas = Editor(window), window.commands, window.canvas
    linking = Linking(editor)
    commands.add(*_movements(editor))
    parts = (
        linking,
        Grouping(editor),
        Acts(editor),
        DecoderCommands(editor),
        Segmenting(editor),
        Correcting(editor),
        CorpusCommands(editor),
        BulkCommands(editor),
        InventoryCommands(editor),
    )
    for part in parts:
        actions = part.actions()
        commands.add(*actions)
        # A key that is held down must not annotate, or confirm, a whole dialogue.
        for action in actions:
            commands[action.id].setAutoRepeat(False)

    def activate(ref: Ref) -> None:
        editor.cursor.click(ref, Qt.KeyboardModifier.NoModifier)
        commands.refresh()
        if ref.kind in ("edu", "cdu"):
            window.show_dock("inspector")
        else:
            commands["model.accept" if ref.kind.startswith("predicted") else "link.label"].trigger()

    canvas.clicked.connect(editor.cursor.click)
    canvas.activated.connect(activate)
    canvas.menu_requested.connect(partial(context_menu, editor))
    canvas.link_drawn.connect(linking.drawn)
    canvas.end_moved.connect(linking.move_end)
    editor.cursor.changed.connect(commands.refresh)

    _add_panels(editor)
    guidelines.install(editor)


def _add_panels(editor: Editor) -> None:
    window, areas = editor.window, Qt.DockWidgetArea
    inspector, checks = Inspector(editor), Checks(editor)
    dock = window.add_dock(
        "inspector", "Inspector", inspector, areas.RightDockWidgetArea, keys=("F7",)
    )
    dock.visibilityChanged.connect(inspector.refresh)
    window.add_dock(
        "checks", "Checks", checks, areas.BottomDockWidgetArea, visible=False, keys=("Shift+F7",)
    )
    checks.badge.clicked.connect(window.commands["panel.checks"].trigger)
    window.statusBar().addPermanentWidget(checks.badge)
    centre = window.centralWidget()
    if column := centre and centre.layout():
        column.addWidget(KeyLine(editor))
