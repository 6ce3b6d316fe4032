"""Which dialogues of a corpus have become which of its next version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from discviz.discourse.carrying.alignment import components
from discviz.discourse.dialogue import Dialogue
from discviz.structure.pairing import pair

_ALIKE = 70
"""Out of 100. Unrelated dialogues in one language reach about 50."""
_INSIDE = 85
_TELLING_LINE = 12
_MOST_NAMESAKES = 100
_MOST_COMPARISONS = 250_000
"""Beyond this, so much is unpaired that the two are hardly versions of one corpus."""


class Family(NamedTuple):
    """Mostly one dialogue on each side; several if they were split or joined or traded lines."""

    old: list[Dialogue]
    new: list[Dialogue]


def families(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """In the new order. Dialogues that have no counterpart are in none."""
    before = {each.id: each for each in old}
    same = {d.id for d in new if d.id in before and _texts(d) == _texts(before[d.id])}
    olds, news = ([each for each in side if each.id not in same] for side in (old, new))
    ties = [(one.id, id_) for id_, some in pair(olds, news).ties.items() for one in some]
    tied = {one for one, _ in ties}, {two for _, two in ties}
    ties += _traded(
        *([d for d in side if d.id in ids] for side, ids in zip((olds, news), tied, strict=True))
    )
    ties += _alike(
        *(
            [d for d in side if d.id not in ids]
            for side, ids in zip((olds, news), tied, strict=True)
        )
    )
    ties += [(id_, id_) for id_ in same]
    places = [
        {each.id: (side, at) for at, each in enumerate(ds)} for side, ds in enumerate((old, new))
    ]
    groups = components(places[1].values(), ((places[0][a], places[1][b]) for a, b in ties))
    return [
        Family([old[at] for side, at in group if not side], [new[at] for side, at in group if side])
        for group in map(sorted, groups)
        if group[1:]
    ]


def _texts(dialogue: Dialogue) -> list[str]:
    return [edu.text for edu in dialogue.edus]


def _traded(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> Iterator[tuple[str, str]]:
    """The two dialogues of each line that occurs once on either side."""
    holders = defaultdict[tuple[str, str], tuple[list[str], list[str]]](lambda: ([], []))
    for side, dialogues in enumerate((old, new)):
        for dialogue in dialogues:
            for edu in dialogue.edus:
                if len(edu.text) >= _TELLING_LINE:
                    holders[edu.speaker, edu.text][side].append(dialogue.id)
    return ((one[0], two[0]) for one, two in holders.values() if len(one) == len(two) == 1)


def _alike(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> Iterator[tuple[str, str]]:
    """For dialogues in which hardly a line is as it was, or that were tiny and have grown."""
    texts = {each.id: " ".join(_texts(each)).casefold() for each in new}
    namesakes = defaultdict(list)
    for each in new:
        namesakes[each.source_id].append(each)
    for dialogue in old:
        text, found = " ".join(_texts(dialogue)).casefold(), None
        if len(old) * len(new) <= _MOST_COMPARISONS:
            found = process.extractOne(text, texts, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        if not found:
            speakers, named = (
                set(dialogue.speakers),
                namesakes[dialogue.source_id][:_MOST_NAMESAKES],
            )
            near = {d.id: texts[d.id] for d in named if d.id in texts and speakers <= {*d.speakers}}
            found = process.extractOne(text, near, scorer=fuzz.partial_ratio, score_cutoff=_INSIDE)
        if found:
            del texts[found[2]]
            yield dialogue.id, found[2]
