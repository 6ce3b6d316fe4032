"""Which constraints a given graph breaks, so that no scores could make a decoder find it."""

from collections.abc import Iterable

from discviz.decoding.effects import Graph
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory


def violations(
    dialogue: Dialogue, links: Iterable[Link], settings: Settings, inventory: Inventory
) -> dict[str, list[Link]]:
    """For each constraint that the graph breaks, the links that take part.

    The list is empty where the fault is a missing link, to an EDU that has no other. The
    shape that a tree decoder imposes is listed under `decoder`.
    """
    graph, found = Graph(dialogue, list(links), inventory), {}
    for name, effects in settings.asked.items():
        breaches = [each for effect in effects if (each := effect.breach(graph)) is not None]
        if breaches:
            involved = {link for breach in breaches for link in breach}
            found[name] = [link for link in graph.links if link in involved]
    return found
