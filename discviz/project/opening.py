"""Finding the work that belongs to a corpus: by its path, or else by its text."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.base.progress import Progress, silent
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.project import shelf
from discviz.project.claiming import claim, fold
from discviz.project.incoming import BEST, Incoming, Reading, as_layer
from discviz.project.planning import Outcome
from discviz.project.project import ELSEWHERE, Project
from discviz.project.renewal import (
    apply,
    layers_of,
    prepare,
    renew_others,
    renew_source,
    same_text,
    snapshot_of,
    source_layers,
)
from discviz.project.samples import Hashes, hashes, holds, overlaps
from discviz.project.shelf import Entry, Place
from discviz.project.sources import Version, absolute
from discviz.project.sqlite import Damaged, InUse, gone, is_project, real
from discviz.project.stamps import stamp_of


def open_project(
    source: Path | Corpus,
    layer: str | None = None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> Project:
    """Open a project file, or a corpus with the work stored for it. Any thread may call.

    `layer` is the one to edit; by default the one that was edited last. `fields` is a
    choice for reading records; by default the one that was made last.
    """
    with ExitStack() as on_failure:
        by_file = isinstance(source, Path) and is_project(source)
        if isinstance(source, Path) and by_file:
            project = on_failure.enter_context(closing(claim(source)))
            _find_source(project)
        else:
            project = _Search(source, layer, progress, on_failure, fields or {}).project()
        with _storing(project):
            renew_others(project, progress, source_too=by_file)
            if layer:
                _choose(project, layer, progress)
        # The request that took a cancelled one's place may want the same project.
        progress(0, 0)
        on_failure.pop_all()
    return project


def update_project(
    path: Path,
    source: Path,
    progress: Progress = silent,
    *,
    add: bool = False,
    fields: Mapping[str, str] | None = None,
) -> Outcome:
    """Take a new version of the corpus into a project file, or with `add` further dialogues."""
    if not is_project(path):
        raise DiscvizError(f"{path}: is not a project; name the project first, and then the source")
    project = claim(path)
    with closing(project.store):
        outcome = prepare(
            snapshot_of(project), project.path, [source], progress, add=add, fields=fields
        )
        apply(project, outcome)
        project.flush()
    return outcome


def has_work(path: Path) -> bool:
    """Whether work is stored for the corpus that is, or was, at this path."""
    return any(entry.has_work and real(entry.source) == real(path) for entry in shelf.entries())


@contextmanager
def _storing(project: Project) -> Iterator[None]:
    """What opening changes is one transaction. If it cannot be stored, it waits in memory."""
    with ExitStack() as batch:
        batch.enter_context(project.batch())
        yield
        with logged(DiscvizError):
            batch.close()


def _find_source(project: Project) -> None:
    if not (source := project.source):
        return
    if gone(source):
        project.notices.append(
            f"{source} has moved or is gone. The project holds its own copy, so nothing is lost."
        )
    for name in {"", *(layer.opened.layer for layer in source_layers(project))}:
        missed = Place.of(source, name).named
        if missed and gone(missed) and project.named:
            with logged(DiscvizError):
                shelf.register(project.path, source, missed)


def _choose(project: Project, wish: str, progress: Progress) -> None:
    """Edit this layer. If the project lacks it, the source may have it."""
    key, source = wish.casefold(), project.source
    if key not in map(str.casefold, project.revisions):
        if key == BEST:
            wish = next(iter(project.revisions))
        elif source and not gone(source):
            version = Version.read(source, progress, [wish])
            asked = [each for each in version.layers if each.opened.layer.casefold() == key]
            for new in replace(version, layers=asked).added(layers_of(project)):
                project.put(new)
    project.set_edited(wish)


class _Search:
    """One opening of a corpus."""

    def __init__(
        self,
        source: Path | Corpus,
        layer: str | None,
        progress: Progress,
        on_failure: ExitStack,
        fields: Mapping[str, str],
    ) -> None:
        self._fields = fields
        self._wish, self._progress, self._on_failure = layer or "", progress, on_failure
        self._notices: list[str] = []
        self._memory: dict[str, object] = {}
        self._version: Version | None = None
        if isinstance(source, Path):
            self._path: Path | None = absolute(source)
            self._place = Place.of(source)
        else:
            self._path = source.path
            self._version = Version(source.path, "", [as_layer(source)])
            self._place = Place.of(source.path or Incoming(as_layer(source), Reading()).checksum)

    def project(self) -> Project:
        project, failure = self._stored(), None
        try:
            self._read_if_changed(project)
        except Cancelled:
            raise
        except DiscvizError as error:
            failure = error
        version = self._version
        if project and version and _has_left(project, version):
            self._put_aside(project)
            project = None
        others = list(shelf.entries(but=project.path if project else None)) if self._path else []
        layers = version.layers if version else layers_of(project) if project else []
        text = None if failure else _text(layers if others else [])
        ours = [entry for entry in others if self._belongs(entry, layers, text)]
        project = self._best(project, ours)
        if failure and not (project and project.has_work):
            raise failure
        if not project:
            assert version
            project, version = self._started(version), None
        for entry in ours:
            if entry.format == 1 and entry.has_work and _still_shelved(entry, project):
                fold(project, entry.path)
        if version and version.path:
            with _storing(project):
                renew_source(project, version)
        if failure and self._path and gone(self._path):
            _find_source(project)
        elif failure:
            self._notices.append(f"{self._path} cannot be read. This is the project's own copy.")
        project.notices += [*self._notices, *self._elsewhere(project, others, text or {})]
        return project

    def _claim(self, path: Path) -> Project:
        return self._on_failure.enter_context(closing(claim(path)))

    def _stored(self) -> Project | None:
        place = self._place
        if place.named and gone(place.named):
            self._notices.append(
                f"Earlier work on this corpus, saved as {place.named}, is no longer there."
            )
        if not (path := place.stored()):
            return None
        try:
            project = self._claim(path)
        except Damaged as error:
            kept = place.set_aside(path)
            self._notices.append(f"Earlier work cannot be read ({error}). It is kept as {kept}.")
            return None
        if not project.named:
            with logged(OSError):
                os.utime(path)  # The shelf keeps the projects that were opened last.
        return project

    def _read_if_changed(self, project: Project | None) -> None:
        if self._version or not self._path:
            return
        layers = source_layers(project) if project else []
        stamps = {project.stamps.readings[each.name].stamp for each in layers} if project else set()
        earlier = layers[0].opened.fields if layers else {}
        fields = self._fields or earlier
        if fields == earlier and "" not in stamps and stamps == {stamp_of(self._path)}:
            return
        wanted = [self._wish, *(layer.opened.layer for layer in layers)]
        self._version = Version.read(self._path, self._progress, wanted, fields=fields)

    def _put_aside(self, project: Project) -> None:
        """Free the place for another text. The work stays on the shelf, to be found by its own."""
        if project.named:
            Place.spare().point_to(project.path)
            self._place.point_to(None)
        elif project.has_work:
            project.save_as(Place.spare().unnamed)
        else:
            self._memory = dict(project.memory)
        project.close()

    def _belongs(self, entry: Entry, layers: Sequence[Layer], text: Hashes | None) -> bool:
        """Whether it is work on this corpus, or on this text where its source has it no more."""
        sample = entry.header.sample
        if self._path and real(entry.source) == real(self._path):
            return text is None or overlaps(text, sample)
        # A corpus is not its own copy in another format, whose drive may only be unplugged.
        alike = text and layers[0].opened.format == entry.header.format and holds(text, sample)
        if not (alike and entry.has_work):
            return False
        if entry.header.stamp and entry.header.stamp == stamp_of(entry.source):
            return False
        with logged(DiscvizError):
            return not overlaps(_text(Version.read(entry.source, silent).layers), sample)
        return gone(entry.source)

    def _best(self, project: Project | None, ours: Sequence[Entry]) -> Project | None:
        """The project at the place, unless it is worth nothing and one of ours is better."""
        if project and (project.has_work or project.named):
            return project
        wish = self._wish.casefold()
        for entry in sorted(
            ours, key=lambda e: (not e.has_work, e.header.edited.casefold() != wish)
        ):
            if project and not entry.has_work:
                break
            found = None
            with logged(Damaged):
                found = self._claim(entry.path)
            if found:
                if project:
                    project.close()
                self._bring(found, entry.source)
                return found
        return project

    def _bring(self, project: Project, source: Path) -> None:
        if self._path and real(source) != real(self._path):
            self._notices.append(f"This corpus has moved from {source}; your work came along.")
        with logged(DiscvizError):
            if project.named:
                shelf.forget(project.path)
                self._place.point_to(project.path)
            else:
                project.save_as(self._place.unnamed)

    def _started(self, version: Version) -> Project:
        project = Project.new(self._place.unnamed, version.added([]), self._memory)
        self._on_failure.enter_context(closing(project))
        try:
            project.write_out(project.path)
        except InUse:
            raise
        except DiscvizError as error:
            self._notices.append(f"Edits cannot be stored: {error}. {ELSEWHERE}")
        shelf.prune()
        return project

    def _elsewhere(self, project: Project, others: Sequence[Entry], text: Hashes) -> Iterator[str]:
        """Work on a part, the whole, a copy or an earlier text would otherwise seem to be lost."""
        places = []
        for entry in others:
            if (
                self._path
                and entry.has_work
                and entry.path != project.path
                and not gone(entry.path)
            ):
                here, there = real(self._path), real(entry.source)
                near = here.is_relative_to(there) or there.is_relative_to(here)
                if overlaps(text, entry.header.sample) or (near and not project.has_work):
                    places.append(f"{entry.source} (in {entry.path})")
        if places:
            yield f"Your edits to {some(places)} are kept apart; open that project to see them."


def _has_left(project: Project, version: Version) -> bool:
    """Whether the path has another text by now, or the project was updated from another path."""
    if not version.path:
        return False
    source = project.source
    moved_on = source and not gone(source) and real(source) != real(version.path)
    return bool(moved_on) or not same_text(project, version)


def _text(layers: Sequence[Layer]) -> Hashes:
    return hashes(dialogue for layer in layers for dialogue in layer.opened.dialogues)


def _still_shelved(entry: Entry, project: Project) -> bool:
    return shelf.holds(entry.path) and entry.path != project.path and not gone(entry.path)
