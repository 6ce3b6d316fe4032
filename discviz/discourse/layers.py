"""A layer: one analysis of a project's transcripts, by a person or by a parser."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from discviz.discourse.caching import Caching
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.transcript import Transcript, aligned, overlap


@dataclass(frozen=True, eq=False)
class Layer(Caching):
    """It may cover some of the transcripts only. Compared by identity, so work can be cached."""

    name: str
    opened: Corpus = field(repr=False)
    """As it was read. Its dialogues name their transcripts."""
    author: str = ""
    corrections: tuple[Dialogue, ...] = field(default=(), repr=False)
    """The dialogues that were edited or added since."""
    replaced: frozenset[str] = frozenset()
    """The ids of the opened dialogues whose place those took."""

    @cached_property
    def as_opened(self) -> "Layer":
        if not (self.corrections or self.replaced):
            return self
        return replace(self, corrections=(), replaced=frozenset())

    @cached_property
    def dialogues(self) -> tuple[Dialogue, ...]:
        """As they now are, with the corrections last."""
        if self is self.as_opened:
            return self.opened.dialogues
        kept = (each for each in self.opened.dialogues if each.id not in self.replaced)
        return (*kept, *self.corrections)

    @cached_property
    def in_order(self) -> list[Dialogue]:
        """As they now are, in the corpus's order."""
        opened = list(enumerate(self.opened.dialogues))
        by_id = {dialogue.id: place for place, dialogue in opened}
        by_text = {id_: place for place, dialogue in opened for id_ in dialogue.covers}

        def place(dialogue: Dialogue) -> int:
            return by_id.get(dialogue.id, by_text.get(dialogue.covers[0], len(opened)))

        return sorted(self.dialogues, key=place)

    @cached_property
    def _corrected(self) -> dict[str, list[Dialogue]]:
        index = defaultdict(list)
        for dialogue in self.corrections:
            for transcript in dialogue.covers:
                index[transcript].append(dialogue)
        return dict(index)

    def covering(self, transcripts: Iterable[str]) -> list[Dialogue]:
        """Its dialogues over any of these transcripts."""
        found: dict[str, Dialogue] = {}
        for id_ in transcripts:
            opened = self.opened.by_transcript.get(id_, ())
            found |= {each.id: each for each in opened if each.id not in self.replaced}
            found |= {each.id: each for each in self._corrected.get(id_, ())}
        return list(found.values())

    def parts_of(self, dialogue: Dialogue) -> list[Dialogue]:
        """Its dialogues with this text. The parts of a split share a transcript, but not words."""
        found = self.covering(dialogue.covers)
        if twins := [it for it in found if it.id == dialogue.id and it.edus == dialogue.edus]:
            return twins
        return [it for it in found if it.id == dialogue.id or overlap(it, dialogue)]

    @cached_property
    def curated(self) -> bool:
        """Whether it is the gold that is made from other people's layers."""
        return any(dialogue.settled for dialogue in self.dialogues)

    def done(self, dialogue: Dialogue) -> bool:
        """Whether one of its dialogues is finished work, which can be compared with another's.

        It is if it is marked as reviewed. Where marks are not in use, it is also if the person's
        own links and CDUs reach more than half of its EDUs, or if it has only one.
        """
        if dialogue.reviewed or not self._works_without_marks:
            return dialogue.reviewed
        reached = {
            end for r in dialogue.relations if not r.by_model for end in (r.source, r.target)
        }
        reached.update(id_ for cdu in dialogue.cdus if not cdu.by_model for id_ in cdu.members)
        size = len(dialogue.edus)
        return size < 2 or 2 * len(reached & dialogue.position.keys()) > size

    @cached_property
    def _works_without_marks(self) -> bool:
        """Most of what was begun has no mark. So one stray mark does not disown all the rest."""
        begun = [
            each
            for each in self.dialogues
            if each.reviewed or any(not relation.by_model for relation in each.relations)
        ]
        return 2 * sum(each.reviewed for each in begun) < len(begun)

    def locate(self, dialogue: Dialogue, edu: int) -> tuple[Dialogue, dict[int, int]] | None:
        """Its dialogue that has this EDU of another layer, and where each EDU lies in it."""
        theirs = Transcript.of(dialogue)
        for own in self.covering(dialogue.covers):
            if theirs.same_cuts(ours := Transcript.of(own)):
                return own, {place: place for place in range(len(own.edus))}
            if edu in (places := theirs.places_in(ours)):
                return own, places
        return None

    def on(self, dialogue: Dialogue) -> Dialogue | None:
        """What it says of a dialogue of any layer, EDU for EDU. None if it lacks that text."""
        parts = self.covering(dialogue.covers)
        same = [part for part in parts if part.edus is dialogue.edus]
        return aligned(same or parts, dialogue)
