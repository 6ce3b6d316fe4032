"""On opening, bringing a project's layers up to date with their files."""

from collections.abc import Sequence
from dataclasses import replace

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress
from discviz.base.words import some
from discviz.discourse.layers import Layer
from discviz.project.incoming import BEST, Incoming, free_name
from discviz.project.project import Project
from discviz.project.samples import hashes, overlaps, sample_of
from discviz.project.sources import Version, changed, differ


def layers_of(project: Project) -> list[Layer]:
    return [revision.layer for revision in project.revisions.values()]


def source_layers(project: Project) -> list[Layer]:
    return [layer for layer in layers_of(project) if layer.opened.path == project.source]


def same_text(project: Project, version: Version) -> bool:
    sample = sample_of(hashes(d for layer in layers_of(project) for d in layer.dialogues))
    return overlaps(hashes(d for layer in version.layers for d in layer.dialogues), sample)


def renew_source(project: Project, version: Version) -> None:
    """The files may lie elsewhere by now, and may have gained layers."""
    _name_default(project, version.layers[0])
    layers = source_layers(project)
    project.set_source(version.layers[0].opened)
    _renew(project, version, layers)
    had = project.stamps.removed | {layer.opened.layer for layer in layers}
    for new in version.added(layers_of(project), had):
        project.put(new)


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
        if layer.name == BEST and not reading.stamp and not differ(layer.opened, default.opened):
            opened = replace(layer.opened, layer=default.opened.layer)
            project.rename(BEST, Incoming(replace(default, opened=opened), reading))


def _renew(project: Project, version: Version, layers: Sequence[Layer]) -> None:
    kept = []
    for layer in layers:
        revision, corpus = project.revisions[layer.name], version.corpus_for(layer)
        reading = revision.reading
        alike = not corpus or corpus.fields == layer.opened.fields
        if alike and reading.stamp == version.stamp != "":
            continue
        # A named project without a stamp may hold a parser's output, and not what the files held.
        precious = revision.changed_slots or (project.named and not reading.stamp)
        if corpus and precious and differ(layer.opened, corpus):
            kept.append(layer)
        elif revision.changed_slots or not corpus:
            reading = reading._replace(stamp=version.stamp)
        elif new := version.renewed(layer, layers_of(project), reading):
            project.put(new)
            continue
        if (reading, version.path) != (revision.reading, layer.opened.path):
            moved = replace(layer, opened=replace(layer.opened, path=version.path))
            project.put(Incoming(moved.as_opened, reading), revision)
    if kept:
        which = f" (layer {some([layer.name for layer in kept])})" if kept[0].opened.layers else ""
        project.notices.append(
            f"{version.path}{which} has changed since you began to edit it. This is the version "
            "that you worked on, with all your edits. To open the new one, choose File ▸ "
            "Start again from the files."
        )
