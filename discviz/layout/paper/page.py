"""A picture as a figure for print: its graphs, the dialogue's lines, and titles and a legend."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, get_args

from discviz.base.direction import MARKS, directed, is_rtl
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.layout import style as styles
from discviz.layout.contents import Edge, LaneContent, contents, end_name, shown_edus
from discviz.layout.nesting import nest
from discviz.layout.paper.arrows import clashes, route_arrows
from discviz.layout.paper.rows import place_nodes
from discviz.layout.paper.sheet import (
    BOLD,
    INSET,
    LEADING,
    MEMBER,
    PLAIN,
    Arrow,
    Panel,
    PaperNode,
    look_of,
    size_of,
)
from discviz.layout.picture import CM, Options, Paper, PaperLabels, PaperNodes, Picture
from discviz.layout.shapes import Area
from discviz.layout.style import PRINT
from discviz.layout.text import Measure, one_line, wrap

MAX_EDUS, MAX_LINKS = 60, 150
"""The limits for one graph. No page holds half as many."""
TALLEST = 23 * CM
"""What an A4 page with margins of 2.5 cm holds above a caption."""
# The layout with the least cost wins. These add to the costs of its arrows.
_FORM_COSTS = {"text": 0, "numbers": 20, "full": 0, "short": 60}
_FOLD_COST, _CENTIMETRE_COST = 45, 5
_CHEAP_HEIGHT = 11 * CM
"""Each centimetre past this costs three times as much."""
_LONGEST_LINE = 14
"""In letters. A label with more is broken at a blank or a hyphen."""
_GAP = 12
_NARROWEST_LIST = 115
_UNEXPLAINED = PLAIN, MEMBER


class TooLarge(DiscvizError):
    """The graph is past what is laid out for print."""


class Sheet(NamedTuple):
    """A finished figure, and what counts against it."""

    panel: Panel
    width: float
    height: float
    faults: list[str]
    """Why it does not fit, if it does not."""
    cost: float
    lanes: int


def _block(
    name: str, text: str, width: float, measure: Measure, heading: bool = False
) -> PaperNode:
    font = BOLD if heading else PRINT
    lines = wrap(text, width - 2, font, measure)
    area = Area(0, 0, *size_of(lines, measure, font))
    return PaperNode(name, "heading" if heading else "plain", area, lines)


def _label_lines(text: str) -> list[str]:
    if len(text) <= _LONGEST_LINE:
        return [text]
    sides = text.replace(" as ", "\nas\xa0").split("\n")
    glued = (side[:2].replace(" ", "\xa0") + side[2:] for side in sides)
    lines = (textwrap.wrap(side, _LONGEST_LINE, break_long_words=False) for side in glued)
    return [one_line(line) for each in lines for line in each]


def _utterance(dialogue: Dialogue, position: int, number: str = "") -> str:
    """`number speaker: words`, in the writing direction of the words and not of the name."""
    edu = dialogue.edus[position]
    rtl, speaker = is_rtl(edu.text), ""
    if edu.speaker and not dialogue.monologue:
        # Without the mark, a number that opens the words would go with the name.
        speaker = f"{edu.speaker}:{MARKS[rtl] if is_rtl(edu.speaker) != rtl else ''}"
    return directed(" ".join(filter(None, (number, speaker, edu.text))), rtl)


def _stacked(panels: Sequence[Panel], width: float, gap: float = _GAP) -> Panel:
    """The panels side by side as far as they fit, in rows that are centred in the width."""
    rows: list[list[Panel]] = []
    for panel in panels:
        if not rows or sum(each.bounds.width + gap for each in [*rows[-1], panel]) - gap > width:
            rows.append([])
        rows[-1].append(panel)
    laid, top = [], 0.0
    for row in rows:
        spare = width - sum(panel.bounds.width for panel in row)
        between = min(2 * gap, spare / max(1, len(row) - 1))
        left = (spare - between * (len(row) - 1)) / 2
        for panel in row:
            laid.append(panel.at(left, top))
            left += panel.bounds.width + between
        top += max(panel.bounds.height for panel in row) + gap
    return Panel.of(laid)


@dataclass(frozen=True)
class _Typesetter:
    """Sets the parts of a figure in one form, in which nodes and labels have been chosen."""

    dialogue: Dialogue
    edus: range
    form: Paper
    column: bool
    """Whether every node has a row of its own, as in the transcript."""
    measure: Measure

    def _edu(self, name: str, position: int, width: float) -> PaperNode:
        number = str(position + 1)
        if self.form.nodes == "numbers":
            side = max(16, self.measure(number, PRINT) + 5)
            return PaperNode(name, "number", Area(0, 0, side, side), [number])
        room = 0.6 * width if self.column else max(50, min(150, 0.33 * width))
        text = _block(name, _utterance(self.dialogue, position, number), room, self.measure)
        return text._replace(kind="words", area=text.area.grown(INSET))

    def graph(self, content: LaneContent, prefix: str, width: float) -> tuple[Panel, float]:
        """The lane as a panel, and a penalty for how untidy that is."""
        dialogue, measure, mono = self.dialogue, self.measure, self.form.mono
        nodes = {dialogue.edus[p].id: self._edu(f"{prefix}{p + 1}", p, width) for p in self.edus}
        places: dict[str, float] = {unit: dialogue.position[unit] for unit in nodes}
        groups, boxes, parents = nest(content, dialogue, self.edus)
        for number, group in enumerate(groups.values(), 1):
            node = _block(f"{prefix}cdu{number}", group.name, math.inf, measure)
            if group.id in boxes:
                node = node._replace(kind="box", area=Area(0, 0, node.area.width + 6, LEADING + 1))
            nodes[group.id] = node._replace(look=look_of(group.style, mono))
            first = min((edu for edu in group.edus if edu in self.edus), default=math.inf)
            places[group.id] = first - 0.5
        # A CDU that overlaps another cannot be a box, so dotted lines lead to its members.
        arrows = [
            Arrow(nodes[group.id].name, nodes[member].name, (), MEMBER)
            for group in groups.values()
            for member in group.members
            if group.id not in boxes and member in nodes
        ]
        for edge in [edge for edge in content.edges if {edge.source, edge.target} & nodes.keys()]:
            for end in (end for end in (edge.source, edge.target) if end not in nodes):
                text = f"({end_name(content, dialogue, end)})"
                nodes[end] = _block(f"{prefix}beyond{len(nodes)}", text, math.inf, measure)
                places[end] = dialogue.position.get(end, -1 if end == edge.source else math.inf)
            arrows.append(self._arrow(edge, nodes[edge.source].name, nodes[edge.target].name))
        self._require_room(max(len(arrows), len(nodes)))
        holding = {nodes[unit].name: nodes[box].name for unit, box in parents.items()}
        ordered = [nodes[unit] for unit in sorted(nodes, key=places.__getitem__)]
        laid, folded = place_nodes(ordered, holding, arrows, width, self.column)
        panel, untidy = route_arrows(laid, arrows, width)
        return panel, untidy + _FOLD_COST * folded

    def _arrow(self, edge: Edge, source: str, target: str) -> Arrow:
        lines, look = _label_lines(edge.text), look_of(edge.style, self.form.mono)
        size = size_of(lines, self.measure, look.font)
        return Arrow(source, target, lines, look, edge.coordinating, size=size)

    def _require_room(self, links: int) -> None:
        if len(self.edus) > MAX_EDUS or links > MAX_LINKS:
            raise TooLarge(
                f"{self.dialogue.id}: a figure for print holds up to {MAX_EDUS} EDUs and "
                f"{MAX_LINKS} links; draw a range of its EDUs"
            )

    def titled(self, graph: Panel, name: str, title: str, width: float) -> Panel:
        if not title:
            return graph
        bounds = graph.bounds
        heading = _block(name, title, min(width, max(bounds.width, 110)), self.measure, True)
        x, y = bounds.centre[0] - heading.area.width / 2, bounds.top - heading.area.height - 4
        return Panel([heading.moved(x, y), *graph.nodes], graph.arrows)

    def listing(self, width: float) -> Panel:
        indent, nodes, top = self.measure(str(self.edus.stop), BOLD) + 6, list[PaperNode](), 0.0
        for position in self.edus:
            name = f"line{position + 1}"
            number = _block(f"{name}number", str(position + 1), math.inf, self.measure, True)
            text = _block(name, _utterance(self.dialogue, position), width - indent, self.measure)
            nodes += number.moved(indent - number.area.width - 3, top), text.moved(indent, top)
            top += text.area.height + 1
        if 2 * sum(is_rtl(self.dialogue.edus[at].text) for at in self.edus) > len(self.edus):
            nodes = [node.moved(width - node.area.right - node.area.left, 0) for node in nodes]
        return Panel(nodes)

    def with_listing(self, graphs: Sequence[Panel], width: float) -> Panel:
        """The dialogue's lines stand beside the graphs if there is room, or else above them."""
        body = _stacked(graphs, width)
        if self.form.nodes == "text":
            return body
        above = _stacked([self.listing(width), body], 0)
        if (room := width - body.bounds.width - _GAP) < _NARROWEST_LIST:
            return above
        return min(
            _stacked([self.listing(room), body], width), above, key=lambda p: p.bounds.height
        )

    def legend(self, body: Panel, picture: Picture, width: float) -> Iterator[Panel]:
        looks = dict.fromkeys(arrow.look for arrow in body.arrows if arrow.look not in _UNEXPLAINED)
        signs = {style.name: style.sign for style in styles.VERDICT_STYLES.values()}
        signs[styles.MISLABELLED.name] = "gold as predicted"
        samples = []
        for number, look in enumerate(looks):
            text = signs.get(look.name, "{}").format(look.name)
            end = _block(f"key{number}", text, math.inf, self.measure)._replace(look=look)
            ends = [
                PaperNode(f"key{number}{x}", "plain", Area(x, 5, x + 1, 6), ()) for x in (0, 22)
            ]
            line, _ = route_arrows(ends, [Arrow(ends[0].name, ends[1].name, (), look)], width)
            samples.append(Panel([*ends, end.moved(26, 0)], line.arrows))
        if samples:
            yield _stacked(samples, width, 8)
        words = {word for arrow in body.arrows for text in arrow.lines for word in text.split()}
        used = [label for label in picture.inventory.labels if label.short in words - {label.name}]
        if used and self.form.labels == "short":
            text = "; ".join(f"{it.short}={picture.inventory.full(it.name)}" for it in used)
            yield Panel([_block("key", text, width, self.measure)])


def _candidates(
    picture: Picture, options: Options, form: Paper, measure: Measure
) -> Iterator[Sheet]:
    """The figure in this form, with its graphs one, two or more abreast."""
    dialogue, width = picture.dialogue, form.width - 2
    lanes = contents(picture, replace(options, full_labels=form.labels == "full")).shown
    edus = shown_edus(dialogue, options)
    typesetter = _Typesetter(dialogue, edus, form, options.view == "transcript", measure)
    graphs: dict[int, tuple[Panel, float]] = {}
    for abreast in range(1, max(1 + (form.nodes == "numbers"), len(lanes)) + 1):
        room, panels = (width + _GAP) / abreast - _GAP, []
        for index, lane in enumerate(lanes):
            letter = chr(ord("a") + index % 26) * (1 + index // 26)
            if index not in graphs or graphs[index][0].bounds.width > room:
                graphs[index] = typesetter.graph(lane, letter if len(lanes) > 1 else "e", room)
            title = [f"({letter})" if len(lanes) > 1 else "", lane.title if form.titles else ""]
            text = " ".join(filter(None, [*title, lane.message]))
            panels.append(typesetter.titled(graphs[index][0], f"{letter}title", text, room))
        body = typesetter.with_listing(panels, width)
        if form.legend:
            body = _stacked([body, *typesetter.legend(body, picture, width)], 0)
        bounds, overlaps = body.bounds.grown(1), sum(clashes(it) for it, _ in graphs.values())
        faults = [f"it has {counted(overlaps, 'overlap')}"] if overlaps else []
        if bounds.width > form.width + 1:
            faults.append(f"it is {bounds.width / CM:.1f} cm wide")
        if bounds.height > TALLEST:
            faults.append(f"it is {bounds.height / CM:.0f} cm tall, more than a page")
        wide = bounds.width if bounds.width > form.width + 1 else form.width
        body = body.at((wide - bounds.width) / 2 + 1, 1)
        cost = _CENTIMETRE_COST * (bounds.height + 2 * max(0, bounds.height - _CHEAP_HEIGHT)) / CM
        cost += sum(untidy for _, untidy in graphs.values())
        cost += _FORM_COSTS[str(form.nodes)] + _FORM_COSTS[str(form.labels)]
        yield Sheet(body, wide, bounds.height, faults, cost, len(lanes))


def typeset(picture: Picture, options: Options, paper: Paper, measure: Measure) -> Sheet:
    """What `paper` leaves open is chosen: text and full labels, unless the figure suffers."""
    kinds = ["numbers"] if len(contents(picture, options).shown) > 1 else get_args(PaperNodes)
    nodes = [paper.nodes] if paper.nodes else kinds
    labels = [paper.labels] if paper.labels else get_args(PaperLabels)
    forms = (replace(paper, nodes=n, labels=it) for n, it in product(nodes, labels))
    sheets = (each for form in forms for each in _candidates(picture, options, form, measure))
    return min(sheets, key=lambda sheet: (len(sheet.faults), sheet.cost))


def advice(sheet: Sheet, paper: Paper, name: str) -> list[str]:
    """That the figure does not fit, why, and what to do; nothing if it fits."""
    if not sheet.faults:
        return []
    remedies = ["numbered nodes"] if paper.nodes == "text" else []
    remedies += ["short labels"] if paper.labels == "full" else []
    remedies += ["fewer lanes"] if sheet.lanes > 1 else []
    remedies.append("a range of its EDUs")
    return [
        f"{name} does not fit {paper.width / CM:.3g} cm in type of 7.5 pt: "
        f"{' and '.join(sheet.faults)}. Try {', '.join(remedies)} or a greater width."
    ]
