"""Finding the work that belongs to a corpus: by its path, or else by its text."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent
from discviz.base.scratch import tidy_up
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.formats.options import revised
from discviz.project import registry
from discviz.project.file.connection import (
    Damaged,
    InUse,
    Lock,
    delete_logs,
    gone,
    is_project,
    real,
)
from discviz.project.file.reading import Reader
from discviz.project.fingerprints import Hashes, hashes, holds, resembles
from discviz.project.old_formats import with_old_layer
from discviz.project.project import ELSEWHERE, Project, open_locked
from discviz.project.registry import Place, Registered
from discviz.project.sources import refreshing
from discviz.project.sources.layers import BEST, as_layer, differ
from discviz.project.sources.updating import Update, updated
from discviz.project.sources.version import Version, absolute, stamp_of
from discviz.project.state import Edit, State, free_name, layer_called
from discviz.project.summary import STAMPS, SUMMARY


def open_project(
    source: Path | Corpus,
    layer: str | None = None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
    before_new: Callable[[Corpus], None] | None = None,
) -> Project:
    """Open a project file, or a corpus with the work stored for it. Any thread may call.

    `layer` is the one to edit; by default the one that was edited last. `fields` says how
    to read the files, where that is not as last time. `before_new` sees a corpus that has no
    project yet, and may raise.
    """
    tidy_up()
    with ExitStack() as on_failure:
        if isinstance(source, Path) and is_project(source):
            project = on_failure.enter_context(closing(open_locked(source)))
            _find_source(project)
            refreshing.refresh(project, progress)
            if fields and revised(_fields_of(project), fields) != _fields_of(project):
                project.notices.append(
                    "A project is read another way by File ▸ Update the project."
                )
        else:
            project = _Search(source, layer, progress, on_failure, fields or {}).project(before_new)
            refreshing.refresh(project, progress, but=project.state.source)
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
) -> Update:
    """Take a new version of the corpus into a project file, or with `add` further dialogues."""
    if not is_project(path):
        raise DiscvizError(f"{path}: is not a project; name the project first, and then the source")
    if real(path) == real(source):
        raise DiscvizError(f"{path}: is the project itself; choose its corpus")
    project = open_locked(path)
    with closing(project.file):
        taker = refreshing.taker_of(project)
        update, edit = refreshing.from_paths(
            project.state, [source], taker, progress, add=add, fields=fields
        )
        refreshing.commit_update(project, edit, update.stamps)
        project.flush()
    return update


def has_work(path: Path) -> bool:
    """Whether work is stored for the corpus that is, or was, at this path."""
    return any(
        it.summary.has_work and real(it.source) == real(path) for it in registry.registered()
    )


def _find_source(project: Project) -> None:
    if not (source := project.state.source):
        return
    if gone(source):
        project.notices.append(
            f"{source} has moved or is gone. The project holds its own copy, so nothing is lost."
        )
    for name in {"", *(layer.opened.layer for layer in project.state.source_layers)}:
        missed = Place.of(source, name).named
        if missed and gone(missed) and project.named:
            with logged(DiscvizError):
                registry.register(project.path, source, missed)


def _layers_to_compare(version: Version | None, project: Project | None) -> Sequence[Layer]:
    """Those of the files if they were read, and else those of the stored project."""
    if version:
        return version.layers
    return list(project.layers.values()) if project else []


def _fields_of(project: Project | None) -> Mapping[str, str]:
    layers = project.state.source_layers if project else []
    return layers[0].opened.fields if layers else {}


def _choose(project: Project, wish: str, progress: Progress) -> None:
    """Edit this layer. If the project lacks it, the source may have it."""
    key, state = wish.casefold(), project.state
    if key not in map(str.casefold, state.layers):
        if key == BEST:
            wish = next(iter(state.layers))
        elif state.source and not gone(state.source):
            fields = _fields_of(project)
            version = Version.read(state.source, progress, [wish], fields=fields)
            asked = [each for each in version.layers if each.opened.layer.casefold() == key]
            state = replace(version, layers=asked).added_to(state)
    name = layer_called(wish, state.layers, state.name)
    # If it cannot be stored, it waits in memory.
    with logged(DiscvizError):
        project.commit(Edit(f"add the layer {name}", state), edited=name)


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
            self._place = Place.of(
                source.path or hashlib.sha256(ascii(source.dialogues).encode()).hexdigest()
            )

    def _cut_as(self, project: Project | None) -> Version | None:
        """Work that was found by its text says how the files are to be cut."""
        version = self._version
        if not (version and version.stamp and self._path):
            return version
        fields = revised(_fields_of(project), self._fields)
        if fields == version.layers[0].opened.fields:
            return version
        return Version.read(self._path, self._progress, [self._wish], fields=fields)

    def _do_without_source(self, project: Project) -> None:
        if self._path and gone(self._path):
            _find_source(project)
        else:
            self._notices.append(f"{self._path} cannot be read. This is the project's own copy.")

    def project(self, before_new: Callable[[Corpus], None] | None) -> Project:
        project = self._stored()
        failure = self._try_reading(project)
        version = self._version
        if project and version and _has_left(project, version):
            self._put_aside(project)
            project = None
        others = self._other_projects(project)
        layers = _layers_to_compare(version, project)
        text = None if failure else _text(layers if others else [])
        ours = [entry for entry in others if self._belongs(entry, layers, text)]
        stored, project = project, self._best(project, ours)
        if project is not stored:
            version = self._cut_as(project)
        if failure and not (project and project.state.has_work):
            raise failure
        if not project:
            assert version
            if before_new:
                before_new(version.layers[0].opened)
            project, version = self._started(version), None
        _take_in_unnamed(project, ours)
        if version and version.path:
            _follow(project, version)
        if failure:
            self._do_without_source(project)
        project.notices += [*self._notices, *self._elsewhere(project, others, text or {})]
        return project

    def _lock(self, path: Path) -> Project:
        return self._on_failure.enter_context(closing(open_locked(path)))

    def _stored(self) -> Project | None:
        place = self._place
        if place.named and gone(place.named):
            self._notices.append(
                f"Earlier work on this corpus, saved as {place.named}, is no longer there."
            )
        if not (path := place.stored()):
            return None
        try:
            project = self._lock(path)
        except Damaged as error:
            kept = place.set_aside(path)
            self._notices.append(f"Earlier work cannot be read ({error}). It is kept as {kept}.")
            return None
        if not project.named:
            with logged(OSError):
                os.utime(path)  # The registry keeps the projects that were opened last.
        return project

    def _read_if_changed(self, project: Project | None) -> None:
        if self._version or not self._path:
            return
        layers = project.state.source_layers if project else []
        earlier = _fields_of(project)
        fields = revised(earlier, self._fields)
        stamp = project.recall(STAMPS, {}).get(str(self._path)) if project else None
        follows = all(it.origin.follows and it.opened.path == self._path for it in layers)
        follows &= bool(project and project.state.source == self._path)
        if fields == earlier and follows and stamp == stamp_of(self._path):
            return
        wanted = [self._wish, *(layer.opened.layer for layer in layers)]
        self._version = Version.read(self._path, self._progress, wanted, fields=fields)

    def _put_aside(self, project: Project) -> None:
        """Free the place for another text. The work stays registered, to be found by its own."""
        if project.named:
            Place.spare().point_to(project.path)
            self._place.point_to(None)
        elif project.state.has_work:
            project.save_as(Place.spare().unnamed)
        else:
            self._memory = dict(project.memory)
        project.close()

    def _belongs(self, entry: Registered, layers: Sequence[Layer], text: Hashes | None) -> bool:
        """Whether it is work on this corpus, or on this text where its source has it no more."""
        fingerprint = entry.summary.fingerprint
        if self._path and real(entry.source) == real(self._path):
            return text is None or resembles(text, fingerprint)
        # The same text in another format is a copy, not the corpus after a move.
        alike = (
            text and layers[0].opened.format == entry.summary.format and holds(text, fingerprint)
        )
        if not (alike and entry.summary.has_work):
            return False
        if entry.stamp and entry.stamp == stamp_of(entry.source):
            return False
        with logged(DiscvizError):
            return not resembles(_text(Version.read(entry.source, silent).layers), fingerprint)
        return gone(entry.source)

    def _try_reading(self, project: Project | None) -> DiscvizError | None:
        """The error is given back, since stored work opens even without its source."""
        try:
            self._read_if_changed(project)
        except DiscvizError as error:
            return error
        return None

    def _other_projects(self, project: Project | None) -> list[Registered]:
        if not self._path:
            return []
        return list(registry.registered(but=project.path if project else None))

    def _best(self, project: Project | None, ours: Sequence[Registered]) -> Project | None:
        """The project at the place, unless it is worth nothing and one of ours is better."""
        if project and (project.state.has_work or project.named):
            return project
        wish = self._wish.casefold()
        for entry in sorted(
            ours, key=lambda e: (not e.summary.has_work, e.summary.edited.casefold() != wish)
        ):
            if project and not entry.summary.has_work:
                break
            found = None
            with logged(Damaged):
                found = self._lock(entry.path)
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
                registry.forget(project.path)
                self._place.point_to(project.path)
            else:
                project.save_as(self._place.unnamed)

    def _started(self, version: Version) -> Project:
        first = version.layers[0].opened
        state = version.added_to(State(first.name, first.path))
        memory = {key: value for key, value in self._memory.items() if key != SUMMARY}
        project = Project.new(self._place.unnamed, state, memory | {STAMPS: version.stamps})
        self._on_failure.enter_context(closing(project))
        try:
            project.write_out(project.path)
        except InUse:
            raise
        except DiscvizError as error:
            self._notices.append(f"Edits cannot be stored: {error}. {ELSEWHERE}")
        registry.prune()
        return project

    def _elsewhere(
        self, project: Project, others: Sequence[Registered], text: Hashes
    ) -> Iterator[str]:
        """Work on a part, the whole, a copy or an earlier text would otherwise seem to be lost."""
        worked = [it for it in others if it.summary.has_work and it.path != project.path]
        worked = [entry for entry in worked if not gone(entry.path)]
        # A project that has no name is known by its corpus, if that is still there.
        places = [
            str(it.source if registry.holds(it.path) and not gone(it.source) else it.path)
            for it in worked
            if resembles(text, it.summary.fingerprint)
        ]
        here = self._path and any(real(entry.source) == real(self._path) for entry in worked)
        if places:
            yield f"Your edits to this text are kept apart. To see them, open {some(places)}."
        elif here and not project.state.has_work:
            yield "Your edits to the text that was here before are kept apart, and return with it."


def _follow(project: Project, version: Version) -> None:
    """The files may lie elsewhere by now. An update that leaves no conflict is made unasked."""
    assert version.path
    state, first = _with_default_named(project.state, version.layers[0]), version.layers[0].opened
    # A named project that follows no files may hold a parser's output, and not what they held.
    written = project.named and not all(layer.origin.follows for layer in state.source_layers)
    for layer in state.source_layers:
        state = state.with_layer(replace(layer, opened=replace(layer.opened, path=version.path)))
    with logged(DiscvizError):
        project.commit(Edit("", replace(state, name=first.name, source=version.path)))
    with logged(DiscvizError):
        update = updated(project.state, version, refreshing.taker_of(project), unasked=True)
        in_use = list(project.layers) if written and update.news else []
        refreshing.follow(project, version.path, update, in_use)


def _with_default_named(state: State, default: Layer) -> State:
    """Format 1 did not record which layer was the best, so that one would come in a second time."""
    best = state.layers.get(BEST)
    if not best or best.origin.follows or free_name(state.layers, default.name) != default.name:
        return state
    if differ(best.opened.dialogues, default.dialogues, default.opened.inventory):
        return state
    opened = replace(best.opened, layer=default.opened.layer)
    named = replace(best, name=default.name, author=default.author, opened=opened)
    layers = (named if layer is best else layer for layer in state.layers.values())
    return replace(state, layers={layer.name: layer for layer in layers})


def _take_in_unnamed(project: Project, entries: Iterable[registry.Registered]) -> None:
    for entry in entries:
        if entry.format == 1 and entry.summary.has_work and _still_unnamed(entry, project):
            _take_in(project, entry.path)


def _take_in(project: Project, path: Path) -> None:
    """Format 1 had a project for each layer. Take in an unnamed one, and keep only a copy of it."""
    with logged(DiscvizError, OSError), closing(Lock(path)):
        with closing(Reader(path)) as old:
            (layer,) = old.contents().state.layers.values()
            old.keep_copy()
        state = project.state
        twins = (it for it in state.source_layers if it.opened.layer == layer.opened.layer)
        name = next(
            (it.name for it in twins if not it.has_edits), free_name(state.layers, layer.name)
        )
        layer = replace(layer, name=name, opened=replace(layer.opened, path=state.source))
        edit = Edit(f"add the layer {name}", with_old_layer(state, layer, layer.dialogues))
        project.commit(edit, edited="" if state.has_work else name)
        project.flush()
        path.unlink()
        delete_logs(path)


def _has_left(project: Project, version: Version) -> bool:
    """Whether the path has another text by now, or the project was updated from another path."""
    if not version.path:
        return False
    source = project.state.source
    moved_on = source and not gone(source) and real(source) != real(version.path)
    if not moved_on and refreshing.keeps_earlier_reading(project, version.path, version.layers):
        return False
    known = resembles(_text(version.layers), project.summary.fingerprint)
    return bool(moved_on) or not (known or refreshing.same_text(project.state, version))


def _text(layers: Sequence[Layer]) -> Hashes:
    return hashes(dialogue for layer in layers for dialogue in layer.opened.dialogues)


def _still_unnamed(entry: Registered, project: Project) -> bool:
    return registry.holds(entry.path) and entry.path != project.path and not gone(entry.path)
