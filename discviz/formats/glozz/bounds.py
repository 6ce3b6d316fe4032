"""Writing where a document's dialogues start and end, with each turn in one of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from discviz.discourse.dialogue import Dialogue, Edu, Span
from discviz.formats.glozz import markup
from discviz.formats.glozz.annotation_file import AnnotationFile
from discviz.formats.glozz.document import GlozzDocument


def extent(edus: Sequence[Edu]) -> Span:
    spans = [span for edu in edus for span in edu.spans]
    return min(start for start, _ in spans), max(end for _, end in spans)


def overlaps_any(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


class DialogueBounds:
    """Finds the span of a `Dialogue` unit, which reaches beyond the dialogue's EDUs."""

    def __init__(self, document: GlozzDocument, dialogues: Sequence[Dialogue]) -> None:
        self._document = document
        spans = [extent([edu]) for dialogue in dialogues for edu in dialogue.edus]
        self._starts, self._ends = map(sorted, zip(*spans, strict=True))

    def _free_space(self, first: int, last: int) -> Span:
        """The gap between the EDUs before and after a span, without the turns of those EDUs."""
        document = self._document
        before, after = bisect_left(self._ends, first + 1), bisect_left(self._starts, last)
        floor = self._ends[before - 1] if before else 0
        ceiling = self._starts[after] if after < len(self._starts) else len(document.text)
        if (turn := document.turn_at(ceiling)) and turn.offsets[0] >= last:
            ceiling = turn.offsets[0]
        if before and (turn := document.turn_at(floor - 1)) and turn.offsets[1] <= first:
            floor = max(floor, turn.offsets[1])
        return floor, ceiling

    def around(self, span: Span) -> Span:
        """Widen a span to the edges of its turns and old dialogues, but not into another EDU."""
        (first, last), document = span, self._document
        floor, ceiling = self._free_space(first, last)
        turns = (document.turn_at(first), document.turn_at(max(last - 1, first)))
        enclosing = [one.offsets for one in (*turns, *document.dialogue_units) if one]
        ends = [end for start, end in enclosing if start < last <= end]
        # Turns with no EDU, such as the game's announcements, stay with what came before them.
        reach = max(ends, default=last)
        ends += (turn.offsets[1] for turn in document.turns if last <= turn.offsets[1] <= reach)
        starts = [start for start, end in enclosing if start <= first < end]
        # An EDU's unit may include blanks that its span lacks.
        for edu in document.edus:
            start, end = document.trimmed(*edu.offsets)
            if start == first:
                starts.append(edu.offsets[0])
            if end == last:
                ends.append(edu.offsets[1])
        return (
            min((start for start in starts if floor <= start), default=first),
            max((end for end in ends if end <= ceiling), default=last),
        )


def fit_turns(
    document: GlozzDocument,
    files: Sequence[AnnotationFile],
    moved: Sequence[Span],
    ids: Iterator[str],
) -> None:
    """Keep each turn in exactly one dialogue, as educe requires.

    `moved` has the spans of the new and moved dialogues. A turn that one of them cuts becomes two.
    Turns that are left outside any dialogue, as in the export of a subset, get a dialogue with no
    EDU. The first file is the document's own.
    """
    edges = sorted({offset for span in moved for offset in span})
    turn_spans = []
    for turn in document.turns:
        if turn.type.lower() == "paragraph":
            return
        start, end = turn.offsets
        cuts = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        spans = [(start, end)]
        if cuts:
            spans = [(a, b) for a, b in pairwise((start, *cuts, end)) if document.text[a:b].strip()]
            for number, span in enumerate(spans):
                id_ = next(ids) if number else turn.id
                for file in files:
                    if counterpart := file.old.get(turn.id):
                        file.put("unit", id_, counterpart.type, counterpart.features, span)
        turn_spans += spans
    units = (one for one in markup.annotations(files[0].root) if one.kind == "unit")
    dialogues = [one.span for one in units if one.type.lower() == "dialogue"]
    for inside, group in groupby(turn_spans, lambda span: overlaps_any(span, dialogues)):
        if not inside:
            run, id_ = list(group), next(ids)
            for file in files:
                file.put("unit", id_, "Dialogue", (), (run[0][0], run[-1][1]))
