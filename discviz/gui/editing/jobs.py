"""The editor's corpus-wide job. It runs in the background process, without Qt."""

from discviz.base.progress import Progress, tracked
from discviz.pipeline import Study
from discviz.structure.checks import Finding, check


def check_corpus(study: Study, progress: Progress) -> dict[str, list[Finding]]:
    """The findings in each dialogue as it was opened."""
    corpus = study.corpus
    return {d.id: check(d, corpus.inventory) for d in tracked(corpus.dialogues, progress)}
