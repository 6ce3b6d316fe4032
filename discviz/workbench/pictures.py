"""From a dialogue and the user's lanes to the picture that the canvas and the figures draw."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter

from discviz.analysis.lineup import Lineup
from discviz.analysis.marks import match
from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_DRAWN_LINKS
from discviz.discourse.dialogue import Dialogue, Link, game_of
from discviz.discourse.edits.links import renamed
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.layout.picture import Picture, Prediction
from discviz.structure.distribution import (
    DependencyGraph,
    Distribution,
    confirmed,
    distribute,
    link_count,
)
from discviz.systems.scorers import links_of
from discviz.workbench.live import Decoded, DecodeRequest, decode_request

SUGGESTIONS = "Suggestions"
"""The title that the system's lane has for an annotator."""


def drawable(
    dialogue: Dialogue, distribution: Distribution, inventory: Inventory
) -> DependencyGraph | None:
    """The dependency graph, unless CDUs multiply its links past what can be drawn."""
    if link_count(dialogue, distribution, inventory) > len(dialogue.relations) + MAX_DRAWN_LINKS:
        return None
    return distribute(dialogue, distribution, inventory)


def annotated(dialogue: Dialogue, inventory: Inventory, distribution: Distribution) -> Picture:
    """The SDRS and its dependency graph alone, with the dialogue as its own reference."""
    graph = drawable(dialogue, distribution, inventory)
    if graph is None:
        message = (
            f"Over {MAX_DRAWN_LINKS:,} links under {distribution}: too many to draw. Try head."
        )
        return Picture(dialogue, inventory, distribution, {}, message=message)
    own = confirmed(dialogue)
    gold = graph if own is dialogue else distribute(own, distribution, inventory)
    return Picture(dialogue, inventory, distribution, graph, gold=gold)


def marked(picture: Picture, title: str, caption: str, links: Iterable[Link]) -> Prediction:
    """A lane of these links, marked against the picture's reference."""
    marks = tuple(match(picture.gold, links, len(picture.dialogue.edus)))
    return Prediction(title, caption, marks, judged=bool(picture.gold))


def marked_again(lane: Prediction, old_gold: DependencyGraph, picture: Picture) -> Prediction:
    """The lane after an edit. Only the links into EDUs whose gold links changed are matched."""
    targets = {link.target for link in old_gold.keys() ^ picture.gold.keys()}
    kept = [mark for mark in lane.marks if mark.target not in targets]
    gold = [link for link in picture.gold if link.target in targets]
    links = [it.link for it in lane.marks if it.target in targets and it.predicted is not None]
    again = match(gold, links, len(picture.dialogue.edus))
    marks = tuple(sorted([*kept, *again], key=attrgetter("target")))
    return replace(lane, marks=marks, judged=bool(picture.gold))


def system_lane(picture: Picture, name: str, decoded: Decoded) -> Prediction:
    request, result = decoded.request, decoded.result
    remarks = [decoded.chosen or request.system.source, request.system.settings.decoder]
    if decoded.provisional:
        remarks[0] = f"{decoded.chosen or request.scorer.name} for now, without the encoder"
    if request.dialogue.pins:
        remarks.append("with pins")
    if result.status == "impossible":
        return Prediction(name, ", ".join(remarks), message=result.message)
    if request.cdus and not decoded.sdrs:
        remarks.append("it knows no CDUs")
    lane = marked(picture, name, ", ".join(remarks), result.links)
    return replace(lane, sdrs=decoded.sdrs, pins=request.dialogue.pins)


def _layer_lane(picture: Picture, layer: Layer, is_reference: bool) -> Prediction:
    dialogue, own = picture.dialogue, layer.on(picture.dialogue)
    signed = f"by {layer.author}" if layer.author not in ("", layer.name) else "annotation"
    caption = "predictions" if layer.opened.predicted else signed
    caption = "the reference" if is_reference else caption
    if own and drawable(own, picture.distribution, picture.inventory) is None:
        return Prediction(layer.name, caption, message="Too many links to draw.")
    links = links_of(layer, dialogue, picture.distribution)
    if own is None or links is None:
        message = "Not annotated here." if own else "It does not have this dialogue."
        return Prediction(layer.name, caption, message=message)
    # The reference is not judged against itself.
    judge = replace(picture, gold={}) if is_reference else picture
    lane = marked(judge, layer.name, caption, links)
    own = own if layer.opened.predicted else confirmed(own)
    if not own.cdus or picture.distribution != "head":
        return lane
    ids = {ours.id: theirs.id for ours, theirs in zip(own.edus, dialogue.edus, strict=True)}
    return replace(lane, sdrs=replace(renamed(own, ids), edus=dialogue.edus))


def _with_speakers(picture: Picture, edited: Layer) -> Picture:
    speakers = edited.opened.speakers_by_game.get(game_of(picture.dialogue), ())
    return replace(picture, speakers=speakers)


def against(picture: Picture, edited: Layer, reference: Layer) -> Picture:
    """The picture of a dialogue of `edited`, under that layer's name and with its reference."""
    picture = _with_speakers(picture, edited)
    if edited.name == reference.name and not (edited.opened.predicted or edited.origin.assigned):
        return replace(picture, caption=edited.name)
    title = "Predicted SDRS" if edited.opened.predicted else edited.name
    caption = edited.name if edited.opened.predicted else "being edited"
    picture = replace(picture, title=title, caption=caption)
    if edited.name == reference.name:
        return picture
    own = reference.on(picture.dialogue)
    gold = own and drawable(confirmed(own), picture.distribution, picture.inventory)
    return replace(picture, gold=gold or {}, is_reference=False)


def unjudged(picture: Picture, edited: Layer) -> Picture:
    """The picture of a dialogue of `edited`, with no reference to mark anything against."""
    picture = _with_speakers(picture, edited)
    return replace(picture, title=edited.name, caption="being edited", gold={})


def with_suggestions(picture: Picture, lane: Prediction) -> Picture:
    return replace(picture, predictions=(replace(lane, title=SUGGESTIONS),))


def with_lanes(
    picture: Picture,
    lineup: Lineup,
    layers: Mapping[str, Layer],
    edited: str,
    predict: Callable[[str], Prediction],
) -> Picture:
    """The picture with every lane that is shown. `predict` makes a system's lane from its name."""
    lanes: list[Prediction] = []
    place = None
    edited_is_judged = edited == lineup.judged and edited != lineup.reference
    for lane in filter(lambda each: each.shown, lineup.lanes):
        if lane.name == edited:
            place = len(lanes)
        if lane.system:
            lanes.append(predict(lane.name))
        elif lane.name != edited or edited_is_judged:
            lanes.append(_layer_lane(picture, layers[lane.name], lane.name == lineup.reference))
    if len(lanes) > 1:
        lanes = [
            replace(each, caption=" · ".join(filter(None, ["judged", each.caption])))
            if each.title == lineup.judged
            else each
            for each in lanes
        ]
    return replace(picture, predictions=tuple(lanes), place=place)


def decoded_picture(
    dialogue: Dialogue, lineup: Lineup, layers: Mapping[str, Layer], cdus: bool = False
) -> Picture:
    """A dialogue of the reference, with every system decoded here and now, without pins."""
    reference = layers[lineup.reference]
    inventory, bare = reference.opened.inventory, replace(dialogue.unannotated(), pins=())
    picture = against(annotated(dialogue, inventory, lineup.distribution), reference, reference)

    def predict(name: str) -> Prediction:
        system = lineup.systems[name]
        try:
            decoded = decode_request(
                DecodeRequest(bare, system, system.scorer(layers), inventory, cdus)
            )
        except DiscvizError as error:
            if not system.layer:
                raise
            return Prediction(name, system.source, message=str(error))
        return system_lane(picture, name, decoded)

    return with_lanes(picture, lineup, layers, reference.name, predict)


def contrasted(first: str, second: str, picture: Picture) -> Picture:
    """The picture with a glow on each link that only one of the two lanes of these titles has."""
    links = {
        lane.title: {mark.link for mark in lane.marks if mark.predicted is not None}
        for lane in picture.predictions
        if lane.title in (first, second) and not lane.message
    }
    if len(links) < 2:
        return picture
    shared = links[first] & links[second]
    lanes = (
        replace(
            lane,
            added=frozenset(links[lane.title] - shared),
            removed=frozenset(),
            novelty="Only in this lane",
        )
        if lane.title in links
        else lane
        for lane in picture.predictions
    )
    return replace(picture, predictions=tuple(lanes))
