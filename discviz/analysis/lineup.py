"""The user's lanes, and which of them is judged against which.

A *lane* is a layer or a system, under a name. The *reference* is a layer. Every score, table and
report is of the *judged* lane against it.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from discviz.analysis.counting import Counting, convention
from discviz.base.errors import DiscvizError
from discviz.decoding.presets import SHIPPED_PRESETS
from discviz.decoding.settings import Settings, unconstrained
from discviz.discourse.layers import Layer
from discviz.structure.distribution import Distribution
from discviz.systems.presets import load_preset
from discviz.systems.system import System

_SEED_NUMBER = re.compile(r"(?i)(?:(?:^|[-_. ])(?:seed|run|s))?[-_. ]?\d+(?:\.[a-z]+)?$")


@dataclass(frozen=True)
class Lane:
    """A system or, if `system` is None, the layer of that name. Imported scores are a system."""

    name: str
    system: System | None = None
    shown: bool = True
    group: str = ""
    """Lanes of one group are the seeds of one system, and are compared even while hidden."""

    @property
    def compared_as(self) -> str:
        return self.group or self.name


@dataclass(frozen=True)
class Lineup:
    """The lanes from left to right. At least one is a system, and all share one distribution."""

    lanes: tuple[Lane, ...]
    reference: str
    judged: str
    counting: Counting = "links"
    corrected: bool = False
    """Whether scores count the reference's corrections. By default it is taken as opened."""
    distributed: bool = True
    """Whether the edited layer's dependency graph has a lane, where there are CDUs."""
    only: frozenset[str] | None = None
    """The ids of the transcripts to analyse; None for all."""

    @classmethod
    def of(cls, layer: Layer, system: System, counting: Counting = "links") -> "Lineup":
        """A system against one layer. Scores that came with the layer take a model's place."""
        if layer.opened.has_scores and not system.function:
            system = replace(system, layer=layer.name)
        name = "Prediction" if layer.name != "Prediction" else "System"
        return cls((Lane(layer.name), Lane(name, system)), layer.name, name, counting)

    def __getitem__(self, name: str) -> Lane:
        return next(lane for lane in self.lanes if lane.name == name)

    @property
    def names(self) -> list[str]:
        return [lane.name for lane in self.lanes]

    @property
    def systems(self) -> dict[str, System]:
        return {lane.name: lane.system for lane in self.lanes if lane.system}

    @property
    def steered(self) -> str:
        """The system that the sliders move: the judged lane if it is one, or else the first."""
        return self.judged if self[self.judged].system else next(iter(self.systems))

    @property
    def system(self) -> System:
        return self.systems[self.steered]

    @property
    def judged_settings(self) -> Settings:
        """The judged system's settings or, for a layer, ones that leave its links as they are."""
        system = self[self.judged].system
        return system.settings if system else unconstrained()

    @property
    def distribution(self) -> Distribution:
        return self.system.distribution

    @property
    def compared(self) -> dict[str, list[str]]:
        """The lanes of each system to compare, by its name."""
        systems: dict[str, list[str]] = {}
        for lane in self.lanes:
            wanted = lane.shown or lane.group or lane.name == self.judged
            if wanted and lane.name != self.reference:
                systems.setdefault(lane.compared_as, []).append(lane.name)
        return systems

    def free_name(self, name: str) -> str:
        """The name, or else with a number. A copy of `Prediction 2` is `Prediction 3`."""
        stem, _, suffix = name.rpartition(" ")
        if suffix.isdecimal() and name in self.names and stem in self.names:
            name = stem
        names = (name if number == 1 else f"{name} {number}" for number in range(1, 1000))
        return next(each for each in names if each not in self.names)

    def with_lane(self, lane: Lane) -> "Lineup":
        """Replace the lane of that name, or add it last. Its other seeds take its settings."""
        lanes = {each.name: each for each in (*self.lanes, lane)}
        for seed in self.other_seeds(lane):
            if lane.system and seed.system:
                lanes[seed.name] = replace(seed, system=lane.system.with_scorer_of(seed.system))
        return replace(self, lanes=tuple(lanes.values()))

    def other_seeds(self, lane: Lane) -> list[Lane]:
        seeds = (each for each in self.lanes if each.compared_as == lane.compared_as)
        return [each for each in seeds if each.name != lane.name]

    def grouped(self, groups: Mapping[str, str]) -> "Lineup":
        """Set these lanes' groups. Seeds take the judged seed's settings, or else the first's."""
        lanes = tuple(replace(it, group=groups.get(it.name, it.group)) for it in self.lanes)
        lineup = replace(self, lanes=lanes)
        for name in sorted(self.systems, key=lambda name: name != self.judged):
            lineup = lineup.with_lane(lineup[name])
        return lineup

    def with_system(self, system: System) -> "Lineup":
        """Replace the steered system. A lane named after its scorer takes the new scorer's name."""
        name, lineup = self.steered, self.with_lane(replace(self[self.steered], system=system))
        if name == self.system.source and name != system.source:
            return lineup.renamed(name, self.free_name(system.source))
        return lineup

    def with_each_system(self, change: Callable[[System], System]) -> "Lineup":
        lanes = (replace(it, system=change(it.system)) if it.system else it for it in self.lanes)
        return replace(self, lanes=tuple(lanes))

    def with_distribution(self, distribution: Distribution) -> "Lineup":
        """A system with an unchanged shipped preset gets that preset's values for the new one."""
        lineup = self
        for name, system in self.systems.items():
            if system.preset in SHIPPED_PRESETS and not system.start:
                system = load_preset(system.preset, distribution, system.settings.decoder, system)
            moved = replace(system, distribution=distribution)
            lineup = lineup.with_lane(replace(lineup[name], system=moved))
        return lineup

    def adding(self, name: str, system: System) -> "Lineup":
        """Add a lane and judge it. Its name gets a number if it is taken."""
        name = self.free_name(name)
        return self.with_lane(Lane(name, system)).judging(name)

    def without_system(self, name: str) -> "Lineup":
        """Remove a system's lane. If it was judged, the first remaining system is judged."""
        left = [each for each in self.systems if each != name]
        if not left:
            raise DiscvizError("One system must stay, for the sliders. Untick it to hide it.")
        lanes = tuple(lane for lane in self.lanes if lane.name != name)
        return replace(self, lanes=lanes).judging(left[0] if self.judged == name else self.judged)

    def showing(self, name: str) -> "Lineup":
        return self.with_lane(replace(self[name], shown=True))

    def judging(self, name: str) -> "Lineup":
        return replace(self.showing(name), judged=name)

    def editing(self, layer: Layer, before: str) -> "Lineup":
        """The lineup after the user turns from editing the layer `before` to editing `layer`.

        The reference follows if it was `before`, unless `layer` is judged or has no relation that a
        person made.
        """
        lineup = self.showing(layer.name)
        usable = any(not r.by_model for d in layer.opened.dialogues for r in d.relations)
        if self.reference != before or self.judged == layer.name or not usable:
            return lineup
        return replace(lineup, reference=layer.name)

    def renamed(self, name: str, new: str) -> "Lineup":
        """Rename a system's lane."""
        lanes = tuple(replace(each, name=new) if each.name == name else each for each in self.lanes)
        return replace(self, lanes=lanes, judged=new if self.judged == name else self.judged)

    def fitted(self, layers: Mapping[str, Layer], edited: str) -> "Lineup":
        """Match the lanes to these layers: a new layer gets a hidden lane, a lost one loses its."""
        lineup = self
        for name in layers.keys() & self.systems.keys():
            if self.systems[name].layer != name:
                lineup = lineup.renamed(name, lineup.free_name(f"{name} system"))
        lanes = [
            lane
            for lane in lineup.lanes
            if (lane.system.layer in ("", *layers) if lane.system else lane.name in layers)
        ]
        best = System.shipped("best", self.distribution)
        for name, layer in layers.items():
            if name not in lineup.names:
                only_scores = layer.opened.has_scores and layer.opened.predicted
                lanes.append(Lane(name, replace(best, layer=name) if only_scores else None, False))
        if not any(lane.system for lane in lanes):
            lanes.append(Lane(lineup.steered, best))
        kept = lineup.judged in [lane.name for lane in lanes]
        return replace(
            lineup,
            lanes=tuple(lanes),
            reference=self.reference if self.reference in layers else edited,
            judged=lineup.judged if kept else next(lane.name for lane in lanes if lane.system),
        )

    def as_data(self) -> dict[str, Any]:
        lanes = [vars(it) | {"system": it.system and it.system.as_data()} for it in self.lanes]
        return vars(self) | {"lanes": lanes, "only": None}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Lineup":
        lanes = tuple(
            Lane(**{**lane, "system": lane["system"] and System.from_data(lane["system"])})
            for lane in data["lanes"]
        )
        counting = convention(data.get("counting", "links")).counting
        # In older projects the seeds of a system may differ in settings; `grouped` evens them out.
        return cls(**{**data, "lanes": lanes, "counting": counting}).grouped({})


def guessed_groups(names: Sequence[str]) -> dict[str, str]:
    """A group for each lane. Names that differ only in a last number, as `a-seed1`, share one."""
    stems = {name: _SEED_NUMBER.sub("", name, count=1) or "seeds" for name in names}
    sizes = Counter(stems.values())
    return {name: stem if sizes[stem] > 1 else name for name, stem in stems.items()}
