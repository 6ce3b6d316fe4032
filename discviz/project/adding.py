"""Working out what further files add to a project's layers. Any thread may call."""

from collections.abc import Sequence

from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.discourse.transcript import Transcript
from discviz.formats.foreign_labels import with_labels_of
from discviz.project.following import transcripts
from discviz.project.planning import Outcome, Planner, Snapshot, extended
from discviz.project.sources import Version
from discviz.structure.versions import Family


def _wording(dialogue: Dialogue) -> tuple[frozenset[str], str]:
    return frozenset(dialogue.speakers), "".join(Transcript.of(dialogue).squeezed)


def with_files(snapshot: Snapshot, versions: Sequence[Version]) -> Outcome:
    """Each layer of the files goes to its namesake. Their main layer goes to the taker too."""
    planner = Planner(snapshot)
    corpora = {name: each.as_read.opened for name, each in snapshot.revisions.items()}
    had = transcripts(planner.known)
    for version in versions:
        namesakes = {
            it.name: it.opened for it in version.layers if it.opened.layer and it.name in corpora
        }
        taken = {snapshot.taker or next(iter(corpora)): version.layers[0].opened} | namesakes
        size, present = len(planner.known), {_wording(each): each for each in planner.known}
        for name, corpus in taken.items():
            corpus = with_labels_of(corpora[name], corpus, {})
            # A dialogue that is only like one of the project's is another dialogue.
            copies = [
                Family([present[key]], [d])
                for d in corpus.dialogues
                if (key := _wording(d)) in present
            ]
            corpus = planner.tied(corpus, copies, planner.known[size:])
            there = transcripts([*corpora[name].dialogues, *snapshot.revisions[name]])
            new = [each for each in corpus.dialogues if there.isdisjoint(each.covers)]
            corpora[name] = extended(corpora[name], new, corpus)
        used = frozenset(corpus.layer for corpus in taken.values())
        known = [Layer(name, corpus) for name, corpus in corpora.items()]
        others = version.added([*known, *planner.layers], used)
        planner.gain(others)
    for name, revision in snapshot.revisions.items():
        if more := corpora[name].dialogues[len(revision.opened.dialogues) :]:
            reading = revision.reading._replace(
                kept=tuple(sorted({*revision.reading.kept, *transcripts(more)}))
            )
            if revision.opened.path != snapshot.stamps.source:
                # Reading its own file again would lose them.
                reading = reading._replace(stamp="")
            planner.put(revision, corpora[name], reading)
    planner.outcome.added = len(transcripts(planner.known) - had)
    return planner.outcome
