"""What rules ask, one link at a time. Each pattern is restated here as a plain test."""

from collections import Counter
from math import exp

CAPPED_END = {"max_out": 0, "max_in": 1}
PATTERNS = {
    "speaker=same": lambda who, i, j, k: who[i] == who[j],
    "speaker=other": lambda who, i, j, k: who[i] != who[j],
    "distance>1": lambda who, i, j, k: abs(i - j) > 1,
    "distance=2": lambda who, i, j, k: abs(i - j) == 2,
    "direction=backward": lambda who, i, j, k: i > j,
    "label=sub": lambda who, i, j, k: k == "sub",
    "label=co": lambda who, i, j, k: k == "co",
    "label!=aside": lambda who, i, j, k: k != "aside",
    "label=aside,sub": lambda who, i, j, k: k in ("aside", "sub"),
    "label=sub speaker=other": lambda who, i, j, k: k == "sub" and who[i] != who[j],
    "label=aside,co distance>1": lambda who, i, j, k: k in ("aside", "co") and abs(i - j) > 1,
}


def matches(rule, dialogue, link):
    return PATTERNS[rule.pattern.text](dialogue.speakers, *link)


def matching(settings, dialogue, link, *kinds):
    return [r for r in settings.rules if r.kind in kinds and matches(r, dialogue, link)]


def forbids(settings, dialogue, link):
    return any(rule.value for rule in matching(settings, dialogue, link, "forbid"))


def caps(settings, dialogue, link):
    return {r for r in matching(settings, dialogue, link, *CAPPED_END) if r.value is not None}


def over_a_cap(settings, dialogue, links):
    counts = Counter(
        (rule, link[CAPPED_END[rule.kind]])
        for link in links
        for rule in caps(settings, dialogue, link)
    )
    return any(count > rule.value for (rule, _), count in counts.items())


def weighed(settings, dialogue, table, i, j):
    """s_a and s_r, from the outcomes "no link" and "a link with label k" once they are weighed."""
    attach, labels = table.attachment(i, j), dict(table.ranked_labels(i, j))
    if not (attach and any(rule.kind == "weigh" for rule in settings.rules)):
        return attach, labels
    total, outcomes = sum(labels.values()), {}
    for k, score in labels.items():
        weight = sum(rule.value for rule in matching(settings, dialogue, (i, j, k), "weigh"))
        outcomes[k] = attach * score / total * exp(weight)
    linked = sum(outcomes.values())
    return linked / (linked + 1 - attach), {k: total * p / linked for k, p in outcomes.items()}


def share_kept(settings, dialogue, link, labels):
    """The score of the best label that needs no further cap, over that of the best label."""
    if not (settings.rules and any(labels.values())):
        return 1
    own = caps(settings, dialogue, link)
    within = [s for k, s in labels.items() if caps(settings, dialogue, (*link[:2], k)) <= own]
    return max(within, default=0) / max(labels.values())
