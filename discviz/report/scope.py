"""What an analysis covers, and the words that must go with its figures."""

from dataclasses import dataclass

from discviz.analysis.evaluation import caption, caveats
from discviz.analysis.matching import Counting
from discviz.analysis.run import Run
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.decoding.settings import Settings
from discviz.pipeline import Study
from discviz.structure.distribution import Distribution


@dataclass(frozen=True)
class Scope:
    distribution: Distribution
    settings: Settings
    counting: Counting = "links"
    ids: frozenset[str] | None = None
    """The dialogues to analyse; None for all."""
    hand_tuned: bool = False
    """The settings were chosen with these dialogues' scores in view."""

    def covers(self, dialogue_id: str) -> bool:
        return self.ids is None or dialogue_id in self.ids

    def run(self, study: Study, progress: Progress = silent) -> Run:
        """The annotated dialogues in scope, decoded."""
        cases = study.cases(self.distribution, self.settings, progress)
        kept = [c for c in cases if c.dialogue.annotated and self.covers(c.dialogue.id)]
        if not any(case.gold for case in kept):
            place = study.corpus.name if self.ids is None else "The selection"
            raise DiscvizError(f"{place} has no annotated dialogue to compare with.")
        return Run(kept, self.settings, study.corpus.inventory, self.counting)

    def basis(self, study: Study, *, starting: bool = False) -> list[str]:
        """What the scores are of, then all that qualifies them. `starting` is for a search."""
        corpus = study.corpus
        results = study.results(self.distribution, self.settings)
        decoded = zip(corpus.dialogues, results, strict=True)
        covered = [(d, result.status) for d, result in decoded if self.covers(d.id)]
        dialogues = [dialogue for dialogue, _ in covered if dialogue.annotated]
        in_sample = self.hand_tuned or study.parser.in_sample(
            dialogues, self.distribution, self.settings
        )
        reference = f"{corpus.name} as opened" + ("" if self.ids is None else " (filtered)")
        notes = [caption(len(dialogues), reference, self.distribution, self.counting)]
        notes += caveats(corpus, len(covered) - len(dialogues), in_sample and not starting)
        if in_sample and starting:
            notes.append("The starting settings were chosen on these games, which favours them.")
        for status, words in (
            ("impossible", "with no valid graph, counted as missed"),
            ("limit", "stopped at the time limit"),
        ):
            if number := sum(d.annotated and found == status for d, found in covered):
                notes.append(f"{counted(number, 'dialogue')} {words}.")
        return notes
