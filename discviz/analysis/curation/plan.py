"""Which layer of a project is curated, from whose work, and by which rule."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from discviz.discourse.layers import Layer
from discviz.project import Project
from discviz.project.copies import independent
from discviz.project.database import CURATION
from discviz.project.incoming import free_name


class Plan(NamedTuple):
    """Layers are named by who is left out, so that an annotator who is gathered later counts."""

    gold: str
    majority: bool = False
    without: tuple[str, ...] = ()

    @classmethod
    def new(cls, layers: Iterable[Layer], majority: bool = False) -> "Plan":
        layers = list(layers)
        gathered = next((layer.name for layer in layers if layer.curated), "")
        return cls(gathered or free_name(layers, "GOLD", "curated"), majority)

    @classmethod
    def of(cls, project: Project) -> "Plan | None":
        stored = project.recall(CURATION)
        if not stored or stored["gold"] not in project.revisions:
            return None
        return cls(stored["gold"], stored["majority"], tuple(stored["without"]))

    def store(self, project: Project) -> None:
        project.remember(CURATION, self._asdict() | {"without": list(self.without)})

    def people(self, layers: Mapping[str, Layer]) -> list[Layer]:
        out = self.gold, *self.without
        others = independent(layers.values())
        return [layer for layer in others if not (layer.name in out or layer.opened.predicted)]
