"""Rewriting a document's text for EDUs whose words, speakers or number have changed.

Only the turns that differ are written anew. A script may leave an EDU's spans stale, so they are
trusted only if the old text has the EDU's words there.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from discviz.discourse.dialogue import (
    TURN,
    Dialogue,
    Edu,
    Features,
    Span,
    feature,
    speaker_and_turn,
)
from discviz.formats.glozz.annotation_file import AnnotationFile
from discviz.formats.glozz.bounds import extent
from discviz.formats.glozz.compose import turn_head, turn_unit
from discviz.formats.glozz.document import TURN_HEAD, GlozzDocument
from discviz.formats.glozz.markup import Annotation, set_span
from discviz.formats.glozz.offset_map import OffsetMap

_TURN_TYPES = ("turn", "nonplayerturn", "paragraph")
_NewTurns = list[tuple[Span, Edu]]
"""The span and the first EDU of each turn that takes the place of an old one."""


@dataclass
class _Stretch:
    """A turn of the old text, or a run of EDUs outside any turn."""

    start: int
    end: int
    turn: Annotation | None
    old: list[Edu] = field(default_factory=list)
    now: list[Edu] = field(default_factory=list)
    """The EDUs that are to be written in place of the `old` ones."""


def _turn_number(edu: Edu) -> str:
    return feature(edu.context, TURN)


def _with_speaker_and_number(features: Features, edu: Edu) -> Features:
    values = {"Emitter": edu.speaker, "Identifier": _turn_number(edu)}
    return tuple((name, values.get(name, value)) for name, value in dict(features).items())


class TextRewrite:
    """The text of a document as these dialogues have it. Its other dialogues keep their text."""

    def __init__(self, document: GlozzDocument, dialogues: Sequence[Dialogue]) -> None:
        self._document, before = document, document.dialogues()
        self._old = {edu.id: edu for dialogue in before for edu in dialogue.edus}
        self._dialogues = [
            replace(d, edus=tuple(map(self._with_checked_spans, d.edus))) for d in dialogues
        ]
        self._stretches = list(self._old_stretches())
        self._starts = [stretch.start for stretch in self._stretches]
        used = {self._old_start(edu) for d in self._dialogues for edu in d.edus} - {None}
        sources = {dialogue.source_id for dialogue in dialogues}
        self._dialogues += [
            d
            for d in before
            if d.source_id not in sources and used.isdisjoint(range(*extent(d.edus)))
        ]
        self._assign_to_stretches(self._by_start(before))

        self._pieces: list[str] = []
        self._length = 0
        self._anchors: list[tuple[int, int]] = []
        self._spans: dict[int, tuple[Span, ...]] = {}
        """Each EDU's new spans, by its `id()`, since two dialogues may use one EDU id."""
        self._rewritten_turns: list[tuple[Annotation, _NewTurns]] = []
        self.text = self._write()

    def dialogues(self) -> list[Dialogue]:
        """The given dialogues and then the document's others, with spans in the new text."""
        return [
            replace(d, edus=tuple(replace(edu, spans=self._spans[id(edu)]) for edu in d.edus))
            for d in self._dialogues
        ]

    @property
    def has_changes(self) -> bool:
        return bool(self._rewritten_turns) or self.text != self._document.text

    def apply(self, files: Iterable[AnnotationFile], stored: bytes, ids: Iterator[str]) -> None:
        """Move all annotations onto the new text, and give the rewritten turns their units.

        `stored` is the new text as its file has it.
        """
        offset_map = OffsetMap(self._document.text, self.text, self._anchors)
        present = {edu.id for dialogue in self._dialogues for edu in dialogue.edus}
        # A new turn has the same id in every file.
        new_ids: dict[tuple[bool, Span], str] = {}
        for file in files:
            turns = self._rewritten_turns_in(file)
            # An EDU that was joined to another stays until its links have been moved.
            kept = self._old.keys() if file.root is self._document.root else present
            places = {one.id: new[0][0] if new else None for one, new in turns}
            file.move(offset_map, stored, places, kept)
            for one, new in turns:
                is_paragraph = one.type.lower() == "paragraph"
                for number, (span, edu) in enumerate(new):
                    id_ = new_ids.setdefault((is_paragraph, span), next(ids)) if number else one.id
                    type_, features = one.type, tuple(one.features)
                    if number and not is_paragraph:
                        type_, features = turn_unit(edu, _turn_number(edu))
                    file.put("unit", id_, type_, _with_speaker_and_number(features, edu), span)
            file.reindex()

    def _rewritten_turns_in(self, file: AnnotationFile) -> list[tuple[Annotation, _NewTurns]]:
        """Find the file's units for the rewritten turns, and trim the other units inside those."""
        document = self._document
        by_span = {document.trimmed(*turn.span): new for turn, new in self._rewritten_turns}
        rewritten = {turn.id for turn, _ in self._rewritten_turns}
        turns = []
        for one in (one for one in file.old.values() if len(one.offsets) == 2):
            span = document.trimmed(*one.span)
            if one.type.lower() in _TURN_TYPES and span in by_span:
                turns.append((one, by_span[span]))
            elif (turn := document.turn_at(span[0])) and turn.id in rewritten:
                # A blank that was selected by accident may now lie between two turns.
                set_span(one.element, span)
        return turns

    def _old_stretches(self) -> Iterator[_Stretch]:
        document, stretch = self._document, None
        # Another annotator's EDUs may lie in a turn that this file leaves without any.
        turns_with_edus = {id(document.turn_at(edu.spans[0][0])) for edu in self._old.values()}
        located = (edu for dialogue in self._dialogues for edu in dialogue.edus if edu.spans)
        in_uncut_turns = [
            edu
            for edu in located
            if (turn := document.turn_at(edu.spans[0][0])) and id(turn) not in turns_with_edus
        ]
        for edu in sorted((*self._old.values(), *in_uncut_turns), key=lambda edu: edu.spans):
            start, end = edu.spans[0]
            turn = document.turn_at(start)
            if not stretch or (turn is not stretch.turn and start >= stretch.end):
                first, last = document.trimmed(*turn.offsets) if turn else (start, end)
                floor = stretch.end if stretch else 0
                yield (stretch := _Stretch(max(min(first, start), floor), last, turn))
            stretch.end = max(stretch.end, end)
            stretch.old.append(edu)

    def _with_checked_spans(self, edu: Edu) -> Edu:
        """The EDU with spans at which the old text has its words, or with no spans."""
        old, text = self._old.get(edu.id), self._document.text
        if old and old.text == edu.text:
            return replace(edu, spans=old.spans)
        holds = " ".join(text[start:end] for start, end in edu.spans) == edu.text.strip()
        if holds and old and edu.spans:
            start, end = extent([edu])
            holds = start <= old.spans[0][1] and old.spans[0][0] <= end
        return replace(edu, spans=edu.spans if holds else ())

    def _old_start(self, edu: Edu) -> int | None:
        """Where an EDU starts in the old text; None for a new EDU."""
        spans = edu.spans or self._old.get(edu.id, edu).spans
        return spans[0][0] if spans else None

    def _by_start(self, before: Sequence[Dialogue]) -> list[tuple[int, Dialogue]]:
        """Each dialogue with where it starts: by its EDUs, its unit, or the dialogue before it."""
        starts = {dialogue.source_id: dialogue.edus[0].spans[0][0] for dialogue in before}
        ordered, start = [], 0
        for dialogue in self._dialogues:
            places = (place for place in map(self._old_start, dialogue.edus) if place is not None)
            start = next(places, starts.get(dialogue.source_id, start))
            ordered.append((start, dialogue))
        return sorted(ordered, key=lambda pair: pair[0])

    def _stretch_at(self, place: int) -> int:
        return max(bisect_right(self._starts, place) - 1, 0)

    def _assign_to_stretches(self, ordered: Sequence[tuple[int, Dialogue]]) -> None:
        """Give each EDU to the stretch that it came from, or else to that of its turn's number."""
        numbers = [_turn_number(stretch.old[0]) for stretch in self._stretches]
        numbered = {number: at for at, number in reversed([*enumerate(numbers)]) if number}
        current = 0
        for start, dialogue in ordered:
            for edu in dialogue.edus:
                place, number = self._old_start(edu), _turn_number(edu)
                if place is None:
                    origin = max(current, self._stretch_at(start))
                else:
                    origin = self._stretch_at(place)
                if number not in map(_turn_number, self._stretches[origin].old):
                    origin = numbered.get(number, origin)
                current = max(current, origin)
                self._stretches[current].now.append(edu)

    def _is_unchanged(self, stretch: _Stretch) -> bool:
        """Whether a stretch has the same words and speakers, however they are cut into EDUs."""
        for edu in stretch.now:
            if not edu.spans or not stretch.start <= edu.spans[0][0] <= stretch.end:
                return False
            turn = self._document.turn_at(edu.spans[0][0])
            speaker, context = self._document.speaker_and_context(turn)
            if (
                speaker
                and edu.speaker
                and speaker_and_turn(edu) != (speaker, feature(context, TURN))
            ):
                return False
        if [edu.spans for edu in stretch.old] == [edu.spans for edu in stretch.now]:
            return True
        was, now = (
            Counter(at for edu in edus for span in edu.spans for at in range(*span))
            for edus in (stretch.old, stretch.now)
        )
        lost = any(not self._document.text[at].isspace() for at in was.keys() - now.keys())
        return not lost and all(uses <= max(was[at], 1) for at, uses in now.items())

    def _add(self, piece: str) -> Span:
        """Append to the new text. Returns the span of what was appended."""
        self._pieces.append(piece)
        self._length += len(piece)
        return self._length - len(piece), self._length

    def _write(self) -> str:
        text, done, rewritten = self._document.text, 0, ""
        for stretch in self._stretches:
            between, unchanged = text[done : stretch.start], self._is_unchanged(stretch)
            if not (stretch.now or between.strip()) and done:
                between = ""
            # A turn that was joined to the one before gets no anchor, so its units move there.
            if not (rewritten and stretch.old[0].text in rewritten and not stretch.now):
                self._anchors += [
                    (done, self._length),
                    (stretch.start, self._length + len(between)),
                ]
                rewritten = ""
            self._add(between)
            if unchanged:
                move = self._add(text[stretch.start : stretch.end])[0] - stretch.start
                for edu in stretch.now:
                    self._spans[id(edu)] = tuple((a + move, b + move) for a, b in edu.spans)
            else:
                self._rewrite(stretch)
                rewritten += " ".join(edu.text for edu in stretch.now)
            done = stretch.end
        self._anchors.append((done, self._length))
        self._add(text[done:])
        return "".join(self._pieces)

    def _rewrite(self, stretch: _Stretch) -> None:
        """Append a stretch as its present EDUs have it, with a turn for each speaker and number."""
        text, first = self._document.text, stretch.old[0]
        head = TURN_HEAD.match(text, stretch.start, first.spans[0][0])
        # What stood before each EDU and belongs to none, which is mostly one blank.
        leads, reach = {}, head.end() if head else stretch.start
        for edu in stretch.old:
            leads[edu.id] = text[reach : edu.spans[0][0]]
            reach = max(reach, edu.spans[0][1])
        has_speaker = self._document.speaker_and_context(stretch.turn)[0]
        lines: _NewTurns = []
        for _, group in groupby(stretch.now, lambda edu: has_speaker and speaker_and_turn(edu)):
            line = list(group)
            start = self._add(" " if lines else "")[1]
            if head:
                same = not lines and speaker_and_turn(line[0]) == speaker_and_turn(first)
                self._add(head[0] if same else turn_head(line[0], _turn_number(line[0]) or head[1]))
            for before, edu in zip([None, *line], line, strict=False):
                lead = leads.get(edu.id) or " "
                if before and before.spans and edu.spans and before.spans[-1][1] == edu.spans[0][0]:
                    lead = ""
                self._add(lead if before else lead.lstrip())
                if edu.id in self._old:
                    self._anchors.append((self._old[edu.id].spans[0][0], self._length))
                self._spans[id(edu)] = (self._add(edu.text.strip()),)
            lines.append(((start, self._length), line[0]))
        if lines:
            (start, _), edu = lines.pop()
            lines.append(((start, self._add(text[reach : stretch.end])[1]), edu))
        if stretch.turn:
            self._rewritten_turns.append((stretch.turn, lines))
