"""Why a link is in a lane or is not, in lines for the user."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from discviz.analysis.counting import Counting
from discviz.analysis.explanation import Explanation, explain
from discviz.analysis.marks import match
from discviz.base.progress import Progress
from discviz.discourse.dialogue import Link
from discviz.layout.picture import Picture, Ref
from discviz.scoring.models import LaterPass
from discviz.workbench.live import Decoded
from discviz.workbench.pictures import marked

_FEATURES = 5
Lines = list[tuple[str, str]]
"""Each line is a heading and a text."""
FeatureWeights = list[tuple[str, float]]
"""A model's features, each with its weight."""


@dataclass(frozen=True)
class LinkReasons:
    """A system's reasons for one link."""

    decoded: Decoded
    explanation: Explanation
    features: dict[Link | str | None, FeatureWeights]
    """By whose they are: None for the link itself, a rival link that beat it, or a label."""
    other_differences: FeatureWeights
    """For a link that lost: what else sets its log-odds apart from the winner's."""


def explain_link(decoded: Decoded, link: Link, progress: Progress) -> LinkReasons:
    asked = decoded.request
    found = explain(
        asked.dialogue,
        decoded.scores,
        decoded.settings,
        asked.inventory,
        link,
        pins=asked.dialogue.pins,
        result=decoded.result,
        progress=progress,
    )
    weigh = partial(asked.scorer.features, asked.dialogue, asked.system.distribution)
    if found.cause == "label":
        labels = found.rivals[0].label, link.label
        won, lost = (dict(weigh(link, label)) for label in labels)
        return LinkReasons(
            decoded, found, {labels[0]: _ahead(won, lost), labels[1]: _ahead(lost, won)}, []
        )
    own = weigh(link, None)
    rivals = [each for each in found.rivals if each.source != link.source]
    if found.predicted or not (own and rivals):
        return LinkReasons(decoded, found, {None: own}, [])
    winner = max(rivals, key=lambda each: decoded.scores.attachment(*each[:2]))
    only_own, only_winners, other_differences = _contrast(dict(own), dict(weigh(winner, None)))
    return LinkReasons(decoded, found, {None: only_own, winner: only_winners}, other_differences)


def _differences(one: Mapping[str, float], other: Mapping[str, float]) -> FeatureWeights:
    found = ((name, one.get(name, 0) - other.get(name, 0)) for name in {**one, **other})
    return sorted(found, key=lambda item: -abs(item[1]))


def _ahead(one: Mapping[str, float], other: Mapping[str, float]) -> FeatureWeights:
    """The features that favour one label of a pair over the other, each with its lead."""
    return [(name, lead) for name, lead in _differences(one, other) if lead > 0]


def _contrast(own: Mapping[str, float], winners: Mapping[str, float]) -> tuple[FeatureWeights, ...]:
    """The features that only the one link has, those that only the other has, and the rest."""
    only_own, only_winners, other_differences, shared = [], [], [], 0.0
    for name, difference in _differences(own, winners):
        if isinstance(name, LaterPass):
            other_differences.append((str(name), difference))
        elif name not in winners:
            only_own.append((name, difference))
        elif name not in own:
            only_winners.append((name, -difference))
        else:
            shared += difference
    other_differences.append(("what both have, weighed for each one's speakers and place", shared))
    return only_own, only_winners, other_differences


def meant_link(picture: Picture, decoded: Decoded, refs: Sequence[Ref]) -> Link | None:
    """The link that a selection means. For a mislabelled link, that is the gold one."""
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


def _weigh_rules_on(decoded: Decoded, link: Link) -> list[str]:
    """The rules that may weigh this link, or another label on its pair."""
    dialogue = decoded.request.dialogue
    return [
        str(rule)
        for rule in decoded.settings.obeyed_rules
        if rule.kind == "weigh" and rule.pattern.pairs(dialogue, link.source, link.target)
    ]


def _feature_lines(answer: LinkReasons, picture: Picture) -> Iterator[tuple[str, str]]:
    def title(whose: Link | str | None) -> str:
        if isinstance(whose, Link):
            return f"Features of {whose.source + 1}→{whose.target + 1} alone"
        if whose:
            return f"Features of {picture.inventory.full(whose)}"
        return "Features of this link alone" if answer.other_differences else "Features"

    lists = [(title(whose), weights) for whose, weights in answer.features.items()]
    for heading, weights in (*lists, ("Other differences", answer.other_differences)):
        shown = [f"{name} ({weight:+.1f})" for name, weight in weights if round(weight, 1)]
        if shown:
            yield heading, "; ".join(shown[:_FEATURES])


def system_lines(answer: LinkReasons, picture: Picture, counting: Counting) -> Lines:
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
    if rules := _weigh_rules_on(answer.decoded, found.link):
        lines.append(("Weights", f"The scores are from before {' and '.join(rules)}"))
    if found.rivals:
        rivals = ", ".join(f"{named([each])[0]} {strength(each):.0%}" for each in found.rivals)
        lines.append(("Runner-up" if found.predicted else "Lost to", rivals))
    lines += _feature_lines(answer, picture)
    if what_if := found.what_if:
        text = what_if.result.message
        if what_if.result.status != "impossible":
            text = ", ".join(named(what_if.added, "+") + named(what_if.removed, "−"))
            text += f"; costs {what_if.cost:.2f} of the objective" if what_if.cost > 0.005 else ""
            if picture.gold:
                before, after = (
                    match(picture.gold, result.links, scores.size, counting).tally
                    for result in (answer.decoded.result, what_if.result)
                )
                text += f"; labelled F1 here {before.labelled.f1:.2f} to {after.labelled.f1:.2f}"
        lines.append(("If forbidden" if found.predicted else "If forced", text))
    return lines


def with_what_if(answer: LinkReasons, picture: Picture) -> Picture:
    """With one more lane: the graph with the link forced in, or kept out."""
    found, asked = answer.explanation, answer.decoded.request.dialogue
    if not found.what_if or (asked.id, asked.edus) != (picture.dialogue.id, picture.dialogue.edus):
        return picture
    source, target, _ = found.link
    caption = f"{source + 1}→{target + 1} {'forbidden' if found.predicted else 'forced'}"
    lane = marked(picture, "What if", caption, found.what_if.result.links)
    added, removed = found.what_if.added, found.what_if.removed
    lane = replace(lane, added=added, removed=removed, novelty="Added by the what-if")
    return replace(picture, predictions=(*picture.predictions, lane))
