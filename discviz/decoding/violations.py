"""Which constraints a given graph breaks, so that no scores could make a decoder find it."""

from collections import Counter
from collections.abc import Iterable

from discviz.decoding.settings import Settings, in_force
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory
from discviz.structure.right_frontier import closed_links


def violations(
    dialogue: Dialogue, links: Iterable[Link], settings: Settings, inventory: Inventory
) -> dict[str, list[Link]]:
    """For each constraint that the graph breaks, the links that take part.

    The list is empty where the fault is a missing link, to an EDU that has no other. The
    shape that a tree decoder imposes is listed under `decoder`.
    """
    links, size, turns = list(links), len(dialogue.edus), dialogue.turns
    pairs = {(link.source, link.target) for link in links}
    children = Counter(source for source, _ in pairs)
    parents = Counter(target for _, target in pairs)
    names, found = in_force(settings), {}

    def note(name: str, involved: Iterable[Link], broken: bool = False) -> None:
        if (listed := list(involved)) or broken:
            found[name] = listed

    for name, limit in settings.link_limits(size).items():
        if name in names and len(pairs) > limit:
            # Only second parents take a graph beyond a tree.
            note(name, (link for link in links if parents[link.target] > 1), broken=True)
    if "max_out" in names and settings.max_out is not None:
        note("max_out", (link for link in links if children[link.source] > settings.max_out))
    if "max_in" in names and settings.max_in is not None:
        note("max_in", (link for link in links if parents[link.target] > settings.max_in))
    if "window" in names and settings.window is not None:
        note("window", (link for link in links if abs(link.target - link.source) > settings.window))
    if "turn" in names:
        note("turn", (link for link in links if turns[link.source] > turns[link.target]))
    if "chain" in names and not dialogue.monologue:
        unchained = {
            edu
            for edu in range(1, size)
            if turns[edu - 1] == turns[edu] and (edu - 1, edu) not in pairs
        }
        against = (
            link
            for link in links
            if link.target in unchained
            or (link.source > link.target and turns[link.source] == turns[link.target])
        )
        note("chain", against, broken=bool(unchained))
    further_roots = [edu for edu in range(size) if edu not in parents][1:]
    if "single_root" in names and further_roots:
        note("single_root", (link for link in links if link.source in further_roots), broken=True)
    if "right_frontier" in names or settings.decoder == "astar":
        threaded = settings.right_frontier == "threaded"
        note("right_frontier", closed_links(links, dialogue.speakers, inventory, threaded))
    if settings.decoder in ("mst", "astar", "greedy"):
        forward_only = settings.decoder == "astar"
        misshapen = (
            link
            for link in links
            if parents[link.target] > 1 or (forward_only and link.source > link.target)
        )
        note("decoder", misshapen, broken=bool(further_roots))
    return found
