"""A dialogue and its SDRS. Any half-finished annotation is a valid value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from discviz.discourse.caching import Caching
from discviz.discourse.lines import Line, Pieces, Voice, text_of
from discviz.discourse.messages import Message, is_withdrawn

if TYPE_CHECKING:
    from discviz.discourse.scores import ScoreTable

Span = tuple[int, int]
Features = tuple[tuple[str, str], ...]
"""Named values in their file's order."""

NOTE = "Comments"
"""The feature that holds a note, under the name that STAC gives it."""
PROPOSED_BY = "Proposed_by"
SETTLED_BY = "Settled_by"
SIGNATURE = (PROPOSED_BY, SETTLED_BY)
"""The features of a gold link that say whose it is."""

# Names in `Edu.context`.
TURN = "Turn"
ACT = "Act"
ADDRESSEE = "Addressee"
SURFACE_ACT = "Surface_act"
RESOURCES = "Resources"
ACT_FIELDS = (ACT, ADDRESSEE, SURFACE_ACT)
"""The fields of STAC's `units` layer, in the order in which they stand there."""
GAME_STATE = (RESOURCES, "Developments", "Dice_rolling", "Gets", "Trades")
"""The features in which STAC records the state of the game, on turns and dialogues."""


def is_placeholder(value: str) -> bool:
    """Whether a value is one that Glozz fills in when the annotator chose nothing."""
    text = value.strip().lower()
    return text in ("", "default", "?") or text.startswith(("please choose", "please write"))


def feature(features: Features, name: str) -> str:
    """The value of a feature; empty if it is absent or a placeholder."""
    value = next((value for key, value in features if key == name), "")
    return "" if is_placeholder(value) else value


class Token(NamedTuple):
    """A word with the syntax that its corpus gives it."""

    form: str
    lemma: str
    pos: str
    morphology: str
    function: str
    heads_edu: bool
    """Its syntactic head lies outside the EDU, or it has none."""


@dataclass(frozen=True, slots=True)
class Edu:
    """An elementary discourse unit."""

    id: str
    speaker: str
    text: str
    spans: tuple[Span, ...] = ()
    """Half-open offsets in the source text; several when another EDU is embedded in this one."""
    features: Features = ()
    context: Features = ()
    """The features of the enclosing turn, followed by those of `ACT_FIELDS`."""
    event: bool = False
    """A game event, not a player's words."""
    tokens: tuple[Token, ...] = ()
    extra: str = ""
    """The source's fields that are not modelled, as a JSON object, for the writer."""
    pieces: Pieces = field(default=(), compare=False, repr=False)
    """In a project: where its words lie in the lines, which give its text, speaker and turn."""

    @property
    def voice(self) -> Voice:
        act = act_of(self)
        return Voice(self.speaker, self.context[: -len(act)] if act else self.context, self.event)

    def with_pieces(self, pieces: Pieces) -> Edu:
        """A much quicker `made_of`, for pieces that have exactly the EDU's words and voice."""
        leading = self.id, self.speaker, self.text, self.spans, self.features, self.context
        return Edu(*leading, self.event, self.tokens, self.extra, pieces)

    def made_of(self, pieces: Pieces) -> Edu:
        """The EDU with the pieces' words and voice. New words drop its spans and tokens."""
        text, (speaker, context, event) = text_of(pieces), pieces[0].voice
        spans, tokens = (self.spans, self.tokens) if text == self.text else ((), ())
        context += act_of(self)
        return Edu(
            self.id, speaker, text, spans, self.features, context, event, tokens, self.extra, pieces
        )


@dataclass(frozen=True, slots=True)
class Cdu:
    """A complex discourse unit. Members are ids of EDUs, CDUs or, rarely, relations."""

    id: str
    members: tuple[str, ...]
    features: Features = ()
    by_model: bool = False
    """Accepted from a prediction and not yet confirmed by a person."""
    extra: str = ""


@dataclass(frozen=True, slots=True)
class Relation:
    """A labelled link between two units. An end may lie outside the dialogue.

    A new field goes last, since projects store fields by position, and has a default.
    """

    id: str
    source: str
    target: str
    label: str
    """The label's one name, whatever its spelling in the file."""
    spelling: str = ""
    """The file's spelling, where it differs from `label`."""
    features: Features = ()
    by_model: bool = False
    """Accepted from a prediction and not yet confirmed by a person."""
    extra: str = ""


_HANDLED_APART = ("id", "source", "target", "label", "spelling", "features", "extra")
ATTRIBUTES: dict[str, Any] = {
    each.name: each.default for each in fields(Relation) if each.name not in _HANDLED_APART
}
"""The default of each other field of a relation: a flag, a number or a text. Merges and JSON
files treat these all alike, so a new one needs no code there."""
_RELATION_FIELDS = [each.name for each in fields(Relation)]
_BY_MODEL, _values_of = _RELATION_FIELDS.index("by_model"), attrgetter(*_RELATION_FIELDS)


def attributes(part: Cdu | Relation | None) -> dict[str, Any]:
    """A part's value for each of `ATTRIBUTES`, or the default where it has no such field."""
    return {name: getattr(part, name, default) for name, default in ATTRIBUTES.items()}


def _marked_by_model(relation: Relation) -> Relation:
    """`replace` would be much slower, and this runs for each link of each parser's file."""
    values = list(_values_of(relation))
    values[_BY_MODEL] = True
    return Relation(*values)


class Pin(NamedTuple):
    """A link between two EDUs, by id, that a decoder must make or must not make."""

    source: str
    target: str
    label: str | None = None
    forbid: bool = False


class Link(NamedTuple):
    """An edge of a dependency graph, between EDU positions."""

    source: int
    target: int
    label: str


@dataclass(frozen=True)
class Dialogue(Caching):
    """EDUs in reading order, with the annotation over them."""

    id: str
    """Unique in its corpus, and the same each time the corpus is read."""
    edus: tuple[Edu, ...]
    cdus: tuple[Cdu, ...] = ()
    relations: tuple[Relation, ...] = ()
    source_id: str = ""
    """The id in the file, which need not be unique."""
    game: str = ""
    """The group of dialogues that folds and resampling keep together."""
    document: str = ""
    """The source document, for formats that spread a corpus over several."""
    features: Features = ()
    pins: tuple[Pin, ...] = ()
    reviewed: bool = False
    scores: ScoreTable | None = field(default=None, compare=False, repr=False)
    """Another parser's scores, which are decoded instead of a model's."""
    extra: str = ""
    paired_with: tuple[str, ...] = field(default=(), compare=False)
    """Outside a project: the ids of the gold dialogues that a parser's dialogue stands for."""
    settled: tuple[str, ...] = ()
    """In a curated layer: the keys of the annotators' disagreements that have been settled."""
    first_words: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Its lines before any correction, by which a model recognises text it was trained on."""
    came_done: bool = field(default=False, compare=False)
    """It was annotated when it came in, in a file where nothing is marked as reviewed."""
    cut_before: str = field(default="", compare=False)
    """In the second half of a split dialogue: the id of the EDU at which it was split."""
    messages: tuple[Message, ...] = ()
    """In an annotator's layer: what the annotator and the lead have written about it."""
    round: int = field(default=0, compare=False)
    """In an annotator's layer: the round of the campaign in which it was last marked as done."""

    drawer: ClassVar[Callable[[Dialogue], str] | None] = None
    """Draws a dialogue as SVG. The library sets it, since this package cannot import `layout`."""

    @cached_property
    def lines(self) -> dict[int, Line]:
        """In a project: the lines that its EDUs lie in, by id, as its layer words them."""
        return {piece.line.id: piece.line for edu in self.edus for piece in edu.pieces}

    @cached_property
    def covers(self) -> tuple[str, ...]:
        """The ids of its transcripts. Dialogues of two layers that share words share one."""
        transcripts = dict.fromkeys([line.transcript for line in self.lines.values()])
        return tuple(transcripts) or self.paired_with or (self.id,)

    @property
    def done(self) -> bool:
        """Whether it is finished work, which counts for agreement and for gold."""
        return (self.reviewed or self.came_done) and not self.withdrawn

    @property
    def withdrawn(self) -> bool:
        return bool(self.messages) and is_withdrawn(self.messages)

    @cached_property
    def position(self) -> dict[str, int]:
        """Each EDU's place in reading order, by id."""
        return {edu.id: index for index, edu in enumerate(self.edus)}

    @cached_property
    def cdu_by_id(self) -> dict[str, Cdu]:
        return {cdu.id: cdu for cdu in self.cdus}

    @cached_property
    def relation_by_id(self) -> dict[str, Relation]:
        return {relation.id: relation for relation in self.relations}

    @property
    def parts(self) -> tuple[Edu | Cdu | Relation, ...]:
        return (*self.edus, *self.annotation)

    @property
    def annotation(self) -> tuple[Cdu | Relation, ...]:
        return (*self.cdus, *self.relations)

    @property
    def part_ids(self) -> set[str]:
        return {*self.position, *self.cdu_by_id, *self.relation_by_id}

    @cached_property
    def speakers(self) -> tuple[str, ...]:
        return tuple(edu.speaker for edu in self.edus)

    @cached_property
    def turns(self) -> tuple[int, ...]:
        """Each EDU's turn, counted from 0. A turn lasts until the speaker changes."""
        changes = (before != after for before, after in pairwise(self.speakers))
        return tuple(accumulate(changes, initial=0)) if self.edus else ()

    @property
    def monologue(self) -> bool:
        """Running text with no speakers, to which the turn and chain constraints do not apply."""
        return not any(self.speakers)

    @property
    def annotated(self) -> bool:
        """Whether it can be scored against: it has a person's relation, or needs none."""
        return len(self.edus) < 2 or any(not relation.by_model for relation in self.relations)

    def as_predicted(self) -> Dialogue:
        """A copy with every CDU and relation marked as a model's, so none can pass for gold."""
        if all(part.by_model for part in self.annotation):
            return self
        relations = tuple(map(_marked_by_model, self.relations))
        cdus = tuple(replace(cdu, by_model=True) for cdu in self.cdus)
        return replace(self, cdus=cdus, relations=relations)

    def as_first_read(self) -> Dialogue:
        """A dialogue of only the `first_words`."""
        return Dialogue(
            self.id, tuple(Edu("", "", text) for text in self.first_words), game=self.game
        )

    def without_lines(self) -> Dialogue:
        """A copy for use outside its project, where the project's lines mean nothing."""
        return replace(self, edus=tuple([edu.with_pieces(()) for edu in self.edus]))

    def unannotated(self) -> Dialogue:
        return replace(self, cdus=(), relations=(), reviewed=False, came_done=False, settled=())

    def blank(self) -> Dialogue:
        """A copy with only the text, for another layer to start from."""
        return replace(self.unannotated(), pins=(), scores=None, messages=(), round=0)

    def annotated_with(self, links: Sequence[Link]) -> Dialogue:
        """A copy with these links as its whole annotation."""
        return replace(self.unannotated(), relations=self.relations_of(links))

    def relations_of(
        self,
        links: Sequence[Link],
        by_model: bool = False,
        extras: Mapping[Link, str] | None = None,
    ) -> tuple[Relation, ...]:
        """The links as relations between this dialogue's EDUs."""
        edus, relations = self.edus, []
        for index, link in enumerate(links):
            source, target, label = link
            ends = edus[source].id, edus[target].id
            extra = extras.get(link, "") if extras else ""
            relations.append(Relation(f"r{index}", *ends, label, by_model=by_model, extra=extra))
        return tuple(relations)

    def _repr_svg_(self) -> str | None:
        """Jupyter looks for this method on the value itself."""
        return Dialogue.drawer(self) if Dialogue.drawer else None


def lines_in(dialogues: Iterable[Dialogue]) -> dict[int, Line]:
    """The lines of all the dialogues, by id."""
    return {id_: line for dialogue in dialogues for id_, line in dialogue.lines.items()}


def by_transcript(dialogues: Iterable[Dialogue]) -> dict[str, list[Dialogue]]:
    index: dict[str, list[Dialogue]] = {}
    for dialogue in dialogues:
        for transcript in dialogue.covers:
            index.setdefault(transcript, []).append(dialogue)
    return index


def speaker_and_turn(edu: Edu) -> tuple[str, str]:
    """An EDU's speaker and turn number, which the EDUs of one turn share."""
    return edu.speaker, feature(edu.context, TURN)


def act_of(edu: Edu) -> Features:
    """The part of the context that belongs to the `units` layer. It follows the turn's part."""
    for place, (name, _) in enumerate(edu.context):
        if name in ACT_FIELDS:
            return edu.context[place:]
    return ()


def bare_edu(edu: Edu) -> Edu:
    """An EDU of a project without anybody's notes and acts."""
    act = act_of(edu)
    # An addressee alone comes from the chat. Beside an act, it is somebody's annotation.
    addressee = act if [name for name, _ in act] == [ADDRESSEE] else ()
    bare = Edu(edu.id, edu.speaker, edu.text, edu.spans, context=addressee, tokens=edu.tokens)
    return bare.made_of(edu.pieces)


def identical(one: Dialogue, two: Dialogue) -> bool:
    """Whether two dialogues are equal, and also agree in their pieces, scores and done marks."""
    if one is two:
        return True
    pairs = zip(one.edus, two.edus, strict=True)
    return (
        one == two
        and (one.came_done, one.round) == (two.came_done, two.round)
        and one.scores is two.scores
        and (one.edus is two.edus or all(a.pieces == b.pieces for a, b in pairs))
    )


def game_of(dialogue: Dialogue) -> str:
    """A dialogue that names no game is its own."""
    return dialogue.game or dialogue.id
