"""The tables of decoders, constraints and settings, and one choice of values for them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass, replace
from functools import cached_property, lru_cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, TypeVar

from discviz.base.errors import DiscvizError
from discviz.decoding import constraints, decoders
from discviz.decoding.effects import Budget, Effect, Effects
from discviz.decoding.records import Constraint, Decoder, Spec
from discviz.decoding.records import Value as Value
from discviz.decoding.rules import MAX_RULES, READS_ACTS, Rule, is_rule, parse_rule, rule_named
from discviz.discourse.caching import Caching

_Record = TypeVar("_Record")


def _records(package: ModuleType, kind: type[_Record]) -> Iterator[_Record]:
    for found in iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        yield from (each for each in vars(module).values() if isinstance(each, kind))


DECODERS = {d.name: d for d in sorted(_records(decoders, Decoder), key=lambda d: d.place)}
CONSTRAINT_BY_NAME = {each.name: each for each in _records(constraints, Constraint)}
LIFTED_VALUES = {name: each.lifted for name, each in CONSTRAINT_BY_NAME.items()}
"""The settings that shape graphs, each with the value at which it asks nothing."""

_DECODER = Spec(
    "decoder",
    "Decoder",
    "How scores become a graph. " + " ".join(f"{d.name}: {d.gives}." for d in DECODERS.values()),
    "choice",
    default="ilp",
    choices=tuple(DECODERS),
)
_TIME_LIMIT = Spec(
    "time_limit",
    "Time limit (s)",
    "After this many seconds on one dialogue, take the best valid graph found so far.",
    "float",
    default=5.0,
    minimum=0.5,
    maximum=60,
    step=0.5,
    may_be_none=True,
)


def _obeys(decoder: Decoder, constraint: Constraint) -> bool:
    effects = constraint.effects(constraint.usual[0])
    return constraint.name not in decoder.implies and all(
        isinstance(effect, decoder.obeys) for effect in effects
    )


@lru_cache(maxsize=1024)
def constraint_of(name: str) -> Constraint:
    """The record of a constraint of the table, or of a rule."""
    record = CONSTRAINT_BY_NAME.get(name) or rule_named(name).record()
    return replace(record, decoders=tuple(n for n, d in DECODERS.items() if _obeys(d, record)))


@lru_cache(maxsize=1024)
def effects_of(name: str, value: Value) -> Sequence[Effect]:
    """What a constraint asks at this value. The same objects each time, so caches can use them."""
    record = constraint_of(name)
    return () if value == record.lifted else record.effects(value)


def _specs() -> Iterator[Spec]:
    """Every setting with its readers, in the order in which the decoders first read them."""
    readers: dict[Spec, list[str]] = {_DECODER: list(DECODERS)}
    for decoder in DECODERS.values():
        obeyed = (each for each in CONSTRAINT_BY_NAME.values() if _obeys(decoder, each))
        for spec in (*decoder.options, *obeyed):
            readers.setdefault(spec, []).append(decoder.name)
    readers[_TIME_LIMIT] = [decoder.name for decoder in DECODERS.values() if decoder.timed]
    return (replace(spec, decoders=tuple(names)) for spec, names in readers.items())


SPECS = tuple(_specs())
SPEC_BY_NAME = {spec.name: spec for spec in SPECS}

# The fields of `Settings` are made from the table, so that a new record needs no change here.
_Values: Any = make_dataclass(
    "_Values", [(spec.name, Value, field(default=spec.default)) for spec in SPECS], frozen=True
)


@dataclass(frozen=True)
class Settings(_Values, Caching):  # type: ignore[misc]
    """A decoder with its constraints: one field for each of `SPECS`. `None` is no limit."""

    decoder: str = str(_DECODER.default)
    rules: tuple[Rule, ...] = ()
    """The user's own constraints. Methods take a rule's name wherever they take a setting's."""

    def __post_init__(self) -> None:
        for spec in SPECS:
            spec.check(getattr(self, spec.name))
        if len(self.rules) > MAX_RULES:
            raise DiscvizError(f"a decoder takes at most {MAX_RULES} rules")

    @cached_property
    def values(self) -> Mapping[str, Value]:
        """Every setting's value by its name, with the rules last."""
        table = {spec.name: getattr(self, spec.name) for spec in SPECS}
        return table | {rule.name: rule.value for rule in self.rules}

    @property
    def constraints(self) -> list[str]:
        """The names of the table's constraints and of the rules, whether on or off."""
        return [*LIFTED_VALUES, *(rule.name for rule in self.rules)]

    def with_rules(self, rules: Iterable[Rule]) -> "Settings":
        """These settings with more rules. A new rule replaces one of the same kind and pattern."""
        by_name = {rule.name: rule for rule in (*self.rules, *rules)}
        return replace(self, rules=tuple(by_name.values()))

    def with_text(self, changes: Iterable[str]) -> "Settings":
        """These settings with changes such as `max_out=3`, `chain=off` and `window=none`."""
        return self.with_values(_parsed(changes))

    def unread(self, changes: Iterable[str]) -> str:
        """A sentence, if some of these changes do nothing under these settings."""
        idle = ", ".join(self.text(name) for name in _parsed(changes) if not applies(name, self))
        return f"{idle}: no effect under {self.describe()}" if idle else ""

    def with_values(self, values: Mapping[str, Any]) -> "Settings":
        """These settings with other values, by name. A rule's name adds that rule, if it is new."""
        table = {spec_of(name).name: value for name, value in values.items() if not is_rule(name)}
        rules = [replace(rule_named(name), value=values[name]) for name in filter(is_rule, values)]
        changed = replace(self, **table)
        return changed.with_rules(rules) if rules else changed

    def as_data(self) -> dict[str, Any]:
        table = {spec.name: getattr(self, spec.name) for spec in SPECS}
        if self.rules:
            table["rules"] = [str(rule) for rule in self.rules]
        return table

    @classmethod
    def from_data(cls, data: object) -> "Settings":
        """The inverse of `as_data`. A setting that is left out takes its default."""
        if not isinstance(data, Mapping):
            raise DiscvizError("settings must be a JSON object of names and values")
        if not isinstance(rules := data.get("rules", []), list):
            raise DiscvizError("the rules among the settings must be a list")
        table = {name: value for name, value in data.items() if name != "rules"}
        return cls().with_values(table).with_rules(map(parse_rule, rules))

    def shown(self, name: str) -> str:
        """One setting's value, as a user would type it."""
        value = self.values[name]
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    def text(self, name: str) -> str:
        """One setting as `with_text` reads it, or a rule as `parse_rule` does."""
        rules = (str(rule) for rule in self.rules if rule.name == name)
        return next(rules, f"{name}={self.shown(name)}")

    def describe(self) -> str:
        """The decoder and what it reads: `mst, turn=on, scoring=joint`."""
        shown = (
            self.text(name)
            for name in SPEC_BY_NAME
            if name not in ("decoder", "time_limit")
            and self.values[name] is not None
            and applies(name, self)
        )
        return ", ".join((self.decoder, *shown, *map(str, self.obeyed_rules)))

    @cached_property
    def obeyed_rules(self) -> list[Rule]:
        names = in_force(self)
        return [rule for rule in self.rules if rule.name in names]

    @property
    def reads_acts(self) -> bool:
        return any(rule.pattern.reads_acts for rule in self.obeyed_rules)

    @cached_property
    def disobeyed(self) -> str:
        """A sentence, if the decoder cannot obey some rules that are on."""
        idle = (r for r in self.rules if effects_of(r.name, r.value) and not applies(r.name, self))
        listed = " or ".join(map(str, idle))
        return f"The {self.decoder} decoder cannot obey {listed}." if listed else ""

    @property
    def notes(self) -> list[str]:
        """Warnings about the rules, to be shown with any scores under these settings."""
        return [note for note in (self.disobeyed, READS_ACTS if self.reads_acts else "") if note]

    def without(self, names: Iterable[str]) -> "Settings":
        """These settings with some constraints lifted."""
        return self.with_values({name: constraint_of(name).lifted for name in names})

    @cached_property
    def asked(self) -> dict[str, Sequence[Effect]]:
        """The effects of each constraint that holds, and under `decoder` the decoder's own."""
        decoder = DECODERS[self.decoder]
        values = {**decoder.keeps, **{name: self.values[name] for name in in_force(self)}}
        return {"decoder": decoder.imposes} | {n: effects_of(n, v) for n, v in values.items()}

    @cached_property
    def effects(self) -> Effects:
        return Effects([effect for effects in self.asked.values() for effect in effects])

    def link_limits(self, size: int) -> dict[str, int]:
        """The most links among `size` EDUs, by the name of each constraint that limits them."""
        asked = ((name, effect) for name, effects in self.asked.items() for effect in effects)
        return {name: effect.limit(size) for name, effect in asked if isinstance(effect, Budget)}


def unconstrained() -> Settings:
    """The ILP with every constraint lifted: the best acyclic graph of links likelier than not."""
    return Settings().without(LIFTED_VALUES)


def applies(name: str, settings: Settings) -> bool:
    """Whether the chosen decoder reads this setting, given the others."""
    spec = spec_of(name)
    return settings.decoder in spec.decoders and spec.read_if(settings)


def in_force(settings: Settings) -> list[str]:
    """The names of the constraints that are set, and that the decoder reads."""
    return [
        name
        for name in settings.constraints
        if settings.values[name] != constraint_of(name).lifted and applies(name, settings)
    ]


def _parsed(changes: Iterable[str]) -> dict[str, Value]:
    values = {}
    for change in changes:
        if is_rule(change):
            raise DiscvizError(f"{change!r} is a rule: give it with --rule (in Python, rules=)")
        name, equals, text = change.partition("=")
        if not equals:
            raise DiscvizError(f"{change!r}: write a setting as NAME=VALUE, such as max_out=3")
        spec = spec_of(name.strip().lower().replace("-", "_"))
        values[spec.name] = spec.parse(text)
    return values


def spec_of(name: str) -> Spec:
    """The record of a setting of the table, or of a rule."""
    if is_rule(name):
        return constraint_of(name)
    if name not in SPEC_BY_NAME:
        raise DiscvizError(f"no setting is called {name!r}; there are {', '.join(SPEC_BY_NAME)}")
    return SPEC_BY_NAME[name]
