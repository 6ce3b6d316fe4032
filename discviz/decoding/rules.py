"""Rules: constraints that a user makes from a pattern, such as `max_in(label=Comment)=1`.

A rule is a setting like any other. Its name is its kind and its pattern, and its record follows
from that name.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import exp
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened
from discviz.decoding.effects import Cap, Effect, Forbid, Weigh
from discviz.decoding.records import Constraint, Value
from discviz.discourse.caching import Caching
from discviz.structure.patterns import Pattern, parse_pattern

MAX_RULES = 50
READS_ACTS = "A rule reads the corpus's dialogue acts or addressees, which is gold information."

_RULE = re.compile(r"\s*(?P<kind>[\w-]+)\s*\((?P<pattern>.*)\)\s*(?:=(?P<value>[^()]*))?", re.S)
_FORMS = "forbid(PATTERN), weigh(PATTERN)=-1.5, max_in(PATTERN)=1 or max_out(PATTERN)=2"

_FORBID = Constraint(
    "forbid",
    "Forbid",
    "Forbids each link that matches. Where only its label does, a pair takes its next best label.",
    "switch",
    default=True,
    lifted=False,
    usual=(True,),
    effects=lambda _, **links: [Forbid(**links)],
)
_WEIGH = Constraint(
    "weigh",
    "Weigh",
    "Added to the log odds of each matching link. 0 changes nothing, and 1 makes it 2.7 times as "
    "likely against no link or another label.",
    "float",
    minimum=-5,
    maximum=5,
    step=0.25,
    lowest=-10,
    highest=10,
    lifted=0.0,
    usual=(1.0,),
    effects=lambda weight, **links: [Weigh(factor=exp(weight), **links)],
)
_MAX_IN = Constraint(
    "max_in",
    "Links in",
    "The most matching links that may enter one EDU.",
    "int",
    minimum=1,
    maximum=6,
    lowest=1,
    may_be_none=True,
    usual=(1,),
    effects=lambda most, **links: [Cap("target", most, **links)],
)
_MAX_OUT = replace(
    _MAX_IN,
    name="max_out",
    title="Links out",
    help="The most matching links that may leave one EDU.",
    effects=lambda most, **links: [Cap("source", most, **links)],
)
KINDS = {kind.name: kind for kind in (_FORBID, _WEIGH, _MAX_IN, _MAX_OUT)}
"""The record of each kind of rule, which still lacks the pattern."""


@dataclass(frozen=True)
class Rule(Caching):
    """What is asked of the links that match a pattern."""

    kind: str
    """A key of `KINDS`."""
    pattern: Pattern
    value: Value

    def __post_init__(self) -> None:
        self.pattern.check_as_rule()
        KINDS[self.kind].check(self.value)

    @cached_property
    def name(self) -> str:
        return f"{self.kind}({self.pattern})"

    def __str__(self) -> str:
        """The rule in the form that `parse_rule` reads."""
        if isinstance(self.value, bool):
            return self.name if self.value else f"{self.name}=off"
        return f"{self.name}=none" if self.value is None else f"{self.name}={self.value:.15g}"

    def record(self) -> Constraint:
        kind, pattern = KINDS[self.kind], self.pattern
        links: dict[str, Any] = {"matches": pattern.pairs}
        if pattern.reads_labels:
            links["labels"] = pattern.allows
        effects: partial[Sequence[Effect]] = partial(kind.effects, **links)
        return replace(kind, name=self.name, title=f"{kind.title} {pattern}", effects=effects)


def is_rule(text: object) -> bool:
    """Whether this has the form of a rule or of its name, and not that of another setting."""
    return isinstance(text, str) and bool(_RULE.fullmatch(text))


def rule_named(name: str) -> Rule:
    """The rule of this name, at its usual value."""
    return _read(name)[0]


def parse_rule(text: str) -> Rule:
    """Read `forbid(distance>5)`, `weigh(label=Comment)=-1.5` or `max_in(speaker=other)=1`."""
    rule, value = _read(text)
    if value is not None:
        return replace(rule, value=KINDS[rule.kind].parse(value))
    if rule.kind != "forbid":
        raise DiscvizError(f"the rule {rule.name} needs a value, as in {rule}")
    return rule


def _read(text: str) -> tuple[Rule, str | None]:
    found = _RULE.fullmatch(text) if isinstance(text, str) else None
    if not found or (kind := found["kind"].lower().replace("-", "_")) not in KINDS:
        raise DiscvizError(f"{shortened(repr(text), 60)} is not a rule; write {_FORMS}")
    return Rule(kind, parse_pattern(found["pattern"]), KINDS[kind].usual[0]), found["value"]
