"""Ways to sort marks into groups. Each gives the groups' names, and a number for each mark."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from discviz.analysis.case import Cases
from discviz.analysis.marks import MISLABELLED, NONE, Marks, pair_keys, pair_keys_of
from discviz.analysis.matching import ROOT
from discviz.base.arrays import Indices, Mask, among, distinct
from discviz.discourse.dialogue import game_of

INVENTED = "Invented EDU"
ROOTS = "Root links"
OFF_SCALE = ("Backward", ROOTS, INVENTED)
"""Groups that a chart's line does not join, since they are no step on its scale."""


class Groups(NamedTuple):
    """A partition of some marks."""

    names: Sequence[str]
    numbers: Indices
    """For each mark, a position in `names`."""


def _of_links(marks: Marks, names: Sequence[str], numbers: Indices) -> Groups:
    """These groups, and two more: for root links, and for links to an invented EDU."""
    others = len(names) + (marks.sources != ROOT)
    return Groups((*names, ROOTS, INVENTED), np.where(marks.between_edus, numbers, others))


def distance(_: Cases, marks: Marks) -> Groups:
    names = ("1 EDU", "2 EDUs", "3 EDUs", "4 EDUs", "5 EDUs", "6–10", "Over 10", "Backward")
    lengths = marks.targets - marks.sources
    bands = np.searchsorted([1, 2, 3, 4, 5, 10], lengths)
    return _of_links(marks, names, np.where(lengths < 0, names.index("Backward"), bands))


def turn(cases: Cases, marks: Marks) -> Groups:
    sources, targets = cases.edus.turns[marks.numbers]
    return _of_links(marks, ("Within a turn", "Across turns"), sources != targets)


def speaker(cases: Cases, marks: Marks) -> Groups:
    sources, targets = cases.edus.speakers[marks.numbers]
    return _of_links(marks, ("Same speaker", "Other speaker"), sources != targets)


def size(_: Cases, marks: Marks) -> Groups:
    bands = np.searchsorted([5, 10, 20, 50], marks.sizes)[marks.dialogues]
    return _of_links(marks, ("1–5 EDUs", "6–10", "11–20", "21–50", "Over 50"), bands)


def parents(cases: Cases, marks: Marks) -> Groups:
    counts = np.minimum(cases.gold_parents[marks.numbers[1]], 2)
    return _of_links(marks, ("No parent", "One parent", "Several parents"), counts)


def cdu(cases: Cases, marks: Marks) -> Groups:
    origins = [origin.from_cdu for case in cases for origin in case.gold.values()]
    from_cdu = cases.from_gold(np.array(origins, np.intp), 0, marks)
    return _of_links(marks, ("Between EDUs", "From a CDU"), from_cdu)


def game(cases: Cases, marks: Marks) -> Groups:
    return Groups(sorted(set(map(game_of, cases.dialogues))), cases.games[marks.dialogues])


def dialogue(cases: Cases, marks: Marks) -> Groups:
    return Groups(cases.ids, marks.dialogues)


def kind(cases: Cases, marks: Marks) -> Groups:
    """The kind of each error, judged from the whole graphs. For a right mark it is arbitrary."""
    count, targets = int(marks.sizes.sum()), marks.numbers[1]
    gold, found = cases.gold_pairs, distinct(pair_keys_of(cases.predicted))
    reverse = pair_keys(marks.numbers[::-1], marks.sizes)

    def has(pairs: Indices, wanted: Indices) -> Mask:
        return among(wanted, pairs) & marks.between_edus

    def nearest(pairs: Indices) -> Indices:
        """For each mark, the distance of its target's nearest parent. With none, `count`."""
        children, parents = np.divmod(pairs, count)
        distances = np.full(count, count)
        np.minimum.at(distances, children, abs(children - parents))
        of_marks: Indices = distances[targets]
        return of_marks

    spurious, pairs = marks.gold == NONE, marks.pairs
    # In a slice by label, a mislabelled link may have lost one of its two labels.
    on_both_sides = has(gold, pairs) & has(found, pairs) & ~marks.repeat
    gold_reversed, found_reversed = has(gold, reverse), has(found, reverse)
    has_gold, has_found = nearest(gold) < count, nearest(found) < count
    wanted, chosen = nearest(gold[~among(gold, found)]), nearest(found[~among(found, gold)])
    further = (wanted == count) | (chosen == count) | marks.repeat
    # The first test that holds decides.
    tests = {
        INVENTED: ~marks.between_edus & (marks.sources != ROOT),
        "Right link, wrong label": on_both_sides | (marks.verdicts == MISLABELLED),
        "Reversed link": (gold_reversed != found_reversed) & (gold_reversed == spurious),
        "Left without a parent": ~has_found & (has_gold | cases.absent[marks.dialogues]),
        "Gold root given a parent": ~(has_gold & has_found),
        "Further parent added": further & spurious,
        "Further parent missed": further,
        "Parent too near": chosen < wanted,
    }
    numbers = np.select(list(tests.values()), list(range(len(tests))), len(tests))
    return Groups((*tests, "Parent too far"), numbers)
