"""What makes a graph valid and what it is worth, straight from the definitions."""

from collections import Counter
from fractions import Fraction
from math import log

from tests.oracle import rules

TREE_DECODERS = ("mst", "astar", "greedy")


def is_closed(link, links, speakers, inventory, threaded):
    i, j, _ = link
    if threaded and speakers[i] not in speakers[i + 1 : j]:
        return False
    return any(
        i < k < j and (h < i or (h == i and inventory[label].coordinating)) for h, k, label in links
    )


def has_cycle(pairs):
    """Take away links whose source has no parent; a cycle is what then remains."""
    targets = {j for _, j in pairs}
    left = [(i, j) for i, j in pairs if i in targets]
    return bool(left) and (len(left) == len(pairs) or has_cycle(left))


def pinned(dialogue, pins, forbid):
    return [
        (dialogue.position[pin.source], dialogue.position[pin.target], pin.label)
        for pin in pins
        if pin.forbid == forbid
    ]


def required(dialogue, settings, pins):
    """Links that must be there, as (source, target, label or None)."""
    turns = dialogue.turns
    chained = settings.decoder == "ilp" and settings.chain and any(dialogue.speakers)
    chain = [(i, i + 1, None) for i in range(len(turns) - 1) if turns[i] == turns[i + 1]]
    return pinned(dialogue, pins, forbid=False) + (chain if chained else [])


def excesses(dialogue, links, settings, inventory, pins=()):
    """The rules that these links break, and that no further link could mend."""
    n, turns, decoder = len(dialogue.edus), dialogue.turns, settings.decoder
    pairs = [(i, j) for i, j, _ in links]
    most_out = max(Counter(i for i, _ in pairs).values(), default=0)
    most_in = max(Counter(j for _, j in pairs).values(), default=0)
    frontier = settings.right_frontier if decoder in ("ilp", "astar") else "off"
    broken = {
        "one label": len(set(pairs)) < len(pairs),
        "acyclic": has_cycle(pairs),
        "turn": settings.turn and any(i > j and turns[i] != turns[j] for i, j in pairs),
        "window": settings.window and any(abs(i - j) > settings.window for i, j in pairs),
        "tree": decoder in TREE_DECODERS and most_in > 1,
        "forward": decoder == "astar" and any(i > j for i, j in pairs),
        "right_frontier": (frontier != "off" or decoder == "astar")
        and any(
            is_closed(link, links, dialogue.speakers, inventory, frontier == "threaded")
            for link in links
        ),
        "forbidden": any(has(links, *link) for link in pinned(dialogue, pins, forbid=True)),
        "forbid rule": any(rules.forbids(settings, dialogue, link) for link in links),
    }
    if decoder == "ilp" and pairs:
        density, extra = settings.density, settings.extra_links
        broken |= {
            "density": density is not None and len(pairs) > Fraction(str(density)) * (n - 1),
            "extra_links": extra is not None and len(pairs) > n - 1 + extra,
            "max_out": settings.max_out is not None and most_out > settings.max_out,
            "max_in": settings.max_in is not None and most_in > settings.max_in,
            "cap rule": rules.over_a_cap(settings, dialogue, links),
        }
    return {name for name, is_broken in broken.items() if is_broken}


def has(links, source, target, label):
    return any((i, j) == (source, target) and label in (None, k) for i, j, k in links)


def count_roots(dialogue, links):
    return len(dialogue.edus) - len({j for _, j, _ in links})


def faults(dialogue, table, links, settings, inventory, pins=(), roots=1):
    """All the rules that a finished graph breaks."""
    found = excesses(dialogue, links, settings, inventory, pins)
    needed = required(dialogue, settings, pins)
    if not all(has(links, *link) for link in needed):
        found.add("required")
    exempt = {(i, j) for i, j, _ in needed}
    if any(table.attachment(i, j) == 0 and (i, j) not in exempt for i, j, _ in links):
        found.add("zero score")
    rooted = settings.single_root or settings.decoder != "ilp"
    if rooted and dialogue.edus and count_roots(dialogue, links) != roots:
        found.add("single_root")
    return found


def link_worth(dialogue, table, settings, pins, source, target, label):
    attach, labels = rules.weighed(settings, dialogue, table, source, target)
    labelled = labels.get(label, 0)
    if settings.decoder == "ilp" and settings.objective == "paper":
        return attach + labelled
    if settings.decoder == "ilp":
        barred = pinned(dialogue, pins, forbid=True)
        free = {
            k: score
            for k, score in labels.items()
            if (source, target, k) not in barred
            and not rules.forbids(settings, dialogue, (source, target, k))
        }
        if (source, target, label) not in pinned(dialogue, pins, forbid=False):
            attach *= rules.share_kept(settings, dialogue, (source, target, label), free)
        return attach - settings.threshold
    # A forced link may have no score. It is in every tree, so any finite cost will do.
    return log(attach or 1e-30) + (log(labelled or 1e-30) if settings.scoring == "joint" else 0)


def worth(dialogue, table, links, settings, pins=()):
    total = sum(link_worth(dialogue, table, settings, pins, *link) for link in links)
    if settings.decoder == "mst" and table.root is not None:
        roots = set(range(len(dialogue.edus))) - {j for _, j, _ in links}
        total += sum(log(table.root[edu]) for edu in roots)
    return total
