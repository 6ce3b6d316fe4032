"""What a thing in the picture is, in words, and what stands for it in the other lanes."""

from discviz.base.direction import isolated
from discviz.discourse.dialogue import (
    NOTE,
    Cdu,
    Dialogue,
    Edu,
    Link,
    Relation,
    feature,
    is_placeholder,
)
from discviz.layout import style as styles
from discviz.layout.picture import Picture, Ref
from discviz.structure.distribution import distribute
from discviz.structure.naming import Names
from discviz.structure.units import Units

_LONGEST_QUOTE = 70


def same_in_other_lanes(picture: Picture, ref: Ref) -> set[Ref]:
    """The thing itself, the same link or CDU in each lane, and the units or links that it joins."""
    dialogue, found = picture.dialogue, {ref}
    relations: set[str] = set()
    pairs: set[tuple[int, int]] = set()
    if ref.link:
        pairs = {ref.link[:2]}
        origins = (origin for link, origin in picture.graph.items() if link[:2] in pairs)
        relations = {id_ for origin in origins for id_ in origin.relations}
        found.update(Ref("edu", dialogue.edus[end].id) for end in ref.link[:2])
    elif ref.kind == "predicted_cdu":
        sdrs = picture.predictions[ref.prediction].sdrs
        found |= _same_edus(picture, Units(sdrs).edus(ref.id) if sdrs else ())
    else:
        touching = [r for r in dialogue.relations if ref.id in (r.id, r.source, r.target)]
        relations = {relation.id for relation in touching}
        if ref.kind == "relation":
            found.update(_unit(dialogue, end) for r in touching for end in (r.source, r.target))
        pairs = {
            link[:2] for link, origin in picture.graph.items() if relations & {*origin.relations}
        }
        if ref.kind == "cdu":
            found |= _same_edus(picture, Units(dialogue).edus(ref.id))
    found.update(Ref("relation", id_) for id_ in relations)
    position = dialogue.position.get(ref.id) if ref.kind == "edu" else None
    return found | _links_at(picture, pairs, position)


def _links_at(picture: Picture, pairs: set[tuple[int, int]], position: int | None) -> set[Ref]:
    """In every lane, the links between these pairs of EDUs, and those with an end at `position`."""

    def lit(link: Link) -> bool:
        return link[:2] in pairs or position in link[:2]

    found = {Ref("edge", "", link) for link in picture.graph if lit(link)}
    for index, prediction in enumerate(picture.predictions):
        links = [*(mark.link for mark in prediction.marks), *prediction.removed]
        found.update(Ref("predicted", "", link, index) for link in links if lit(link))
    return found


def _unit(dialogue: Dialogue, id_: str) -> Ref:
    return Ref("cdu" if id_ in dialogue.cdu_by_id else "edu", id_)


def _same_edus(picture: Picture, edus: tuple[int, ...]) -> set[Ref]:
    """These EDUs, and every gold or predicted CDU that holds exactly these."""

    def over(dialogue: Dialogue) -> list[str]:
        units = Units(dialogue)
        return [cdu.id for cdu in dialogue.cdus if edus and units.edus(cdu.id) == edus]

    found = {Ref("edu", picture.dialogue.edus[position].id) for position in edus}
    found.update(Ref("cdu", id_) for id_ in over(picture.dialogue))
    for index, prediction in enumerate(picture.predictions):
        ids = over(prediction.sdrs) if prediction.sdrs else []
        found.update(Ref("predicted_cdu", id_, None, index) for id_ in ids)
    return found


def _quote(dialogue: Dialogue, unit: str) -> str:
    name = Names(dialogue).unit(unit)
    if unit in dialogue.position:
        text = dialogue.edus[dialogue.position[unit]].text
        text = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
        return f"{name} “{isolated(text)}”"
    if unit in dialogue.cdu_by_id:
        return f"CDU {name}"
    return name if unit in dialogue.relation_by_id else f"{unit}, outside this dialogue"


def _link_lines(picture: Picture, source: str, target: str, label: str) -> list[str]:
    kind = "coordinating" if picture.inventory[label].coordinating else "subordinating"
    return [
        f"{label} ({kind})" if label else "Any label",
        f"From {_quote(picture.dialogue, source)}",
        f"To {_quote(picture.dialogue, target)}",
    ]


def _note(thing: Edu | Cdu | Relation) -> list[str]:
    note = feature(thing.features, NOTE)
    return [f"Note: {isolated(note)}"] if note else []


def _remarks(picture: Picture, thing: Edu | Cdu | Relation) -> list[str]:
    lines = []
    if not isinstance(thing, Edu) and thing.by_model:
        lines.append(styles.UNCONFIRMED.meaning)
    if thing.id in picture.corrected:
        lines.append("Corrected since it was opened")
    return lines + _note(thing)


def _origins(picture: Picture, link: Link) -> list[str]:
    dialogue, origin = picture.dialogue, picture.graph.get(link)
    if not origin or not origin.from_cdu:
        return []
    return [
        f"Copied by {picture.distribution} distribution from the relation "
        f"{_quote(dialogue, relation.source)} → {_quote(dialogue, relation.target)}"
        for relation in map(dialogue.relation_by_id.__getitem__, origin.relations)
    ]


def _verdict(picture: Picture, ref: Ref, link: Link) -> list[str]:
    prediction = picture.predictions[ref.prediction]
    mark = next((mark for mark in prediction.marks if mark.link == link), None)
    lines = []
    if mark and prediction.judged:
        style = prediction.style(mark)
        meaning = f"the reference has {mark.gold}" if style is styles.MISLABELLED else style.meaning
        lines.append(f"{style.name.capitalize()}: {meaning[0].lower()}{meaning[1:]}")
        lines += _origins(picture, link._replace(label=mark.gold or ""))
    sdrs = prediction.sdrs
    if sdrs and (origin := distribute(sdrs, "head", picture.inventory).get(link)):
        for id_ in origin.relations:
            lines += _note(sdrs.relation_by_id[id_])
    ends = tuple(picture.dialogue.edus[end].id for end in link[:2])
    for pin in prediction.pins:
        if pin[:2] == ends:
            lines.append(styles.FORBIDDEN.meaning if pin.forbid else "Pinned: always decoded")
    if link in prediction.added:
        lines.append(prediction.novelty)
    elif link in prediction.removed:
        lines.append(styles.DROPPED.meaning)
    return lines


def describe(picture: Picture, ref: Ref) -> list[str]:
    """Lines for a tooltip; the first is its heading."""
    dialogue = picture.dialogue
    if link := ref.link:
        source, target = (dialogue.edus[end].id for end in link[:2])
        lines = _link_lines(picture, source, target, link.label)
        if ref.kind == "edge":
            return lines + (_origins(picture, link) or ["Annotated between these two EDUs"])
        return lines + _verdict(picture, ref, link)
    if ref.kind == "relation":
        relation = dialogue.relation_by_id[ref.id]
        lines = _link_lines(picture, relation.source, relation.target, relation.label)
        return lines + _remarks(picture, relation)
    if ref.kind == "edu":
        edu = dialogue.edus[dialogue.position[ref.id]]
        kind = "Game event" if edu.event else "EDU"
        heading = " · ".join(filter(None, (f"{kind} {dialogue.position[edu.id] + 1}", edu.speaker)))
        context = [f"{name}: {value}" for name, value in edu.context if not is_placeholder(value)]
        return [heading, edu.text, *context, *_remarks(picture, edu)]
    if ref.kind == "cdu":
        head = Units(dialogue).head(ref.id)
        lines = [_quote(dialogue, ref.id)]
        lines += [] if head is None else [f"Head: {_quote(dialogue, dialogue.edus[head].id)}"]
        return lines + _remarks(picture, dialogue.cdu_by_id[ref.id])
    prediction = picture.predictions[ref.prediction]
    sdrs = prediction.sdrs or dialogue
    in_gold = any(other.kind == "cdu" for other in _same_edus(picture, Units(sdrs).edus(ref.id)))
    lines = [f"{prediction.title}: {_quote(sdrs, ref.id).replace('π', 'p')}"]
    if cdu := sdrs.cdu_by_id.get(ref.id):
        lines += _note(cdu)
    return [*lines, f"{picture.title} has {'a' if in_gold else 'no'} CDU of these EDUs"]
