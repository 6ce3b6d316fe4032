"""How well the graph view reads, over STAC's Glozz dialogues at the default settings."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from PySide6.QtTest import QTest

from benchmarks.timing import corpora, table
from discviz.analysis.lineup import Lineup
from discviz.discourse.layers import Layer
from discviz.formats import load
from discviz.gui.app import start_qt
from discviz.gui.canvas.view import Canvas
from discviz.layout.picture import Options, Picture, Ref
from discviz.layout.scene import Route, Strip
from discviz.layout.shapes import Area
from discviz.layout.style import Pen
from discviz.systems.system import System
from discviz.workbench.pictures import decoded_picture

CANVAS = 822, 649
"""What a window of 1366×768 leaves between its two side docks."""
EVERYWHERE = Area(-1e9, -1e9, 1e9, 1e9)
FAULTS = {
    "hidden": "EDUs that some lane does not show when they are revealed",
    "wide": "Dialogues that scroll sideways",
    "touching": "Labels that touch a label or a node",
    "through": "Links through a node",
    "astray": "Labels away from their line",
    "crossings": "Pairs of links that cross",
}


def pictures(**settings: float) -> list[Picture]:
    layer = Layer("GOLD", load(corpora() / "stac-glozz"))
    system = System.shipped()
    lineup = Lineup.of(layer, system.adjusted(system.settings.with_values(settings)))
    return [decoded_picture(each, lineup, {layer.name: layer}) for each in layer.opened.dialogues]


def _points(route: Route) -> np.ndarray:
    """Points on a link's line, as complex numbers, about 3 pixels apart."""
    corners = np.array([complex(*point) for point in route.path(Pen("link")).points()])
    lengths = np.concatenate([[0], np.cumsum(abs(np.diff(corners)))])
    return np.interp(np.linspace(0, lengths[-1], int(lengths[-1] / 3) + 2), lengths, corners)


def _cross(one: np.ndarray, other: np.ndarray) -> bool:
    def straddles(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        side = (np.diff(a).conj()[:, None] * (b[None, :] - a[:-1, None])).imag > 0
        return side[:, 1:] != side[:, :-1]

    return bool((straddles(one, other) & straddles(other, one).T).any())


def _enters(points: np.ndarray, area: Area) -> bool:
    across = (area.left < points.real) & (points.real < area.right)
    return bool((across & (area.top < points.imag) & (points.imag < area.bottom)).any())


def faults(strip: Strip) -> Counter[str]:
    units, routes = strip.within(EVERYWHERE)
    nodes = [unit for unit in units if unit.ref.kind == "edu"]
    lines = [(route, _points(route)) for route in routes]
    found = Counter[str]()
    for route, points in lines:
        others = (item.handle for item in (*units, *routes) if item is not route)
        found["touching"] += any(map(route.handle.meets, others))
        found["astray"] += not _enters(points, route.handle.grown(2))
        found["through"] += any(
            node.bounds.meets(route.bounds) and _enters(points, node.bounds.grown(-1))
            for node in nodes
            if node.ref.id not in (route.edge.source, route.edge.target)
        )
    for (route, points), (other, others) in combinations(lines, 2):
        found["crossings"] += route.bounds.meets(other.bounds) and _cross(points, others)
    return found


def _hidden(canvas: Canvas, ref: Ref) -> bool:
    canvas.reveal(ref)
    whole = canvas.scene_area(canvas.surface.rect())
    return not all(
        (column.frame or whole).holds(column.placed(item.handle).centre)
        for column, item in canvas.scene.find(ref)
    )


def measured(canvas: Canvas, picture: Picture, options: Options) -> Counter[str]:
    canvas.show_picture(picture, options)
    while not canvas.settled:
        QTest.qWait(1)
    found = Counter(hidden=sum(_hidden(canvas, Ref("edu", e.id)) for e in picture.dialogue.edus))
    found["wide"] = int(canvas.horizontalScrollBar().maximum() > 0)
    for column in canvas.scene.columns:
        if column.content:
            found.update(faults(column.strip))
    return found


def rows(counts: Sequence[Counter[str]]) -> Iterator[tuple[object, ...]]:
    for name, title in FAULTS.items():
        clean = sum(not each[name] for each in counts) / len(counts)
        yield title, sum(each[name] for each in counts), f"{clean:.1%}"


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, canvas, options = start_qt(), Canvas(), Options("graph")
    canvas.resize(*CANVAS)
    canvas.show()
    usual, header = pictures(), ("", "In all", "Dialogues with none")
    counts, moved = {}, []
    for picture, lowered in zip(usual, pictures(threshold=0.25), strict=True):
        counts[picture.dialogue.id] = measured(canvas, picture, options)
        moved.append(measured(canvas, lowered, options))
    table(f"{len(counts)} dialogues", header, rows(list(counts.values())))
    worst = sorted(counts, key=lambda id_: -counts[id_].total())[:10]
    table("The ten worst", ("", *FAULTS), ((id_, *map(counts[id_].get, FAULTS)) for id_ in worst))
    table("After the threshold is lowered to 0.25, on the same nodes", header, rows(moved))
    own = [measured(canvas, each, replace(options, own_layouts=True)) for each in usual]
    table("Each lane in its own layout", header, rows(own))
    six = (replace(p, predictions=p.predictions * (4 if p.dialogue.cdus else 5)) for p in usual)
    table("Six lanes", header, rows([measured(canvas, each, options) for each in six]))
    canvas.close()
    application.quit()


if __name__ == "__main__":
    main()
