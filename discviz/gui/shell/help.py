"""The Help menu: the shortcut sheet, made from the actions; the glossary; and how to cite."""

from collections import defaultdict
from functools import partial
from html import escape

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox, QTextBrowser

from discviz.base.paths import data_dir
from discviz.gui.common.actions import Action, Actions
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import Dialog, message_box, named
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow

Sections = dict[str, list[tuple[str, str]]]
"""Names with their explanations, under headings."""

_MOUSE = [
    ("Drag from a unit", "Link it to another unit"),
    ("Drag a link's end", "Move that end of the selected relation"),
    ("Ctrl+click", "Add to the selection"),
    ("Double click", "Relabel a relation"),
    ("Right click", "All that can be done with the thing under the pointer"),
    ("Drag the background", "Pan"),
    ("Ctrl+wheel", "Zoom"),
]
_TERMS = [
    ("EDU", "Elementary discourse unit: a clause or fragment, drawn as a numbered node."),
    ("CDU", "Complex discourse unit: units that act as one end of a relation, drawn as a box."),
    ("SDRS", "The annotation: EDUs, CDUs and the labelled relations between them."),
    ("Layer", "One analysis of the text, by a person or by a parser."),
    ("System", "A source of scores, and the settings that decode them."),
    ("Lane", "A layer or a system, drawn beside the text."),
    ("Reference, gold", "The layer that counts as right."),
    ("Judged", "The lane that scores, analyses and reports are about."),
    ("Head", "The member of a CDU that no other member points to."),
    (
        "Distribution",
        "How a relation on a CDU becomes links between EDUs: to its head, to all its EDUs (full), "
        "or to all of them only where the label's meaning allows (partial).",
    ),
    ("Decoder", "What turns the model's score for each pair of EDUs into one graph."),
    ("Preset", "A named set of the decoder's settings."),
    ("Baseline", "The settings that a change in F1 is measured from: the preset, or your choice."),
    ("Link score", "Precision, recall and F1 over pairs of EDUs, whatever their label."),
    ("Labelled score", "The same, where the label must be right too."),
    ("links, rooted, first", "Countings. Rooted also scores all roots, and first only EDU 0."),
    ("Held out", "Scored by weights that never saw this dialogue's game."),
    ("In-sample", "The settings were chosen on these same dialogues, which flatters the score."),
    ("Pin", "A link that the decoder must make, or must not make."),
    ("Right frontier", "The units that are still open: the last one and those above it."),
    ("Lozenge", "Threads that leave one unit and meet again, as when one thanks two answers."),
]


def install(window: MainWindow) -> None:
    space, commands = window.workspace, window.commands

    def sheet() -> None:
        _show_page(window, "Keyboard shortcuts", shortcuts(commands))

    def terms() -> None:
        labels = [
            (space.inventory.short(it.name), f"{it.name}. {it.definition} {it.example}")
            for it in sorted(space.inventory.labels, key=lambda label: label.name)
        ]
        _show_page(window, "Terms", {"Terms": _TERMS, "Labels": labels})

    def about() -> None:
        from importlib.metadata import version

        text = (
            f"discviz {version('discviz')}, under the MIT licence. Each model has the licence of "
            "its corpus, which may forbid commercial use: see Help ▸ How to cite.\n\n"
            f"Your work and the log are in {data_dir()}"
        )
        message_box(window, text, QMessageBox.Icon.Information).open()

    def cite() -> None:
        from discviz.workbench.citations import citations

        job = Job(partial(_show_page, window, "How to cite"), title="Citations")
        space.jobs.on_thread(job, partial(citations, space.lineup, dict(space.layers)))

    commands.add(
        Action("help.keys", "&Keyboard shortcuts", sheet, "Help", ["F1"]),
        Action("help.terms", "&Terms and labels", terms, "Help", ["Shift+F1"]),
        Action("help.about", "&About discviz", about, "Help"),
    )
    tip = "References for discviz, the open corpus, and the models and decoders in the lanes"
    commands.add(Action("help.cite", "How to &cite", cite, "Help", tip=tip))


def shortcuts(actions: Actions, hidden_too: bool = False) -> Sections:
    """The keys and what they do, by menu. The manual lists those of hidden actions too."""
    sections: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for action_id, record in actions.records.items():
        keys = [
            key.toString(QKeySequence.SequenceFormat.NativeText)
            for key in actions[action_id].shortcuts()
        ]
        if keys and (hidden_too or actions[action_id].isVisible()):
            title = record.title.replace("&", "").rstrip("…")
            section = record.menu.split("/")[0] or "In the picture"
            rows, text = sections[section], f"{title}: {record.tip}" if record.tip else title
            # Neighbours with one title, such as the digits, share a row.
            if rows and rows[-1][1] == text:
                rows[-1] = f"{rows[-1][0].split(' … ')[0]} … {keys[0]}", text
            else:
                rows.append((" or ".join(keys[:2]), text))
    first = {
        name: sections.pop(name) for name in ("In the picture", "Annotate") if name in sections
    }
    return {**first, **sections, "Mouse": _MOUSE}


def _show_page(window: MainWindow, title: str, sections: Sections) -> None:
    rows = []
    for heading, entries in sections.items():
        rows.append(f'<tr><td colspan="2"><h3>{escape(heading)}</h3></td></tr>')
        rows += (
            f'<tr><td style="white-space: pre"><b>{escape(name)}</b></td>'
            f"<td>{escape(text)}</td></tr>"
            for name, text in entries
        )
    dialog, page = Dialog(window, title), named(QTextBrowser(), title)
    dialog.setObjectName("help")
    page.setHtml(f'<table cellpadding="3">{"".join(rows)}</table>')
    vbox(dialog, page)
    dialog.resize(760, 620)
    dialog.show()
