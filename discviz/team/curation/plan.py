"""Which layer of a project is curated, from whose work, and by which rule."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from discviz.discourse.layers import Layer
from discviz.project.state import State, free_name
from discviz.team.people import underived


class Plan(NamedTuple):
    """How gold is made. It names the layers to go `without`, so that later annotators count."""

    gold: str
    majority: bool = False
    without: tuple[str, ...] = ()

    @classmethod
    def new(cls, layers: Iterable[Layer]) -> "Plan":
        layers = list(layers)
        gathered = next((layer.name for layer in layers if layer.curated), "")
        return cls(gathered or free_name((layer.name for layer in layers), "GOLD", "curated"))

    @classmethod
    def of(cls, state: State) -> "Plan | None":
        stored = state.curation
        if not stored or stored["gold"] not in state.layers:
            return None
        return cls(stored["gold"], stored["majority"], tuple(stored["without"]))

    def stored_in(self, state: State) -> State:
        return replace(state, curation=self._asdict() | {"without": list(self.without)})

    def people(self, layers: Mapping[str, Layer]) -> list[Layer]:
        out = self.gold, *self.without
        others = underived(layers.values())
        return [layer for layer in others if not (layer.name in out or layer.opened.predicted)]
