"""How many links of the corpus a rule's pattern matches."""

from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.graphs import Graphs
from discviz.structure.patterns import Pattern
from discviz.structure.patterns_columns import LinkColumns


def match_counts(
    study: Study, lineup: Lineup, pattern: Pattern, progress: Progress = silent
) -> str:
    """A sentence on the steered system's links and the reference's, over the whole corpus."""
    cases = study.cases_of(lineup.judging(lineup.steered), study.reference(lineup), progress)

    def share(graphs: Graphs, noun: str) -> str:
        matching = pattern.mask(LinkColumns(cases.edus, graphs, study.inventory(lineup)))
        return f"{matching.sum():,} of {counted(len(matching), noun)}"

    words = f"In the corpus it matches {share(cases.predicted, 'predicted link')}"
    if len(cases.gold.sources):
        words += f", and {share(cases.gold, 'gold link')}"
    return f"{words}."
