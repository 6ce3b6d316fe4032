"""A picture's graphs in Graphviz's own language, for its tools to lay out or to edit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from discviz.discourse.dialogue import Dialogue
from discviz.layout.contents import LaneContent, contents, end_name, shown_edus
from discviz.layout.nesting import nest
from discviz.layout.picture import Options, Picture
from discviz.layout.style import BODY, Style, colour
from discviz.layout.text import estimate, one_line, wrap


def _quoted(*lines: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(one_line(text).translate(escapes) for text in lines) + '"'


def _looks(style: Style) -> str:
    pen = style.pen
    dashes = "solid"
    if pen.dash:
        dashes = "dotted" if pen.dash[0] <= 2 else "dashed"
    return (
        f'color="{colour(pen.ink)}" fontcolor="{colour(style.text)}" '
        f"penwidth={pen.width} style={dashes}"
    )


def _lane(prefix: str, content: LaneContent, dialogue: Dialogue, edus: range) -> Iterator[str]:
    names = {dialogue.edus[position].id: f"{prefix}_{position + 1}" for position in edus}
    groups, boxes, parents = nest(content, dialogue, edus)
    names.update((id_, f"{prefix}_cdu{number}") for number, id_ in enumerate(groups, 1))
    members: defaultdict[str | None, list[str]] = defaultdict(list)
    for unit in names:
        members[parents.get(unit)].append(unit)

    def declared(unit: str) -> Iterator[str]:
        if unit not in groups:
            edu = dialogue.edus[position := dialogue.position[unit]]
            label = _quoted(f"{position + 1} {edu.speaker}", *wrap(edu.text, 180, BODY, estimate))
            yield f"{names[unit]} [label={label}]"
            return
        group = groups[unit]
        # Links cannot end on a cluster, so a node stands for the CDU.
        node = f"{names[unit]} [shape=oval label={_quoted(group.name)} {_looks(group.style)}]"
        if unit in boxes:
            yield f'subgraph cluster_{names[unit]} {{ graph [label="" {_looks(group.style)}]'
            yield node
            for member in members[unit]:
                yield from declared(member)
            yield "}"
        else:
            yield node

    yield f"subgraph cluster_{prefix} {{ graph [label={_quoted(content.title)} color=gray]"
    for unit in members[None]:
        yield from declared(unit)
    for group in groups.values():
        held = [member for member in group.members if member in names]
        if group.id in boxes:
            yield from (f"{names[group.id]} -> {names[unit]} [style=invis]" for unit in held[:1])
        else:
            for unit in held or [dialogue.edus[edu].id for edu in group.edus if edu in edus]:
                yield f"{names[group.id]} -> {names[unit]} [style=dotted arrowhead=none]"
    yield from _edges(prefix, content, dialogue, names)
    yield "}"


def _edges(
    prefix: str, content: LaneContent, dialogue: Dialogue, drawn: Mapping[str, str]
) -> Iterator[str]:
    """`drawn` has each unit's node. An end that is not drawn gets a node that names it."""
    names = dict(drawn)
    for edge in content.edges:
        if edge.source in drawn or edge.target in drawn:
            for end in (edge.source, edge.target):
                if end not in names:
                    names[end] = f"{prefix}_beyond{len(names)}"
                    label = _quoted(end_name(content, dialogue, end))
                    yield f"{names[end]} [shape=plain label={label}]"
            # Graphviz can abort over an ordinary label on a link within a rank.
            label = "minlen=0 xlabel" if edge.coordinating else "label"
            looks = f"{label}={_quoted(edge.text)} {_looks(edge.style)}"
            yield f"{names[edge.source]} -> {names[edge.target]} [{looks}]"


def dot(picture: Picture, options: Options) -> str:
    dialogue = picture.dialogue
    lines = [
        f"digraph {_quoted(dialogue.id)} {{",
        "graph [fontname=Helvetica labeljust=l nodesep=0.7]",
        "node [shape=box style=rounded fontname=Helvetica fontsize=11]",
        "edge [fontname=Helvetica fontsize=10]",
    ]
    for content in contents(picture, options).shown:
        prefix = content.lane + str(content.prediction or "")
        lines += _lane(prefix, content, dialogue, shown_edus(dialogue, options))
    return "\n".join([*lines, "}\n"])
