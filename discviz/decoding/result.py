"""What every decoder gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from discviz.base.words import some
from discviz.decoding.effects import roots
from discviz.discourse.dialogue import Link, Pin

Status = Literal["optimal", "limit", "heuristic", "impossible"]

_ROOTS_NAMED = 5


@dataclass(frozen=True, slots=True)
class Result:
    """A graph, with what is known of its optimality."""

    links: tuple[Link, ...]
    """In order of target, then source. Empty when the status is `impossible`."""
    status: Status
    objective: float = 0.0
    """What the decoder maximised: the ILP's objective, or the links' log probability."""
    gap: float = 0.0
    """At the time limit: how far a bound on the optimum lies above, as a share of the larger."""
    message: str = ""
    """What the user should know: a clash, the time limit, a further root, a pin not honoured."""
    clash: tuple[str, ...] = ()
    """Names of settings, then pins in words, that cannot all hold. Without any one, they can."""
    clashing_pins: tuple[Pin, ...] = ()
    lifted: tuple[str, ...] = ()
    """The constraints that gave way to a rule."""

    @property
    def graph(self) -> tuple[Link, ...] | None:
        """The links; None, which is not the empty graph, if no graph is possible."""
        return None if self.status == "impossible" else self.links

    def with_note(self, sentence: str) -> "Result":
        return replace(self, message=f"{self.message} {sentence}".strip())


def further_roots(links: Sequence[Link], size: int) -> str:
    """The message for a graph that should have one root and has more; empty if it has one."""
    if len({link.target for link in links}) >= size - 1:
        return ""
    further = roots(links, size)[1:]
    named = some([str(edu + 1) for edu in further], _ROOTS_NAMED)
    if len(further) == 1:
        return f"The scores give EDU {named} no usable parent, so it is a further root."
    return f"The scores give EDUs {named} no usable parent, so they are further roots."
