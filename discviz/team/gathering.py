"""Bringing people's files into a project: one layer a person.

A returned project has a history, and a layer remembers which steps of it have been gathered. So the
state after the last such step is known to both, and only what has changed since is applied. An old
copy or a blank file has changed nothing, and therefore removes nothing.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.dialogue import Dialogue, act_of
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.layers import Layer, Origin
from discviz.discourse.line_versions import merged_line
from discviz.discourse.lines import Line
from discviz.discourse.text import Text
from discviz.formats.foreign_labels import with_labels_of
from discviz.project.codec import key_of
from discviz.project.correcting import with_lines
from discviz.project.exporting import corpus_of, without_past
from discviz.project.file.reading import Contents
from discviz.project.renaming import key_to_pseudonyms, with_renamings
from discviz.project.sources.layers import BEST, imported
from discviz.project.sources.rereading import from_own_files
from discviz.project.state import State, free_name
from discviz.team.layers import with_changes, with_offered, with_opened
from discviz.team.old_handouts import ungathered_work
from discviz.team.people import campaign_of, rounds_shown
from discviz.team.returned import Returned


def gathered(
    state: State,
    files: Sequence[Returned],
    progress: Progress = silent,
    own_steps: Collection[int] = (),
    for_export: bool = True,
) -> tuple[State, list[str]]:
    """The project with the work in these files, and notes for the lead.

    A state without layers stands for a new project, which takes its text from the files.
    """
    is_new = not state.layers
    gathering = _Gathering(_new_project(files) if is_new else state, own_steps, for_export)
    for file in tracked(files, progress):
        before = gathering.state
        gathering.take(file)
        if is_new and before.layers:
            gathering.state = with_renamings(before, gathering.state)
    state = gathering.state
    if is_new and not key_to_pseudonyms(state):
        # A new project has no history, so it need not know the speakers' former names.
        state = replace(state, renamings=())
    if is_new and all(file.handout for file in files):
        state = _in_corpus_order(state, files)
    return state, list(dict.fromkeys(gathering.notes))


def _new_project(files: Sequence[Returned]) -> State:
    """A state without layers, but with the labels and guidelines that the files share."""
    if not files:
        raise DiscvizError("there is nothing to gather; name some files")
    first = files[0]
    corpus = first.layers[0].opened
    # One person's file is not the corpus that the new project should follow.
    state = State(corpus.name, corpus.path if len(first.layers) > 1 else None)
    if not first.project:
        return state
    template = first.project.state
    state = replace(state, id=template.id, chosen_inventory=template.chosen_inventory)
    if first.handout:
        # Without the lead's project, the latest hand-outs have the latest words and labels.
        latest_first = sorted(files, key=lambda it: -it.recency)
        states = [file.project.state for file in latest_first if file.project]
        template, text = states[0], Text()
        for theirs in (each for each in states if each.id == state.id):
            text = text.with_lines_of(theirs.first_layer.opened.dialogues)
        state = replace(state, text=text, chosen_inventory=template.inventory)
    return replace(state, guidelines=template.guidelines, renamings=template.renamings)


def _in_corpus_order(state: State, handouts: Sequence[Returned]) -> State:
    """No hand-out has the whole corpus, but each knows the places of its dialogues."""
    places = {id_: place for file in handouts for id_, place in file.handout["places"].items()}
    dialogues = [d for layer in state.layers.values() for d in layer.dialogues if d.id in places]
    dialogues.sort(key=lambda dialogue: places[dialogue.id])
    return replace(state, text=state.text.with_lines_of(dialogues, reorder=True))


def _identity(layer: Layer, default: str) -> str:
    """The key by which one person's layers in two files meet. All curated gold has one key."""
    if layer.curated and not layer.opened.path:
        return "gold"
    return layer.origin.identity or default


@dataclass
class _Gathering:
    """A project, as files are taken into it. *Ours* is a layer of it, and *theirs* of a file."""

    state: State
    own_steps: Collection[int]
    """The ids of the project's own steps, which a copy of it has too."""
    for_export: bool
    """Whether new layers need their Glozz documents, which take long to write anew."""
    notes: list[str] = field(default_factory=list)

    def take(self, file: Returned) -> None:
        if not file.project:
            for layer in file.layers:
                self._take_plain(file, layer)
            return
        if file.project.state.id == self.state.id and not file.handout:
            self._take_corrections(file.project)
        for layer in file.layers:
            self._take_history(file, file.project, layer)

    # Finding a person's layer

    def _layer_of(self, identity: str) -> Layer | None:
        for layer in self.state.layers.values():
            if _identity(layer, f"{layer.opened.path}\n{layer.opened.layer}") == identity:
                return layer
        return None

    def _counterpart(self, file: Returned, state: State, theirs: Layer) -> Layer:
        """Our layer of the same person, or else a new and empty one. `state` is the file's."""
        identity = _identity(theirs, f"{file.path}\n{theirs.name}")
        if ours := self._layer_of(identity):
            return ours
        # In a copy of our project, a layer that was never handed out is known by its name.
        ours = self.state.layers.get(theirs.name) if state.id == self.state.id else None
        if ours and not theirs.origin.identity and not campaign_of(ours.origin.identity):
            return ours
        corpus = theirs.opened
        if self.for_export and state.text.corrected:
            corpus = without_past(corpus_of(state, theirs.name))
        if corpus.layer == BEST and theirs.corrections:
            corpus = replace(corpus, layer=theirs.name)
        return self._new_layer(file, replace(theirs, opened=corpus), identity)

    def _free_name(self, file: Returned, layer: Layer) -> str:
        wanted, path = file.name_for(layer), file.path
        where = path.parent.name if path.stem == wanted else path.stem
        name = free_name(self.state.layers, wanted, f"{wanted} ({where})" if where else wanted)
        if name != wanted:
            self.notes.append(f"{path} has another {wanted}, now {name}.")
        return name

    def _with_our_labels(self, ours: Layer, theirs: Layer) -> Sequence[Dialogue]:
        corpus, first = theirs.corpus, next(iter(self.state.layers.values()), ours).opened
        if corpus.inventory == first.inventory:
            return corpus.dialogues
        if corpus.inventory.labels != first.inventory.labels:
            corpus = with_labels_of(first, corpus, {})
        return [with_inventory_names(first.inventory, each) for each in corpus.dialogues]

    def _new_layer(self, file: Returned, layer: Layer, identity: str) -> Layer:
        first = next(iter(self.state.layers.values()), layer)
        inventory = self.state.chosen_inventory or first.opened.inventory
        path = layer.opened.path if len(file.layers) > 1 else None
        corpus = replace(layer.opened, dialogues=(), inventory=inventory, path=path)
        theirs = layer.origin
        origin = Origin(identity=identity, assigned=theirs.assigned, shown=theirs.shown)
        origin = origin._replace(round=theirs.round, told=theirs.told, corrects=theirs.corrects)
        return Layer(self._free_name(file, layer), corpus, layer.author, origin)

    # Taking its work

    def _take_plain(self, file: Returned, layer: Layer) -> None:
        """A file without a history is read again as a whole, with the lead's edits on top."""
        identity = f"{file.path}\n{layer.opened.layer}"
        ours = self._layer_of(identity) if file.path.name else None
        existing = self.state.layers.get(file.name_for(layer))
        is_copy = existing and existing.dialogues == layer.dialogues and file.path.name
        is_our_source = ours and not ours.origin.identity
        if is_our_source or (is_copy and not ours):
            return
        self.notes += map(str, layer.opened.problems)
        target = ours or self._new_layer(file, layer, identity)
        dialogues = tuple(self._with_our_labels(target, layer))
        inventory, path = target.opened.inventory, target.opened.path
        corpus = replace(layer.opened, dialogues=dialogues, inventory=inventory, path=path)
        if ours:
            state, conflicts = from_own_files(self.state, ours, corpus)
            self.state = state.with_conflicts(conflicts)
        else:
            self.state = self.state.with_new_layer(
                imported(replace(target, opened=corpus), self.state)
            )

    def _take_history(self, file: Returned, project: Contents, theirs: Layer) -> None:
        """Apply what the steps that we have not gathered yet did to one layer of a project."""
        ours, known = self._counterpart(file, project.state, theirs), set[int]()
        if ours.name in self.state.layers:
            known = {*ours.origin.steps, *self.own_steps}
        if project.steps[-1].id in known:
            return
        last = _last_known(project, known)
        for start, end in _own_stretches(file, project, theirs, last or 0, known):
            now, then = project.going_back([start, end])
            earlier, later = then.layers.get(theirs.name), now.layers[theirs.name]
            # A hand-out of format 2 gets our lines only in the step that updates it.
            has_our_lines = now.id == self.state.id
            from_scratch = last is None and start == 0
            if from_scratch and file.handout and earlier:
                ours = self._take_handed(ours, earlier, has_our_lines)
            elif from_scratch:
                # With no step in common, only the layer's own source may remove work.
                is_source = not (campaign_of(ours.origin.identity) or later.curated)
                earlier = ours.as_opened if is_source else None
            base = self._on_our_lines(ours, earlier, has_our_lines) if earlier else []
            ours = self._apply(ours, base, self._on_our_lines(ours, later, has_our_lines, base))
        ours = _with_late_work_postdated(ours, self.state)
        new_steps = (step.id for step in project.steps if step.id not in known)
        steps = tuple(dict.fromkeys((*ours.origin.steps, *new_steps, *theirs.origin.steps)))
        origin = ours.origin._replace(steps=steps, times=ours.origin.times or theirs.origin.times)
        self.state = self.state.with_layer(replace(ours, origin=origin))

    def _take_corrections(self, project: Contents) -> None:
        """Apply the corrections of the text that a copy of the lead's project has made."""
        seen = (step for layer in self.state.layers.values() for step in layer.origin.steps)
        last = _last_known(project, {*self.own_steps, *seen})
        now, ours, shared = project.state.text, self.state.text, dict[int, Line]()
        then = Text(now.transcripts) if last is None else project.after(last).text
        for id_, line in now.opened.items():
            if id_ in ours.opened and then.now(line) != now.now(line):
                shared[id_] = merged_line(then.now(line), ours.now(line), now.now(line))[0]
        state, losses = with_lines(self.state, shared)
        # The copy's deleted lines come too, without words, so that no hand-out brings them back.
        transcripts = {name: tuple(map(now.now, lines)) for name, lines in now.transcripts.items()}
        text = replace(state.text, transcripts={**transcripts, **state.text.transcripts})
        self.state = replace(state, text=text).with_conflicts(losses)

    def _on_our_lines(
        self, ours: Layer, theirs: Layer, has_our_lines: bool, base: Sequence[Dialogue] = ()
    ) -> Sequence[Dialogue]:
        """A file's dialogues, with our labels and on our lines. Our text gains their new lines."""
        dialogues = self._with_our_labels(ours, theirs)
        if not has_our_lines and theirs.opened is not ours.opened:
            # A hand-out of format 2 has the ids of the dialogues and EDUs that it was made from.
            same_ids = bool(campaign_of(ours.origin.identity))
            ids = {each.id for each in dialogues}
            others = [
                [each for each in layer if each.id in ids or not same_ids]
                for layer in self.state.known
            ]
            known = [base, ours.dialogues, *others]
            dialogues = anchored(dialogues, known, self.state.text, same_ids=same_ids)
        known_edus = {id(each.edus) for each in ours.dialogues}
        new = [each for each in dialogues if id(each.edus) not in known_edus]
        self.state = replace(self.state, text=self.state.text.with_lines_of(new))
        return dialogues

    def _take_handed(self, ours: Layer, start: Layer, has_our_lines: bool) -> Layer:
        """Give our layer what a hand-out that it has never seen held before its first step.

        That is the text as it was handed out, and any work that was done in format 2.
        """
        handed = self._on_our_lines(ours, start.as_opened, has_our_lines)
        ours = with_offered(ours, handed, self.state.text)
        if not start.has_edits:
            return ours
        worked = self._on_our_lines(ours, start, has_our_lines, handed)
        ours, base, theirs = ungathered_work(ours, handed, worked, start.origin.times or {})
        return self._apply(ours, base, theirs, handed)

    def _apply(
        self,
        ours: Layer,
        base: Sequence[Dialogue],
        theirs: Sequence[Dialogue],
        words_before: Sequence[Dialogue] = (),
    ) -> Layer:
        ours, self.state, notes = with_changes(self.state, ours, base, theirs, words_before)
        self.notes += notes
        return ours


def _last_known(project: Contents, known: Collection[int]) -> int | None:
    """The number of the project's last step whose id is known."""
    return max((n for n, step in enumerate(project.steps) if step.id in known), default=None)


def _own_stretches(
    file: Returned, project: Contents, layer: Layer, start: int, known: Collection[int]
) -> Iterable[tuple[int, int]]:
    """The numbers of the first and the last step of each stretch of a file's own work.

    A step that brought a later hand-out in, or took that back, is the lead's and is passed over.
    """
    steps, key = project.steps, key_of("gathered", layer.name)
    from_us = file.handout and layer.origin.steps and layer.origin.steps[-1] in known
    updates = [n for n in range(start + 1, len(steps)) if from_us and key in steps[n].changed]
    return zip([start, *updates], [number - 1 for number in (*updates, len(steps))], strict=True)


def _with_late_work_postdated(layer: Layer, before: State) -> Layer:
    """Move work that arrives after its person was shown others' links to the round of that showing.

    Whichever file it comes in, it may copy those links, and so must not count as independent.
    """
    old = before.layers.get(layer.name)
    if not old or not layer.origin.assigned or layer.origin.corrects:
        return layer

    def answers(dialogue: Dialogue) -> object:
        return dialogue.done, dialogue.annotation, list(map(act_of, dialogue.edus))

    def postdated(new: Dialogue) -> Dialogue:
        shown = rounds_shown(layer, new, before.layers.values())
        if shown and new.done and answers(new) not in map(answers, old.parts_of(new)):
            return replace(new, round=max(new.round, *shown))
        return new

    return with_opened(layer, list(map(postdated, layer.dialogues)))
