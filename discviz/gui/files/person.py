"""The user's name: asking for it, and putting it on their work and in the title bar."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog

from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.gui.window import MainWindow
from discviz.project.state import Edit
from discviz.project.summary import PERSON


def install(window: MainWindow) -> None:
    space = window.workspace

    def show_title() -> None:
        document = space.document
        parts = (document.project.state.name, document.project.person) if document else ()
        # In a title, Qt reads `[*]` as the place for its mark of unsaved changes.
        window.setWindowTitle(
            " – ".join(filter(None, (*parts, "discviz"))).replace("[*]", "[*][*]")
        )

    def sign(name: str) -> None:
        if not (document := space.document):
            return
        former = document.project.recall(PERSON, "")
        document.change(partial(document.project.remember, PERSON, name))
        layer = document.layer
        # Annotation that was opened from files is other people's, whoever corrects it.
        is_others_work = layer.opened.path and any(d.relations for d in layer.opened.dialogues)
        if layer.author != name and layer.author in ("", former) and not is_others_work:
            document.commit(
                Edit("", document.project.state.with_layer(replace(layer, author=name)))
            )
        elif document.project.person != name:
            window.say(f"Work on this layer still carries the name of its author, {layer.author}.")

    def opened() -> None:
        if document := space.document:
            document.reloaded.connect(show_title)
            if not document.project.person and (name := preferences.recall(PERSON, "")):
                sign(name)
        show_title()

    def ask() -> None:
        text = "Your name, for your layer and for what you make in a Glozz export:"
        now = preferences.recall(PERSON, "")
        typed, agreed = QInputDialog.getText(window, "Your name", text, text=now)
        if agreed:
            preferences.remember(PERSON, name := " ".join(typed.split()))
            sign(name)

    space.opened.connect(opened)
    window.commands.add(Action("file.person", "Your na&me…", ask, "File"))
