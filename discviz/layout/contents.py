"""What each lane shows, whichever view lays it out: its links and CDUs, styled but not placed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from discviz.analysis.matching import Mark
from discviz.base.words import shortened
from discviz.discourse.dialogue import NOTE, Cdu, Dialogue, Edu, Link, Pin, Relation, feature
from discviz.layout import style as styles
from discviz.layout.picture import LaneKind, Options, Picture, Prediction, Ref
from discviz.layout.style import Style
from discviz.layout.text import one_line
from discviz.structure.distribution import confirmed
from discviz.structure.naming import cdu_names
from discviz.structure.units import Units

T = TypeVar("T")
_LONGEST_LABEL = 40


class Flags(NamedTuple):
    """What is marked on an EDU, a CDU or a link, besides its style."""

    note: bool = False
    corrected: bool = False
    pinned: bool = False
    changed: bool = False
    """The link was just added or removed, and glows."""


NO_FLAGS = Flags()


class Edge(NamedTuple):
    """A link between two units, by id. Either may be one that is not drawn."""

    ref: Ref
    source: str
    target: str
    text: str
    style: Style
    coordinating: bool = False
    flags: Flags = NO_FLAGS


class Group(NamedTuple):
    """A CDU, with the positions of its EDUs at any depth."""

    ref: Ref
    id: str
    name: str
    members: tuple[str, ...]
    edus: tuple[int, ...]
    style: Style
    flags: Flags = NO_FLAGS


@dataclass(frozen=True)
class LaneContent:
    """The CDUs and links of one lane, before they are placed."""

    lane: LaneKind
    title: str
    caption: str = ""
    groups: tuple[Group, ...] = ()
    edges: tuple[Edge, ...] = ()
    message: str = ""
    prediction: int = 0
    """The lane's index among the picture's predictions."""


class Memo:
    """A cache of one value for each name, which is made again when its inputs differ."""

    def __init__(self) -> None:
        self._values: dict[object, tuple[object, Any]] = {}

    def get(self, name: object, inputs: object, make: Callable[[], T]) -> T:
        old = self._values.get(name)
        value = old[1] if old and old[0] == inputs else make()
        self._values[name] = inputs, value
        return cast(T, value)


def shown_edus(dialogue: Dialogue, options: Options) -> range:
    positions = range(len(dialogue.edus))
    return positions if options.edus is None else positions[options.edus.start : options.edus.stop]


def speaker_inks(picture: Picture) -> dict[str, str]:
    """A speaker keeps one ink through a game, unless the game has more speakers than inks."""
    inks = styles.SPEAKER_INKS
    own = dict.fromkeys(edu.speaker for edu in picture.dialogue.edus if not edu.event)
    game = dict.fromkeys(picture.speakers) | own
    speakers = game if len(game) <= len(inks) else own
    return {speaker: inks[index % len(inks)] for index, speaker in enumerate(speakers)}


def flags_of(thing: Edu | Cdu | Relation, picture: Picture) -> Flags:
    if not thing.features and thing.id not in picture.corrected:
        return NO_FLAGS
    return Flags(bool(feature(thing.features, NOTE)), thing.id in picture.corrected)


def end_name(content: LaneContent, dialogue: Dialogue, unit: str) -> str:
    """What the far end of a link is called, where its line does not show it."""
    if unit in dialogue.position:
        return str(dialogue.position[unit] + 1)
    beyond = "a relation" if unit in dialogue.relation_by_id else "elsewhere"
    return next((group.name for group in content.groups if group.id == unit), beyond)


def stub_name(content: LaneContent, dialogue: Dialogue, edge: Edge, incoming: bool) -> str:
    """`from 3` or `to π1`, for a link with one end that is not drawn."""
    word, unit = ("from", edge.source) if incoming else ("to", edge.target)
    return f"{word} {end_name(content, dialogue, unit)}"


class _EdgeMaker:
    """Makes one lane's edges, and looks each label up only once."""

    def __init__(self, picture: Picture, full_labels: bool) -> None:
        inventory, self._edus = picture.inventory, picture.dialogue.edus
        name = inventory.full if full_labels else inventory.short
        self.text = cache(
            lambda label: shortened(one_line(name(label)), _LONGEST_LABEL) or "no label"
        )
        self._coordinates = cache(lambda label: inventory[label].coordinating)

    def of_relation(self, relation: Relation, style: Style, flags: Flags) -> Edge:
        ref, label = Ref("relation", relation.id), relation.label
        text = style.sign.format(self.text(label))
        ends = relation.source, relation.target
        return Edge(ref, *ends, text, style, self._coordinates(label), flags)

    def of_link(self, link: Link, style: Style, prediction: int | None = None) -> Edge:
        """An edge of the prediction with that index, or else of the distributed lane."""
        ref = Ref("edge" if prediction is None else "predicted", "", link, prediction or 0)
        text = style.sign.format(self.text(link.label))
        ends = self._edus[link.source].id, self._edus[link.target].id
        return Edge(ref, *ends, text, style, self._coordinates(link.label))


def _groups(picture: Picture) -> tuple[Group, ...]:
    dialogue, units = picture.dialogue, Units(picture.dialogue)
    groups = []
    for id_, name in cdu_names(dialogue).items():
        cdu = dialogue.cdu_by_id[id_]
        style = styles.UNCONFIRMED if cdu.by_model else styles.GROUP
        flags = flags_of(cdu, picture)
        groups.append(Group(Ref("cdu", id_), id_, name, cdu.members, units.edus(id_), style, flags))
    return tuple(groups)


def _gold_content(picture: Picture, full_labels: bool) -> LaneContent:
    maker, edges = _EdgeMaker(picture, full_labels), []
    for relation in picture.dialogue.relations:
        style = styles.UNCONFIRMED if relation.by_model else styles.PLAIN
        edges.append(maker.of_relation(relation, style, flags_of(relation, picture)))
    caption = picture.caption if edges else "no relations yet"
    return LaneContent("gold", picture.title, caption, _groups(picture), tuple(edges))


def _distributed_content(picture: Picture, full_labels: bool) -> LaneContent:
    maker, edges = _EdgeMaker(picture, full_labels), []
    for link, origin in picture.graph.items():
        style = styles.COPIED if origin.from_cdu else styles.PLAIN
        edges.append(maker.of_link(link, styles.UNCONFIRMED if origin.by_model else style))
    caption = f"{picture.distribution} distribution"
    return LaneContent("distributed", "Distributed", caption, (), tuple(edges), picture.message)


def _mark_edge(
    mark: Mark,
    prediction: Prediction,
    index: int,
    maker: _EdgeMaker,
    pin: Pin | None,
    changed: bool,
) -> Edge:
    # A pin shows only where the prediction obeys it.
    obeyed = pin is not None and pin.forbid == (mark.predicted is None)
    forbidden = obeyed and mark.predicted is None
    style = styles.FORBIDDEN if forbidden else prediction.style(mark)
    edge = maker.of_link(mark.link, style, index)
    if obeyed or changed:
        edge = edge._replace(flags=Flags(pinned=obeyed and not forbidden, changed=changed))
    if style is styles.MISLABELLED:
        edge = edge._replace(text=f"{maker.text(mark.gold or '')} as {edge.text}")
    return edge


def _predicted_edges(picture: Picture, index: int, maker: _EdgeMaker) -> Iterator[Edge]:
    """The marks, then the forbidden links that have no mark, then the links just removed."""
    prediction, position = picture.predictions[index], picture.dialogue.position
    pins = {
        (position[pin.source], position[pin.target]): pin
        for pin in prediction.pins
        if pin.source in position and pin.target in position
    }
    changed = {link[:2] for link in prediction.added | prediction.removed}
    drawn = set()
    for mark in prediction.marks:
        if mark.source < 0 or (mark.predicted is None and not prediction.judged):
            continue
        drawn.add(pair := mark[:2])
        yield _mark_edge(mark, prediction, index, maker, pins.get(pair), pair in changed)
    for pair, pin in pins.items():
        if pin.forbid and pair not in drawn and not prediction.message:
            drawn.add(pair)
            edge = maker.of_link(Link(*pair, pin.label or ""), styles.FORBIDDEN, index)
            yield edge if pin.label else edge._replace(text=styles.FORBIDDEN.sign.format("never"))
    for link in sorted(prediction.removed):
        if link[:2] not in drawn:
            yield maker.of_link(link, styles.DROPPED, index)


def _with_note(thing: Cdu | Relation, flags: Flags) -> Flags:
    return flags._replace(note=bool(feature(thing.features, NOTE)))


def _with_cdus(content: LaneContent, picture: Picture, sdrs: Dialogue) -> LaneContent:
    """The marks lifted onto the predicted CDUs, which are judged by the EDUs that they hold."""
    prediction = picture.predictions[content.prediction]
    shared = prediction.shared_cdus
    judged = prediction.judged and picture.is_reference and shared is None
    reference = confirmed(picture.dialogue).cdu_by_id
    gold = [group for group in _groups(picture) if group.edus and group.id in reference]
    wanted, units = {group.edus for group in gold}, Units(sdrs)

    def own(unit: str) -> str:
        # A gold CDU that was missed is drawn in the same lane, and may have the same id.
        return f"predicted {unit}" if unit in sdrs.cdu_by_id else unit

    groups = []
    for id_, name in cdu_names(sdrs, "p").items():
        cdu, edus = sdrs.cdu_by_id[id_], units.edus(id_)
        style = styles.SPURIOUS if judged and edus not in wanted else styles.GROUP
        if shared is not None and edus not in shared:
            style = styles.DIFFERS
        members, flags = tuple(map(own, cdu.members)), _with_note(cdu, NO_FLAGS)
        ref = Ref("predicted_cdu", id_, None, content.prediction)
        groups.append(Group(ref, own(id_), style.sign.format(name), members, edus, style, flags))
    found = {group.edus for group in groups}
    groups += (
        group._replace(name=styles.MISSED.sign.format(group.name), style=styles.MISSED)
        for group in gold
        if judged and group.edus not in found
    )
    lifted: dict[object, Relation] = {
        (units.head(r.source), units.head(r.target), r.label): r for r in sdrs.relations
    }
    edges = tuple(
        edge._replace(
            source=own(relation.source),
            target=own(relation.target),
            flags=_with_note(relation, edge.flags),
        )
        if (relation := lifted.get(edge.ref.link))
        else edge
        for edge in content.edges
    )
    return replace(content, groups=tuple(groups), edges=edges)


def _predicted_content(picture: Picture, index: int, options: Options) -> LaneContent:
    prediction, overlay = picture.predictions[index], options.overlay
    content = LaneContent(
        "prediction",
        f"{prediction.title} over gold" if overlay else prediction.title,
        prediction.caption or ("against gold" if prediction.judged else "no gold to compare with"),
        _groups(picture) if overlay and picture.is_reference else (),
        tuple(_predicted_edges(picture, index, _EdgeMaker(picture, options.full_labels))),
        prediction.message,
        index,
    )
    return _with_cdus(content, picture, prediction.sdrs) if prediction.sdrs else content


def _focused(content: LaneContent, dialogue: Dialogue, unit: str) -> LaneContent:
    """Only the links at the unit: at a CDU's EDUs too, and at the CDUs that hold an EDU."""
    near = {unit, *Units(dialogue).inside(unit)}
    position = dialogue.position.get(unit)
    near.update(group.id for group in content.groups if position in group.edus)
    edges = tuple(edge for edge in content.edges if edge.source in near or edge.target in near)
    return replace(content, edges=edges)


class PictureLanes(NamedTuple):
    """The lanes of one picture."""

    shown: list[LaneContent]
    gold: LaneContent
    distributed: LaneContent
    """These two are whole, whether they are shown or not: they settle where the EDUs go."""


def contents(picture: Picture, options: Options, memo: Memo | None = None) -> PictureLanes:
    """The lanes that the options ask for. With a memo, an unchanged lane is the same object."""
    memo = memo or Memo()
    dialogue, full = picture.dialogue, options.full_labels
    source = dialogue, picture.inventory, full, picture.corrected, picture.title, picture.caption
    gold = memo.get("gold", source, lambda: _gold_content(picture, full))
    distributed = memo.get(
        "distributed",
        (source, picture.distribution, picture.graph),
        lambda: _distributed_content(picture, full),
    )

    def predicted(index: int) -> LaneContent:
        return memo.get(
            ("prediction", index),
            (source, picture.predictions[index], options.overlay, picture.is_reference),
            lambda: _predicted_content(picture, index, options),
        )

    wanted = options.overlay or "prediction" in options.lanes
    shown = [predicted(index) for index in range(len(picture.predictions)) if wanted]
    if not options.overlay and picture.place is not None:
        own = [content for content in (gold, distributed) if content.lane in options.lanes]
        # With no CDU, the distributed lane would only repeat the SDRS.
        shown[picture.place : picture.place] = own if dialogue.cdus else own[:1]
    shown = shown or [gold]
    if options.focus is not None:
        shown = [_focused(content, dialogue, options.focus) for content in shown]
    return PictureLanes(shown, gold, distributed)
