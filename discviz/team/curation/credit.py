"""Whose a gold link is: who proposed it, who settled it, and who wrote each of its notes."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace

from discviz.discourse.dialogue import (
    NOTE,
    PROPOSED_BY,
    SETTLED_BY,
    SIGNATURE,
    Cdu,
    Features,
    Relation,
    feature,
    is_placeholder,
)
from discviz.project.signing import with_signature
from discviz.team.curation.ballot import Arc, ArcOnArc, Ballot, QuestionKind

_LEAD = "the lead"
"""The curator of a link in the gold of an earlier release, which recorded no names."""


def pooled_features(parts: Mapping[str, Cdu | Relation]) -> Features:
    """The features of everyone's version. Notes are signed, and differing values become notes."""
    values = defaultdict[str, dict[str, str]](dict)
    for person, part in parts.items():
        for name, value in part.features:
            if name not in SIGNATURE and not is_placeholder(value):
                values[name][person] = value
    notes = [f"{person}: {note}" for person, note in values.pop(NOTE, {}).items()]
    features = []
    for name, given in values.items():
        if len(set(given.values())) == 1:
            features.append((name, next(iter(given.values()))))
        else:
            notes += (f"{person}: {name} {value}" for person, value in given.items())
    return (*features, (NOTE, "; ".join(notes))) if notes else tuple(features)


def credited(
    ballot: Ballot, curator: str = _LEAD, settled: Container[tuple[QuestionKind, int]] = ()
) -> Ballot:
    """Sign every link of gold. Those at the `settled` points were settled by the curator."""
    signed = dict(ballot.gold.relation_by_id)
    arcs: dict[str, Arc | ArcOnArc] = {**ballot.gold_arcs, **ballot.gold_arcs_on_arcs}
    for id_, arc in arcs.items():
        kind: QuestionKind = "links" if isinstance(arc, Arc) else "links on links"
        link, theirs = signed[id_], ballot.having(arc)
        # Someone who has left a link as they were handed it has not proposed it.
        names = (feature(own.features, PROPOSED_BY) or name for name, own in theirs.items())
        proposers = ", ".join(dict.fromkeys(it for each in names for it in each.split(", ")))
        settler = feature(link.features, SETTLED_BY)
        is_open = settler in ("", "agreement", "unopposed")
        if (kind, arc.edu) in settled:
            settler = curator
        elif is_open and theirs and arc in ballot.agreed(ballot.votes(kind)[arc.edu]):
            settler = "agreement" if len(theirs) > 1 else "unopposed"
        proposers = proposers or feature(link.features, PROPOSED_BY) or curator
        signed[link.id] = with_signature(link, proposers, settler or curator)
    if (relations := tuple(signed.values())) == ballot.gold.relations:
        return ballot
    return ballot.after(replace(ballot.gold, relations=relations))
