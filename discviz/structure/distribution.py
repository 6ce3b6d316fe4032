"""From an SDRS to a dependency graph (Perret et al. 2016, section 3)."""

from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple, get_args

from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory
from discviz.structure.units import Units

Distribution = Literal["head", "partial", "full"]
DISTRIBUTIONS: tuple[Distribution, ...] = get_args(Distribution)


class LinkOrigin(NamedTuple):
    """The relations that a link came from."""

    relations: tuple[str, ...]
    from_cdu: bool
    """Whether it only comes from CDUs: no relation with its label joins the two EDUs."""
    by_model: bool
    """Whether all its relations are a model's, and unconfirmed."""


DependencyGraph = dict[Link, LinkOrigin]


def distribute(
    dialogue: Dialogue, distribution: Distribution, inventory: Inventory
) -> DependencyGraph:
    """Replace each CDU at the end of a relation by its head or by all its EDUs."""
    units = Units(dialogue)
    position = dialogue.position

    def ends(unit: str, distributive: bool) -> tuple[int, ...]:
        if distribution == "full" or (distribution == "partial" and distributive):
            return units.edus(unit)
        head = units.head(unit)
        return () if head is None else (head,)

    graph: DependencyGraph = {}
    for relation in dialogue.relations:
        from_cdu = relation.source not in position or relation.target not in position
        if from_cdu:
            label = inventory[relation.label]
            sources = ends(relation.source, label.left_distributive)
            targets = ends(relation.target, label.right_distributive)
        else:
            sources, targets = (position[relation.source],), (position[relation.target],)
        origin = LinkOrigin((relation.id,), from_cdu, relation.by_model)
        for source, target in product(sources, targets):
            if source != target:
                link = Link(source, target, relation.label)
                graph[link] = _merged(graph[link], origin) if link in graph else origin
    return graph


def link_count(dialogue: Dialogue, distribution: Distribution, inventory: Inventory) -> int:
    """At most how many links `distribute` gives, found without making them."""
    if distribution == "head" or not dialogue.cdus:
        return len(dialogue.relations)
    units, full, count = Units(dialogue), distribution == "full", 0
    for relation in dialogue.relations:
        label = inventory[relation.label]
        sources = len(units.edus(relation.source)) if full or label.left_distributive else 1
        targets = len(units.edus(relation.target)) if full or label.right_distributive else 1
        count += sources * targets
    return count


def _merged(first: LinkOrigin, second: LinkOrigin) -> LinkOrigin:
    return LinkOrigin(
        first.relations + second.relations,
        first.from_cdu and second.from_cdu,
        first.by_model and second.by_model,
    )


def confirmed(dialogue: Dialogue) -> Dialogue:
    """The annotation without a model's unconfirmed links and CDUs."""
    if not any(part.by_model for part in dialogue.annotation):
        return dialogue
    # A person who links to a proposed CDU, or groups it, relies on it.
    relations = tuple(relation for relation in dialogue.relations if not relation.by_model)
    units = Units(dialogue)
    used = {cdu.id for cdu in dialogue.cdus if not cdu.by_model}
    used.update(end for relation in relations for end in (relation.source, relation.target))
    used.update(*(units.inside(unit) for unit in tuple(used)))
    cdus = tuple(cdu for cdu in dialogue.cdus if cdu.id in used)
    return replace(dialogue, relations=relations, cdus=cdus)


def gold_graph(
    dialogue: Dialogue, distribution: Distribution, inventory: Inventory
) -> DependencyGraph:
    """The graph to score against and to train on: it holds no unconfirmed model link."""
    return distribute(confirmed(dialogue), distribution, inventory)
