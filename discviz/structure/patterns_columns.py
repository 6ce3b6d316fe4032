"""What a pattern is tested on: the EDUs and the links of a whole corpus, as columns.

An EDU's *number* is its place among the EDUs of all the dialogues, one after another.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from discviz.base.arrays import Indices, Mask, starts_of
from discviz.discourse.dialogue import ACT, ADDRESSEE, Dialogue, Edu, feature, game_of
from discviz.discourse.graphs import Graphs
from discviz.discourse.labels import Inventory, spelling_key
from discviz.structure.patterns_syntax import compiled

# Thai, Lao, Japanese and Chinese put no blank between words, so one may start anywhere.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")

NAMED: dict[str, Callable[[Dialogue, Edu], list[str]]] = {
    # An EDU that was made by joining others has the acts of them all.
    "act": lambda _, edu: feature(edu.context, ACT).split("/"),
    "name": lambda _, edu: [edu.speaker],
    "addressee": lambda _, edu: feature(edu.context, ADDRESSEE).split(","),
    "game": lambda dialogue, _: [game_of(dialogue)],
}
"""For each kind of term that takes names, a function that gives an EDU's names."""


def name_key(kind: str, name: str) -> str:
    """The form in which names are compared. Only labels and acts may differ in punctuation."""
    return spelling_key(name) if kind in ("label", "act") else " ".join(name.casefold().split())


class EduColumns:
    """The properties of a corpus's EDUs, by number. Each is worked out when first asked for."""

    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        self.dialogues = dialogues
        self._named: dict[str, dict[str, list[int]]] = {}
        self._having: dict[tuple[str, tuple[str, ...]], Mask] = {}

    @cached_property
    def edus(self) -> list[Edu]:
        return [edu for dialogue in self.dialogues for edu in dialogue.edus]

    @cached_property
    def speakers(self) -> Indices:
        codes: dict[str, int] = {}
        return np.array([codes.setdefault(edu.speaker, len(codes)) for edu in self.edus], np.intp)

    @cached_property
    def turns(self) -> Indices:
        """Each EDU's turn within its dialogue."""
        return np.array([turn for dialogue in self.dialogues for turn in dialogue.turns], np.intp)

    def named(self, kind: str) -> dict[str, list[int]]:
        """The names in use for a kind of `NAMED`, each with the numbers of its EDUs."""
        if kind not in self._named:
            found = defaultdict(list)
            names = (NAMED[kind](d, edu) for d in self.dialogues for edu in d.edus)
            for number, own in enumerate(names):
                for name in filter(None, map(str.strip, own)):
                    found[name].append(number)
            self._named[kind] = dict(found)
        return self._named[kind]

    def having(self, kind: str, values: tuple[str, ...]) -> Mask:
        """Which EDUs have any of these words, names or regular expressions."""
        if (kind, values) not in self._having:
            flags = np.zeros(len(self.edus), dtype=bool)
            for value in values:
                flags[self._numbers_with(kind, value)] = True
            self._having[kind, values] = flags
        return self._having[kind, values]

    def addressed(self, sources: Indices, targets: Indices) -> Mask:
        """Whether each source has its target's speaker among its addressees."""
        speakers = [name_key("name", edu.speaker) for edu in self.edus]
        codes = {name: code for code, name in enumerate(speakers)}
        count, spoken_by = len(speakers), np.array([codes[name] for name in speakers], np.intp)
        pairs = [
            number * count + codes[key]
            for name, numbers in self.named("addressee").items()
            if (key := name_key("name", name)) in codes
            for number in numbers
        ]
        return np.isin(sources * count + spoken_by[targets], pairs)

    def _numbers_with(self, kind: str, value: str) -> list[int] | Indices:
        if kind == "words":
            text, ends = self.folded_text
            found = [match.start() for match in _whole_words(value).finditer(text)]
            return np.searchsorted(ends, found, side="right")
        if kind == "regex":
            return [number for number, edu in enumerate(self.edus) if _is_found(value, edu.text)]
        key, named = name_key(kind, value), self.named(kind)
        return [number for name in named if name_key(kind, name) == key for number in named[name]]

    @cached_property
    def folded_text(self) -> tuple[str, Indices]:
        """The text of all EDUs, to be searched at once, and the offset at which each ends.

        NUL separates the EDUs. No pattern can hold one, so no match runs from one EDU to the next.
        """
        texts = [f"{_folded(edu.text)}\0" for edu in self.edus]
        return "".join(texts), np.cumsum([len(text) for text in texts], dtype=np.intp)


def _folded(text: str) -> str:
    """The text without case, and with each letter of an unspaced script set off as a word."""
    return _UNSPACED.sub(lambda letter: f"\1{letter[0]}\1", text.casefold())


@lru_cache(maxsize=1024)
def _whole_words(phrase: str) -> re.Pattern[str]:
    phrase = _folded(phrase)
    first, *rest = map(re.escape, phrase.split())
    # An expression that starts with plain text is much quicker, so the test for a word boundary
    # before the phrase is a look-behind that follows its first word.
    before = rf"(?<!\w{first})" if re.match(r"\w", phrase[0]) else ""
    after = r"(?!\w)" if re.match(r"\w", phrase[-1]) else ""
    return re.compile(r"\s+".join([first + before, *rest]) + after)


@lru_cache(maxsize=2**16)
def _is_found(expression: str, text: str) -> bool:
    """Cached, because a rule's slider asks again at every step."""
    return bool(compiled(expression).search(text.encode(errors="replace")))


def ends_bit(source_is_cdu: bool, target_is_cdu: bool) -> int:
    """One of four bits, for `LinkColumns.ends`."""
    return 1 << (2 * source_is_cdu + target_is_cdu)


def link_ends(dialogue: Dialogue, relation_ids: Iterable[str]) -> int:
    """The entry in `LinkColumns.ends` of a link that was made from these relations."""
    cdus, bits = dialogue.cdu_by_id, 0
    for id_ in relation_ids:
        relation = dialogue.relation_by_id[id_]
        bits |= ends_bit(relation.source in cdus, relation.target in cdus)
    return bits


NO_CDU = ends_bit(False, False)
"""The entry in `LinkColumns.ends` of a link whose relation has no CDU at either end."""


@dataclass(frozen=True, eq=False)
class LinkColumns:
    """One lane's links. A link with an end outside its dialogue meets no term on EDUs."""

    edus: EduColumns
    graphs: Graphs
    inventory: Inventory
    ends: Indices | int = NO_CDU
    """For each link, the union of the `ends_bit` of every relation that it was made from."""
    units: Indices | None = None
    """For relations: a row of sources and one of targets, with a number for each EDU or CDU."""
    given_parents: Indices | None = None
    """If set, what `parents` gives, in place of a count among these links."""

    @cached_property
    def between_edus(self) -> Mask:
        """Which links have an EDU at both ends."""
        graphs = self.graphs
        positions = np.stack([graphs.sources, graphs.targets])
        inside = (positions >= 0) & (positions < graphs.sizes[graphs.dialogues])
        between_edus: Mask = inside[0] & inside[1]
        return between_edus

    @cached_property
    def numbers(self) -> Indices:
        """A row of source numbers and one of target numbers, for the links `between_edus` only."""
        graphs = self.graphs
        starts = starts_of(graphs.sizes)[graphs.dialogues]
        numbers: Indices = np.stack([graphs.sources, graphs.targets]) + starts
        return numbers[:, self.between_edus]

    @cached_property
    def nodes(self) -> Indices:
        """The ends by which links join into chains. A link that lacks an EDU joins no other."""
        if self.units is not None:
            return self.units
        nodes = np.arange(2 * len(self.between_edus)).reshape(2, -1) + int(self.graphs.sizes.sum())
        nodes[:, self.between_edus] = self.numbers
        return nodes

    @cached_property
    def parents(self) -> Indices:
        """How many parents each entry of `nodes` has. Two labels on one pair are one parent."""
        if self.given_parents is not None:
            return self.given_parents
        sources, targets = self.nodes
        count = int(self.nodes.max(initial=0)) + 1
        children = np.unique(targets * count + sources) // count
        return np.bincount(children, minlength=count)[self.nodes]
