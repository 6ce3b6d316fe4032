"""A layer: one analysis of a project's text, by a person or by a parser."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from discviz.discourse.caching import Caching
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, by_transcript, identical
from discviz.discourse.overlap import overlaps, places_in, projected


class Origin(NamedTuple):
    """Where a layer came from, which says how to bring it up to date."""

    follows: bool = False
    """Whether it is read again when the files at its path change."""
    gold: str = ""
    """For predictions: the layer that gives them its label names, and its text if they lack one."""
    labels: Mapping[str, str] | None = None
    """The `gold` layer's name for each of the parser's labels, by `spelling_key`."""
    read_as: str | None = None
    """For predictions: how the user said that their links are numbered."""
    kept: Sequence[str] = ()
    """The transcripts that stay though its files lack them: added ones, and removed ones."""
    own: bool = False
    """Whether its files hold only the text, so that only the project has its annotation."""
    identity: str = ""
    """For a layer that was handed out or gathered: an id that outlasts renaming."""
    assigned: bool = False
    """Whether it was made for a person to fill, so that it counts as theirs while still empty."""
    steps: Sequence[int] = ()
    """The ids of the steps in other projects' histories whose changes it has gathered."""
    times: Mapping[str, int] | None = None
    """For work from a hand-out of format 2, which has no history: when each dialogue was edited."""
    round: int = 0
    """The round in which it was last handed out or, if it `corrects` a layer, first handed out."""
    told: float = 0
    """The time up to which the lead's messages went out in earlier hand-outs."""
    corrects: str = ""
    """The layer whose links its person was given to correct. Such work is not independent."""
    shown: Mapping[str, int] | None = None
    """If it `corrects`: the round in which each dialogue's links were given, by id."""


@dataclass(frozen=True, eq=False)
class Layer(Caching):
    """A layer may cover only part of the text. It compares by identity, so work can be cached."""

    name: str
    opened: Corpus = field(repr=False)
    """The corpus as it was read, or as it was last gathered."""
    author: str = ""
    origin: Origin = field(default=Origin(), repr=False)
    corrections: tuple[Dialogue, ...] = field(default=(), repr=False)
    """The dialogues that were edited or added since."""
    order: tuple[str, ...] | None = field(default=None, repr=False)
    """The ids of its present dialogues; None if they are those of the opened ones."""

    @property
    def has_edits(self) -> bool:
        return bool(self.corrections) or self.order is not None

    @cached_property
    def as_opened(self) -> "Layer":
        return replace(self, corrections=(), order=None) if self.has_edits else self

    @cached_property
    def corrected_by_id(self) -> Mapping[str, Dialogue]:
        return {dialogue.id: dialogue for dialogue in self.corrections}

    @cached_property
    def replaced(self) -> frozenset[str]:
        """The ids of the opened dialogues that are no longer as they were."""
        opened = self.opened.by_id.keys()
        gone = () if self.order is None else opened - set(self.order)
        return frozenset([*gone, *(id_ for id_ in self.corrected_by_id if id_ in opened)])

    def __getitem__(self, id_: str) -> Dialogue:
        """One of its present dialogues."""
        return self.corrected_by_id.get(id_) or self.opened.by_id[id_]

    @cached_property
    def dialogues(self) -> tuple[Dialogue, ...]:
        """The present dialogues, with their edits."""
        if not self.has_edits:
            return self.opened.dialogues
        by_id = {**self.opened.by_id, **self.corrected_by_id}
        return tuple(by_id.values() if self.order is None else map(by_id.__getitem__, self.order))

    @property
    def corpus(self) -> Corpus:
        """The opened corpus with the present dialogues."""
        return replace(self.opened, dialogues=self.dialogues) if self.has_edits else self.opened

    def with_dialogues(self, dialogues: Sequence[Dialogue]) -> "Layer":
        """The layer with exactly these dialogues."""
        ids = tuple(dialogue.id for dialogue in dialogues)
        order = None if ids == tuple(self.opened.by_id) else ids
        return replace(self, corrections=self._changed(dialogues), order=order)

    def with_replaced(self, dialogues: Sequence[Dialogue]) -> "Layer":
        """The layer with dialogues replaced by id. The time does not grow with the corpus."""
        ids = {dialogue.id for dialogue in dialogues}
        others = (each for each in self.corrections if each.id not in ids)
        return replace(self, corrections=(*others, *self._changed(dialogues)))

    def _changed(self, dialogues: Iterable[Dialogue]) -> tuple[Dialogue, ...]:
        opened = self.opened.by_id
        return tuple(d for d in dialogues if not (d.id in opened and identical(d, opened[d.id])))

    @cached_property
    def _corrected_by_transcript(self) -> dict[str, list[Dialogue]]:
        return by_transcript(self.corrections)

    def covering(self, transcripts: Iterable[str]) -> list[Dialogue]:
        """Its dialogues over any of these transcripts."""
        found: dict[str, Dialogue] = {}
        for id_ in transcripts:
            opened = self.opened.by_transcript.get(id_, ())
            found |= {each.id: each for each in opened if each.id not in self.replaced}
            found |= {each.id: each for each in self._corrected_by_transcript.get(id_, ())}
        if len(found) > 1 and self.order is not None:
            return [found[id_] for id_ in self.order if id_ in found]
        return list(found.values())

    def parts_of(self, dialogue: Dialogue) -> list[Dialogue]:
        """Its dialogues that share words with a dialogue of any layer."""
        twin = self.corrected_by_id.get(dialogue.id) or self.opened.by_id.get(dialogue.id)
        if twin and twin.edus is dialogue.edus and self.order is None:
            return [twin]
        found = self.covering(dialogue.covers)
        if twins := [each for each in found if each.edus is dialogue.edus]:
            return twins
        if not (dialogue.lines and found and found[0].lines):
            return found
        near = (each for each in found if not dialogue.lines.keys().isdisjoint(each.lines))
        return [it for it in near if it.id == dialogue.id or overlaps(it.edus, dialogue.edus)]

    def originals(self, dialogue: Dialogue) -> list[Dialogue]:
        """The opened dialogues that a present one came from; none for a new one."""
        if dialogue.id not in self.corrected_by_id:
            return [dialogue]
        return self.as_opened.parts_of(dialogue)

    @cached_property
    def curated(self) -> bool:
        """Whether it is the gold that is made from other people's layers."""
        return any(dialogue.settled for dialogue in self.dialogues)

    @cached_property
    def with_messages(self) -> list[Dialogue]:
        return [dialogue for dialogue in self.dialogues if dialogue.messages]

    def locate(self, dialogue: Dialogue, edu: int) -> tuple[Dialogue, dict[int, int]] | None:
        """Its dialogue that holds an EDU of another layer, and the `places_in` that dialogue."""
        for own in self.parts_of(dialogue):
            if edu in (places := places_in(dialogue.edus, own.edus)):
                return own, places
        return None

    def on(self, dialogue: Dialogue) -> Dialogue | None:
        """Its annotation of any layer's dialogue, on that one's EDUs; None if it lacks the text."""
        return projected(self.parts_of(dialogue), dialogue)
