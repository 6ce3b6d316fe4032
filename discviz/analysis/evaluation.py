"""Scoring parsers' files of links or scores against a gold corpus, one file or several."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, cast

from discviz.analysis.cdus import cdu_counts
from discviz.analysis.comparison import Comparison, compare
from discviz.analysis.counting import Counting, convention
from discviz.analysis.judgement import Judgement
from discviz.analysis.labels import with_gold_labels
from discviz.analysis.lineup import Lane, Lineup
from discviz.analysis.matching import Counts
from discviz.analysis.study import Study
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted, some
from discviz.discourse.aligner.dialogues import Pairing, pair, paired
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.formats.disrpt_labels import gold_for
from discviz.formats.predictions import in_terms_of_gold
from discviz.project import any_format
from discviz.structure.distribution import DISTRIBUTIONS, Distribution
from discviz.systems.parsing import check_rules
from discviz.systems.system import System

DECODED_BY = "The scores were decoded by"


@dataclass(frozen=True)
class Evaluation:
    """The scores of some predictions, with all that qualifies them."""

    link: Counts
    labelled: Counts
    cdu: Counts | None
    """None unless both sides have CDUs."""
    distribution: Distribution
    counting: Counting
    reference: str
    unannotated: int
    in_sample: bool
    partly_read: bool
    notes: tuple[str, ...]
    pairing: Pairing = field(repr=False)
    run: Judgement = field(repr=False)

    @property
    def figures(self) -> dict[str, dict[str, float]]:
        measures = {"link": self.link, "labelled": self.labelled, "cdu": self.cdu}
        return {name: counts_data(counts) for name, counts in measures.items() if counts}

    @property
    def basis(self) -> list[str]:
        return [self.run.basis[0], *self.notes]

    def as_data(self) -> dict[str, object]:
        plain = ("distribution", "counting", "reference", "unannotated", "in_sample", "partly_read")
        listed = ("missing", "resegmented", "extra", "reworded", "duplicates")
        return {
            **self.figures,
            "dialogues": len(self.run.cases),
            **{name: getattr(self, name) for name in plain},
            **{name: list(getattr(self.pairing, name)) for name in listed},
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = [f"{'':8} {'precision':>9} {'recall':>7} {'F1':>7}   right / predicted / gold"]
        lines += [
            f"{name:8} {c.precision:9.4f} {c.recall:7.4f} {c.f1:7.4f}   "
            f"{c.right:,} / {c.predicted:,} / {c.gold:,}"
            for name, c in (("link", self.link), ("labelled", self.labelled), ("CDU", self.cdu))
            if c
        ]
        return "\n".join([*lines, *self.basis])


def counts_data(counts: Counts) -> dict[str, float]:
    return counts.ratios | {name: getattr(counts, name) for name in ("right", "predicted", "gold")}


def predictions_in(
    path: Path | str,
    gold: Corpus,
    *,
    layer: str | None = None,
    skip_bad: bool = False,
    progress: Progress = silent,
    part: Corpus | None = None,
    read_as: str | None = None,
) -> Corpus:
    """Read a parser's file of any shape, for `trial` or `evaluate`.

    `gold` is the whole corpus in its file's order, since the parser's file may follow that order.
    `part` is the part of it that will be scored, if not all. The file may cover either.
    """
    path = Path(path)
    corpus = any_format.load_predictions(path, gold, layer=layer, progress=progress, part=part)
    if not skip_bad:
        remedy = "--skip-bad (or skip_bad=True) lets parse, evaluate, compare and find go on."
        any_format.require_whole(corpus, path, remedy)
    corpus = in_terms_of_gold(gold, corpus, read_as)
    has_links = corpus.has_scores or any(dialogue.relations for dialogue in corpus.dialogues)
    # A decoder of ours records its settings, and under some it rightly predicts nothing.
    if not (has_links or read_as == "written" or "settings" in corpus.record):
        raise DiscvizError(
            f'{path}: has no link and no score. In JSON, links are read from "relations"; '
            "--read-as written scores it all the same"
        )
    return corpus


class Trial(NamedTuple):
    """A gold corpus and a parser's file, set up as two layers of one study."""

    study: Study
    lineup: Lineup
    pairing: Pairing
    notes: list[str]
    """Notes on how the file was paired with gold. Those on how it was read are the study's."""


def trial(
    gold: Corpus,
    predicted: Corpus,
    distribution: Distribution | None = None,
    counting: Counting = "links",
    labels: Mapping[str, str] | None = None,
    system: System | None = None,
) -> Trial:
    """Pair a parser's file with gold. Scores are decoded by `system`, by default under `best`.

    The distribution is by default the one that the predictions record, or else the system's.
    """
    system = system or System.shipped()
    asked = distribution or predicted.record.get("distribution") or system.distribution
    distribution = next((name for name in DISTRIBUTIONS if name == asked), None)
    if distribution is None:
        raise DiscvizError(
            f"{predicted.name}: the distribution {asked!r} is not head, partial or full"
        )
    counting = convention(counting).counting
    gold = gold_for(gold, predicted)
    pairing = pair(gold.dialogues, predicted.dialogues)
    if not pairing.ties:
        raise DiscvizError(f"{predicted.name}: has no dialogue in common with {gold.name}")
    predicted = paired(with_gold_labels(gold, predicted.as_predictions(), labels or {}), pairing)
    name = predicted.name if predicted.name != gold.name else f"{predicted.name} (predicted)"
    reference, notes = Layer(gold.name, gold), []
    study = Study(reference, Layer(name, predicted))
    system = replace(system, distribution=distribution)
    lineup = Lineup.of(reference, system, counting)
    if predicted.has_scores:
        lineup = lineup.with_system(replace(system, layer=name))
        lineup = lineup.renamed(lineup.judged, name)
        check_rules(lineup.system, lineup.system.scorer(study.layers), gold)
        notes.append(f"{DECODED_BY} {system.settings.describe()}.")
    else:
        lineup = lineup.with_lane(Lane(lineup.steered, system, False)).with_lane(Lane(name))
        lineup = lineup.judging(name)
    findings = (
        (pairing.resegmented, f"cut differently in {name}, and aligned by their characters"),
        (pairing.extra, f"only in {name}, not scored"),
        (pairing.reworded, "paired despite small differences in the text"),
        (pairing.duplicates, "repeating another's text, paired one to one"),
    )
    notes += (
        f"{counted(len(ids), 'dialogue')} {say}: {some(ids)}." for ids, say in findings if ids
    )
    if not gold.has_cdus and distribution != "head":
        notes.append(f"{gold.name} has no CDUs to distribute: its links are taken as they are.")
    return Trial(study, lineup, pairing, notes)


def require_scores(files: Sequence[Corpus], system: System | None) -> None:
    """Refuse decoder options if no file has scores, since they would silently do nothing."""
    if not system or any(file.has_scores for file in files):
        return
    if system.settings != System.shipped("best", system.distribution).settings:
        names = some([file.name for file in files])
        raise DiscvizError(f"{names}: links without scores are taken as they are, with no decoder")


def require_gold(gold: Corpus) -> None:
    if gold.predicted:
        raise DiscvizError(f"{gold.name}: holds a parser's predictions, not gold. Gold comes first")


def evaluate(
    gold: Corpus,
    predicted: Corpus,
    distribution: Distribution | None = None,
    counting: Counting = "links",
    labels: Mapping[str, str] | None = None,
    system: System | None = None,
) -> Evaluation:
    """A gold dialogue without a prediction counts as missed."""
    require_gold(gold)
    require_scores([predicted], system)
    paired_file = trial(gold, predicted, distribution, counting, labels, system)
    run = replace(paired_file.study.judge_or_refuse(paired_file.lineup), reference=gold.name)
    counts = run.marks.tally
    return Evaluation(
        counts.link,
        counts.labelled,
        next(iter(cdu_counts([run])), None),
        run.distribution,
        run.counting,
        gold.name,
        len(gold.dialogues) - len(run.cases),
        run.in_sample,
        gold.partly_read or predicted.partly_read,
        tuple(dict.fromkeys((*run.notes, *paired_file.notes))),
        paired_file.pairing,
        run,
    )


def read_as_by_system(
    read_as: str | Mapping[str, str] | None, names: Collection[str]
) -> Mapping[str, str | None]:
    """How each system's files are to be read, from one way for all or from some by name."""
    if not isinstance(read_as, Mapping):
        return dict.fromkeys(names, read_as)
    if unknown := [name for name in read_as if name not in names]:
        raise DiscvizError(f"--read-as names {unknown[0]!r}, which is none of the systems")
    return read_as


def compare_files(
    gold: Corpus,
    systems: Mapping[str, Sequence[Corpus]],
    distribution: Distribution | None = None,
    counting: Counting = "links",
    labels: Mapping[str, str] | None = None,
    subject: str | None = None,
    progress: Progress = silent,
    system: System | None = None,
) -> Comparison:
    """Compare systems that have a file for each seed, by default under the files' distribution."""
    require_gold(gold)
    files = [file for seeds in systems.values() for file in seeds]
    require_scores(files, system)
    recorded = [(made, file.name) for file in files if (made := file.record.get("distribution"))]
    if recorded and not distribution:
        common, first = recorded[0]
        for made, name in recorded:
            if made != common:
                raise DiscvizError(
                    f"{first} records the {common} distribution, and {name} the {made} one. "
                    "Choose one with --distribution"
                )
        distribution = cast(Distribution, common)  # `trial` checks it.
    # One study for all, so that the gold is distributed once.
    study = Study()
    runs: dict[str, list[Judgement]] = {name: [] for name in systems}
    for name, seeds in systems.items():
        for file in seeds:
            progress(sum(map(len, runs.values())), len(files))
            paired_file = trial(gold, file, distribution, counting, labels, system)
            study.layers = paired_file.study.layers
            run = study.judge_or_refuse(paired_file.lineup)
            notes = (*run.notes, *paired_file.notes)
            runs[name].append(replace(run, judged=file.name, reference=gold.name, notes=notes))
    return compare(runs, subject)
