"""The graph view in a window: the text and each lane in a pane, all scrolling as one."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from discviz.layout.scene import SMALLEST_UNASKED, TITLE_HEIGHT, Scene, Trail
from discviz.layout.shapes import Area, Point

_NARROWEST_LANE = 170
_NARROWEST_TEXT, _WIDEST_TEXT = 190, 380
_CLEARANCE = 24
"""The gap between a pane's edge and what is brought into sight."""

Numbers = NDArray[np.float64]


def frames(lanes: int, size: Point) -> list[Area]:
    """The text's pane, then the lanes': side by side, and in further rows if they are many."""
    width, height = size
    text = min(max(_NARROWEST_TEXT, width // (max(lanes, 2) + 1.5)), _WIDEST_TEXT, width // 2)
    rows = math.ceil(lanes / max(1, (width - text) // _NARROWEST_LANE))
    columns = math.ceil(lanes / rows)
    across, down = (width - text) // columns, (height + TITLE_HEIGHT) // rows
    first = Area(text, 0, text + across, max(1, down - TITLE_HEIGHT))
    places = (divmod(lane, columns) for lane in range(lanes))
    return [Area(0, 0, text, height), *(first.moved(across * x, down * y) for y, x in places)]


@lru_cache(maxsize=16)
def _smoothed(trail: Trail) -> Numbers:
    """The trail without its zigzags. It never turns upwards."""
    points = np.array(trail.edus or [(0, 0)], dtype=float)
    points[:, 1].sort()

    def mean(values: Numbers, reach: int) -> Numbers:
        weights = np.hanning(2 * reach + 3)[1:-1]
        return np.convolve(np.pad(values, reach, "edge"), weights / weights.sum(), "valid")

    return np.stack([mean(points[:, 0], 8), mean(points[:, 1], 2)], axis=1)


class Panes:
    """Where each strip stands in its pane.

    Scrolling follows the *trail* from one EDU to the next, and brings each to the middle of every
    pane. It counts in pixels of whichever pane has furthest to go. A pane can be *pushed* off the
    trail, and returns to it as scrolling goes on.
    """

    def __init__(self, scene: Scene, size: Point, zoom: float | None) -> None:
        self._scene, self.frames = scene, frames(len(scene.columns) - 1, size)
        rooms = np.array([(frame.width, frame.height) for frame in self.frames])
        sizes = np.array([trail.size for trail in scene.trails])
        across, down = (rooms / sizes.clip(1))[1:].min(axis=0)
        self.fitting = float(min(across, down))
        """The scale at which every graph is whole in its pane."""
        self.scale = zoom or float(min(1, max(SMALLEST_UNASKED, across)))
        self._scales = np.array([1, *[self.scale] * (len(rooms) - 1)])[:, None]
        trails = np.array([_smoothed(trail) for trail in scene.trails]) * self._scales[:, None]
        spare = sizes * self._scales - rooms
        # A graph that is narrower than its pane stands in the middle.
        self._least = np.minimum(spare, 0) * (0.5, 0)
        self._most = np.maximum(spare, self._least)
        stops = (trails - rooms[:, None] / 2).clip(self._least[:, None], self._most[:, None])
        self._stops = np.concatenate([stops[:, :1], stops, stops[:, -1:]], axis=1)
        """Each pane's offset at the top, at each EDU, and at the bottom."""
        self._stops[:, 0, 1], self._stops[:, -1, 1] = 0, self._most[:, 1]
        steps = np.diff(self._stops[:, :, 1]).max(axis=0)
        self._scrolls = np.concatenate([[0], steps.cumsum()])
        self.length, self.breadth = round(self._scrolls[-1]), round(self._most[:, 0].max())
        """How far it scrolls, down and across."""
        self.down = 0.0
        self._offsets = self._stops[:, 0].copy()

    @property
    def across(self) -> int:
        """How far the widest graph is scrolled sideways."""
        return round(float(self._offsets[self._most[:, 0].argmax(), 0]))

    def scene(self) -> Scene:
        """The scene as it is now scrolled, in pixels of the window."""
        columns = (
            column._replace(left=frame.left - x, top=frame.top - y, scale=scale, frame=frame)
            for column, frame, (x, y), (scale,) in zip(
                self._scene.columns,
                self.frames,
                self._offsets.round().tolist(),
                self._scales.tolist(),
                strict=True,
            )
        )
        return replace(self._scene, columns=tuple(columns))

    def scroll_of(self, edu: int) -> float:
        """How far to scroll for an EDU, counted among those drawn."""
        return float(self._scrolls[edu + 1])

    def scrolls_of(self, pane: int, ys: list[float]) -> list[float]:
        """Where these heights in a strip fall on a scroll bar, whose range includes one page."""
        size, room = self._scene.trails[pane].size[1], self.frames[0].height
        trail = _smoothed(self._scene.trails[pane])[:, 1]
        shares = np.linspace(0, room, len(self._scrolls))
        return list(np.interp(ys, [0, *trail, size], self._scrolls + shares))

    def _on_trail(self, down: float) -> Numbers:
        place = np.interp(down, self._scrolls, range(len(self._scrolls))) if down else 0
        before = min(int(place), len(self._scrolls) - 2)
        first, second = self._stops[:, before], self._stops[:, before + 1]
        return np.asarray(first + (second - first) * (place - before))

    def _move(self, offsets: Numbers) -> None:
        self._offsets = offsets.clip(self._least, self._most)

    def scroll(self, down: float) -> None:
        """A pane that was pushed up or down comes back to the trail, as fast as it scrolls."""
        down = min(max(0, down), self.length)
        pushed, step = self._offsets - self._on_trail(self.down), abs(down - self.down)
        step = math.inf if step and down in (0, self.length) else step
        pushed[:, 1] -= pushed[:, 1].clip(-step, step)
        self.down = down
        self._move(self._on_trail(down) + pushed)

    def pan(self, x: float) -> None:
        self._move(self._offsets + np.array([x, 0]))

    def push(self, pane: int, x: float, y: float) -> None:
        offsets = self._offsets.copy()
        offsets[pane] += x, y
        self._move(offsets)

    def way_to(self, pane: int, area: Area) -> Point:
        """How far a pane must move for an area of its strip to be in sight."""
        frame, (x, y) = self.frames[pane], self._offsets[pane]
        area = Area(*(edge * self._scales[pane, 0] for edge in area)).moved(-x, -y)
        left, top, right, bottom = area.grown(_CLEARANCE if pane else 0)
        return min(left, max(0, right - frame.width)), min(top, max(0, bottom - frame.height))

    def take_over(self, old: "Panes") -> None:
        """Stay at the same place of the dialogue as `old`, and pushed as far off the trail."""
        if old.down:
            share = np.interp(old.down, old._scrolls, np.linspace(0, 1, len(old._scrolls)))
            shares = np.linspace(0, 1, len(self._scrolls))
            self.scroll(float(np.interp(share, shares, self._scrolls)))
        if len(old.frames) == len(self.frames):
            self._move(self._offsets + old._offsets - old._on_trail(old.down))
