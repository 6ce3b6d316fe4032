"""A pattern: a test of a link, which finds links, slices tables and makes rules."""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened, some
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.labels import Inventory, spelling_key
from discviz.structure.patterns_syntax import FIELDS, PatternError, Term, read_terms
from discviz.structure.patterns_text import Flags, edus_with, used_acts

Positions = NDArray[np.intp]
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Pattern(Caching):
    """Terms that must all hold. A link matches if `pairs`, `allows` and `allows_ends` agree."""

    text: str
    """Canonical: the same whatever the order, blanks and quotes that were typed."""
    terms: tuple[Term, ...] = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.text

    def _of_kind(self, kind: str) -> list[Term]:
        return [term for term in self.terms if term.field.kind == kind]

    @cached_property
    def reads_labels(self) -> bool:
        return bool(self._of_kind("label"))

    @cached_property
    def reads_cdus(self) -> bool:
        return bool(self._of_kind("unit"))

    @cached_property
    def reads_acts(self) -> bool:
        return bool(self._of_kind("act"))

    @cached_property
    def reads_edus(self) -> bool:
        """Whether it has a term for `pairs`."""
        return bool(self._on_edus)

    @cached_property
    def _on_edus(self) -> list[Term]:
        return [term for term in self.terms if term.field.kind not in ("label", "unit")]

    def pairs(self, dialogue: Dialogue, sources: ArrayLike, targets: ArrayLike) -> Flags:
        """Which pairs of EDU positions meet all terms but those on labels and CDUs.

        The two arrays are broadcast, so a column and a row give a matrix.
        """
        sources, targets = np.asarray(sources, np.intp), np.asarray(targets, np.intp)
        held = np.ones(np.broadcast(sources, targets).shape, dtype=bool)
        for term in self._on_edus:
            held &= _holds(term, dialogue, sources, targets)
        return held

    def allows(self, label: str, inventory: Inventory) -> bool:
        """Whether the terms on labels hold, in whatever spelling."""
        key = spelling_key(inventory[label].name)
        return all(
            any(spelling_key(inventory[value].name) == key for value in term.values)
            == (term.operator == "=")
            for term in self._of_kind("label")
        )

    def under(self, inventory: Inventory) -> "Pattern":
        """With the inventory's names for its labels."""
        terms = [
            replace(term, values=tuple(dict.fromkeys(inventory[v].name for v in term.values)))
            if term.field.kind == "label"
            else term
            for term in self.terms
        ]
        return parse_pattern(" ".join(map(str, terms)))

    def allows_ends(self, source_is_cdu: bool, target_is_cdu: bool) -> bool:
        """Whether the terms on CDUs hold."""
        source, target = ("cdu" if is_cdu else "edu" for is_cdu in (source_is_cdu, target_is_cdu))
        units = {"source": [source], "target": [target], "either": [source, target]}
        return all(
            (term.values[0] in units[term.field.end]) == (term.operator == "=")
            for term in self._of_kind("unit")
        )

    def allows_relation(self, dialogue: Dialogue, relation: Relation) -> bool:
        """`allows_ends`, for a relation of the dialogue."""
        cdus = dialogue.cdu_by_id
        return self.allows_ends(relation.source in cdus, relation.target in cdus)

    def check(self, inventory: Inventory, used_labels: Iterable[str] = ()) -> None:
        """Refuse a label that neither the inventory nor the corpus has: it would match nothing."""
        if self.reads_labels:
            known = list(dict.fromkeys((*inventory.names, *used_labels)))
            for term in self._of_kind("label"):
                _check_names(term, [v for v in term.values if v not in inventory], known, "label")

    def check_acts(self, dialogues: Iterable[Dialogue]) -> None:
        """Refuse a dialogue act that no EDU has."""
        if self.reads_acts:
            known = used_acts(dialogues)
            for term in self._of_kind("act"):
                _check_names(term, term.values, known, "dialogue act")

    def check_on(self, inventory: Inventory, dialogues: Sequence[Dialogue]) -> None:
        """Both checks, with the labels and acts of these dialogues."""
        self.check(inventory, (relation.label for d in dialogues for relation in d.relations))
        self.check_acts(dialogues)

    def refuse_cdus(self) -> None:
        """For a use that sees links between EDUs only."""
        for term in self._of_kind("unit"):
            raise term.error("links here join EDUs only, so no term can ask for a CDU")


def parse_pattern(text: str) -> Pattern:
    """Read a pattern such as `label=Comment speaker=same distance>5`."""
    if not isinstance(text, str):
        raise DiscvizError(f"a pattern is text, such as label=Comment, not {type(text).__name__}")
    order = list(FIELDS)
    terms = sorted(set(read_terms(text)), key=lambda term: (order.index(term.name), str(term)))
    if not terms:
        raise PatternError("expected a term, such as label=Comment or distance>5", "", 0, 0)
    return Pattern(" ".join(map(str, terms)), tuple(terms))


def _holds(term: Term, dialogue: Dialogue, sources: Positions, targets: Positions) -> Flags:
    kind, end, values = term.field.kind, term.field.end, term.values
    held: Flags
    if kind in ("speaker", "turn"):
        names = dialogue.speakers if kind == "speaker" else dialogue.turns
        numbers = {name: number for number, name in enumerate(names)}
        groups = np.array([numbers[name] for name in names])
        held = (groups[sources] == groups[targets]) == (values == ("same",))
    elif kind == "direction":
        held = sources < targets if values == ("forward",) else sources > targets
    elif kind == "distance":
        compare, distances = _ORDERS.get(term.operator, operator.eq), abs(targets - sources)
        held = np.logical_or.reduce([compare(distances, int(value)) for value in values])
    else:
        flags = edus_with(kind, values, dialogue.edus)
        if end == "either":
            held = flags[sources] | flags[targets]
        else:
            held = flags[sources if end == "source" else targets]
    return ~held if term.operator == "!=" else held


def _check_names(term: Term, names: Collection[str], known: Sequence[str], noun: str) -> None:
    by_key = {spelling_key(name): name for name in known}
    for name in names:
        key = spelling_key(name)
        if key in by_key:
            continue
        if not known:
            raise term.error(f"this corpus has no {noun}s")
        near = [*get_close_matches(key, by_key), *(other for other in by_key if key in other)]
        hint = f"it has {some(known, 20)}"
        if near:
            hint = f"did you mean {' or '.join(by_key[k] for k in list(dict.fromkeys(near))[:3])}?"
        raise term.error(f"this corpus has no {noun} “{shortened(name, 40)}”; {hint}")
