"""What every decoder gives back."""

from dataclasses import dataclass
from typing import Literal

from discviz.discourse.dialogue import Link, Pin

Status = Literal["optimal", "limit", "heuristic", "impossible"]


@dataclass(frozen=True, slots=True)
class Result:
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

    @property
    def graph(self) -> tuple[Link, ...] | None:
        """The links; None, which is not the empty graph, if no graph is possible."""
        return None if self.status == "impossible" else self.links
