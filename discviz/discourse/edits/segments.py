"""Moving the boundaries of EDUs and dialogues.

Imported scores are for the EDUs that they came with, so these edits drop them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_EDUS
from discviz.discourse.dialogue import ACT, Dialogue, Edu, Features, Span, speaker_and_turn
from discviz.discourse.edits.ids import new_id
from discviz.discourse.edits.links import _Part, merged_features, redirect, renamed
from discviz.discourse.lines import Piece, fitted_to, sliced
from discviz.discourse.messages import joined_messages


def split_edu(dialogue: Dialogue, id_: str, at: int) -> Dialogue:
    """Cut before character `at`. The first half keeps the id and links; both stay in its CDUs."""
    index = dialogue.position[id_]
    edu = dialogue.edus[index]
    left, right = edu.text[:at].rstrip(), edu.text[at:].lstrip()
    if not (left.strip() and right.strip()):
        raise DiscvizError("Each half of a split EDU needs some text.")
    _check_size(len(dialogue.edus) + 1)
    start = len(edu.text) - len(right)
    words = sum(
        end <= len(left) + 1 for end in accumulate(len(token.form) + 1 for token in edu.tokens)
    )
    first = replace(
        edu,
        text=left,
        spans=_source_spans(edu, 0, len(left)),
        tokens=edu.tokens[:words],
        pieces=fitted_to(sliced(edu.pieces, 0, start), left),
    )
    second = replace(
        edu,
        id=new_id(),
        text=right,
        spans=_source_spans(edu, start, len(edu.text)),
        features=(),
        tokens=edu.tokens[words:],
        extra="",
        pieces=fitted_to(sliced(edu.pieces, start, len(edu.text)), right),
    )
    later = list(dialogue.edus[index + 1 :])
    # The second half may come after an EDU that was embedded in the whole.
    place = sum(other.spans < second.spans for other in later) if len(edu.spans) > 1 else 0
    later.insert(place, second)
    cdus = tuple(
        replace(cdu, members=(*cdu.members, second.id)) if id_ in cdu.members else cdu
        for cdu in dialogue.cdus
    )
    return replace(dialogue, edus=(*dialogue.edus[:index], first, *later), cdus=cdus, scores=None)


def _spans_in_text(edu: Edu) -> list[tuple[Span, int]]:
    """Each span, with where it starts in the EDU's text, which has one blank between spans."""
    starts = accumulate((end - start + 1 for start, end in edu.spans), initial=0)
    return list(zip(edu.spans, starts, strict=False))


def _source_spans(edu: Edu, first: int, last: int) -> tuple[Span, ...]:
    """The source offsets of `edu.text[first:last]`."""
    spans = (
        (start + max(first - at, 0), min(start + last - at, end))
        for (start, end), at in _spans_in_text(edu)
    )
    # A text that is longer than its spans leaves no better answer than all of them.
    return tuple((start, end) for start, end in spans if start < end) or edu.spans


def why_not_merge_edus(dialogue: Dialogue, id_: str) -> str:
    """Why the EDU cannot be merged with the next; empty if it can."""
    index = dialogue.position[id_]
    if index == len(dialogue.edus) - 1:
        return "This is the last EDU."
    if speaker_and_turn(dialogue.edus[index]) != speaker_and_turn(dialogue.edus[index + 1]):
        return "Only EDUs of one turn can be merged."
    return ""


def merge_edus(dialogue: Dialogue, id_: str, source: str = "") -> Dialogue:
    """Join an EDU with the next, whose links it takes. `source` is the text that spans refer to."""
    if reason := why_not_merge_edus(dialogue, id_):
        raise DiscvizError(reason)
    index = dialogue.position[id_]
    first, second = dialogue.edus[index : index + 2]
    before, after = dialogue.edus[:index], dialogue.edus[index + 2 :]
    merged = replace(
        _joined_edus(first, second, (*before, *after), source),
        features=merged_features(first.features, second.features),
        context=merged_context(first.context, second.context),
        tokens=first.tokens + second.tokens,
    )
    joined = replace(dialogue, edus=(*before, merged, *after), scores=None)
    return renamed(redirect(joined, second.id, first.id), {second.id: first.id})


def merged_context(first: Features, second: Features) -> Features:
    """A context with the acts and addressees of both, listed as STAC lists several."""
    merged = dict(first)
    for name, value in second:
        if merged.setdefault(name, value) != value:
            separator = "/" if name == ACT else ", "
            values = (
                one.strip() for both in (merged[name], value) for one in both.split(separator)
            )
            merged[name] = separator.join(dict.fromkeys(filter(None, values)))
    return tuple(merged.items())


def _joined_edus(first: Edu, second: Edu, others: tuple[Edu, ...], source: str) -> Edu:
    """The first EDU with the words of both, in the order of their source."""
    if not (first.spans and second.spans):
        text = f"{first.text} {second.text}"
        return replace(
            first, text=text, spans=(), pieces=fitted_to(first.pieces + second.pieces, text)
        )
    taken = [start for edu in others for start, _ in edu.spans]
    parts = [(span, edu, at) for edu in (first, second) for span, at in _spans_in_text(edu)]
    text, spans, pieces = "", list[Span](), list[Piece]()
    for (start, end), edu, at in sorted(parts, key=lambda part: part[0]):
        stop = at + end - start if len(edu.spans) > 1 else len(edu.text)
        reach = spans[-1][1] if spans else 0
        between = source[reach:start] or " " * (start - reach)
        # Words that the source has between the two, and a project has not, were deleted.
        deleted = bool(edu.pieces) and any(character.isalnum() for character in between)
        if not spans or deleted or any(reach <= other < start for other in taken):
            text += " " if spans else ""
            spans.append((start, end))
        else:
            # What lay between the two stays, so that text and offsets keep in step.
            text, at = text + between, at + max(reach - start, 0)
            spans[-1] = spans[-1][0], max(end, reach)
        text += edu.text[at:stop]
        pieces += sliced(edu.pieces, at, stop) if edu.text.strip() else edu.pieces
    return replace(first, text=text, spans=tuple(spans), pieces=fitted_to(pieces, text))


def split_dialogue(dialogue: Dialogue, id_: str, name: str) -> tuple[Dialogue, Dialogue]:
    """Start the dialogue `name` at this EDU. Links across the cut are kept, in one of the two."""
    index = dialogue.position[id_]
    if index == 0:
        raise DiscvizError("The dialogue already starts at this EDU.")
    late = {edu.id: position >= index for position, edu in enumerate(dialogue.edus)}
    # As in Glozz files, a CDU or a link goes with the first EDU that it names, else the first unit.
    waiting = {cdu.id: cdu.members for cdu in dialogue.cdus}
    waiting |= {r.id: (r.source, r.target) for r in dialogue.relations}
    while placed := {
        key: late[known[0]]
        for key, parts in waiting.items()
        if key not in late and (known := [part for part in parts if part in late])
    }:
        late |= placed

    def half(second: bool) -> Dialogue:
        return replace(
            dialogue,
            edus=dialogue.edus[index:] if second else dialogue.edus[:index],
            cdus=tuple(cdu for cdu in dialogue.cdus if late.get(cdu.id, False) == second),
            relations=tuple(r for r in dialogue.relations if late.get(r.id, False) == second),
            pins=tuple(
                p for p in dialogue.pins if late.get(p.source) == late.get(p.target) == second
            ),
            scores=None,
        )

    later = replace(half(True), id=name, source_id=name, features=(), extra="", cut_before=id_)
    return half(False), later


def why_not_merge_dialogues(first: Dialogue, second: Dialogue) -> str:
    """Why two neighbouring dialogues cannot be merged; empty if they can."""
    if first.document != second.document:
        return "Only dialogues of one document can be merged."
    # A dialogue that stands alone is its own game.
    if first.game != second.game and second.game not in (second.id, second.source_id):
        return "Only dialogues of one game can be merged."
    return ""


def merge_dialogues(first: Dialogue, second: Dialogue) -> Dialogue:
    if reason := why_not_merge_dialogues(first, second):
        raise DiscvizError(reason)
    _check_size(len(first.edus) + len(second.edus))
    return joined_dialogues([first, second])


def joined_dialogues(parts: Sequence[Dialogue]) -> Dialogue:
    """The first dialogue, with the text and the annotation of the others after its own."""
    first = parts[0]
    for part in parts[1:]:
        second = with_ids(part, {id_: new_id() for id_ in sorted(first.part_ids & part.part_ids)})
        first = replace(
            first,
            edus=first.edus + second.edus,
            cdus=first.cdus + second.cdus,
            relations=first.relations + second.relations,
            features=merged_features(first.features, second.features),
            pins=first.pins + second.pins,
            settled=first.settled + second.settled,
            messages=joined_messages([first.messages, second.messages]),
            round=max(first.round, second.round),
            first_words=first.first_words + second.first_words,
            reviewed=first.reviewed and second.reviewed,
            came_done=first.done and second.done and (first.came_done or second.came_done),
            scores=None,
        )
    return first


def with_ids(dialogue: Dialogue, names: Mapping[str, str]) -> Dialogue:
    """The dialogue with new ids for the parts in `names`."""
    dialogue = renamed(dialogue, names)

    def named(parts: tuple[_Part, ...]) -> tuple[_Part, ...]:
        if not any(part.id in names for part in parts):
            return parts
        return tuple(replace(part, id=names.get(part.id, part.id)) for part in parts)

    return replace(
        dialogue,
        edus=named(dialogue.edus),
        cdus=named(dialogue.cdus),
        relations=named(dialogue.relations),
    )


def _check_size(edus: int) -> None:
    if edus > MAX_EDUS:
        raise DiscvizError(f"A dialogue cannot have more than {MAX_EDUS:,} EDUs.")
