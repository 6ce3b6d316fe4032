"""Handing out, gathering, and updating from a hand-out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from discviz.base.progress import Progress
from discviz.base.words import counted, some
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common import choose
from discviz.gui.common.widgets import wait_for
from discviz.gui.curation import starting
from discviz.gui.files.opening import readable
from discviz.gui.team.dialog import GatherDialog, HandOutDialog
from discviz.gui.window import MainWindow
from discviz.gui.workspace.document import Document
from discviz.project.file.connection import real
from discviz.project.project import Prepared
from discviz.project.state import State
from discviz.team.campaign import Gathered, gather
from discviz.team.handouts import hand_out, is_blind
from discviz.team.messaging import waiting
from discviz.team.people import handed_to
from discviz.team.returned import is_returned
from discviz.team.updating import from_handout
from discviz.team.workload import not_handed_out

_BLIND = "hand out blind"


def _document(window: MainWindow) -> Document:
    assert window.workspace.document
    return window.workspace.document


def ask_to_hand_out(window: MainWindow) -> None:
    document, shown = _document(window), window.workspace.shown
    people, dialogues = handed_to(document.layers.values()), list(document.dialogues)
    choices: dict[str, Sequence[Dialogue]] = {}
    if shown is not None:
        choices["Those in the filtered list"] = [it for it in dialogues if it.id in shown]
    if people:
        own = [layer for layer in people if not layer.origin.corrects]
        new = wait_for(window, "Counting…", partial(not_handed_out, dialogues, own))
        choices["Those not yet handed out"] = new
    choices["All"] = dialogues
    if people:
        choices["No further ones"] = []
    names = defaultdict[str, list[str]](list)
    for layer in people:
        names[layer.origin.corrects].append(layer.author)
    layers = (it for it in document.layers.values() if not it.origin.corrects)
    linked = [it.name for it in layers if any(each.relations for each in it.dialogues)]
    dialog = HandOutDialog(window, names, choices, linked)
    # A message leaves only with a hand-out of the same kind of work, so that kind is offered.
    if unsent := next((it for it in waiting(people) if it.is_new), None):
        start = dialog.start.findData(document.layers[unsent.layer].origin.corrects)
        dialog.start.setCurrentIndex(max(start, 0))
    dialog.blind.setChecked(document.project.recall(_BLIND, False))
    write = partial(_hand_out, window, dialog)
    dialog.buttons.accepted.connect(lambda: window.commands.attempt(write))
    dialog.open()


def _hand_out(window: MainWindow, dialog: HandOutDialog) -> None:
    document, assignment = _document(window), dialog.assignment
    project = document.project
    if not (folder := choose.folder(dialog, "Where the projects go")):
        return
    work = partial(hand_out, project, assignment, project.edited, dialog.chosen, folder)
    # Once the files are written, the edit that records them cannot be worked out again.
    with document.deferring_slow_edits():
        done = wait_for(dialog, "Writing the projects…", work)
        dialog.accept()
        document.commit(done.edit)
    project.remember(_BLIND, assignment.blind)
    files = some([path.name for path in done.files.values()], 6)
    _report(window, f"Round {done.round}: wrote {files} in {folder}. Send each to its annotator.")


def ask_to_gather(window: MainWindow) -> None:
    if paths := choose.several(window, "Gather the annotators' files", readable()):
        _gather(window, paths)


def ask_to_update(window: MainWindow) -> None:
    if path := choose.existing(window, "Choose the new hand-out", "Projects (*.discviz)"):
        _update(window, path)


def take_dropped(window: MainWindow, paths: Sequence[Path]) -> None:
    project = _document(window).project
    if not project.is_handout:
        _gather(window, paths)
    elif is_returned(paths[0], project.state) and real(paths[0]) != project.path:
        _update(window, paths[0])
    else:
        window.files.open(paths[0])


def _update(window: MainWindow, path: Path) -> None:
    """Bring an annotator's project up to date from a later hand-out."""
    document, space = _document(window), window.workspace
    project = document.project
    with document.deferring_slow_edits():
        update, edits, memory = wait_for(window, "Updating…", partial(from_handout, project, path))
        for edit in edits:
            document.change(partial(project.commit, edit, memory), edit)
    space.set_blind(space.blind or is_blind(project))
    window.banners.post("updated", " ".join(update.problems) or str(update))


def _gather(window: MainWindow, paths: Sequence[Path]) -> None:
    """Nothing changes until the user has seen what each person brings."""
    project, files = _document(window).project, counted(len(paths), "file")

    def work(state: State, progress: Progress) -> tuple[Gathered, Prepared]:
        found = gather(project, state, paths, progress)
        return found, project.prepare(found.edit, state)

    def ask(found: Gathered, edit: Prepared) -> None:
        # Some changes, such as a new person's blank layer, are in none of the counts.
        if found.changes or _dialogues(edit.before) != _dialogues(found.edit.state):
            dialog = GatherDialog(window, found)
            dialog.accepted.connect(partial(take, found, edit))
            dialog.open()
        else:
            _report(window, f"Nothing new in {files}.", *found.notes)

    def take(found: Gathered, edit: Prepared) -> None:
        if edit.before is not project.state:
            _gather(window, paths)
            return
        _document(window).commit(edit, edited=found.gold_name)
        people = some(list(found.changes), 6) or files
        _report(window, f"Gathered the work of {people}.", *found.notes)
        if found.gold:
            starting.show_gold(window, found.gold)

    _document(window).edit_in_background(work, lambda made: ask(*made), "Gathering")


def _dialogues(state: State) -> dict[str, Sequence[Dialogue]]:
    return {name: layer.dialogues for name, layer in state.layers.items()}


def _report(window: MainWindow, *sentences: str) -> None:
    """Say what was done, and show who now has what."""
    window.banners.post("added", " ".join(sentences))
    window.commands.records["team.progress"].run()
