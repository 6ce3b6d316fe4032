"""The transcript view: one row an EDU, shared by the text and every lane."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from discviz.base.direction import is_rtl
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.layout.arcs import TRACK, LaneLayout
from discviz.layout.contents import LaneContent, contents, flags_of, shown_edus, speaker_inks
from discviz.layout.picture import LaneKind, Options, Picture
from discviz.layout.remarks import remarks
from discviz.layout.rows import LEVEL, NEST, RADIUS, BareRows, LanePlan, Rows
from discviz.layout.scene import (
    Column,
    PlacedEdus,
    Scene,
    SceneBuilder,
    Strip,
    Unit,
    edu_unit,
    flag_shapes,
)
from discviz.layout.shapes import Area, Rect, Shape, TextLine, line
from discviz.layout.style import BODY, EVENT, LABEL, NAME, TINY, Font, Pen
from discviz.layout.text import Measure, elide, one_line, wrap

_LINE = 17.0
_NARROWEST, _WIDEST = 210.0, 460.0
"""The limits of the text column's width."""
_LANE = 136.0
_BARE_LANE = 72.0
"""A lane's width without its labels and tracks."""
_TOP = 2.0
_WRONG_LABEL = 38
"""The room that the sign of a wrong label takes beside it."""
_INDENT = 12.0
_PAUSE = Pen("quiet", 1, (4, 3))


def _font(edu: Edu) -> Font:
    return EVENT if edu.event else BODY


class _Text:
    """What the text column holds, whatever the annotation and the window are."""

    def __init__(self, dialogue: Dialogue, edus: range, measure: Measure) -> None:
        self._edus, self._measure = dialogue.edus[edus.start : edus.stop], measure
        self.remarks = remarks(dialogue, edus)
        widest = _NARROWEST - 60
        for edu, remark in zip(self._edus, self.remarks, strict=True):
            above = measure(edu.speaker, NAME) + measure(remark.text, TINY)
            widest = max(widest, above, measure(one_line(edu.text), _font(edu)))
        self.width = min(_WIDEST, widest // 1 + 2 * _INDENT + 1)
        """The width that it takes where there is room."""

    def wrapped(self, width: float) -> list[list[str]]:
        room = width - 2 * _INDENT
        return [wrap(edu.text, room, _font(edu), self._measure) for edu in self._edus]


def _text_strip(
    picture: Picture,
    rows: Rows,
    text: _Text,
    lines: list[list[str]],
    width: float,
    measure: Measure,
) -> Strip:
    dialogue, first = picture.dialogue, rows.edus.start
    inks = speaker_inks(picture)

    def details(position: int) -> Iterator[Shape]:
        edu, indent, y = dialogue.edus[position], _INDENT, rows.ys[position - first]
        rtl = is_rtl(edu.text)

        def text_at(indent: float, y: float, words: str, font: Font, ink: str) -> TextLine:
            return TextLine(width - indent if rtl else indent, y, words, font, ink, flush_right=rtl)

        if edu.speaker and (
            position == first or edu.speaker != dialogue.edus[position - 1].speaker
        ):
            name = elide(edu.speaker, width - 2 * _INDENT, NAME, measure)
            yield text_at(indent, y - 16, name, NAME, "quiet" if edu.event else inks[edu.speaker])
            indent += measure(name, NAME) + 7
        remark, follows_pause = text.remarks[position - first]
        if remark:
            remark = elide(remark, width - indent - 4, TINY, measure)
            yield text_at(indent, y - 16, remark, TINY, "quiet")
        if follows_pause:
            top = rows.heights[position - first][0] + 1
            yield line((_INDENT, top), (width - _INDENT, top), _PAUSE)
        ink = "quiet" if edu.event else "text"
        for index, words in enumerate(lines[position - first]):
            yield text_at(_INDENT, y + _LINE * index, words, _font(edu), ink)
        flags = flags_of(edu, picture)
        yield from flag_shapes(flags._replace(corrected=False), Area(5, y - 10, 8, y))
        yield from flag_shapes(flags._replace(note=False), Area(5, y - 1, 8, y))

    def row(position: int) -> Unit:
        top, bottom = rows.heights[position - first]
        outline = Rect(Area(0, top, width, bottom))
        return edu_unit(dialogue.edus[position], outline, details(position))

    return Strip(width, PlacedEdus(dialogue, rows.edus, rows.heights, row))


def _rows(edus: range, levels: list[int], closing: list[int], lines: list[list[str]]) -> Rows:
    ys, tops = [], [_TOP]
    for row, (count, boxes) in enumerate(zip(levels, closing, strict=True)):
        ys.append(tops[-1] + LEVEL * (count - 1) + 11.5)
        text = _LINE * (len(lines[row]) - 1) if row < len(lines) else 0
        tops.append(ys[-1] + RADIUS + 2.5 + max(text, NEST * boxes))
    return Rows(edus, levels, ys, list(pairwise(tops)))


def _bands(dialogue: Dialogue, rows: Rows) -> list[tuple[float, float]]:
    """Every other turn; in a monologue, every other EDU."""
    turns = rows.edus if dialogue.monologue else dialogue.turns[rows.edus.start : rows.edus.stop]
    bands, row = [], 0
    for _, run in groupby(turns):
        end = row + len(list(run))
        bands.append((rows.heights[row][0], rows.heights[end - 1][1]))
        row = end
    return bands[1::2]


class _Sizes(NamedTuple):
    """The room that is set aside, by the annotation alone, so that no prediction moves an EDU."""

    levels: list[int]
    closing: list[int]
    """For each row, its levels and the boxes that end in it."""
    expected: list[float]
    """For each lane, the width that it is likely to need."""


class TranscriptBuilder(SceneBuilder):
    """The layout of the transcript view. It is fitted to a window's width as far as it can be."""

    def __init__(self, measure: Measure) -> None:
        super().__init__(measure)
        self._last_sizes = _Sizes([], [], [])
        self._last_widths: list[float] = []

    def steps(
        self, picture: Picture, options: Options, width: float | None = None, draft: bool = False
    ) -> Iterator[Scene | None]:
        dialogue, memo, measure = picture.dialogue, self._memo, self._measure
        edus = shown_edus(dialogue, options)
        shown, gold, distributed = contents(picture, options, memo)
        bare = memo.get("bare", (dialogue.edus, edus), lambda: BareRows(dialogue, edus))

        def plan(name: object, content: LaneContent) -> LanePlan:
            return memo.get(("plan", name), (content, bare), lambda: LanePlan(content, bare))

        whole = {"gold": plan("gold", gold), "distributed": plan("distributed", distributed)}
        plans = [
            whole[lane.lane] if lane is gold or lane is distributed else plan(index, lane)
            for index, lane in enumerate(shown)
        ]
        yield None
        sizes = self._last_sizes if draft else self._sizes(picture, options, shown, whole, width)
        widths = self._last_widths if draft else [0.0] * len(shown)
        levels, closing = _with_boxes(sizes.levels, sizes.closing, plans)

        text = memo.get("text", bare, lambda: _Text(dialogue, edus, measure))
        text_width, lanes_width = text.width, sum(sizes.expected)
        if width is not None:
            # In steps, so that an edit seldom wraps the text anew.
            text_width = min(text_width, max(_NARROWEST, (width - lanes_width) // 20 * 20))
        lines = memo.get("lines", (text, text_width), lambda: text.wrapped(text_width))
        rows = memo.get(
            "rows", (edus, levels, closing, lines), lambda: _rows(edus, levels, closing, lines)
        )
        corrected = picture.corrected & dialogue.position.keys()
        text_strip = memo.get(
            "column",
            (text, picture.speakers, corrected, rows, text_width),
            lambda: _text_strip(picture, rows, text, lines, text_width, measure),
        )
        steady = text_width + lanes_width
        spare = 0 if width is None else min(80, max(0, width - steady - 40) // (len(shown) + 1))
        columns = [Column(0, text_width + spare, text_strip)]
        for index, (content, expected) in enumerate(zip(shown, sizes.expected, strict=True)):
            yield None
            strip = self._lane(index, plans[index], rows, dialogue)
            left = columns[-1].left + columns[-1].width
            least = _LANE if width is None or content is shown[-1] else expected + spare
            columns.append(Column(left, max(strip.width, least, widths[index]), strip, content))
        steady = max(steady, columns[-1].left + sizes.expected[-1] - spare * len(shown))
        bands = memo.get("bands", (text, rows), lambda: _bands(dialogue, rows))
        height = rows.heights[-1][1] if rows.heights else 0
        if not draft:
            self._last_sizes, self._last_widths = sizes, [column.width for column in columns[1:]]
        yield Scene(tuple(columns), height + 6, steady, bands)

    def _sizes(
        self,
        picture: Picture,
        options: Options,
        shown: list[LaneContent],
        whole: dict[str, LanePlan],
        width: float | None,
    ) -> _Sizes:
        dialogue, memo, edus = picture.dialogue, self._memo, shown_edus(picture.dialogue, options)
        lanes = [content.lane for content in shown]
        predicted = "prediction" in lanes and any(p.sdrs is not None for p in picture.predictions)
        speakers = dialogue.speakers[edus.start : edus.stop] if predicted else ()
        inputs = whole["gold"], whole["distributed"], lanes, options.overlay, speakers
        levels, closing = memo.get("room", inputs, lambda: _room(*inputs))
        by_kind = memo.get("widths", whole, lambda: self._expected_widths(**whole))
        expected = [by_kind[lane] for lane in lanes]
        if width is not None and lanes.count("prediction") > 1 and sum(expected) > width:
            # Seeing every lane matters more than room for what a slider may add.
            expected = [min(each, by_kind["gold"] + _WRONG_LABEL) for each in expected]
        return _Sizes(levels, closing, expected)

    def _lane(self, index: int, plan: LanePlan, rows: Rows, dialogue: Dialogue) -> Strip:
        return self._memo.get(
            ("lane", index),
            (plan, rows),
            lambda: LaneLayout(plan, rows, dialogue, self._measure).strip(),
        )

    def _expected_widths(self, gold: LanePlan, distributed: LanePlan) -> dict[str, float]:
        """The likely width of each kind of lane, judged by the annotation alone."""
        labels = {edge.text for edge in gold.content.edges}
        label = max([34, *(self._measure(text, LABEL) for text in labels)])
        depth = max((nest.depth for nest in gold.nests), default=0)
        bare, tracks = _BARE_LANE + label, TRACK * distributed.crowding()
        return {
            "gold": max(_LANE, bare + 2 * NEST * depth + TRACK * gold.crowding()),
            "distributed": max(_LANE, bare + tracks),
            # A wrong label is written beside the right one, and errors take further tracks.
            "prediction": max(_LANE, bare + 2 * tracks) + min(label, 60) + _WRONG_LABEL,
        }


def _room(
    gold: LanePlan,
    distributed: LanePlan,
    lanes: list[LaneKind],
    overlay: bool,
    speakers: tuple[str, ...],
) -> tuple[list[int], list[int]]:
    """Each row's levels, and the boxes that end in it.

    `speakers` are given if CDUs are predicted: one is likely to open where a turn goes on.
    """
    levels, closing = [2] * len(distributed.stacks), [0] * len(distributed.stacks)
    boxed = overlay or bool(speakers)
    if "gold" in lanes or boxed:
        levels = [max(2, count) for count in gold.levels()]
        closing = [len(gold.closing.get(row, ())) + bool(speakers) for row in range(len(levels))]
    if lanes != ["gold"]:
        opening = {row for row, (one, other) in enumerate(pairwise(speakers)) if one == other}
        for row, count in enumerate(distributed.levels()):
            if "prediction" in lanes:
                # Room for every gold parent and a spurious one; for two where there are many.
                parents = len(distributed.arriving.get(distributed.stacks[row][0], ()))
                count = max(2, count, parents + (row in distributed.straight) + 1 + (parents > 2))
                count += len(gold.stacks[row]) - 1 + (row in opening) if boxed else 0
            levels[row] = max(levels[row], count)
    return levels, closing


def _with_boxes(
    levels: list[int], closing: list[int], plans: list[LanePlan]
) -> tuple[list[int], list[int]]:
    """With room for every predicted CDU, however it nests. Labels can share a level; boxes not."""

    levels, closing = levels.copy(), closing.copy()
    for plan in plans:
        for row, boxes in plan.closing.items():
            missing = row + 1 - len(levels)
            levels += [2] * missing
            closing += [0] * missing
            closing[row] = max(closing[row], len(boxes))
        for nest in plan.nests:
            row = nest.runs[0][0]
            levels[row] = max(levels[row], len(plan.stacks[row]))
    return levels, closing
