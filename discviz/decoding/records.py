"""The records that describe a setting, a constraint and a decoder.

Any module of `constraints/` or `decoders/` may define one. Controls, `--set`, curves,
clashes and the analyses all follow from the records, so nothing else needs to know of it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from discviz.base.errors import DiscvizError

if TYPE_CHECKING:
    from discviz.base.arrays import Indices, Mask
    from discviz.base.progress import Progress
    from discviz.decoding.batch import ScoreBatch
    from discviz.decoding.batch_result import BatchResult
    from discviz.decoding.clock import Clock
    from discviz.decoding.effects import Effect
    from discviz.decoding.result import Result
    from discviz.decoding.settings import Settings
    from discviz.decoding.task import Task

    SolveAll = Callable[[ScoreBatch, Indices | None, Settings, Progress], tuple[BatchResult, Mask]]

Value = str | bool | int | float | None

_SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True, eq=False)
class Spec:
    """One setting, described for the user."""

    name: str
    title: str
    help: str
    kind: Literal["choice", "switch", "int", "float"]
    default: Value = None
    choices: tuple[str, ...] = ()
    minimum: float = 0
    maximum: float = 0
    step: float = 1
    """`minimum`, `maximum` and `step` are the slider's. A typed value may lie outside them."""
    lowest: float = 0
    highest: float = 1_000_000
    """`lowest` and `highest` bound every value."""
    may_be_none: bool = False
    read_if: Callable[[Settings], bool] = lambda settings: True
    """For a setting that matters only under some values of another."""
    decoders: tuple[str, ...] = ()
    """The decoders that read the setting. `settings.py` fills this in from their records."""

    def stops(self) -> tuple[Value, ...]:
        """The values that a control offers, in order. No limit comes last."""
        if self.kind in ("choice", "switch"):
            return self.choices or (False, True)
        steps = range(round((self.maximum - self.minimum) / self.step) + 1)
        kind = int if self.kind == "int" else float
        numbers = tuple(kind(round(self.minimum + step * self.step, 6)) for step in steps)
        return (*numbers, None) if self.may_be_none else numbers

    def parse(self, text: str) -> Value:
        """The value that a user means by this text."""
        word = text.strip().lower()
        value: Value = word
        if self.may_be_none and word in ("none", "off"):
            value = None
        elif self.kind == "switch":
            value = _SWITCHES.get(word, word)
        elif self.kind != "choice":
            try:
                number = float(word)
            except ValueError:
                raise self._refusal(text) from None
            value = int(number) if self.kind == "int" and number.is_integer() else number
        if not self._allows(value):
            raise self._refusal(text)
        return value

    def check(self, value: object) -> None:
        if not self._allows(value):
            raise self._refusal(value)

    def _allows(self, value: Any) -> bool:
        if value is None:
            return self.may_be_none
        if self.kind == "choice":
            return value in self.choices
        if self.kind == "switch" or isinstance(value, bool):
            return self.kind == "switch" and isinstance(value, bool)
        numbers = int if self.kind == "int" else (int, float)
        return isinstance(value, numbers) and self.lowest <= value <= self.highest

    def _refusal(self, value: object) -> DiscvizError:
        span = f"number from {self.lowest:,} to {self.highest:,}"
        allowed = {
            "choice": f"one of {', '.join(self.choices)}",
            "switch": "on or off",
            "int": f"a whole {span}",
            "float": f"a {span}",
        }[self.kind]
        ending = ", or none" if self.may_be_none else ""
        return DiscvizError(f"{self.name} cannot be {value!r}: it is {allowed}{ending}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Constraint(Spec):
    """A setting that shapes the graph. A decoder reads it if it obeys all of its effects."""

    effects: Callable[..., Sequence[Effect]]
    """What it asks of a graph at a given value, other than `lifted`."""
    usual: tuple[Value, ...]
    """The values at which the analysis tries it while it is off."""
    lifted: Value = None
    """The value at which it asks nothing."""


@dataclass(frozen=True, eq=False)
class Decoder:
    """One way from scores to a graph."""

    name: str
    gives: str
    """What it gives, in words for the user, such as `the best tree`."""
    solve: Callable[[Task, Clock], Result | None]
    """Gives None if the constraints and pins cannot all be met."""
    obeys: tuple[type[Effect], ...] = ()
    options: tuple[Spec, ...] = ()
    """The settings that it reads besides constraints."""
    timed: bool = False
    """Whether it reads the time limit. Other decoders take a time in proportion to the scores."""
    imposes: tuple[Effect, ...] = ()
    """What it asks of a graph whatever the settings are."""
    implies: tuple[str, ...] = ()
    """Constraints that its graphs meet anyway, and that it therefore does not read."""
    keeps: Mapping[str, Value] = field(default_factory=dict)
    """Constraints that it cannot lift, each with the value that it takes when they are off."""
    shape: str = "no link is both required and ruled out"
    """Why pins can clash when no constraint is involved."""
    freer: tuple[tuple[str, str], ...] = ()
    """Decoders that lack a rule that is built into this one, each with that rule in words."""
    blind: str = ""
    """If it links without looking at the scores: how, in words."""
    solve_all: SolveAll | None = None
    """A quicker `solve` for many dialogues of a batch. It also says which of them have a graph."""
    place: int = 100
    """Its position in lists of decoders."""
