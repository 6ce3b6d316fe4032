"""Why a link is in a lane or is not, in lines for the user."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from discviz.analysis.counting import Counting
from discviz.analysis.explanation import Explanation, explain
from discviz.analysis.matching import match, tally
from discviz.base.progress import Progress, stopped
from discviz.discourse.dialogue import Link
from discviz.layout.picture import Picture, Ref
from discviz.workbench.live import Decoded
from discviz.workbench.pictures import marked

_FEATURES = 5
Lines = list[tuple[str, str]]
"""Each with its heading."""


@dataclass(frozen=True)
class Answer:
    """A system's reasons for one link."""

    decoded: Decoded
    explanation: Explanation
    features: dict[str | None, list[tuple[str, float]]]
    """For the link under None; or for each of two labels, since either can explain a mix-up."""


def reasons(decoded: Decoded, link: Link, progress: Progress) -> Answer:
    asked = decoded.question
    found = explain(
        asked.dialogue,
        decoded.scores,
        decoded.settings,
        asked.inventory,
        link,
        pins=asked.dialogue.pins,
        result=decoded.result,
        cancelled=partial(stopped, progress),
    )
    weigh = partial(asked.scorer.features, asked.dialogue, asked.system.distribution, link)
    labels = (found.rivals[0].label, link.label) if found.cause == "label" else (None,)
    return Answer(decoded, found, {label: weigh(label)[:_FEATURES] for label in labels})


def meant_link(picture: Picture, decoded: Decoded, refs: Sequence[Ref]) -> Link | None:
    """The link that a selection means. Of a mislabelled one, it is gold's that needs a reason."""
    if not refs or decoded.result.status == "impossible":
        return None
    ref, position = refs[0], picture.dialogue.position
    if ref.link:
        pair = ref.link[:2]
        rivals = [link for link in picture.gold if link[:2] == pair]
        return ref.link if ref.link in rivals or not rivals else rivals[0]
    if ref.kind == "relation":
        edges = (link for link, origin in picture.graph.items() if ref.id in origin.relations)
        return next(edges, None)
    if len(refs) == 2 and all(each.id in position for each in refs):
        source, target = (position[each.id] for each in refs)
        labels = decoded.scores.ranked_labels(source, target)
        return Link(source, target, labels[0][0] if labels else picture.inventory.commonest)
    return None


def _named(picture: Picture, links: Iterable[Link], sign: str = "") -> list[str]:
    short = picture.inventory.short
    return [f"{sign}{s + 1}→{t + 1} {short(label)}" for s, t, label in sorted(links)]


def layer_lines(name: str, decoded: Decoded, link: Link, picture: Picture) -> Lines:
    """A layer gives no reasons, but what it has in the link's place can be shown."""
    lines = [("Cause", f"{name} is a layer: it has links, and no scores that would explain them.")]
    for title, links in ((name, decoded.result.links), ("The reference", picture.gold)):
        parents = _named(picture, (each for each in links if each.target == link.target))
        lines.append((f"{title} has", ", ".join(parents) or f"no link into {link.target + 1}"))
    return lines


def _weights_on(decoded: Decoded, link: Link) -> list[str]:
    """The rules that may weigh this link, or another label on its pair."""
    dialogue = decoded.question.dialogue
    return [
        str(rule)
        for rule in decoded.settings.obeyed_rules
        if rule.kind == "weigh" and rule.pattern.pairs(dialogue, link.source, link.target)
    ]


def system_lines(answer: Answer, picture: Picture, counting: Counting) -> Lines:
    found, scores, named = answer.explanation, answer.decoded.scores, partial(_named, picture)

    def place(score: float, rank: tuple[int, int] | None) -> str:
        return f"{score:.0%}, rank {rank[0]} of {rank[1]}" if rank else "unscored"

    def strength(link: Link) -> float:
        if found.cause == "label":
            return dict(scores.ranked_labels(*link[:2])).get(link.label, 0.0)
        return scores.attachment(*link[:2])

    unsure = "" if found.proven else " (Not proven: the time limit was reached.)"
    link, label = place(found.attach, found.rank), place(found.label_score, found.label_rank)
    lines = [("Cause", found.reason + unsure), ("Scores", f"link {link}; label {label}")]
    if rules := _weights_on(answer.decoded, found.link):
        lines.append(("Weights", f"The scores are from before {' and '.join(rules)}"))
    if found.rivals:
        rivals = ", ".join(f"{named([each])[0]} {strength(each):.0%}" for each in found.rivals)
        lines.append(("Runner-up" if found.predicted else "Lost to", rivals))
    for name, weights in answer.features.items():
        if features := "; ".join(f"{feature} ({weight:+.1f})" for feature, weight in weights):
            title = f"Features of {picture.inventory.full(name)}" if name else "Features"
            lines.append((title, features))
    if what_if := found.what_if:
        text = what_if.result.message
        if what_if.result.status != "impossible":
            text = ", ".join(named(what_if.added, "+") + named(what_if.removed, "−"))
            text += f"; costs {what_if.cost:.2f} of the objective" if what_if.cost > 0.005 else ""
            if picture.gold:
                before, after = (
                    tally(match(picture.gold, result.links, scores.size, counting), counting)
                    for result in (answer.decoded.result, what_if.result)
                )
                text += f"; labelled F1 here {before.labelled.f1:.2f} to {after.labelled.f1:.2f}"
        lines.append(("If forbidden" if found.predicted else "If forced", text))
    return lines


def with_what_if(answer: Answer, picture: Picture) -> Picture:
    """With one more lane: the graph with the link forced in, or kept out."""
    found, asked = answer.explanation, answer.decoded.question.dialogue
    if not found.what_if or (asked.id, asked.edus) != (picture.dialogue.id, picture.dialogue.edus):
        return picture
    source, target, _ = found.link
    caption = f"{source + 1}→{target + 1} {'forbidden' if found.predicted else 'forced'}"
    lane = marked(picture, "What if", caption, found.what_if.result.links)
    added, removed = found.what_if.added, found.what_if.removed
    lane = replace(lane, added=added, removed=removed, novelty="Added by the what-if")
    return replace(picture, predictions=(*picture.predictions, lane))
