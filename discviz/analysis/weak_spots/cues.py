"""The terms that the search tries, each with the words that say it in a sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from discviz.structure.patterns import Pattern, parse_pattern
from discviz.structure.patterns_columns import EduColumns
from discviz.structure.patterns_syntax import quoted_value

_WORD = re.compile(r"\w+(?:['’]\w+)*|[:;]-?[()]|[^\s'’]")
_MOST_WORDS, _MOST_NAMES, _LONGEST = 250, 30, 60
_LEAST_USES = 10
_COMMON = 0.1
"""A sign such as `?` in this share of the EDUs also tells something by its absence."""
_STRUCTURE = {
    "speaker=same": "one speaker says both ends",
    "speaker=other": "the speaker changes",
    "turn=same": "both ends are in one turn",
    "turn=other": "the ends are in different turns",
    "direction=backward": "the target comes first",
    "distance=1": "the ends are neighbours",
    "distance>1": "the ends are not neighbours",
    "distance>2": "the ends are over 2 EDUs apart",
    "distance>5": "the ends are over 5 EDUs apart",
}
_ADDRESSED = {
    "addressed=yes": "the source addresses the target's speaker",
    "addressed=no": "the source does not address the target's speaker",
}
_PARENTS = {
    "source.parents=0": "the source has no parent",
    "source.parents>1": "the source has several parents",
    "target.parents>1": "the target has several parents",
}
_CDUS = {"source=cdu": "the source is a CDU", "target=cdu": "the target is a CDU"}
_NAMES = {
    "act": ("act", "the {end}'s act is {name}"),
    "name": ("speaker", "{name} says the {end}"),
    "addressee": ("addressee", "the {end} addresses {name}"),
}
"""For each kind of name, its field in a term and its clause."""


class Cue(NamedTuple):
    """A pattern of one term."""

    pattern: Pattern
    words: str
    """For a term on labels, an adjective to put before `links`. For any other term, a clause."""


def _cues(terms: dict[str, str]) -> list[Cue]:
    return [Cue(parse_pattern(term), words) for term, words in terms.items()]


def _can_be_typed(value: str) -> bool:
    return value.isprintable() and bool(value.strip()) and len(value) <= _LONGEST


def _usable(counts: Counter[str], most: int) -> Iterator[str]:
    common = (value for value, uses in counts.most_common(most) if uses >= _LEAST_USES)
    return filter(_can_be_typed, common)


def cues_of(edus: EduColumns, labels: Sequence[str]) -> list[Cue]:
    """The cues for any links among these EDUs. Of two that pick the same links, the first wins."""
    terms = {f"label={quoted_value(it)}": it for it in filter(_can_be_typed, labels)}
    terms |= {f"relation={kind}": kind for kind in ("coordinating", "subordinating")}
    terms |= _STRUCTURE | (_ADDRESSED if edus.named("addressee") else {})
    words = Counter(_WORD.findall(edus.folded_text[0]))
    for end in ("target", "source"):
        for word in _usable(words, _MOST_WORDS):
            terms[f"{end}.words={quoted_value(word)}"] = f"the {end} has “{word}”"
            if not word[0].isalnum() and words[word] > _COMMON * len(edus.edus):
                terms[f"{end}.words!={quoted_value(word)}"] = f"the {end} has no “{word}”"
        for kind, (field, clause) in _NAMES.items():
            names = Counter({name: len(numbers) for name, numbers in edus.named(kind).items()})
            for name in _usable(names, _MOST_NAMES):
                terms[f"{end}.{field}={quoted_value(name)}"] = clause.format(end=end, name=name)
    return _cues(terms)


def gold_cues(has_cdus: bool) -> list[Cue]:
    """The cues for gold links only. On a predicted link they would give away if it is right."""
    return _cues(_PARENTS | (_CDUS if has_cdus else {}))


def pattern_of(cues: Sequence[Cue]) -> Pattern:
    return Pattern.of(term for cue in cues for term in cue.pattern.terms)


def cues_in_words(cues: Sequence[Cue]) -> str:
    """The cues in words, such as `Comment links where the speaker changes`."""
    kinds = [cue.words for cue in cues if cue.pattern.reads_labels]
    clauses = [cue.words for cue in cues if not cue.pattern.reads_labels]
    return " ".join([*kinds, "links"]) + (f" where {' and '.join(clauses)}" if clauses else "")
