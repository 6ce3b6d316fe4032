"""An open project: changes go to disk as they are made, and stay in memory if that fails."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from operator import call
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError, logged
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.formats.disk import protect
from discviz.project import shelf
from discviz.project.codec import Header, dumps
from discviz.project.database import main_layer, refuse_if_edited
from discviz.project.incoming import Incoming, Reading, as_layer, prepared
from discviz.project.revision import Revision, layer_called
from discviz.project.sources import Stamps
from discviz.project.sqlite import Damaged, gone, real
from discviz.project.store import Runner, Store
from discviz.project.writing import Update

ELSEWHERE = "Your edits stay in this window; save the project somewhere else to keep them."


def edit_key(layer: str, dialogue: str) -> str:
    """The key under which a project remembers when a dialogue was last edited."""
    return f"edited {dumps([layer, dialogue])}"


class Project:
    """Its layers and its memory. One thread at a time may use it. Get one from `open_project`."""

    def __init__(
        self, store: Store, header: Header, revisions: Sequence[Revision], memory: dict[str, Any]
    ) -> None:
        self.store = store
        self.notices: list[str] = []
        """What the user should be told on opening."""
        self.waiting = ""
        """If the source has changed and an update must be asked for: a sentence on that."""
        self._header = header
        self._revisions = {revision.name: revision for revision in revisions}
        self._memory = memory
        self._batches = 0
        self._pending_header = False
        self._pending_layers: dict[str, Incoming | None] = {}
        self._pending_slots: set[tuple[str, int]] = set()
        self._pending_keys: set[str] = set()

    @classmethod
    def new(cls, path: Path, layers: Sequence[Incoming], memory: dict[str, Any]) -> "Project":
        """A project that has no file until `write_out`."""
        first = layers[0].layer
        header = Header(first.opened.name, first.opened.path, [], first.name, [])
        project = cls(Store(path), header, [], memory)
        for layer in layers:
            project._take(layer)
        return project

    # Reading

    @property
    def path(self) -> Path:
        return self.store.path

    @property
    def name(self) -> str:
        return self._header.name

    @property
    def source(self) -> Path | None:
        """The corpus that it was started from."""
        return self._header.source

    @property
    def named(self) -> bool:
        """Whether the user chose where it lies."""
        return not shelf.holds(self.path)

    @property
    def revisions(self) -> Mapping[str, Revision]:
        """By the layer's name, in order."""
        return self._revisions

    @property
    def edited(self) -> str:
        return self._header.edited

    @property
    def main(self) -> str:
        """The layer that commands read, and that new dialogues go to."""
        return main_layer(self._header, self._memory)

    @property
    def inventory(self) -> Inventory:
        return next(iter(self._revisions.values())).opened.inventory

    @property
    def stamps(self) -> Stamps:
        readings = {name: revision.reading for name, revision in self._revisions.items()}
        return Stamps(self.source, readings, frozenset(self._header.removed))

    @property
    def has_work(self) -> bool:
        """Whether it holds anything that its source does not."""
        return self._header.added or any(each.changed_slots for each in self._revisions.values())

    @property
    def unsaved(self) -> bool:
        """Whether some work is only in memory."""
        added = self._pending_layers and self._header.added
        pending = added or self._pending_slots or "inventory" in self._pending_keys
        return bool(pending) or self.store.lost

    @property
    def memory(self) -> Mapping[str, Any]:
        return self._memory

    def recall(self, key: str, default: Any = None) -> Any:
        return self._memory.get(key, default)

    # Changing. A failure to store raises `DiscvizError` and leaves the change for the next write.

    def replace(
        self,
        layer: str,
        before: Sequence[Dialogue],
        after: Sequence[Dialogue],
        ahead_of: str | None = None,
    ) -> None:
        """`after` takes the place of the neighbours `before`.

        If there are none, it goes ahead of the dialogue with the id `ahead_of`, or else last.
        """
        slots = self._revisions[layer].replace(before, after, ahead_of)
        self._pending_slots |= {(layer, slot) for slot in slots}
        # Other layers only follow a change of the text, which is not their person's work.
        if layer == self.edited:
            times = {edit_key(layer, dialogue.id): time.time() for dialogue in after}
            self._memory |= times
            self._pending_keys |= times.keys()
        self._store()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """The changes inside are stored at the end, all or none."""
        self._batches += 1
        try:
            yield
        finally:
            self._batches -= 1
        self._store()

    def put(
        self, incoming: Incoming, edits: Revision | None = None, *, over_edits: bool = False
    ) -> bool:
        """Add a layer, or renew the one of that name. False if that has edits, and so stays.

        `edits` were made on the very dialogues that come in, and are carried over.
        `over_edits` is for a layer that comes in with the present one's edits in it.
        """
        present = self._revisions.get(incoming.layer.name)
        if present and present.changed_slots and present is not edits:
            if not over_edits:
                return False
            self._drop_stored(incoming.layer.name)
        self._take(incoming, edits)
        self._store()
        return True

    def adopt(self, layers: Mapping[str, tuple[Incoming, Revision] | None]) -> None:
        """These layers, with their edits, take the place of their namesakes. None removes one."""
        for name, new in layers.items():
            self._drop_stored(name)
            if new:
                self._install(*new)
            else:
                del self._revisions[name]
        first = next(iter(self._revisions))
        self._describe(edited=self.edited if self.edited in self._revisions else first)
        self._store()

    def remove(self, name: str) -> None:
        name = layer_called(name, self._revisions, self.name)
        if name == self.edited:
            raise DiscvizError(f"{name} is the layer being edited; choose another to edit first")
        corpus, removed = self._revisions.pop(name).opened, self._header.removed
        self._drop_stored(name)
        self._describe(removed=[*removed, corpus.layer] if corpus.path == self.source else removed)
        self._store()

    def ignore(self, name: str) -> None:
        """Never read the source's layer of this name, since it is an export of this project."""
        self._describe(removed=list(dict.fromkeys([*self._header.removed, name])))
        self._store()

    def rename(self, name: str, incoming: Incoming) -> None:
        """The same dialogues come in under a free name, and take the layer's place and edits."""
        old, new = self._revisions[name], incoming.layer.name
        self._revisions = {new if key == name else key: one for key, one in self._revisions.items()}
        self._drop_stored(name)
        self._take(incoming, old)
        self._describe(edited=new if self.edited == name else self.edited)
        self._store()

    def set_edited(self, name: str) -> None:
        if (name := layer_called(name, self._revisions, self.name)) != self.edited:
            self._describe(edited=name)
            self._store()

    def set_source(self, corpus: Corpus) -> None:
        """Note where the source now lies."""
        if corpus.path != self.source:
            self._describe(name=corpus.name, source=corpus.path)
            self._store()

    def set_inventory(self, inventory: Inventory) -> None:
        for name, revision in self._revisions.items():
            self._pending_slots |= {(name, slot) for slot in revision.changed_slots}
            revision.set_inventory(inventory)
        self.remember("inventory", asdict(inventory))

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value, such as the settings or the position."""
        if self._memory.get(key) != value:
            self._memory[key] = value
            self._pending_keys.add(key)
            self._store()

    def _take(self, incoming: Incoming, edits: Revision | None = None) -> None:
        layer, reading = incoming.layer, incoming.reading
        revision = edits.carried_to(layer, reading) if edits else Revision(layer, reading, {})
        self._install(incoming, revision)

    def _install(self, incoming: Incoming, revision: Revision) -> None:
        layer, reading = incoming.layer, incoming.reading
        if chosen := self._memory.get("inventory"):
            revision.set_inventory(Inventory.from_data(chosen))
        self._revisions[layer.name] = revision
        self._pending_layers[layer.name] = incoming
        self._pending_slots |= {(layer.name, slot) for slot in revision.changed_slots}
        if layer.name == next(iter(self._revisions)):
            self._describe(sample=incoming.sample, format=layer.opened.format, stamp=reading.stamp)
        else:
            self._describe()

    def _drop_stored(self, name: str) -> None:
        self._pending_layers[name] = None
        self._pending_slots = {key for key in self._pending_slots if key[0] != name}

    def _describe(self, **changes: Any) -> None:
        header = replace(self._header, layers=list(self._revisions), **changes)
        paths = [revision.opened.path for revision in self._revisions.values()]
        strangers = paths[1:] if header.source is None else set(paths) - {header.source}
        own = any(each.reading.kept or each.reading.own for each in self._revisions.values())
        self._header, self._pending_header = replace(header, added=bool(strangers) or own), True

    # The file

    def flush(self) -> None:
        """Make sure that the file holds everything, and wait for the disk."""
        self._store()
        self.store.sync()

    def sync(self) -> None:
        """For idle moments: make the stored edits proof against a power cut and against copying."""
        if self.store.unsynced:
            self.flush()

    def protect(self, path: Path) -> None:
        """Refuse a destination that is a file of a layer, this project, or one with edits."""
        if real(path) == self.path:
            raise DiscvizError(f"{path}: is the open project; choose another name")
        for revision in self._revisions.values():
            protect(revision.opened, path, not gone(path))
        _refuse_if_edited(path)

    def save_as(self, path: Path, run: Runner = call) -> None:
        """Go on in another file, which reopening the corpus will find."""
        earlier = self.path
        if real(path) != earlier:
            self.protect(path)
        elif self.store.holding:
            self.flush()
            return
        else:
            _refuse_if_edited(path)
        temporary = self.store.holding and not self.named
        self.write_out(path, run)
        # The work is safe by now, even if the user's own folder is the one that is full.
        with logged(DiscvizError, OSError):
            if self.source and self.named:
                shelf.register(self.path, self.source, earlier)
            if temporary and earlier != self.path:
                earlier.unlink(missing_ok=True)

    def write_out(self, path: Path, run: Runner = call) -> None:
        """Write all of it from memory, over whatever is at the path, and go on there."""
        self.store.rewrite(path, self._whole, run)
        self._clear_pending()

    def close(self) -> None:
        with logged(DiscvizError):
            self.flush()
        self.store.close()

    def _store(self) -> None:
        if self._batches:
            return
        update = Update(
            self._header if self._pending_header else None,
            self._pending_layers,
            {(name, slot): self._revisions[name].body(slot) for name, slot in self._pending_slots},
            {key: self._memory[key] for key in self._pending_keys},
        )
        try:
            self.store.write(update, self._whole)
        except DiscvizError as error:
            raise DiscvizError(f"Not stored: {error}. {ELSEWHERE}") from error
        self._clear_pending()

    def _whole(self) -> Update:
        layers = {
            name: self._pending_layers.get(name) or Incoming(each.as_read, each.reading)
            for name, each in self._revisions.items()
        }
        slots = {
            (name, slot): each.body(slot)
            for name, each in self._revisions.items()
            for slot in each.changed_slots
        }
        return Update(self._header, layers, slots, dict(self._memory))

    def _clear_pending(self) -> None:
        self._pending_header, self._pending_layers = False, {}
        self._pending_slots, self._pending_keys = set(), set()


def _refuse_if_edited(path: Path) -> None:
    if not gone(path):
        with logged(Damaged):
            refuse_if_edited(path)


def write_project(corpus: Corpus, path: Path, *others: Incoming) -> None:
    """Start a project whose edited layer is this corpus, which its files never renew."""
    if corpus.edited:
        # An update must not take the edits for an older version of the files, and undo them.
        corpus = replace(corpus, path=None)
    first = prepared(as_layer(corpus), (), Reading())
    project = Project.new(path, [first, *others], {})
    with closing(project.store):
        project.write_out(path)
