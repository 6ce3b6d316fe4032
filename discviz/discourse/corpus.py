"""Dialogues as they were read, with all that is needed to write them back."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Dialogue, act_of, by_transcript, game_of, is_placeholder
from discviz.discourse.labels import Inventory


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong in a file that did not stop the corpus from opening."""

    file: str
    message: str
    skipped: bool = False
    """Dialogues were left out because of it, so scores cover only part of the corpus."""

    def __str__(self) -> str:
        return f"{' '.join(self.file.splitlines())}: {self.message}"


class NoSuchDialogue(DiscvizError, KeyError):
    """An id that the corpus lacks."""

    __str__ = Exception.__str__  # A KeyError would put the message in quotes.


@dataclass(frozen=True)
class Corpus(Caching):
    """The dialogues of one layer, with their labels and their origin."""

    dialogues: tuple[Dialogue, ...] = field(repr=False)
    inventory: Inventory = field(repr=False)
    name: str = ""
    format: str = ""
    path: Path | None = None
    layer: str = ""
    """The annotator layer that was asked for; empty for the best of each document."""
    layers: tuple[str, ...] = ()
    """The annotator layers on offer, best first."""
    sources: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The bytes that a writer needs to keep what is not modelled, by relative path."""
    problems: tuple[Problem, ...] = ()
    record: Mapping[str, object] = field(default_factory=dict)
    """For predictions: the `distribution`, `model` and `settings` that made them, as JSON."""
    person: str = ""
    """Who has made the corrections, for the formats that name authors."""
    edited: bool = field(default=False, compare=False)
    """Whether it was read from a project with edits, which the files at `path` do not have."""
    reworded: bool = field(default=False, compare=False)
    """Whether it was read from a project in which the text has been corrected."""
    left_out: tuple[Dialogue, ...] = field(default=(), repr=False)
    """If this is a subset: the layer's other dialogues, whose words a writer must not delete."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """How the user said to read its files: which field is which, the encoding, and the cut."""
    account: Mapping[str, int] = field(default_factory=dict, repr=False)
    """For chats: what became of each record of their files. See `formats.account`."""

    def __len__(self) -> int:
        return len(self.dialogues)

    def __bool__(self) -> bool:
        """True even with no dialogue, so that `if corpus` tells a corpus from None."""
        return True

    def __iter__(self) -> Iterator[Dialogue]:
        return iter(self.dialogues)

    def __contains__(self, given: object) -> bool:
        """Takes a dialogue or its id."""
        return given in self.by_id if isinstance(given, str) else given in self.dialogues

    def __getitem__(self, key: str | int) -> Dialogue:
        """By id, or by position."""
        if not isinstance(key, str):
            return self.dialogues[key]
        if key not in self.by_id:
            raise NoSuchDialogue(f"{self.name} has no dialogue {key!r}")
        return self.by_id[key]

    def subset(self, ids: Container[str]) -> "Corpus":
        kept = tuple(dialogue for dialogue in self.dialogues if dialogue.id in ids)
        rest = tuple(dialogue for dialogue in self.dialogues if dialogue.id not in ids)
        return replace(self, dialogues=kept, left_out=(*self.left_out, *rest))

    def build_indexes(self) -> None:
        """Fill every cache now, in a job, so that the window does not wait for one later."""
        for name, member in vars(Corpus).items():
            if isinstance(member, cached_property):
                getattr(self, name)

    @cached_property
    def by_id(self) -> Mapping[str, Dialogue]:
        return {dialogue.id: dialogue for dialogue in self.dialogues}

    @cached_property
    def by_transcript(self) -> Mapping[str, Sequence[Dialogue]]:
        return by_transcript(self.dialogues)

    @cached_property
    def speakers_by_game(self) -> Mapping[str, tuple[str, ...]]:
        """Each game's speakers, in the order in which they first speak."""
        games = defaultdict[str, dict[str, None]](dict)
        for dialogue in self.dialogues:
            games[game_of(dialogue)] |= {e.speaker: None for e in dialogue.edus if not e.event}
        return {game: tuple(speakers) for game, speakers in games.items()}

    @cached_property
    def acts(self) -> Mapping[str, Sequence[str]]:
        """The values in use for each of `ACT_FIELDS`."""
        found = defaultdict(list)
        edus = (edu for dialogue in self.dialogues for edu in dialogue.edus)
        for field_, value in sorted({pair for edu in edus for pair in act_of(edu)}):
            if not is_placeholder(value):
                found[field_].append(value)
        return dict(found)

    @cached_property
    def predicted(self) -> bool:
        """Whether it is a parser's work: it has links or a record, and no link is a person's."""
        marks = {relation.by_model for d in self.dialogues for relation in d.relations}
        return False not in marks and bool(marks or self.record)

    def as_predictions(self) -> "Corpus":
        """The corpus marked as a parser's work. If it has scores, its links are gold, and go."""
        marked = (d.unannotated() if self.has_scores else d.as_predicted() for d in self.dialogues)
        return replace(self, dialogues=tuple(marked), record={"model": self.name, **self.record})

    @cached_property
    def has_scores(self) -> bool:
        return any(dialogue.scores for dialogue in self.dialogues)

    @cached_property
    def has_cdus(self) -> bool:
        return any(dialogue.cdus for dialogue in self.dialogues)

    @property
    def partly_read(self) -> bool:
        return any(problem.skipped for problem in self.problems)
