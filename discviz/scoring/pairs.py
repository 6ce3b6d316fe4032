"""The pairs of EDUs that are scored, and what a model reads in each.

To add features, add a group to `FEATURE_GROUPS`. A model's file names the groups that it reads, so
leave released groups and an EDU's features as they are. If the same file would give other scores,
raise `models.SCORING_VERSION`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from discviz.base.arrays import Mask, found_in
from discviz.scoring.arrays import AnyFloats, Array, Columns, Ints, matrix, steps
from discviz.scoring.edus import MOODS, Edus

BACKWARD_REACH = 4
"""The longest backward link that is scored in a dialogue, where it must stay in one turn."""

SETTINGS = 6
"""The kinds of pair: a root; backward; then adjacent and distant, for one speaker and for two."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of `Edus`, by target and then source. A pair (j, j) stands for "j has no parent"."""

    source: Ints
    target: Ints
    setting: Ints
    """One of the `SETTINGS`, counted from 0."""
    same_speaker: Ints
    """1 if one speaker says both EDUs, else 0."""
    feature_names: tuple[str, ...]
    features: AnyFloats

    def __len__(self) -> int:
        return len(self.source)

    def find(self, source: Ints, target: Ints) -> Ints:
        """The rows of these pairs; -1 for one that is not here."""
        rows, present = found_in((self.target << 32) + self.source, (target << 32) + source)
        return np.where(present, rows, -1)

    def only(self, rows: Ints | Mask) -> "Pairs":
        source, target = self.source[rows], self.target[rows]
        setting, same_speaker = self.setting[rows], self.same_speaker[rows]
        return Pairs(source, target, setting, same_speaker, self.feature_names, self.features[rows])


def _candidates(edus: Edus, reach: int) -> tuple[Ints, Ints]:
    reach = min(reach, int(edus.position.max(initial=0)))
    offsets = np.arange(-reach, reach + 1)
    target = np.arange(len(edus))[:, None]
    source = target + offsets
    inside = source.clip(0, len(edus) - 1)
    backward = (edus.turn[inside] == edus.turn[target]) & (
        (offsets <= BACKWARD_REACH) | edus.monologue[target]
    )
    allowed = (source == inside) & (edus.dialogue[inside] == edus.dialogue[target])
    allowed &= (offsets <= 0) | backward
    return source[allowed], np.nonzero(allowed)[0]


class Between:
    """Sums over the EDUs that lie strictly between the two ends of each pair."""

    def __init__(self, edus: Edus, source: Ints, target: Ints) -> None:
        self._edus = edus
        self._low, self._high = np.minimum(source, target), np.maximum(source, target)
        # Sorted by speaker, one speaker's EDUs between two rows are one run.
        keys = edus.speaker * len(edus) + np.arange(len(edus))
        self._order = np.argsort(keys)
        self._runs = [
            (
                np.searchsorted(keys[self._order], base + self._low, "right"),
                np.searchsorted(keys[self._order], base + self._high),
            )
            for base in (edus.speaker[source] * len(edus), edus.speaker[target] * len(edus))
        ]

    def __call__(self, values: Array) -> list[Array]:
        """Three sums: of all EDUs, of the source's speaker's, and of the target's speaker's."""
        totals = np.concatenate([[0], np.cumsum(values)])
        by_speaker = np.concatenate([[0], np.cumsum(values[self._order])])
        sums = [totals[self._high] - totals[self._low + 1]]
        sums += [by_speaker[end] - by_speaker[start] for start, end in self._runs]
        return [np.maximum(total, 0) for total in sums]


def _distance(edus: Edus, i: Ints, j: Ints) -> Columns:
    return {
        "same speaker": edus.speaker[i] == edus.speaker[j],
        "same turn": edus.turn[i] == edus.turn[j],
        "same sentence": edus.sentence[i] == edus.sentence[j],
        "points backwards": i > j,
        **steps("{} EDU(s) apart", abs(j - i), (1, 2, 3, 4, 5, 6, 8, 11, 16)),
        **steps("{} turns apart", edus.turn[j] - edus.turn[i], (2, 3, 4, 6)),
        **steps("{} sentences apart", abs(edus.sentence[j] - edus.sentence[i]), (2, 3)),
    }


def _intervening(edus: Edus, i: Ints, j: Ints) -> Columns:
    between = Between(edus, i, j)
    same = edus.speaker[i] == edus.speaker[j]
    columns: Columns = {}
    has_mood = {name: edus.mood == index for index, name in enumerate(MOODS)}
    asks = has_mood["a call to all"] | has_mood["an open question"] | has_mood["a question"]
    for name, values, levels in (
        ("EDU(s)", np.ones(len(edus), np.int64), (1, 2, 3)),
        ("turn(s)", edus.cue("opens its turn") > 0, (1, 2)),
        ("question(s)", asks, (1, 2)),
        ("call(s) to all", has_mood["a call to all"], (1,)),
        ("answer(s)", has_mood["a refusal"] | has_mood["an assent"], (1,)),
        ("bid(s)", edus.resources > 0, (1,)),
    ):
        anybody, by_source, by_target = between(values)
        columns |= steps(f"{{}} {name} between by the source's speaker", by_source, levels)
        columns |= steps(f"{{}} {name} between by the target's speaker", by_target, levels)
        by_others = anybody - by_source - by_target * ~same
        columns |= steps(f"{{}} {name} between by others", by_others, levels)
    typed = between(edus.characters)[0]
    return columns | {
        # Someone who types a long message has not yet seen the short ones sent meanwhile.
        **steps("{} characters between", typed, (5, 10, 20, 40, 80, 160)),
        **steps(
            "the target is {} times as long as what lies between",
            edus.characters[j] * (typed > 0) / (typed + 5),
            (0.25, 0.5, 1, 2, 4),
        ),
    }


def _affinity(edus: Edus, i: Ints, j: Ints) -> Columns:
    speaker, named = edus.speaker, edus.named
    shared = edus.shared_words(i, j)
    most = np.zeros(len(edus), shared.dtype)
    np.maximum.at(most, j, shared * (i < j))
    resources = edus.resources[i], edus.resources[j]
    alike = (edus.grammar_hashes[i] == edus.grammar_hashes[j]) & (edus.grammar_hashes[j] != 0)
    (start_i, end_i), (start_j, end_j) = edus.extent[i].T, edus.extent[j].T
    before = edus.position[i] > 0
    return {
        **steps("{} shared word(s)", shared, (1, 2, 3)),
        "no source shares more words": (shared > 0) & (shared >= most[j]),
        "another source shares more words": shared < most[j],
        "the target adds no word": (shared > 0)
        & (shared == np.bitwise_count(edus.content).sum(axis=1)[j]),
        "a shared resource": resources[0] & resources[1] > 0,
        "the same resources": (resources[0] == resources[1]) & (resources[0] > 0),
        "the target adds a resource": (resources[0] > 0) & (resources[1] & ~resources[0] > 0),
        "same first word": alike[:, 0],
        "same subject": alike[:, 1],
        "same tense": alike[:, 2],
        "same mood": edus.mood[i] == edus.mood[j],
        "the target names the source's speaker": named[j] == speaker[i],
        "the source names the target's speaker": named[i] == speaker[j],
        "the target names somebody else": (named[j] >= 0) & (named[j] != speaker[i]),
        "the source names somebody else": (named[i] >= 0) & (named[i] != speaker[j]),
        "the source follows the target's speaker": before & (speaker[i - 1] == speaker[j]),
        "the source's speaker follows the target": (np.roll(edus.position, -1)[j] > 0)
        & (np.roll(speaker, -1)[j] == speaker[i]),
        "the target's speaker spoke before the source's last": edus.previous[j] < edus.previous[i],
        "the target is embedded in the source": (start_i < start_j) & (end_j < end_i),
        "the source is embedded in the target": (start_j < start_i) & (end_i < end_j),
    }


def _partners(edus: Edus, i: Ints, j: Ints) -> Columns:
    """How much the two speakers have to do with each other, over the whole dialogue."""
    size = len(edus)
    _, person, said = np.unique(
        edus.dialogue * size + edus.speaker, return_inverse=True, return_counts=True
    )
    before = np.roll(person, 1)
    replies = np.sort((person * size + before)[(edus.position > 0) & (person != before)])

    def follows(a: Ints, b: Ints) -> Ints:
        key = person[a] * size + person[b]
        return np.searchsorted(replies, key, "right") - np.searchsorted(replies, key)

    words = np.bitwise_count(edus.content).sum(axis=1)
    overlap = edus.shared_words(i, j) / np.sqrt(words[i] * words[j] + 1.0)
    return {
        **steps(
            "{} exchange(s) between the two speakers", follows(i, j) + follows(j, i), (1, 2, 3, 5)
        ),
        **steps("{} EDUs by the source's speaker", said[person[i]], (2, 3, 5)),
        **steps("{} EDUs by the target's speaker", said[person[j]], (2, 3, 5)),
        **steps("the two share {} of their words", overlap, (0.1, 0.2, 0.35)),
    }


FEATURE_GROUPS: dict[str, Callable[[Edus, Ints, Ints], Columns]] = {
    "distance": _distance,
    "intervening": _intervening,
    "affinity": _affinity,
    "partners": _partners,
}
"""Users' weights depend on each released group's columns, so new features go in a new group."""
FIRST_GROUPS = ("distance", "intervening", "affinity")
"""The groups of release 0.1.0, whose model files do not name any."""


def read_pairs(edus: Edus, reach: int, groups: Iterable[str] = FEATURE_GROUPS) -> Pairs:
    """All pairs at most `reach` EDUs apart that keep the turn constraint."""
    source, target = _candidates(edus, reach)
    same = edus.speaker[source] == edus.speaker[target]
    distance = target - source
    setting = np.select(
        [distance == 0, distance < 0, same & (distance == 1), same, distance == 1], range(5), 5
    )
    columns: Columns = {}
    for name in groups:
        columns |= FEATURE_GROUPS[name](edus, source, target)
    features = matrix(columns) * (distance != 0)[:, None]
    return Pairs(source, target, setting, same.astype(np.int64), tuple(columns), features)
