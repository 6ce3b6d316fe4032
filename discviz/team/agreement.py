"""How far any number of people agree, over what each pair of them has both done."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import combinations
from typing import Any, Literal

from discviz.analysis.tables import Cell, Deferred, Hit, Table
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted, some
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.project.file.reading import Contents
from discviz.structure.distribution import Distribution
from discviz.team.figures import COLUMNS, differing, figure_cell, figures_of, kappa, pooled, row_of
from discviz.team.pairs import Choices, PersonPair, annotation_of
from discviz.team.people import independent_work
from discviz.team.rounds import FinishedWork, work_by_round
from discviz.team.shared_text import shared_texts, sides_of

AgreementRows = Literal["pair", "person", "label", "feature", "dialogue", "round"]


@dataclass(frozen=True)
class Agreement:
    """The agreement of every pair of people. `pairs` and each `by_…` are records for pandas."""

    people: list[str]
    _pairs: list[PersonPair] = field(repr=False)
    """The pairs who have a dialogue in common."""
    basis: list[str]
    """Notes on what the figures cover."""
    _pairs_by_round: Callable[[], Mapping[int, list[PersonPair]]] = field(repr=False)

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        return [{"a": it.a, "b": it.b} | figures_of([it], [it.a]) for it in self._pairs]

    @cached_property
    def everyone(self) -> dict[str, Any]:
        return figures_of(self._pairs, self.people)

    def _pairs_of(self, person: str) -> list[PersonPair]:
        return [pair for pair in self._pairs if person in (pair.a, pair.b)]

    @cached_property
    def by_person(self) -> list[dict[str, Any]]:
        return [{"person": name} | figures_of(self._pairs_of(name), [name]) for name in self.people]

    @cached_property
    def by_label(self) -> list[dict[str, Any]]:
        """κ is for this label against all others, on the links that both of a pair have."""
        shared = self._pooled(lambda pair: pair.choices["label"])
        # For each label, what the other person of a pair has on the same links.
        opposite = defaultdict[str, Counter[str | None]](Counter)
        for pair in self._pairs:
            for (one, two), count in pair.labels.items():
                for label, other in {(one, two), (two, one)}:
                    if label:
                        opposite[label][other] += count
        rows = []
        for label, counts in sorted(opposite.items(), key=lambda it: (-it[1].total(), it[0])):
            choices: Choices = Counter()
            for (first, second), count in shared.items():
                choices[first == label, second == label] += count
            others = sorted(other for other in counts if other and other != label)
            rows.append(
                {
                    "label": label,
                    "links": counts.total(),
                    "same_label": counts[label],
                    "f1": 2 * counts[label] / (counts.total() + counts[label]),
                    "kappa": kappa(choices),
                    "confused_with": max(others, key=counts.__getitem__, default=None),
                }
            )
        return rows

    @cached_property
    def by_feature(self) -> list[dict[str, Any]]:
        """Agreement on acts and on features of links, where both of a pair gave a value."""
        names = sorted({name for pair in self._pairs for name in pair.features})
        return list(map(self._of_feature, names))

    def _of_feature(self, name: str) -> dict[str, Any]:
        own = sum((pair.features.get(name, Counter()) for pair in self._pairs), Counter())
        same = sum(count for (one, two), count in own.items() if one == two)
        choices = self._pooled(lambda pair: pair.features.get(name))
        return {"feature": name, "items": own.total(), "same": same, "kappa": kappa(choices)}

    @cached_property
    def _pairs_by_dialogue(self) -> dict[str, list[PersonPair]]:
        found = defaultdict(list)
        for pair in self._pairs:
            for id_, part in pair.split_by(lambda shared: shared.text.id).items():
                found[id_].append(part)
        return found

    @cached_property
    def by_dialogue(self) -> list[dict[str, Any]]:
        """The dialogue with the least agreement on labelled links comes first."""
        groups = self._pairs_by_dialogue.items()
        rows = [{"dialogue": id_} | self._of_all(pairs) for id_, pairs in groups]
        return sorted(rows, key=lambda row: 2 if row["labelled"] is None else row["labelled"])

    @cached_property
    def by_round(self) -> list[dict[str, Any]]:
        """Each round counts the work finished in it, as that was before any later revision."""
        rounds = self._pairs_by_round().items()
        return [{"round": number} | self._of_all(pairs) for number, pairs in rounds if pairs]

    def _pooled(self, choices_of: Callable[[PersonPair], Choices | None]) -> Choices:
        """The choices of all pairs. Their κ is Cohen's for two people, and Fleiss's for more."""
        people = self.people if len(self.people) > 2 else self.people[:1]
        return pooled(self._pairs, people, choices_of)

    def _of_all(self, pairs: Sequence[PersonPair]) -> dict[str, Any]:
        return figures_of(pairs, self.people if len(pairs) > 1 else [pairs[0].a])

    def _label_row(self, figures: Mapping[str, Any]) -> list[Cell]:
        def differences() -> list[Hit]:
            hits = differing(hit for pair in self._pairs for hit in pair.links)
            return [it for it in hits if figures["label"] in (it.mark.gold, it.mark.predicted)]

        hits = Deferred(differences)
        return [figure_cell(key, value, hits) for key, value in figures.items()]

    def table(self, by: AgreementRows = "pair") -> Table:
        if by == "feature":
            rows = [[Cell(value, unit="number") for value in it.values()] for it in self.by_feature]
            note = "Of the EDUs and links to which both of a pair have given a value."
            return Table("Agreement by feature", ("Feature", "Items", "Same", "κ"), rows, note)
        if by == "label":
            header = "Label", "Links", "Same label", "F1", "κ", "Confused with"
            return Table("Agreement by label", header, list(map(self._label_row, self.by_label)))
        if by == "round":
            rows = [row_of(f"Round {it['round']}", [], it) for it in self.by_round]
        elif by == "dialogue":
            groups = self._pairs_by_dialogue
            rows = [row_of(it["dialogue"], groups[it["dialogue"]], it) for it in self.by_dialogue]
        elif by == "person":
            rows = [row_of(it["person"], self._pairs_of(it["person"]), it) for it in self.by_person]
        else:
            pairs = zip(self._pairs, self.pairs, strict=True)
            rows = [row_of(f"{pair.a}, {pair.b}", [pair], figures) for pair, figures in pairs]
        if len(self._pairs) > 1 and by in ("pair", "person"):
            rows.append(row_of("Everyone", self._pairs, self.everyone))
        columns = COLUMNS | ({"dialogues": "Pairs"} if by == "dialogue" else {})
        return Table(f"Agreement by {by}", (by.capitalize(), *columns.values()), rows)

    def texts(self, hits: Iterable[Hit]) -> dict[str, Dialogue]:
        """The dialogues that these hits count EDUs in."""
        every = {key: text for pair in self._pairs for key, text in pair.texts.items()}
        return {hit.dialogue: every[hit.dialogue] for hit in hits}

    def as_data(self, by: AgreementRows = "pair") -> dict[str, Any]:
        """The tables by dialogue and by round take long, and so come only when asked for."""
        return {
            **({"dialogues": self.by_dialogue} if by == "dialogue" else {}),
            **({"rounds": self.by_round} if by == "round" else {}),
            "pairs": self.pairs,
            "everyone": self.everyone,
            "people": self.by_person,
            "labels": self.by_label,
            "features": self.by_feature,
            "notes": self.basis,
        }


def agreement(
    people: Sequence[Layer],
    distribution: Distribution = "head",
    progress: Progress = silent,
    only: frozenset[str] | None = None,
    project: Contents | None = None,
) -> Agreement:
    """Compare people's finished, independent work. A model's unconfirmed links do not count.

    `only` has the ids of the transcripts to count. Earlier rounds are read from the history of
    the `project`.
    """
    names = [layer.name for layer in people if not layer.origin.corrects]
    work = {it.name: independent_work(it, people) for it in people if it.name in names}
    left_out = _dependence_note(people, work)
    if len(names) < 2:
        found = f"only {names[0]}'s" if names else "none"
        problem = f"Agreement needs the layers of two people or more; there is {found}."
        raise DiscvizError(" ".join([problem, *left_out]))
    inventory = people[0].opened.inventory
    read = cache(partial(annotation_of, distribution=distribution, inventory=inventory))

    def compared(work: FinishedWork) -> list[PersonPair]:
        sides, pairs = {name: sides_of(work[name]) for name in names}, []
        for a, b in tracked(list(combinations(names, 2)), progress):
            shared = shared_texts(sides[a], sides[b])
            if only is not None:
                shared = (each for each in shared if not only.isdisjoint(each.text.covers))
            pairs.append(PersonPair(a, b, shared, read))
        return pairs

    @cache
    def by_round() -> dict[int, list[PersonPair]]:
        found = {}
        for number, own in work_by_round(people, project).items():
            parts = (pair.split_by(lambda shared: shared.round) for pair in compared(own))
            found[number] = [each[number] for each in parts if number in each]
        return found

    pairs = compared(work)
    overlapping = [pair for pair in pairs if pair.dialogues]
    if not (overlapping or any(by_round().values())):
        problem = f"No dialogue has been done by two of {some(names, 5)}."
        raise DiscvizError(" ".join([problem, *left_out]))
    basis = [f"Over the dialogues that both of a pair have done; {distribution} distribution."]
    basis += left_out + _pair_notes(pairs)
    basis += _unfinished_note([it for it in people if it.name in names])
    return Agreement(names, overlapping, basis, by_round)


def _dependence_note(people: Sequence[Layer], work: FinishedWork) -> list[str]:
    done = {it.name: sum(each.done for each in it.dialogues) for it in people}
    if names := [name for name, count in done.items() if len(work.get(name, ())) < count]:
        return [f"Left out as not independent: what {some(names, 8)} did from others' links."]
    return []


def _pair_notes(pairs: Sequence[PersonPair]) -> list[str]:
    notes = []
    if recut := sum(pair.recut for pair in pairs):
        notes.append(f"{counted(recut, 'dialogue')} cut otherwise, and aligned by the text.")
    if apart := [f"{pair.a} and {pair.b}" for pair in pairs if not pair.dialogues]:
        notes.append(f"No dialogue in common: {some(apart)}.")
    return notes


def _unfinished_note(people: Sequence[Layer]) -> list[str]:
    begun = {
        it.name: sum(bool(d.relations) and not (d.done or d.withdrawn) for d in it.dialogues)
        for it in people
    }
    if unfinished := [f"{count:,} of {name}'s" for name, count in begun.items() if count]:
        return [f"Dialogues left out as still in progress: {some(unfinished, 8)}."]
    return []
