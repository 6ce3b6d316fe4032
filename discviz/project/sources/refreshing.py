"""The one way in which a project keeps up with its files: on opening, while open, and when asked.

Any thread may call the functions that take a state and not a project.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent
from discviz.base.words import counted, some
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.layers import Layer
from discviz.formats.account import is_chat_without_account
from discviz.formats.options import options_in, roles_in, updated_choices
from discviz.formats.records.choice import FieldsNeeded
from discviz.project.file.connection import is_project
from discviz.project.file.reading import Reader
from discviz.project.fingerprints import fingerprint_of, hashes, resembles
from discviz.project.project import Prepared, Project
from discviz.project.sources.adding import with_files
from discviz.project.sources.rereading import from_own_files
from discviz.project.sources.updating import Update, updated
from discviz.project.sources.version import Version, stamp_of
from discviz.project.state import Edit, State
from discviz.project.summary import HANDOUT, STAMPS


def recipient_of(project: Project) -> str:
    """The layer that gets new dialogues. A hand-out has none, since only the lead gives it work."""
    return "" if project.is_handout else project.summary.main


def changed_paths(state: State, stamps: Mapping[str, str]) -> list[Path]:
    """The paths that layers follow, and whose files are there and have changed."""
    paths = dict.fromkeys(it.opened.path for it in state.layers.values() if it.origin.follows)
    return [it for it in paths if it and stamp_of(it) not in ("", stamps.get(str(it)))]


def same_text(state: State, version: Version) -> bool:
    """Whether the files have the project's text, as opened or, after an export, as corrected."""
    theirs = hashes(each for layer in version.layers for each in layer.dialogues)
    present = [each for layer in state.layers.values() for each in layer.dialogues]
    opened = (each for layer in state.layers.values() for each in layer.opened.dialogues)
    first = (Edu("", "", line.words) for line in state.text.opened.values())
    ours = opened, present, [Dialogue("", tuple(first))]
    return any(resembles(theirs, fingerprint_of(hashes(each))) for each in ours)


def from_changed_files(
    state: State, path: Path, recipient: str, progress: Progress = silent
) -> Update:
    """What the changed files at a path make of the layers that follow them."""
    version = Version.read_again(path, state, progress)
    if not same_text(state, version):
        raise DiscvizError(f"{path}: has another text by now, so the project keeps its own copy")
    if path == state.source:
        return updated(state, version, recipient, progress, unasked=True)
    update = Update(state, version.stamps)
    for layer in state.layers.values():
        if layer.opened.path == path and (corpus := version.corpus_for(layer)):
            update.state, conflicts = from_own_files(update.state, layer, corpus)
            update.conflicts += conflicts
            update.carried += len(corpus.dialogues)
    update.state = update.state.with_conflicts(update.conflicts)
    return update


def altered_layers(before: State, after: State) -> list[Layer]:
    """The layers of `after` whose opened dialogues or scores differ from those in `before`."""

    def content(layer: Layer | None) -> object:
        return layer and (layer.opened.dialogues, layer.opened.has_scores and id(layer.opened))

    return [
        it for it in after.layers.values() if content(it) != content(before.layers.get(it.name))
    ]


def edit_of(before: State, update: Update, title: str) -> Edit:
    """The update as an edit. If files were only touched or moved, it makes no history entry."""
    return Edit(
        title if altered_layers(before, update.state) or update.conflicts else "", update.state
    )


def commit_update(project: Project, edit: Edit | Prepared, stamps: Mapping[str, str]) -> None:
    """Store an update. Stamps are outside the history, so an undone update is not made again."""
    for path in map(Path, stamps):
        project.waiting_updates.pop(path, None)
    project.commit(edit, {STAMPS: {**project.recall(STAMPS, {}), **stamps}})


def keeps_earlier_reading(project: Project, path: Path, new: Sequence[Layer]) -> bool:
    """Whether work may rest on how an earlier discviz read a chat with the same fields."""
    chosen = [layer.opened.fields for layer in new]
    return (project.named or project.state.has_work) and any(
        it.path == path and is_chat_without_account(it) and it.fields in chosen
        for it in (layer.opened for layer in project.state.source_layers)
    )


def hold_back(project: Project, path: Path, update: Update, in_use: Collection[str] = ()) -> bool:
    """Note the update as waiting if the user must ask for it, and say whether that is so.

    They must if it leaves a conflict, changes a layer that is `in_use`, or reads a chat another way
    than their work rests on.
    """
    if update.has_changes and keeps_earlier_reading(project, path, update.state.source_layers):
        reason = "is read otherwise by this version of discviz"
    elif update.conflicts or any(
        it.name in in_use for it in altered_layers(project.state, update.state)
    ):
        reason = "has changed"
    else:
        return False
    is_source = path == project.state.source
    result = update if is_source else f"{counted(len(update.conflicts), 'conflict')}."
    project.waiting_updates[path] = (
        f"{path.name} {reason}; this is still the version that you worked on. To update: {result}"
    )
    return True


def update_or_hold_back(
    project: Project, path: Path, update: Update, in_use: Collection[str] = ()
) -> None:
    """On opening: make an update unasked if that is safe, and else leave it waiting."""
    if not hold_back(project, path, update, in_use):
        if update.has_changes and project.state.has_work:
            project.notices.append(f"{path} has changed, and your work has followed: {update}")
        with logged(DiscvizError):
            edit = edit_of(project.state, update, f"update from {path.name}")
            commit_update(project, edit, update.stamps)


def refresh(project: Project, progress: Progress, but: Path | None = None) -> None:
    """Update from all changed files but one path. Unreadable files and other texts are ignored."""
    for path in changed_paths(project.state, project.recall(STAMPS, {})):
        if path != but:
            with logged(DiscvizError):
                update = from_changed_files(project.state, path, recipient_of(project), progress)
                update_or_hold_back(project, path, update)


def from_paths(
    state: State,
    paths: Sequence[Path],
    recipient: str,
    progress: Progress = silent,
    *,
    add: bool = False,
    fields: Mapping[str, str] | None = None,
) -> tuple[Update, Edit]:
    """The update that the user has asked for: from one path, or with `add` from several more."""
    wanted = [layer.opened.layer for layer in state.source_layers]
    earlier, given = state.source_fields, fields or {}

    def read(path: Path) -> Version:
        """Read with the source's choice of fields if that fits, and else with its options alone."""
        if roles_in(earlier) and not roles_in(given):
            with logged(FieldsNeeded):
                return Version.read(path, progress, wanted, fields=updated_choices(earlier, given))
        return Version.read(path, progress, wanted, fields={**options_in(earlier), **given})

    for path in filter(is_project, paths):
        with closing(Reader(path)) as reader:
            if HANDOUT in reader.memory:
                raise DiscvizError(f"{path}: is an annotator's project; gather it, or use merge")
    versions = list(map(read, paths))
    if add:
        verb, update = "add", with_files(state, versions, recipient)
    else:
        verb, update = "update from", updated(state, versions[0], recipient, progress)
    update.problems = [str(one) for it in versions for one in it.layers[0].opened.problems]
    title = f"{verb} {some([path.name for path in paths])}"
    return update, edit_of(state, update, title)
