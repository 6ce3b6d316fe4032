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
from discviz.formats.options import updated_choices
from discviz.project import registry
from discviz.project.file.connection import (
    Damaged,
    InUse,
    Lock,
    delete_logs,
    is_missing,
    is_project,
    real,
)
from discviz.project.file.reading import Reader
from discviz.project.fingerprints import Hashes, contains, hashes, resembles
from discviz.project.old_formats import with_default_named, with_old_layer
from discviz.project.project import ELSEWHERE, Project, open_locked
from discviz.project.registry import Place, Registered
from discviz.project.sources import refreshing
from discviz.project.sources.layers import BEST, as_layer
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
            _check_source(project)
            refreshing.refresh(project, progress)
            if fields and updated_choices(_fields_of(project), fields) != _fields_of(project):
                project.notices.append(
                    "A project is read another way by File ▸ Update the project."
                )
        else:
            project = _Search(source, layer, progress, on_failure, fields or {}).project(before_new)
            refreshing.refresh(project, progress, but=project.state.source)
        if layer:
            _choose_layer(project, layer, progress)
        # Stop now if cancelled, since the next request may want this project's lock.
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
        recipient = refreshing.recipient_of(project)
        update, edit = refreshing.from_paths(
            project.state, [source], recipient, progress, add=add, fields=fields
        )
        refreshing.commit_update(project, edit, update.stamps)
        project.flush()
    return update


def has_work(path: Path) -> bool:
    """Whether work is stored for the corpus that is, or was, at this path."""
    return any(
        it.summary.has_work and real(it.source) == real(path) for it in registry.registered()
    )


def _check_source(project: Project) -> None:
    """Tell the user if the source is gone, and register the project anew if it has moved."""
    if not (source := project.state.source):
        return
    if is_missing(source):
        project.notices.append(
            f"{source} has moved or is gone. The project holds its own copy, so nothing is lost."
        )
    for name in {"", *(layer.opened.layer for layer in project.state.source_layers)}:
        missed = Place.of(source, name).named
        if missed and is_missing(missed) and project.named:
            with logged(DiscvizError):
                registry.register(project.path, source, missed)


def _layers_to_compare(version: Version | None, project: Project | None) -> Sequence[Layer]:
    """The files' layers if the files were read, and else the stored project's."""
    if version:
        return version.layers
    return list(project.layers.values()) if project else []


def _fields_of(project: Project | None) -> Mapping[str, str]:
    return project.state.source_fields if project else {}


def _is_up_to_date(project: Project, path: Path, fields: Mapping[str, str]) -> bool:
    """Whether the project last read these very files, with these fields."""
    state = project.state
    return (
        (state.source, state.source_fields) == (path, fields)
        and all(layer.origin.follows for layer in state.source_layers)
        and project.recall(STAMPS, {}).get(str(path)) == stamp_of(path)
    )


def _choose_layer(project: Project, wanted: str, progress: Progress) -> None:
    """Make this the edited layer. If the project lacks it, it is read from the source."""
    key, state = wanted.casefold(), project.state
    if key not in map(str.casefold, state.layers):
        if key == BEST:
            wanted = state.first_layer.name
        elif state.source and not is_missing(state.source):
            version = Version.read(state.source, progress, [wanted], fields=state.source_fields)
            asked = [each for each in version.layers if each.opened.layer.casefold() == key]
            state = replace(version, layers=asked).added_to(state)
    name = layer_called(wanted, state.layers, state.name)
    # If the change cannot be stored, it waits in memory.
    with logged(DiscvizError):
        project.commit(Edit(f"add the layer {name}", state), edited=name)


class _Search:
    """One opening of a corpus, which finds the corpus's project or starts one."""

    def __init__(
        self,
        source: Path | Corpus,
        layer: str | None,
        progress: Progress,
        on_failure: ExitStack,
        fields: Mapping[str, str],
    ) -> None:
        self._fields = fields
        self._layer, self._progress, self._on_failure = layer or "", progress, on_failure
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

    def _read_as_in(self, project: Project | None) -> Version | None:
        """The files as the project reads them, for a project that was found by its text."""
        version = self._version
        if not (version and version.stamp and self._path):
            return version
        fields = updated_choices(_fields_of(project), self._fields)
        if fields == version.layers[0].opened.fields:
            return version
        return Version.read(self._path, self._progress, [self._layer], fields=fields)

    def _note_missing_source(self, project: Project) -> None:
        if self._path and is_missing(self._path):
            _check_source(project)
        else:
            self._notices.append(f"{self._path} cannot be read. This is the project's own copy.")

    def project(self, before_new: Callable[[Corpus], None] | None) -> Project:
        project = self._stored_project()
        failure = self._read_if_changed(project)
        version = self._version
        if project and version and _belongs_elsewhere(project, version):
            self._put_aside(project)
            project = None
        others = self._other_projects(project)
        layers = _layers_to_compare(version, project)
        # Hashing a large corpus is slow, and of no use without other projects to compare.
        own_hashes = _hashes_of(layers) if others and not failure else {}
        text = None if failure else own_hashes
        ours = [entry for entry in others if self._belongs(entry, layers, text)]
        stored, project = project, self._best(project, ours)
        if project is not stored:
            version = self._read_as_in(project)
        if failure and not (project and project.state.has_work):
            raise failure
        if not project:
            assert version
            if before_new:
                before_new(version.layers[0].opened)
            project, version = self._new_project(version), None
        _merge_other_layers(project, ours)
        if version and version.path:
            _follow_source(project, version)
        if failure:
            self._note_missing_source(project)
        project.notices += [*self._notices, *self._notes_on_other_work(project, others, own_hashes)]
        return project

    def _lock(self, path: Path) -> Project:
        return self._on_failure.enter_context(closing(open_locked(path)))

    def _stored_project(self) -> Project | None:
        """The project that the corpus's path leads to, locked. A damaged one is set aside."""
        place = self._place
        if place.named and is_missing(place.named):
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

    def _read_if_changed(self, project: Project | None) -> DiscvizError | None:
        """Read the files unless the project is up to date with them.

        An error is given back and not raised, since stored work opens even without its source.
        """
        if self._version or not self._path:
            return None
        layers = project.state.source_layers if project else []
        try:
            fields = updated_choices(_fields_of(project), self._fields)
            if not (project and _is_up_to_date(project, self._path, fields)):
                wanted = [self._layer, *(layer.opened.layer for layer in layers)]
                self._version = Version.read(self._path, self._progress, wanted, fields=fields)
        except DiscvizError as error:
            return error
        return None

    def _put_aside(self, project: Project) -> None:
        """Free the place for another text. The work stays registered, to be found by its text."""
        if project.named:
            Place.spare().point_to(project.path)
            self._place.point_to(None)
        elif project.state.has_work:
            project.save_as(Place.spare().unnamed)
        else:
            self._memory = dict(project.memory)
        project.close()

    def _belongs(self, entry: Registered, layers: Sequence[Layer], text: Hashes | None) -> bool:
        """Whether a project is work on this corpus, perhaps from before the corpus moved.

        `text` is None if the corpus cannot be read.
        """
        fingerprint = entry.summary.fingerprint
        if self._path and real(entry.source) == real(self._path):
            return text is None or resembles(text, fingerprint)
        # The same text in another format is a copy, not the corpus after a move.
        alike = (
            text and layers[0].opened.format == entry.summary.format and contains(text, fingerprint)
        )
        if not (alike and entry.summary.has_work):
            return False
        if entry.stamp and entry.stamp == stamp_of(entry.source):
            return False
        with logged(DiscvizError):
            return not resembles(_hashes_of(Version.read(entry.source, silent).layers), fingerprint)
        return is_missing(entry.source)

    def _other_projects(self, project: Project | None) -> list[Registered]:
        if not self._path:
            return []
        return list(registry.registered(but=project.path if project else None))

    def _best(self, project: Project | None, ours: Sequence[Registered]) -> Project | None:
        """The stored project if it is named or has work, and else the best one of `ours`."""
        if project and (project.state.has_work or project.named):
            return project
        wanted = self._layer.casefold()
        for entry in sorted(
            ours, key=lambda e: (not e.summary.has_work, e.summary.edited.casefold() != wanted)
        ):
            if project and not entry.summary.has_work:
                break
            found = None
            with logged(Damaged):
                found = self._lock(entry.path)
            if found:
                if project:
                    project.close()
                self._move_here(found, entry.source)
                return found
        return project

    def _move_here(self, project: Project, source: Path) -> None:
        """Make this corpus's path lead to a project that was found elsewhere in the registry."""
        if self._path and real(source) != real(self._path):
            self._notices.append(f"This corpus has moved from {source}; your work came along.")
        with logged(DiscvizError):
            if project.named:
                registry.unregister(project.path)
                self._place.point_to(project.path)
            else:
                project.save_as(self._place.unnamed)

    def _new_project(self, version: Version) -> Project:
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

    def _notes_on_other_work(
        self, project: Project, others: Sequence[Registered], text: Hashes
    ) -> Iterator[str]:
        """Tell of work on a part, a copy or an earlier text of the corpus, lest it seem lost."""
        others = [
            entry for entry in others if entry.path != project.path and not is_missing(entry.path)
        ]
        worked = [entry for entry in others if entry.summary.has_work]
        # A project that has no name is known by its corpus, if that is still there.
        places = [
            str(
                it.source if registry.is_unnamed(it.path) and not is_missing(it.source) else it.path
            )
            for it in worked
            if resembles(text, it.summary.fingerprint)
        ]
        here = self._path and any(real(entry.source) == real(self._path) for entry in worked)
        if places:
            yield f"Your edits to this text are kept apart. To see them, open {some(places)}."
        elif here and not project.state.has_work:
            yield "Your edits to the text that was here before are kept apart, and return with it."


def _follow_source(project: Project, version: Version) -> None:
    """Point the project at the files' present path, and update it if that needs no consent."""
    assert version.path
    state, first = with_default_named(project.state, version.layers[0]), version.layers[0].opened
    # A command may have written this project, with a parser's output that updating would replace.
    written = project.named and not all(layer.origin.follows for layer in state.source_layers)
    for layer in state.source_layers:
        state = state.with_layer(replace(layer, opened=replace(layer.opened, path=version.path)))
    with logged(DiscvizError):
        project.commit(Edit("", replace(state, name=first.name, source=version.path)))
    with logged(DiscvizError):
        update = updated(project.state, version, refreshing.recipient_of(project), unasked=True)
        in_use = list(project.layers) if written and update.has_changes else []
        refreshing.update_or_hold_back(project, version.path, update, in_use)


def _merge_other_layers(project: Project, entries: Iterable[Registered]) -> None:
    """Format 1 had a project for each layer of a corpus. Merge in the unnamed ones with work."""
    for entry in entries:
        is_old_work = entry.format == 1 and entry.summary.has_work and entry.path != project.path
        if is_old_work and registry.is_unnamed(entry.path) and not is_missing(entry.path):
            _merge_format_1(project, entry.path)


def _merge_format_1(project: Project, path: Path) -> None:
    """Add the one layer of an old project to this project, and keep only a copy of the old file."""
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


def _belongs_elsewhere(project: Project, version: Version) -> bool:
    """Whether the path has another text by now, or the project has moved on to another source."""
    if not version.path:
        return False
    source = project.state.source
    moved_on = source and not is_missing(source) and real(source) != real(version.path)
    if not moved_on and refreshing.keeps_earlier_reading(project, version.path, version.layers):
        return False
    known = resembles(_hashes_of(version.layers), project.summary.fingerprint)
    return bool(moved_on) or not (known or refreshing.same_text(project.state, version))


def _hashes_of(layers: Sequence[Layer]) -> Hashes:
    return hashes(dialogue for layer in layers for dialogue in layer.opened.dialogues)
