"""Merging the words, cuts and speakers of the few EDUs that stand for each other."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from discviz.discourse.carrying.alignment import gaps
from discviz.discourse.dialogue import Edu, Features, act_of, feature, line_of
from discviz.discourse.edits.ids import new_id
from discviz.discourse.edits.links import merged_features
from discviz.discourse.edits.segments import merged_context

T = TypeVar("T")
OLD, OURS, NEW = VERSIONS = range(3)


class Taking(NamedTuple):
    """What is taken from the new version, besides its words, speakers and lines."""

    cuts: bool
    annotation: bool
    disputed: bool
    """Words and speakers that ours has changed too. Whoever types a correction means it."""


class Piece(NamedTuple):
    """One EDU of the result."""

    edu: Edu
    heirs: list[list[int]]
    """For each version, the EDUs whose links it takes."""
    owners: list[int]
    """For each version, the EDU that has most of its words."""
    disputes: list[str]


def chosen(old: T, ours: T, new: T, disputes: list[str], what: str = "") -> T:
    """The value that was changed. If both were, ours stays, and `disputes` gets a sentence."""
    if ours == old:
        return new
    if what and new not in (old, ours):
        disputes.append(f"{what} is “{ours}” here and “{new}” in the new version")
    return ours


def chosen_features(old: Features, ours: Features, new: Features, disputes: list[str]) -> Features:
    if ours == old or new in (old, ours):
        return chosen(old, ours, new, disputes)
    merged = []
    for name in dict(new + ours):
        # Glozz fills in placeholders whenever it saves, and those are nobody's change.
        was, mine, theirs = (feature(each, name) for each in (old, ours, new))
        winner = dict(new if chosen(was, mine, theirs, disputes, name) == theirs else ours)
        if name in winner:
            merged.append((name, winner[name]))
    return tuple(merged)


def context_parts(edu: Edu) -> tuple[Features, Features]:
    """What is said of its line, which is the transcript's, and its acts, which are the layer's."""
    at = len(edu.context) - len(act_of(edu))
    return edu.context[:at], edu.context[at:]


def merged(runs: Sequence[Sequence[Edu]], taking: Taking) -> list[Piece]:
    """`runs` holds the old, our and the new EDUs, at least one of each."""
    disputes: list[str] = []
    text = _merged_text(runs, taking, disputes)
    if all(len(run) == 1 for run in runs):
        return [_piece(runs, text, [[0]] * 3, [0] * 3, taking, disputes)]
    offsets = [found.start() for found in re.finditer(r"\S", text)] + [len(text)]
    edges = [_edges(run, text) for run in runs]
    old, ours, new = map(set, edges)
    old_breaks, new_breaks = (_line_breaks(runs[v], edges[v]) for v in (OLD, NEW))
    gone, fresh = (old - new, new - old) if taking.cuts else (old_breaks - new, set())
    cuts = (ours - gone) | fresh | (new_breaks - old_breaks)
    bounds = sorted(cuts | {0, len(offsets) - 1})
    spans = list(pairwise(bounds)) or [(0, 0)]
    heirs = [[list[int]() for _ in runs] for _ in spans]
    for version in VERSIONS:
        for place, span in enumerate(pairwise(edges[version])):
            if span[0] < span[1]:
                heirs[_host(span, bounds, True)][version].append(place)
    return [
        _piece(
            runs,
            text[offsets[span[0]] : offsets[span[1]]].strip(),
            its_heirs,
            [_host(span, each, False) for each in edges],
            taking,
            disputes if span == spans[0] else [],
        )
        for span, its_heirs in zip(spans, heirs, strict=True)
    ]


def _line_breaks(run: Sequence[Edu], edges: list[int]) -> set[int]:
    pairs = zip(edges[1:], pairwise(run), strict=False)
    return {edge for edge, (one, two) in pairs if line_of(one) != line_of(two)}


def _host(span: tuple[int, int], edges: list[int], first: bool) -> int:
    """The stretch between edges that overlaps the span most, or the first that is mostly in it."""

    def fit(place: int) -> tuple[bool, int]:
        start, end = edges[place : place + 2]
        shared = min(end, span[1]) - max(start, span[0])
        inside = first and 2 * shared > end - start
        return inside, -place if inside else shared

    start, stop = (min(bisect_right(edges, at), len(edges) - 1) for at in span)
    return max(range(start - 1, stop), key=fit)


def _piece(
    runs: Sequence[Sequence[Edu]],
    text: str,
    heirs: list[list[int]],
    owners: list[int],
    taking: Taking,
    disputes: list[str],
) -> Piece:
    old, ours, new = (run[owner] for run, owner in zip(runs, owners, strict=True))
    held = [[run[place] for place in places] for run, places in zip(runs, heirs, strict=True)]
    notes = [reduce(merged_features, (e.features for e in edus), Features()) for edus in held]
    acts = [
        reduce(merged_context, (context_parts(e)[1] for e in edus), Features()) for edus in held
    ]
    lines = [context_parts(edu)[0] for edu in (old, ours, new)]
    if taking.disputed:
        speaker = chosen(old.speaker, new.speaker, ours.speaker, disputes)
    else:
        speaker = chosen(old.speaker, ours.speaker, new.speaker, disputes, "The speaker")
    if taking.annotation:
        lead, other = held[NEW], held[OURS]
        line = chosen(lines[OLD], lines[OURS], lines[NEW], disputes)
        features = chosen_features(notes[OLD], notes[OURS], notes[NEW], disputes)
        act = chosen_features(acts[OLD], acts[OURS], acts[NEW], disputes)
    else:
        lead, other = held[OURS], []
        line = chosen(lines[OLD], lines[NEW], lines[OURS], disputes) or lines[OURS]
        features, act = notes[OURS], acts[OURS]
    edu = next(iter(lead or other), None) or Edu(new_id(), speaker, text)
    if edu.text != text or not lead:
        # Its offsets and its syntax were those of other words.
        edu = replace(edu, text=text, spans=(), tokens=())
    event = chosen(old.event, ours.event, new.event, disputes)
    edu = replace(edu, speaker=speaker, features=features, context=line + act, event=event)
    return Piece(edu, heirs, owners, disputes)


def _merged_text(runs: Sequence[Sequence[Edu]], taking: Taking, disputes: list[str]) -> str:
    old, ours, new = texts = [" ".join(edu.text for edu in run) for run in runs]

    def unchanged(version: int) -> bool:
        # A cut inside a word adds a blank here, which is no change of the words.
        recut = len(runs[version]) != len(runs[OLD])
        return texts[version] == old or (recut and _bare(texts[version]) == _bare(old))

    if new == ours or unchanged(NEW):
        return ours
    if unchanged(OURS):
        return new
    words = old.split()
    changes = sorted({*_changes(words, ours.split()), *_changes(words, new.split())})
    if any(two[0] < one[1] or two[:2] == one[:2] for one, two in pairwise(changes)):
        return new if taking.disputed else chosen(old, ours, new, disputes, "The text")
    for start, end, put in reversed(changes):
        words[start:end] = put
    return " ".join(words)


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, tuple[str, ...]]]:
    """Each stretch of the old words that differs, with what takes its place."""
    changes: list[tuple[int, int, tuple[str, ...]]] = []
    for here, there in gaps(Levenshtein.editops(old, new)):
        if len(here) == len(there):
            changes += [(a, a + 1, (new[b],)) for a, b in zip(here, there, strict=True)]
        else:
            changes.append((here.start, here.stop, tuple(new[b] for b in there)))
    return changes


def _bare(text: str) -> str:
    return "".join(text.split())


def _edges(run: Sequence[Edu], text: str) -> list[int]:
    """Where the run's EDUs start and end in another text, counting all characters but blanks."""
    bare = [_bare(edu.text) for edu in run]
    edges = list(accumulate(map(len, bare), initial=0))
    if "".join(bare) == _bare(text):
        return edges
    # Word by word, so that no cut comes to lie inside one. Chinese is cut between characters.
    own, words = " ".join(edu.text for edu in run).split(), text.split()
    if len(words) < len(run) and not text.isascii():
        own, words = list("".join(bare)), list(_bare(text))
    ours, theirs = (list(accumulate(map(len, each), initial=0)) for each in (own, words))
    blocks = Levenshtein.opcodes(own, words)

    def moved(edge: int) -> int:
        word = bisect_right(ours, edge) - 1
        block = next((each for each in blocks if each.src_end > word), None)
        if block is None:
            return theirs[-1]
        return theirs[min(block.dest_start + word - block.src_start, block.dest_end)]

    return [0, *map(moved, edges[1:-1]), theirs[-1]]
