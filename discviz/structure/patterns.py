"""A pattern: a test of a link, or of a chain of links, for searches, slices and decoder rules.

In a *chain*, each link leaves the target of the one before. `then` separates the links' terms.
"""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby, product

import numpy as np
from numpy.typing import ArrayLike

from discviz.base.arrays import Indices, Mask, ranges
from discviz.base.errors import DiscvizError
from discviz.base.words import shortened, some
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, spelling_key
from discviz.structure.patterns_columns import NAMED, EduColumns, LinkColumns, ends_bit, name_key
from discviz.structure.patterns_syntax import FIELDS, THEN, PatternError, Term, read_terms

MAX_CHAINS = 100_000

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ON_LABELS = ("label", "relation")
_NOUNS = {"act": "dialogue act", "name": "speaker"}


@dataclass(frozen=True)
class Pattern(Caching):
    """Terms that must all hold.

    `mask` tests a corpus's links. A decoder has no links yet, and tests `pairs` and `allows`.
    """

    text: str
    """The canonical text, which is the same whatever order, blanks and quotes were typed."""
    terms: tuple[Term, ...] = field(compare=False, repr=False)

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Pattern":
        order = list(FIELDS)
        ordered = sorted(set(terms), key=lambda it: (it.step, order.index(it.name), str(it)))
        steps = (" ".join(map(str, own)) for _, own in groupby(ordered, lambda term: term.step))
        return cls(f" {THEN} ".join(steps), tuple(ordered))

    def __str__(self) -> str:
        return self.text

    def _terms_of(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.field.kind in kinds]

    @cached_property
    def steps(self) -> list["Pattern"]:
        """A pattern for each link of the chain; without `then`, just one."""
        groups = groupby(self.terms, lambda term: term.step)
        return [Pattern.of(replace(term, step=0) for term in own) for _, own in groups] or [self]

    @cached_property
    def reads_labels(self) -> bool:
        return bool(self._terms_of(*_ON_LABELS))

    @cached_property
    def reads_cdus(self) -> bool:
        return bool(self._terms_of("unit"))

    @cached_property
    def reads_acts(self) -> bool:
        """Whether it reads dialogue acts or their addressees, which people annotate."""
        return bool(self._terms_of("act", "addressee", "addressed"))

    @cached_property
    def reads_edus(self) -> bool:
        """Whether it has a term that `pairs` tests: one on the EDUs at a link's ends."""
        return bool(self._edu_terms)

    @cached_property
    def reads_graph(self) -> bool:
        """Whether a link's match depends on the other links."""
        return len(self.steps) > 1 or bool(self._terms_of("parents"))

    @cached_property
    def _edu_terms(self) -> list[Term]:
        return [it for it in self.terms if it.field.kind not in (*_ON_LABELS, "unit", "parents")]

    def mask(self, links: LinkColumns) -> Mask:
        """Which links match or, for a chain, are part of one that does."""
        held: Mask = np.logical_or.reduce(self._step_masks(links))
        return held

    def chains(self, links: LinkColumns) -> Indices:
        """A row for each match, with the rows of its links: one column for each of `steps`."""
        first, *later = map(np.flatnonzero, self._step_masks(links))
        chains = first[:, None]
        for rows in later:
            sources, targets = links.nodes
            rows = rows[np.argsort(sources[rows], kind="stable")]
            reached = targets[chains[:, -1]]
            starts = np.searchsorted(sources[rows], reached, side="left")
            counts = np.searchsorted(sources[rows], reached, side="right") - starts
            if counts.sum() > MAX_CHAINS:
                raise DiscvizError(f"more than {MAX_CHAINS:,} chains match; narrow the pattern")
            chains = np.column_stack([chains.repeat(counts, axis=0), rows[ranges(starts, counts)]])
        return chains

    def _step_masks(self, links: LinkColumns) -> list[Mask]:
        """For each step, the links that take that place in some whole chain."""
        masks = [step._link_mask(links) for step in self.steps]
        for step in range(1, len(masks)):
            masks[step] &= np.isin(links.nodes[0], links.nodes[1][masks[step - 1]])
        for step in reversed(range(len(masks) - 1)):
            masks[step] &= np.isin(links.nodes[1], links.nodes[0][masks[step + 1]])
        return masks

    def _link_mask(self, links: LinkColumns) -> Mask:
        graphs = links.graphs
        held = np.ones(len(graphs.labels), dtype=bool)
        if self.reads_labels:
            allowed = [self.allows(name, links.inventory) for name in graphs.names]
            held &= np.array(allowed, dtype=bool)[graphs.labels]
        if self.reads_cdus:
            kinds = product((False, True), repeat=2)
            held &= (links.ends & sum(ends_bit(*it) for it in kinds if self.allows_ends(*it))) > 0
        if self.reads_edus:
            held &= links.between_edus
            held[links.between_edus] &= self._edu_mask(links.edus, *links.numbers)
        for term in self._terms_of("parents"):
            held &= _at_its_end(term, *_compared(term, links.parents)) ^ term.negated
        return held

    def _edu_mask(self, edus: EduColumns, sources: Indices, targets: Indices) -> Mask:
        held = np.ones(np.broadcast(sources, targets).shape, dtype=bool)
        for term in self._edu_terms:
            held &= _has_value(term, edus, sources, targets) ^ term.negated
        return held

    def pairs(self, dialogue: Dialogue, sources: ArrayLike, targets: ArrayLike) -> Mask:
        """Which pairs of EDU positions meet the terms on EDUs, for a pattern that can be a rule.

        The two arrays are broadcast, so a column and a row give a matrix.
        """
        if self.reads_graph:
            self.check_as_rule()
        sources, targets = np.asarray(sources, np.intp), np.asarray(targets, np.intp)
        return self._edu_mask(EduColumns([dialogue]), sources, targets)

    def allows(self, label: str, inventory: Inventory) -> bool:
        """Whether the terms on labels hold, in whatever spelling."""
        own = inventory[label]

        def has_value(term: Term) -> bool:
            if term.field.kind == "relation":
                return own.coordinating == (term.values == ("coordinating",))
            return spelling_key(own.name) in (spelling_key(inventory[v].name) for v in term.values)

        return all(has_value(term) != term.negated for term in self._terms_of(*_ON_LABELS))

    def allows_ends(self, source_is_cdu: bool, target_is_cdu: bool) -> bool:
        """Whether the terms on CDUs hold."""
        source, target = ("cdu" if is_cdu else "edu" for is_cdu in (source_is_cdu, target_is_cdu))
        units = {"source": [source], "target": [target], "either": [source, target]}
        return all(
            (term.values[0] in units[term.field.end]) != term.negated
            for term in self._terms_of("unit")
        )

    def spelled_as_in(self, inventory: Inventory) -> "Pattern":
        """The pattern with its labels spelled as in the inventory."""
        return Pattern.of(
            replace(term, values=tuple(sorted({inventory[v].name for v in term.values})))
            if term.field.kind == "label"
            else term
            for term in self.terms
        )

    def check(self, inventory: Inventory, used_labels: Iterable[str] = ()) -> None:
        """Refuse a label that neither the inventory nor the corpus has: it would match nothing."""
        if terms := self._terms_of("label"):
            known = list(dict.fromkeys((*inventory.names, *used_labels)))
            for term in terms:
                _check_names(term, [v for v in term.values if v not in inventory], known)

    def check_names(self, dialogues: Iterable[Dialogue]) -> None:
        """Refuse a dialogue act, a speaker, an addressee or a game that no EDU has."""
        edus = EduColumns(list(dialogues))
        for term in self._terms_of(*NAMED):
            _check_names(term, term.values, sorted(edus.named(term.field.kind)))
        for term in self._terms_of("addressed"):
            if not edus.named("addressee"):
                raise term.error("this corpus has no addressees")

    def check_on(self, inventory: Inventory, dialogues: Sequence[Dialogue]) -> None:
        """`check` and `check_names`, with the labels and names of these dialogues."""
        self.check(inventory, (relation.label for d in dialogues for relation in d.relations))
        self.check_names(dialogues)

    def check_as_rule(self) -> None:
        """Refuse what a decoder cannot know of a link before it has chosen the others."""
        for term in self.terms:
            if term.field.kind == "unit":
                raise term.error("links here join EDUs only, so no term can ask for a CDU")
            if term.step:
                raise term.error(f"a rule tests one link at a time, so it cannot use {THEN}")
            if term.field.kind == "parents":
                raise term.error(
                    "a rule tests one link at a time, so it cannot count parents; "
                    "a rule of the kind max_in limits them"
                )


def parse_pattern(text: str) -> Pattern:
    """Read a pattern such as `label=Comment speaker=same distance>5`."""
    if not isinstance(text, str):
        raise DiscvizError(f"a pattern is text, such as label=Comment, not {type(text).__name__}")
    pattern = Pattern.of(read_terms(text))
    if not pattern.terms:
        raise PatternError("expected a term, such as label=Comment or distance>5", "", 0, 0)
    return pattern


def _has_value(term: Term, edus: EduColumns, sources: Indices, targets: Indices) -> Mask:
    """Which pairs have one of the term's values. The caller applies a `!=`."""
    kind, values = term.field.kind, term.values
    if kind in ("speaker", "turn"):
        groups = edus.speakers if kind == "speaker" else edus.turns
        same: Mask = groups[sources] == groups[targets]
        return same if values == ("same",) else ~same
    if kind == "direction":
        return sources < targets if values == ("forward",) else sources > targets
    if kind == "distance":
        return _compared(term, abs(targets - sources))
    if kind == "addressed":
        return edus.addressed(sources, targets) ^ (values == ("no",))
    flags = edus.having(kind, values)
    return _at_its_end(term, flags[sources], flags[targets])


def _compared(term: Term, numbers: Indices) -> Mask:
    compare = _ORDERS.get(term.operator, operator.eq)
    held: Mask = np.logical_or.reduce([compare(numbers, int(value)) for value in term.values])
    return held


def _at_its_end(term: Term, at_source: Mask, at_target: Mask) -> Mask:
    if term.field.end == "either":
        return at_source | at_target
    return at_target if term.field.end == "target" else at_source


def _check_names(term: Term, names: Collection[str], known: Sequence[str]) -> None:
    """Refuse a name that is not among `known`, and suggest the nearest that are."""
    kind = term.field.kind
    noun, by_key = _NOUNS.get(kind, kind), {name_key(kind, name): name for name in known}
    for name in names:
        key = name_key(kind, name)
        if key in by_key:
            continue
        if not known:
            raise term.error(f"this corpus has no {noun}s")
        near = [*get_close_matches(key, by_key), *(other for other in by_key if key in other)]
        hint = f"it has {some(known, 20)}"
        if near:
            hint = f"did you mean {' or '.join(by_key[k] for k in list(dict.fromkeys(near))[:3])}?"
        raise term.error(f"this corpus has no {noun} “{shortened(name, 40)}”; {hint}")
