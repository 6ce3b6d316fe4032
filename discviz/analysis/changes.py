"""Which links one system gets right and another does not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from discviz.analysis.tables import Hit

GoldLink = tuple[str, int, int, str | None]
"""A dialogue's id, a source, a target and the gold label."""


class Changes(NamedTuple):
    """What a second system did differently. Each hit is the mark on the side that is wrong."""

    links_fixed: list[Hit]
    links_broken: list[Hit]
    labels_fixed: list[Hit]
    """On links that both systems found."""
    labels_broken: list[Hit]

    @property
    def every(self) -> list[Hit]:
        return [hit for hits in self for hit in hits]


class Outcome:
    """One system's hits, sorted once so that it can be set beside many others."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        self.found: dict[tuple[str, int, int], Hit] = {}
        """The gold links whose ends it has, whatever the label."""
        self.right: dict[GoldLink, Hit] = {}
        self._unlinked: list[tuple[tuple[str, int, int], Hit]] = []
        self._mislabelled: list[tuple[GoldLink, Hit]] = []
        for hit in hits:
            source, target, gold, predicted, repeat = hit.mark
            ends = hit.dialogue, source, target
            if not repeat and (gold is None or predicted is None):
                self._unlinked.append((ends, hit))
                continue
            if not repeat:
                self.found[ends] = hit
            if gold == predicted:
                self.right[(*ends, gold)] = hit
            else:
                self._mislabelled.append(((*ends, gold), hit))
        self._wrong_ends = {ends for ends, _ in self._unlinked}

    def wrong_unlike(self, other: "Outcome") -> tuple[list[Hit], list[Hit]]:
        """The links, and the labels, that it has wrong and the other has not."""
        links = [hit for ends, hit in self._unlinked if ends not in other._wrong_ends]
        return links, [hit for link, hit in self._mislabelled if link in other.right]

    def changes_to(self, second: "Outcome") -> Changes:
        def noted(hits: list[Hit], note: str) -> list[Hit]:
            return [Hit(hit.dialogue, hit.mark, note) for hit in hits]

        fixed = [noted(hits, "fixed") for hits in self.wrong_unlike(second)]
        broken = [noted(hits, "broken") for hits in second.wrong_unlike(self)]
        return Changes(fixed[0], broken[0], fixed[1], broken[1])


def changes(first: Sequence[Hit], second: Sequence[Hit]) -> Changes:
    return Outcome(first).changes_to(Outcome(second))


def of_any_seed(seeds: Sequence[Sequence[Hit]]) -> Sequence[Hit]:
    """Each hit once, with the number of seeds that have it."""
    if len(seeds) == 1:
        return seeds[0]
    votes = Counter(hit for hits in seeds for hit in dict.fromkeys(hits))
    places = {id_: place for place, id_ in enumerate(dict.fromkeys(hit.dialogue for hit in votes))}
    ordered = sorted(votes, key=lambda hit: (places[hit.dialogue], hit.mark.target))
    return [hit._replace(note=f"{votes[hit]} of {len(seeds)} seeds") for hit in ordered]


def of_most_seeds(seeds: Sequence[Sequence[Hit]]) -> Sequence[Hit]:
    """A system finds a link, or gets it right, if more than half of its seeds do."""
    if len(seeds) == 1:
        return seeds[0]
    groups: defaultdict[object, list[Hit]] = defaultdict(list)
    for hits in seeds:
        for hit in hits:
            source, target, gold, _, repeat = hit.mark
            groups[hit.dialogue, source, target, gold, repeat and gold is None].append(hit)
    half, chosen = len(seeds) / 2, []
    for group in groups.values():
        found = [hit for hit in group if hit.mark.predicted is not None]
        right = [hit for hit in found if hit.mark.predicted == hit.mark.gold]
        if len(right) > half:
            chosen.append(right[0])
        elif len(found) > half:
            chosen.append(max((hit for hit in found if hit not in right), key=found.count))
        else:
            chosen += [hit for hit in group if hit.mark.predicted is None][:1]
    return chosen
