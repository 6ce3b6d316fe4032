"""A project's text: every line once, as it was opened and as it has been corrected since."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from discviz.base.collections import interleaved
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.line_versions import merged_line
from discviz.discourse.lines import Key, Line


@dataclass(frozen=True, eq=False)
class Text:
    """A deleted line stays, without words, so that reading an old file cannot bring it back."""

    transcripts: Mapping[str, tuple[Line, ...]] = field(default_factory=dict, repr=False)
    """The lines as their source has them, in order."""
    corrected: Mapping[int, Line] = field(default_factory=dict)
    """The present version of each line that differs from its source, by id."""

    @cached_property
    def opened(self) -> Mapping[int, Line]:
        """Every line as its source has it, by id."""
        return {line.id: line for lines in self.transcripts.values() for line in lines}

    @cached_property
    def _places(self) -> Mapping[int, int]:
        return {id_: place for place, id_ in enumerate(self.opened)}

    def now(self, line: Line) -> Line:
        """The present shared version of a line. A layer may have its own wording of it."""
        return self.corrected.get(line.id) or self.opened.get(line.id, line)

    def corrected_version(self, line: Line) -> Line:
        """A file's version of a line, with the corrections that the project has made."""
        if line.id not in self.corrected:
            return line
        return merged_line(self.opened[line.id], self.corrected[line.id], line)[0]

    def place(self, edu: Edu) -> tuple[int, Key]:
        """A sort key that puts EDUs in the text's order."""
        return self._places[edu.pieces[0].line.id], edu.pieces[0].start

    def with_corrections(self, versions: Mapping[int, Line]) -> "Text":
        """The text with these present versions of some lines."""
        corrected = {**self.corrected, **versions}
        for id_, line in versions.items():
            if line == self.opened[id_]:
                del corrected[id_]
        return self.with_only_corrections(corrected)

    def with_only_corrections(self, corrected: Mapping[int, Line]) -> "Text":
        """The text with these as all its corrected lines."""
        text = replace(self, corrected=corrected)
        # Keep the cache: rebuilding it for a large corpus would make each correction slow.
        vars(text)["opened"] = self.opened
        return text

    def with_sources(self, versions: Mapping[int, Line]) -> "Text":
        """The text after these lines have changed in their source."""
        transcripts = dict(self.transcripts)
        for name in {line.transcript for line in versions.values()}:
            transcripts[name] = tuple(versions.get(it.id, it) for it in transcripts[name])
        return replace(self, transcripts=transcripts)

    def with_lines_of(self, dialogues: Iterable[Dialogue], *, reorder: bool = False) -> "Text":
        """The text with the dialogues' new lines. With `reorder`, known lines take their order."""
        theirs: defaultdict[str, dict[int, Line]] = defaultdict(dict)
        for dialogue in dialogues:
            if reorder or not dialogue.lines.keys() <= self.opened.keys():
                for id_, line in dialogue.lines.items():
                    theirs[line.transcript].setdefault(id_, line)
        if not theirs:
            return self
        names = interleaved(theirs, self.transcripts) if reorder else [*self.transcripts, *theirs]
        transcripts = {name: self.transcripts.get(name, ()) for name in names}
        for name, lines in theirs.items():
            ours = {line.id: line for line in transcripts[name]}
            order = interleaved(lines, ours) if reorder else interleaved(ours, lines)
            if order != list(ours):
                transcripts[name] = tuple(ours.get(id_) or lines[id_] for id_ in order)
        return replace(self, transcripts=transcripts)

    def with_first_words(self, dialogue: Dialogue) -> Dialogue:
        """The dialogue with `first_words` set if its words were corrected, and else cleared."""
        first: Sequence[str] = ()
        if self.corrected:
            lines = [line for name in dialogue.covers for line in self.transcripts.get(name, ())]
            lines = [it for it in lines if it.id in dialogue.lines or self.now(it).deleted]
            if any(it.words != dialogue.lines.get(it.id, self.now(it)).words for it in lines):
                first = [it.words for it in lines if it.words and not it.voices[0][1].event]
        if tuple(first) == dialogue.first_words:
            return dialogue
        return replace(dialogue, first_words=tuple(first))
