"""The text that two people have both done, in units that stand for the EDUs of both.

Where one has cut an EDU in pieces, those form one *unit*. Neither person has the place of gold, so
the result is the same whichever comes first.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import NamedTuple

from discviz.analysis.curation.views import starts_of
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.layers import Layer
from discviz.discourse.transcript import Transcript

_Edu = tuple[int, int]
"""A side, and a position among all the EDUs of that side's dialogues in a row."""


class Side(NamedTuple):
    """One person's finished dialogues over the common text."""

    dialogues: list[Dialogue]
    units: list[dict[int, int]]
    """For each dialogue, the unit of each EDU that the other person has done too."""


class Ground(NamedTuple):
    """A dialogue that both have done, or several neighbours if they part dialogues otherwise."""

    text: Dialogue
    """Its EDUs are the units."""
    sides: tuple[Side, Side]
    cuts: Counter[tuple[bool, bool]]
    """The gaps between two words of a turn, by whether each person starts an EDU there."""

    @property
    def recut(self) -> bool:
        sizes = ([len(each.edus) for each in side.dialogues] for side in self.sides)
        moved = self.cuts[True, False] or self.cuts[False, True]
        return bool(moved) or any(size != [len(self.text.edus)] for size in sizes)


def common_ground(first: Layer, second: Layer) -> Iterator[Ground]:
    for ours, theirs in _families(first, second):
        # After a split, people may have been given different parts of one transcript.
        twins = {Transcript.of(each).letters: each for each in theirs}
        for own in list(ours):
            if twin := twins.pop(Transcript.of(own).letters, None):
                ours.remove(own)
                theirs.remove(twin)
                if first.done(own) and second.done(twin):
                    yield _alike(own, twin)
        if any(map(first.done, ours)) and any(map(second.done, theirs)):
            yield from _aligned((first, second), (ours, theirs))


def _families(first: Layer, second: Layer) -> Iterator[tuple[list[Dialogue], list[Dialogue]]]:
    """The smallest groups of each one's dialogues that share no transcript with another group."""
    places = [{each.id: at for at, each in enumerate(it.in_order)} for it in (first, second)]
    seen: set[str] = set()
    for dialogue in first.in_order:
        if dialogue.id in seen:
            continue
        covers, wider = set[str](), set(dialogue.covers)
        while covers != wider:
            covers = wider
            ours, theirs = first.covering(covers), second.covering(covers)
            wider = {id_ for each in (*ours, *theirs) for id_ in each.covers}
        seen.update(each.id for each in ours)
        ours.sort(key=lambda each: places[0][each.id])
        yield ours, sorted(theirs, key=lambda each: places[1][each.id])


def _alike(one: Dialogue, two: Dialogue) -> Ground:
    same = {at: at for at in range(len(one.edus))}
    inner = len(one.edus) - 1 - max(one.turns[-1], two.turns[-1]) if one.edus else 0
    gaps = min(_gaps(one.edus), _gaps(two.edus))
    cuts = _cuts(inner, inner, inner, gaps)
    return Ground(one, (Side([one], [same]), Side([two], [same])), cuts)


def _gaps(edus: Sequence[Edu]) -> int:
    turns = sum(1 for _ in groupby(edu.speaker for edu in edus))
    return sum(len(edu.text.split()) for edu in edus) - turns


def _aligned(layers: Sequence[Layer], parts: Sequence[Sequence[Dialogue]]) -> Iterator[Ground]:
    texts = [Transcript.of(*dialogues) for dialogues in parts]
    # Aligning is not quite symmetric, so the text decides which side is laid over the other.
    if texts[0].texts > texts[1].texts:
        for ground in _aligned(layers[::-1], parts[::-1]):
            cuts = Counter({key[::-1]: count for key, count in ground.cuts.items()})
            yield Ground(ground.text, ground.sides[::-1], cuts)
        return
    owners = [[each for each in dialogues for _ in each.edus] for dialogues in parts]
    pairs = {
        (a, b)
        for a, b in _counterparts(parts, texts)
        if layers[0].done(owners[0][a]) and layers[1].done(owners[1][b])
    }
    if not pairs:
        return
    units = _units(pairs)
    edus = [[edu for each in dialogues for edu in each.edus] for dialogues in parts]
    pieces = defaultdict(list)
    for at in sorted(at for side, at in units if side == 0):
        pieces[units[0, at]].append(edus[0][at])
    joined = tuple(
        Edu(str(unit), own[0].speaker, " ".join(edu.text for edu in own))
        for unit, own in pieces.items()
    )
    covers = (id_ for each in parts[0] for id_ in each.covers)
    text = replace(parts[0][0].unannotated(), edus=joined, pins=(), scores=None).over(covers)
    ours, theirs = (_inner(side, edus[side], units) for side in (0, 1))
    cuts = _cuts(_shared_cuts(texts, ours, theirs), len(ours), len(theirs), _gaps(joined))
    yield Ground(text, (_side(0, parts[0], units), _side(1, parts[1], units)), cuts)


def _counterparts(
    parts: Sequence[Sequence[Dialogue]], texts: Sequence[Transcript]
) -> set[tuple[int, int]]:
    """The positions of the EDUs that have the same words, or some of them."""
    ours, theirs = (text.squeezed for text in texts)
    same_id = not {each.id for each in parts[0]}.isdisjoint(each.id for each in parts[1])
    if same_id and texts[0].same_cuts(texts[1]):
        return {(at, at) for at in range(len(ours))}
    pairs = {*texts[0].places_in(texts[1]).items()}
    pairs |= {(a, b) for b, a in texts[1].places_in(texts[0]).items()}
    # Different parts of one transcript have some words in common by chance.
    alike = {a for a, b in pairs if ours[a] in theirs[b] or theirs[b] in ours[a]}
    shorter = min(len("".join(each)) for each in (ours, theirs))
    if not same_id and 2 * sum(len(ours[a]) for a in alike) <= shorter:
        return set()
    # An EDU whose every word was mended is known by the one before it.
    lone = [
        set(range(len(it))) - {pair[n] for pair in pairs} for n, it in enumerate((ours, theirs))
    ]
    return pairs | {
        (a + 1, b + 1) for a, b in {(-1, -1), *pairs} if a + 1 in lone[0] and b + 1 in lone[1]
    }


def _inner(side: int, edus: Sequence[Edu], units: Mapping[_Edu, int]) -> list[int]:
    """The EDUs of the common text that go on with a turn."""
    shared = (at for at in range(1, len(edus)) if (side, at - 1) in units and (side, at) in units)
    return [at for at in shared if edus[at - 1].speaker == edus[at].speaker]


def _shared_cuts(texts: Sequence[Transcript], ours: Sequence[int], theirs: Sequence[int]) -> int:
    """How many of these EDUs start at the same word."""
    spans, starts = texts[0].spans_in(texts[1]), starts_of(texts[1])
    placed, free, count = sorted(spans), [starts[at] for at in theirs], 0
    for at in ours:
        # Words that are spelled otherwise may lie between the spans of two neighbours.
        after = bisect_left(placed, at)
        low = spans[placed[after - 1]][1] if after else 0
        high = spans[placed[after]][0] if after < len(placed) else starts[-1]
        if (place := bisect_left(free, low)) < len(free) and free[place] <= high:
            del free[place]
            count += 1
    return count


def _cuts(both: int, ours: int, theirs: int, gaps: int) -> Counter[tuple[bool, bool]]:
    neither = max(0, gaps - ours - theirs + both)
    counts = neither, theirs - both, ours - both, both
    return Counter(dict(zip(product((False, True), (False, True)), counts, strict=True)))


def _units(pairs: set[tuple[int, int]]) -> dict[_Edu, int]:
    """A number for each group of EDUs that the pairs connect, in reading order."""
    units: dict[_Edu, int] = {}
    count = 0
    for a, b in sorted(pairs):
        unit = units.get((0, a), units.get((1, b), count))
        units[0, a] = units[1, b] = unit
        count = max(count, unit + 1)
    return units


def _side(side: int, dialogues: Sequence[Dialogue], units: dict[_Edu, int]) -> Side:
    found, start = Side([], []), 0
    for dialogue in dialogues:
        places = range(len(dialogue.edus))
        if own := {at: units[side, start + at] for at in places if (side, start + at) in units}:
            found.dialogues.append(dialogue)
            found.units.append(own)
        start += len(dialogue.edus)
    return found
