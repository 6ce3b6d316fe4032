"""Bringing an annotator's project up to date from a later hand-out.

The later hand-out is a small copy of the lead's project, so the old file is gathered into it. The
result is stored as one step, which the lead's gathering passes over.
"""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import lines_in
from discviz.discourse.layers import Layer
from discviz.project import opening
from discviz.project.project import Project, open_locked
from discviz.project.sources.updating import Update
from discviz.project.state import Edit, State
from discviz.project.summary import HANDOUT
from discviz.team.gathering import gathered
from discviz.team.layers import with_opened
from discviz.team.returned import Returned, handout_of, read_returned


def update_project(
    path: Path,
    source: Path,
    progress: Progress = silent,
    *,
    add: bool = False,
    fields: Mapping[str, str] | None = None,
) -> Update:
    """Update a project from a new version of its corpus, or a hand-out from a later one."""
    if not handout_of(path):
        return opening.update_project(path, source, progress, add=add, fields=fields)
    with closing(open_locked(path)) as project:
        update, edits, memory = from_handout(project, source)
        for edit in edits:
            project.commit(edit, memory)
        project.flush()
    return update


def from_handout(project: Project, path: Path) -> tuple[Update, list[Edit], dict[str, object]]:
    """Work out the update of an annotator's project from the later hand-out at `path`.

    Also gives the edits to commit, and what the project is then to remember. Any thread may call.
    """
    if not handout_of(path):
        raise DiscvizError(f"{path}: is not a hand-out; ask the lead for a new one")
    (new,) = read_returned([path], memo=project.memo)
    old = Returned(project.path, list(project.layers.values()), project.contents())
    assert new.project
    assert old.project
    identity, first_step = old.handout["identity"], new.project.steps[0].id
    if new.handout["identity"] != identity:
        raise DiscvizError(f"{path}: is the hand-out of another person or for other work")
    before = _layer(project.state, identity)
    if first_step in (old.project.steps[0].id, *before.origin.steps):
        problem = f"{path}: is no later than this project, which stays as it is."
        return Update(project.state, carried=len(before.dialogues), problems=[problem]), [], {}
    start = new.project.after(0)
    handed = replace(_layer(start, identity), name=before.name)
    steps = tuple(dict.fromkeys([*handed.origin.steps, first_step]))
    handed = replace(handed, origin=handed.origin._replace(steps=steps))
    state = _with_work_of(old, replace(start, layers={handed.name: handed}), handed)
    edits = [Edit(f"update from {path.name}", state)]
    if len(new.project.steps) > 1:
        # This is the annotator's work, so it needs a step that the lead does not pass over.
        state = _with_work_of(new, state, handed)
        edits.append(Edit(f"take in the work in {path.name}", state))
    return _outcome(before, state), edits, {HANDOUT: dict(new.handout)}


def _layer(state: State, identity: str) -> Layer:
    return next(it for it in state.layers.values() if it.origin.identity == identity)


def _with_work_of(file: Returned, state: State, handed: Layer) -> State:
    """Gather the annotator's file into a state, but only on the text that is `handed` now.

    Their corrections of the text are their own, and so become no proposals.
    """
    state, _ = gathered(state, [file], for_export=False)
    layer, lines = state.layers[handed.name], lines_in(handed.dialogues).keys()
    kept = [each for each in layer.dialogues if not lines.isdisjoint(each.lines)]
    conflicts = (it for it in state.conflicts if it.kind != "proposal" and it.place[0] in lines)
    state = replace(state, conflicts=tuple(conflicts))
    return state.with_layer(replace(with_opened(layer, kept), origin=handed.origin))


def _outcome(before: Layer, state: State) -> Update:
    old, new = ({d.id: d for d in it.dialogues} for it in (before, state.layers[before.name]))
    both = old.keys() & new.keys()
    return Update(
        state,
        carried=len(both),
        changed=sum(old[id_] != new[id_] for id_ in both),
        added=len(new) - len(both),
        removed=len(old) - len(both),
        conflicts=list(state.conflicts),
    )
