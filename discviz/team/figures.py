"""The figures of agreement, F1 and κ, over any number of pairs of people."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from discviz.analysis.matching import Counts, Tally
from discviz.analysis.tables import Cell, Deferred, Hit
from discviz.discourse.dialogue import ACT
from discviz.team.pairs import Choices, PersonPair

COLUMNS = {
    "dialogues": "Dialogues",
    "link": "Link F1",
    "labelled": "Labelled F1",
    "link_kappa": "Link κ",
    "label_kappa": "Label κ",
    "act_kappa": "Act κ",
    "cdu": "CDU F1",
    "cdu_kappa": "CDU κ",
    "boundary": "Boundary F1",
    "boundary_kappa": "Boundary κ",
    "shared_links": "Shared links",
    "same_label": "Same label",
}


def kappa(choices: Choices) -> float | None:
    """Cohen's κ; None where there is only one category, so that chance alone gives agreement."""
    ones, twos = Counter[Hashable](), Counter[Hashable]()
    for (one, two), count in choices.items():
        ones[one] += count
        twos[two] += count
    total, same = choices.total(), sum(choices[category, category] for category in ones)
    by_chance = sum(ones[category] * twos[category] for category in ones)
    if by_chance == total**2:
        return None
    return round((total * same - by_chance) / (total**2 - by_chance), 12)


def pooled(
    pairs: Sequence[PersonPair],
    people: Collection[str],
    choices_of: Callable[[PersonPair], Choices | None],
) -> Choices:
    """The choices of each of `people` against the others. For everyone, their κ is Fleiss's."""
    found: Choices = Counter()
    for pair in pairs:
        choices = choices_of(pair) or Counter()
        if pair.a in people:
            found.update(choices)
        if pair.b in people:
            found.update({(two, one): count for (one, two), count in choices.items()})
    return found


def _f1(counts: Counts) -> float | None:
    return counts.f1 if counts.gold or counts.predicted else None


def figures_of(pairs: Sequence[PersonPair], people: Sequence[str]) -> dict[str, Any]:
    """The figures of these pairs together. Each κ is that of `people` against the others."""

    def choices(what: str) -> Choices:
        return pooled(pairs, people, lambda pair: pair.choices[what])

    total = sum((pair.marks.tally for pair in pairs), Tally())
    links_differing = sum(n for it in pairs for (one, two), n in it.labels.items() if one != two)
    cdus = Counter(hit.mark.verdict for pair in pairs for hit in pair.cdus)
    same_cdus, cuts = cdus["right"], choices("boundary")
    same_cuts = cuts[True, True]
    cut_counts = Counts(same_cuts, same_cuts + cuts[True, False], same_cuts + cuts[False, True])
    return {
        "dialogues": sum(pair.dialogues for pair in pairs),
        "recut": sum(pair.recut for pair in pairs),
        "link": _f1(total.link),
        "labelled": _f1(total.labelled),
        "cdu": _f1(Counts(same_cdus, same_cdus + cdus["spurious"], same_cdus + cdus["missed"])),
        "boundary": _f1(cut_counts),
        **{f"{what}_kappa": kappa(choices(what)) for what in ("link", "label", "cdu", "boundary")},
        "act_kappa": kappa(pooled(pairs, people, lambda pair: pair.features.get(ACT))),
        "shared_links": total.link.right,
        "same_label": total.labelled.right,
        "differences": links_differing + cdus.total() - same_cdus,
    }


def differing(hits: Iterable[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.mark.verdict != "right"]


def _hits_behind(pairs: Sequence[PersonPair], key: str) -> list[Hit]:
    """The links or CDUs that a figure counts or, for an F1 or a κ, those that lower it."""
    links = [hit for pair in pairs for hit in pair.links]
    cdus = [hit for pair in pairs for hit in pair.cdus]
    shared = [hit for hit in links if hit.mark.verdict in ("right", "mislabelled")]
    unshared = [
        it for it in links if it.mark.verdict in ("missed", "spurious") and not it.mark.repeat
    ]
    return {
        "link": unshared,
        "link_kappa": unshared,
        "labelled": differing(links),
        "label_kappa": differing(shared),
        "cdu": differing(cdus),
        "cdu_kappa": differing(cdus),
        "shared_links": [hit for hit in shared if not hit.mark.repeat],
        "same_label": [hit for hit in shared if hit.mark.verdict == "right"],
        "differences": differing(links + cdus),
    }.get(key, [])


def figure_cell(key: str, value: Any, hits: Sequence[Hit]) -> Cell:
    return Cell(value, hits, unit="number" if key.endswith("kappa") else "share")


def row_of(name: str, pairs: Sequence[PersonPair], figures: Mapping[str, Any]) -> list[Cell]:
    """A row of `COLUMNS`. Behind its first cell, the name, are all the differences."""
    values = {"differences": name} | {key: figures[key] for key in COLUMNS}
    return [
        figure_cell(key, value, Deferred(partial(_hits_behind, pairs, key)))
        for key, value in values.items()
    ]
