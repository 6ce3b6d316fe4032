"""Bringing a project's layers up to date with their files: on opening, and when asked."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent
from discviz.base.words import some
from discviz.discourse.carrying import Conflict
from discviz.discourse.layers import Layer
from discviz.formats.records.choice import FieldsNeeded
from discviz.project.adding import with_files
from discviz.project.database import Database
from discviz.project.following import edits_carried
from discviz.project.incoming import BEST, Incoming, free_name
from discviz.project.planning import Outcome, Snapshot
from discviz.project.project import Project
from discviz.project.samples import hashes, overlaps, sample_of
from discviz.project.sources import Version, absolute, changed, differ
from discviz.project.sqlite import gone, real
from discviz.project.updating import updated

_CONFLICTS = "conflicts"


def layers_of(project: Project) -> list[Layer]:
    return [revision.layer for revision in project.revisions.values()]


def source_layers(project: Project) -> list[Layer]:
    return [layer for layer in layers_of(project) if layer.opened.path == project.source]


def same_text(project: Project, version: Version) -> bool:
    sample = sample_of(hashes(d for layer in layers_of(project) for d in layer.dialogues))
    return overlaps(hashes(d for layer in version.layers for d in layer.dialogues), sample)


def snapshot_of(project: Project) -> Snapshot:
    revisions = {name: revision.copy() for name, revision in project.revisions.items()}
    # An annotator has the dialogues that were handed out, and no others.
    return Snapshot(revisions, project.stamps, "" if project.recall("handout") else project.main)


def conflicts_of(project: Project) -> list[Conflict]:
    """Those that updates have left, and that the user has not yet ticked off."""
    return [Conflict(*row) for row in project.recall(_CONFLICTS, [])]


def set_conflicts(project: Project, conflicts: Sequence[Conflict]) -> None:
    project.remember(_CONFLICTS, [list(each) for each in conflicts])


def prepare(
    snapshot: Snapshot,
    file: Path,
    paths: Sequence[Path],
    progress: Progress = silent,
    *,
    add: bool = False,
    fields: Mapping[str, str] | None = None,
) -> Outcome:
    """Work out an update from one path, or the adding of several. Any thread may call.

    If it would replace work that is only in the project's `file`, a copy of that is kept.
    """
    if file in map(real, paths):
        raise DiscvizError(f"{file}: is the project itself; choose its corpus")
    own = [it.opened for it in snapshot.layers if it.opened.path == snapshot.stamps.source]
    wanted = [each.layer for each in own]

    def read(path: Path) -> Version:
        """A further file may be of the source's kind, or of one that needs no choice of fields."""
        attempt = partial(Version.read, absolute(path), progress, wanted)
        if own and own[0].fields and not fields:
            with logged(FieldsNeeded):
                return attempt(fields=own[0].fields)
        return attempt(fields=fields)

    versions = list(map(read, paths))
    outcome = with_files(snapshot, versions) if add else updated(snapshot, versions[0], progress)
    outcome.problems = [str(one) for it in versions for one in it.layers[0].opened.problems]
    written = not all(snapshot.stamps.readings[name].stamp for name in snapshot.revisions)
    if (outcome.conflicts or (written and outcome.changed)) and not gone(file):
        with closing(Database(file)) as database:
            outcome.copy = database.keep_copy("before-update")
    return outcome


def undoing(project: Project, outcome: Outcome) -> Callable[[], None]:
    """Before an outcome is applied: what will take it back."""
    present = ((name, project.revisions.get(name)) for name in outcome.layers)
    layers = {name: (Incoming(it.as_read, it.reading), it) if it else None for name, it in present}
    source = source_layers(project)[0].opened if outcome.source else None

    def undo() -> None:
        with project.batch():
            apply(project, Outcome(layers, source))
            set_conflicts(project, [c for c in conflicts_of(project) if c not in outcome.conflicts])

    return undo


def apply(project: Project, outcome: Outcome) -> None:
    """One transaction."""
    project.waiting = ""
    with project.batch():
        if outcome.source:
            project.set_source(outcome.source)
        if outcome.layers:
            project.adopt(outcome.layers)
        if outcome.conflicts:
            set_conflicts(project, [*conflicts_of(project), *outcome.conflicts])


def if_changed(snapshot: Snapshot, progress: Progress = silent) -> Outcome | None:
    """The update from the source's own files, if they have changed. Any thread may call."""
    layers, stamps = snapshot.layers, snapshot.stamps
    own = [each for each in layers if each.opened.path == stamps.source]
    for path, _ in changed(own, stamps):
        version = Version.read_again(path, own, layers, stamps, progress)
        return updated(snapshot, version, progress, unasked=True)
    return None


def must_ask(source: Path | None, outcome: Outcome) -> str:
    name = source.name if source else "The source"
    return f"{name} has changed; this is still the version that you worked on. To update: {outcome}"


def renew_source(project: Project, version: Version) -> None:
    """The files may lie elsewhere by now. An update that leaves no conflict is made unasked."""
    _name_default(project, version.layers[0])
    layers = source_layers(project)
    project.set_source(version.layers[0].opened)
    for layer in layers:
        if layer.opened.path != version.path:
            moved = replace(layer.as_opened, opened=replace(layer.opened, path=version.path))
            revision = project.revisions[layer.name]
            project.put(Incoming(moved, revision.reading), revision)
    with logged(DiscvizError):
        outcome = updated(snapshot_of(project), version, unasked=True)
        # A named project without a stamp may hold a parser's output, and not what the files held.
        stamped = all(project.stamps.readings[layer.name].stamp for layer in layers)
        if outcome.conflicts or (outcome.news and project.named and not stamped):
            project.waiting = must_ask(version.path, outcome)
            return
        if outcome.news and project.has_work:
            project.notices.append(
                f"{version.path} has changed, and your work has followed: {outcome}"
            )
        apply(project, outcome)


def renew_others(project: Project, progress: Progress, *, source_too: bool) -> None:
    """A layer whose files are gone, unreadable or about another text keeps its own copy."""
    known = [
        each for each in layers_of(project) if source_too or each.opened.path != project.source
    ]
    for path, stale in changed(known, project.stamps):
        with logged(DiscvizError):
            version = Version.read_again(path, stale, layers_of(project), project.stamps, progress)
            if not same_text(project, version):
                continue
            if path == project.source:
                renew_source(project, version)
            else:
                _renew(project, version, stale)


def _name_default(project: Project, default: Layer) -> None:
    """0.1.0 did not record which layer was the best, so that one would come in a second time."""
    if free_name(layers_of(project), default.name) != default.name:
        return
    for layer in source_layers(project):
        reading = project.revisions[layer.name].reading
        if layer.name != BEST or reading.stamp:
            continue
        if not differ(layer.opened.dialogues, default.dialogues, default.opened.inventory):
            opened = replace(layer.opened, layer=default.opened.layer)
            project.rename(BEST, Incoming(replace(default, opened=opened), reading))


def _renew(project: Project, version: Version, layers: Sequence[Layer]) -> None:
    """For layers that have files of their own."""
    kept = []
    for layer in layers:
        edits = project.revisions[layer.name]
        if new := version.renewed(layer, layers_of(project), edits.reading):
            revision, conflicts = edits_carried(edits, new.layer, new.reading)
            if conflicts:
                kept.append(layer.name)
            else:
                project.adopt({layer.name: (new, revision)})
    if kept:
        project.notices.append(
            f"{version.path} has changed in ways that conflict with your edits, so {some(kept)} is "
            "still the version that you worked on. To see the new one, add it as a layer."
        )
