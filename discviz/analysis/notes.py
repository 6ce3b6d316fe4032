"""The sentences that say how a parser's file was read and counted."""

from collections.abc import Iterator
from pathlib import Path

from discviz.analysis.case import Cases
from discviz.analysis.counting import Counting, convention
from discviz.analysis.matching import Counts
from discviz.base.words import counted, first_of, some
from discviz.discourse.corpus import Corpus
from discviz.formats.foreign_labels import label_notes

_MOST_PROBLEMS = 10


def file_notes(gold: Corpus, predicted: Corpus) -> list[str]:
    return [*label_notes(gold, predicted), *problem_notes(predicted)]


def problem_notes(predicted: Corpus) -> list[str]:
    """The problems met in reading a parser's file. Of the skipped parts, only one is named."""
    lost = [problem for problem in predicted.problems if problem.skipped]
    others = [problem for problem in predicted.problems if not problem.skipped]
    notes = [f"{Path(each.file).name}: {each.message}." for each in others[:_MOST_PROBLEMS]]
    loops = [d.id for d in predicted.dialogues for r in d.relations if r.source == r.target]
    if loops:
        count = counted(len(loops), "link")
        notes.append(f"{count} from an EDU to itself, left out as in gold: {some(loops)}.")
    return [*notes, f"{first_of(lost)}."] if lost else notes


def flaw_notes(cases: Cases, counting: Counting) -> Iterator[str]:
    """How invented links and unread EDUs were counted."""
    flawed = [(cases.ids[number], flaws) for number, flaws in cases.flaws.items()]
    if invented := {id_: len(flaws.invented) for id_, flaws in flawed if flaws.invented}:
        count = counted(sum(invented.values()), "link")
        yield f"{count} to an EDU that does not exist, counted as spurious: {some(list(invented))}."
    if unread := {id_: len(flaws.unread) for id_, flaws in flawed if flaws.unread}:
        counts, wrong = cases.marks(counting).tally, Counts(predicted=sum(unread.values()))
        score = "F1" if convention(counting).average == "micro" else "micro F1"
        yield (
            f"{counted(wrong.predicted, 'EDU')} with no readable answer, left without a link: "
            f"{some(list(unread))}. With a wrong link for each, {score} would be "
            f"{(counts.link + wrong).f1:.3f} / {(counts.labelled + wrong).f1:.3f}."
        )
