"""The decoders' settings. The window's panel, `--set` and tuning are all made from `SPECS`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

from discviz.base.errors import DiscvizError

Value = str | bool | int | float | None

DECODERS = ("ilp", "mst", "astar", "greedy", "local", "last")
_TREES = ("mst", "astar", "greedy")
_SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True, slots=True)
class Spec:
    """One setting, described for the user."""

    name: str
    title: str
    help: str
    kind: Literal["choice", "switch", "int", "float"]
    choices: tuple[str, ...] = ()
    minimum: float = 0
    maximum: float = 0
    step: float = 1
    """These three are the slider's. A typed value may be anything from `lowest` to `highest`."""
    lowest: float = 0
    highest: float = 1_000_000
    may_be_none: bool = False
    decoders: tuple[str, ...] = ("ilp",)
    """The decoders that read it."""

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


SPECS = (
    Spec(
        "decoder",
        "Decoder",
        "How scores become a graph. ilp: the best graph under the constraints. mst: the best "
        "tree. astar: the best tree under the right frontier. greedy: joins neighbours, best "
        "first. local: every link likelier than not. last: each EDU attaches to the one before.",
        "choice",
        DECODERS,
        decoders=DECODERS,
    ),
    Spec(
        "objective",
        "Objective",
        "paper: every link adds its attachment and label scores, so the limits decide how many "
        "there are. expected: a link counts only as far as it is likelier than the threshold.",
        "choice",
        ("expected", "paper"),
    ),
    Spec(
        "threshold",
        "Threshold",
        "How likely a link must be to be added when no constraint asks for it. "
        "Lower gives more links.",
        "float",
        maximum=1,
        step=0.01,
        highest=1,
    ),
    Spec(
        "density",
        "Density δ",
        "The most links, as a multiple of those in a tree. 1 allows only a tree.",
        "float",
        minimum=1,
        maximum=3,
        step=0.05,
        may_be_none=True,
    ),
    Spec(
        "extra_links",
        "Extra links η",
        "The most links beyond those in a tree, however long the dialogue.",
        "int",
        maximum=20,
        may_be_none=True,
    ),
    Spec(
        "max_out",
        "Links out eₒ",
        "The most links that may leave one EDU.",
        "int",
        minimum=1,
        maximum=12,
        may_be_none=True,
    ),
    Spec(
        "max_in",
        "Links in",
        "The most links that may enter one EDU.",
        "int",
        minimum=1,
        maximum=6,
        may_be_none=True,
    ),
    Spec(
        "window",
        "Window",
        "The longest link, counted in EDUs. Muller et al. use 5.",
        "int",
        minimum=1,
        maximum=30,
        lowest=1,
        may_be_none=True,
        decoders=("ilp", *_TREES, "local"),
    ),
    Spec(
        "turn",
        "Turn constraint",
        "A link may point backwards only inside one speaker's turn.",
        "switch",
        decoders=("ilp", "mst", "greedy", "local"),
    ),
    Spec(
        "chain", "Chain turns", "A speaker's consecutive EDUs must be linked, in order.", "switch"
    ),
    Spec(
        "single_root",
        "Single root",
        "Every EDU but one has a parent, so the graph is connected.",
        "switch",
    ),
    Spec(
        "right_frontier",
        "Right frontier",
        "plain: nothing attaches to an EDU that a later link has closed off. threaded: each "
        "speaker's latest EDU stays open too. For astar, off means plain.",
        "choice",
        ("off", "plain", "threaded"),
        decoders=("ilp", "astar"),
    ),
    Spec(
        "scoring",
        "Scoring",
        "joint: weigh a link by its attachment and label scores together. "
        "pipeline: choose links by attachment alone, then label them.",
        "choice",
        ("pipeline", "joint"),
        decoders=_TREES,
    ),
    Spec(
        "heuristic",
        "A* heuristic",
        "How A* guesses the cost still to come. best and zero both find the optimal tree. "
        "average, the choice of Muller et al., may miss it.",
        "choice",
        ("best", "zero", "average"),
        decoders=("astar",),
    ),
    Spec(
        "time_limit",
        "Time limit (s)",
        "After this many seconds on one dialogue, take the best valid graph found so far.",
        "float",
        minimum=0.5,
        maximum=60,
        step=0.5,
        may_be_none=True,
        decoders=("ilp", "astar"),
    ),
)
SPEC_BY_NAME = {spec.name: spec for spec in SPECS}


@dataclass(frozen=True, slots=True)
class Settings:
    """A decoder with its constraints. A limit of `None` is no limit."""

    decoder: str = "ilp"
    objective: str = "expected"
    threshold: float = 0.5
    density: float | None = None
    extra_links: int | None = None
    max_out: int | None = None
    max_in: int | None = None
    turn: bool = True
    chain: bool = False
    single_root: bool = True
    right_frontier: str = "off"
    window: int | None = None
    scoring: str = "pipeline"
    heuristic: str = "best"
    time_limit: float | None = 5.0

    def __post_init__(self) -> None:
        for spec in SPECS:
            spec.check(getattr(self, spec.name))

    def with_text(self, changes: Iterable[str]) -> "Settings":
        """These settings with changes such as `max_out=3`, `chain=off` and `window=none`."""
        return self.with_values(_parsed(changes))

    def unread(self, changes: Iterable[str]) -> str:
        """A sentence, if some of these changes do nothing under these settings."""
        idle = ", ".join(self.text(name) for name in _parsed(changes) if not applies(name, self))
        return idle and f"{idle}: no effect under {self.describe()}"

    def with_values(self, values: Mapping[str, Any]) -> "Settings":
        return replace(self, **{_spec(name).name: value for name, value in values.items()})

    def as_data(self) -> dict[str, Value]:
        return {spec.name: getattr(self, spec.name) for spec in SPECS}

    @classmethod
    def from_data(cls, data: object) -> "Settings":
        """The inverse of `as_data`. A setting that is left out takes its default."""
        if not isinstance(data, Mapping):
            raise DiscvizError("settings must be a JSON object of names and values")
        return cls().with_values(data)

    def shown(self, name: str) -> str:
        """One setting's value, as a user would type it."""
        value = getattr(self, name)
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    def text(self, name: str) -> str:
        """One setting as `with_text` reads it."""
        return f"{name}={self.shown(name)}"

    def describe(self) -> str:
        """The decoder and what it reads: `mst, turn=on, scoring=joint`."""
        shown = (
            self.text(name)
            for name, value in self.as_data().items()
            if name not in ("decoder", "time_limit") and value is not None and applies(name, self)
        )
        return ", ".join((self.decoder, *shown))

    def link_limits(self, size: int) -> dict[str, int]:
        """The most links among `size` EDUs, by the name of each setting that limits them."""
        tree, limits = max(size - 1, 0), {}
        if self.density is not None:
            limits["density"] = _scaled(self.density, tree)
        if self.extra_links is not None:
            limits["extra_links"] = tree + self.extra_links
        return limits


CONSTRAINTS: dict[str, Value] = {
    "density": None,
    "extra_links": None,
    "max_out": None,
    "max_in": None,
    "window": None,
    "turn": False,
    "chain": False,
    "single_root": False,
    "right_frontier": "off",
}
"""The settings that rule graphs out, each with the value at which it rules out none."""


def unconstrained() -> Settings:
    """The ILP with every constraint lifted: the best acyclic graph of links likelier than not."""
    return Settings().with_values(CONSTRAINTS)


def applies(name: str, settings: Settings) -> bool:
    """Whether the chosen decoder reads this setting, given the others."""
    if settings.decoder not in SPEC_BY_NAME[name].decoders:
        return False
    if name == "threshold":
        return settings.objective == "expected"
    if settings.decoder == "astar" and name in ("heuristic", "time_limit"):
        # Threaded trees go to the ILP.
        return (settings.right_frontier == "threaded") == (name == "time_limit")
    return True


def in_force(settings: Settings) -> list[str]:
    """The names of the constraints that are set, and that the decoder reads."""
    return [
        name
        for name, lifted in CONSTRAINTS.items()
        if getattr(settings, name) != lifted and applies(name, settings)
    ]


def _parsed(changes: Iterable[str]) -> dict[str, Value]:
    values = {}
    for change in changes:
        name, equals, text = change.partition("=")
        if not equals:
            raise DiscvizError(f"{change!r}: write a setting as NAME=VALUE, such as max_out=3")
        spec = _spec(name.strip().lower().replace("-", "_"))
        values[spec.name] = spec.parse(text)
    return values


def _spec(name: str) -> Spec:
    if name not in SPEC_BY_NAME:
        raise DiscvizError(f"no setting is called {name!r}; there are {', '.join(SPEC_BY_NAME)}")
    return SPEC_BY_NAME[name]


@lru_cache(maxsize=4096)
def _scaled(density: float, links: int) -> int:
    # In floats 1.4 × 45 falls short of 63. Rounding also absorbs a slider's 1.1500000000000001.
    return math.floor(Fraction(f"{density:.12f}") * links)
