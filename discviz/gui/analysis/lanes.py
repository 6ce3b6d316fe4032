"""The dock's two uses of the picture's prediction lanes: a comparison, and a what-if."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from discviz.analysis.matching import match
from discviz.discourse.dialogue import Link
from discviz.gui.workspace.workspace import Workspace
from discviz.layout.picture import Picture, Prediction
from discviz.structure.distribution import gold_graph

Rewrite = Callable[[Picture], Picture]


def lane(picture: Picture, title: str, caption: str, links: Iterable[Link] | None) -> Prediction:
    """These links, marked against the annotation on screen."""
    if links is None:
        return Prediction(title, caption, message="It has no dialogue with these EDUs.")
    gold = gold_graph(picture.dialogue, picture.distribution, picture.inventory)
    return Prediction(title, caption, match(gold, links, len(picture.dialogue.edus)), bool(gold))


def with_lanes(picture: Picture, *lanes: Prediction) -> Picture:
    return replace(picture, predictions=lanes)


class Lanes:
    """A what-if covers a comparison for as long as it lasts."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rewrites: dict[str, Rewrite | None] = {"what if": None, "comparison": None}

    def set(self, use: str, rewrite: Rewrite | None) -> None:
        self._rewrites[use] = rewrite
        shown = next(filter(None, self._rewrites.values()), None)
        if shown is not self._workspace.comparison:
            self._workspace.set_view(comparison=shown)
