"""Putting the EDUs of a file on lines: on known ones where those have its words, else on new."""

import secrets
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import accumulate, count, islice, pairwise

from rapidfuzz.distance import Levenshtein

from discviz.discourse.aligner.edus import correspondence
from discviz.discourse.aligner.pairs import connected
from discviz.discourse.aligner.versions import Family, counterparts, exact_copies
from discviz.discourse.dialogue import TURN, Dialogue, Edu, feature, lines_in
from discviz.discourse.line_versions import Versions, on_line_versions, retyped, with_changed_voice
from discviz.discourse.lines import (
    END,
    START,
    Line,
    Piece,
    Pieces,
    Voice,
    fitted_to,
    sliced,
    text_index,
    text_of,
    visible_length,
)
from discviz.discourse.text import Text

SameDialogueTest = Callable[[Sequence[Dialogue], Sequence[Dialogue]], list[Family]]

_MOST_EDUS_IN_A_LINE = 50
"""Layers are compared line by line, so a longer turn is kept as several."""
# Line ids start at random, so that the lines of two projects never have the same id.
_line_ids = count(secrets.randbits(52))


def anchored(
    dialogues: Sequence[Dialogue],
    known: Iterable[Sequence[Dialogue]] = (),
    text: Text | None = None,
    match: SameDialogueTest = counterparts,
    *,
    same_ids: bool = False,
) -> list[Dialogue]:
    """The dialogues, on the lines of the known ones that have their text, or else on new lines.

    `known` has the dialogues of some layers of `text`. The first layer that matches is used.
    """
    layers, used = list(known), set[int]()
    placed: dict[str, Dialogue] = {}
    for test in dict.fromkeys([exact_copies, match]):
        for layer in layers:
            if not (waiting := [each for each in dialogues if each.id not in placed]):
                break
            lines = lines_in(layer).keys()
            for old, new in test(list(_on_unused_lines(layer, used)), waiting):
                spare = _spare_lines(old, text, lines, used) if text else iter(())
                for dialogue in _on_family(old, new, spare, same_ids):
                    placed[dialogue.id] = dialogue
                    used.update(dialogue.lines)
    return [placed.get(it.id) or _with_edus(it, on_new_lines(it.edus)) for it in dialogues]


def _on_unused_lines(dialogues: Iterable[Dialogue], ids: Set[int]) -> Iterator[Dialogue]:
    """The dialogues without the EDUs that start on one of these lines."""
    for dialogue in dialogues:
        if ids.isdisjoint(dialogue.lines):
            yield dialogue
        elif edus := tuple(edu for edu in dialogue.edus if edu.pieces[0].line.id not in ids):
            yield replace(dialogue, edus=edus)


def _spare_lines(old: Sequence[Dialogue], text: Text, *elsewhere: Set[int]) -> Iterator[Edu]:
    """An EDU for each line of these dialogues that only other layers have, such as an event."""
    for name in dict.fromkeys(name for dialogue in old for name in dialogue.covers):
        for line in text.transcripts.get(name, ()):
            if not (line.deleted or any(line.id in ids for ids in elsewhere)):
                yield Edu("", "", "").made_of((Piece(line),))


def _with_edus(dialogue: Dialogue, edus: Iterable[Edu]) -> Dialogue:
    return replace(dialogue, edus=tuple(edus), paired_with=(), first_words=())


def _on_family(
    old: Sequence[Dialogue], new: Sequence[Dialogue], spare: Iterable[Edu], same_ids: bool
) -> Iterator[Dialogue]:
    if len(old) == len(new) == 1 and old[0].edus == new[0].edus:
        # Layers that share one tuple of EDUs are far quicker to store and to compare.
        yield _with_edus(new[0], old[0].edus)
        return
    olds, news = ([edu for dialogue in side for edu in dialogue.edus] for side in (old, new))
    same_ids = same_ids and all(len({edu.id for edu in it}) == len(it) for it in (olds, news))
    edus = iter(on_lines_of(olds, news, spare, same_ids))
    for dialogue in new:
        yield _with_edus(dialogue, islice(edus, len(dialogue.edus)))


def on_lines_of(
    old: Sequence[Edu], new: Sequence[Edu], spare: Iterable[Edu] = (), same_ids: bool = False
) -> list[Edu]:
    """The new EDUs on the lines of the old or the spare ones, reworded where they differ."""
    found = _pieces_by_place(old, new, same_ids)
    if left := [place for place in range(len(new)) if place not in found]:
        more = _pieces_by_place(list(spare), [new[place] for place in left], False)
        found |= {left[place]: pieces for place, pieces in more.items()}
    versions: Versions = {}
    for place, pieces in found.items():
        current = on_line_versions(pieces, versions) if versions else pieces
        found[place] = _reworded_as(new[place], current, versions)
    edus = list(new)
    for place, pieces in found.items():
        edus[place] = new[place].made_of(on_line_versions(pieces, versions) if versions else pieces)
    # Each run of EDUs without a counterpart goes into its neighbour's transcript.
    for before, after in pairwise([-1, *sorted(found), len(new)]):
        if before + 1 < after:
            neighbour = before if before >= 0 else after
            transcript = edus[neighbour].pieces[-1].line.transcript if found else ""
            edus[before + 1 : after] = on_new_lines(new[before + 1 : after], transcript)
    return edus


def _reworded_as(edu: Edu, pieces: Pieces, versions: Versions) -> Pieces:
    """Pieces with the EDU's own words and voice. `versions` gains the lines that this changes."""
    if text_of(pieces) != edu.text:
        pieces, reworded = retyped(pieces, edu.text)
        versions |= reworded
    if len(pieces) > 1 or pieces[0].voice != edu.voice:
        # If the file has no turns or times, the line keeps those that it has.
        first = with_changed_voice(
            pieces[:1], lambda it: edu.voice._replace(context=edu.voice.context or it.context)
        )
        rest = with_changed_voice(
            on_line_versions(pieces[1:], first), lambda it: it._replace(speaker=edu.speaker)
        )
        versions |= first | rest
    return pieces


def _pieces_by_place(old: Sequence[Edu], new: Sequence[Edu], same_ids: bool) -> dict[int, Pieces]:
    """For each new EDU that has a counterpart, the pieces of old words that it stands for."""
    pairs = correspondence(old, new, same_ids) if old else []
    if len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs):
        found = {b: old[a].pieces for a, b in pairs}
    else:
        found = {}
        for olds, news in connected(pairs):
            cut = _cut_like([old[at] for at in olds], [new[at] for at in news])
            found |= zip(news, cut, strict=True)
    # An EDU is blank in all layers or in none, since typing or erasing all its words is an edit.
    return {
        place: pieces
        for place, pieces in found.items()
        if pieces and bool(text_of(pieces).strip()) == bool(new[place].text.strip())
    }


def _cut_like(old: Sequence[Edu], new: Sequence[Edu]) -> Iterator[Pieces]:
    """The words of the old EDUs, cut where the new ones are."""
    text = " ".join(edu.text for edu in old)
    pieces = fitted_to([piece for edu in old for piece in edu.pieces], text)
    cuts = [text_index(text, edge) for edge in _edges(new, text)]
    for start, end in pairwise(cuts):
        yield fitted_to(sliced(pieces, start, end), text[start:end].strip())


def _edges(edus: Sequence[Edu], text: str) -> list[int]:
    """Where the EDUs start and end in another text, counted in visible characters."""
    edges = list(accumulate((visible_length(edu.text) for edu in edus), initial=0))
    own, words = " ".join(edu.text for edu in edus).split(), text.split()
    if "".join(own) == "".join(words):
        return edges
    # Word by word, so that no cut comes to lie inside one. Chinese is cut between characters.
    if len(words) < len(edus) and not text.isascii():
        own, words = list("".join(own)), list("".join(words))
    ours, theirs = (list(accumulate(map(len, each), initial=0)) for each in (own, words))
    blocks = Levenshtein.opcodes(own, words)

    def moved(edge: int) -> int:
        word = bisect_right(ours, edge) - 1
        block = next((each for each in blocks if each.src_end > word), None)
        if block is None:
            return theirs[-1]
        return theirs[min(block.dest_start + word - block.src_start, block.dest_end)]

    return [0, *map(moved, edges[1:-1]), theirs[-1]]


def on_new_lines(edus: Sequence[Edu], transcript: str = "") -> list[Edu]:
    """A line for each numbered turn, or else for each EDU. By default they are a new transcript."""
    transcript = transcript or f"{next(_line_ids):x}"
    placed = []
    for voice, turn in _turns(edus):
        words = [edu.text.strip() for edu in turn]
        line = Line(next(_line_ids), transcript, " ".join(words), ((START, voice),))
        start = 0
        for edu, own in zip(turn, words, strict=True):
            end = start + len(own) + 1
            before, _, after = edu.text.partition(own) if own else (edu.text, "", "")
            limits = (start,) if start else START, (end,) if end < len(line.words) else END
            placed.append(edu.with_pieces((Piece(line, *limits, before, after),)))
            start = end
    return placed


def _turns(edus: Sequence[Edu]) -> list[tuple[Voice, list[Edu]]]:
    turns: list[tuple[Voice, list[Edu]]] = []
    can_extend = False
    for edu in edus:
        voice = edu.voice
        in_turn = bool(voice.context and feature(voice.context, TURN) and edu.text.strip())
        if in_turn and can_extend and turns[-1][0] == voice:
            turns[-1][1].append(edu)
        else:
            turns.append((voice, [edu]))
        can_extend = in_turn and len(turns[-1][1]) < _MOST_EDUS_IN_A_LINE
    return turns
