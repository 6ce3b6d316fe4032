"""How long the error analysis of STAC takes, beside decoding it once."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.timing import corpora, duration, seconds, table
from discviz.analysis.breakdowns import TABLES
from discviz.analysis.case import Cases
from discviz.analysis.comparison import compare
from discviz.analysis.constraints import constraints_to_study, cost
from discviz.analysis.curves import point, stops
from discviz.analysis.doubts import doubt_table
from discviz.analysis.evaluation import evaluate
from discviz.analysis.explanation import explain
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.analysis.tuning import tune
from discviz.base.process import prepare_process
from discviz.decoding.presets import preset
from discviz.discourse.layers import Layer
from discviz.project import any_format
from discviz.report.page import report_page
from discviz.systems.system import System


def main() -> None:
    prepare_process()
    gold = corpora() / "stac-json" / "train_data.json"
    corpus = any_format.load(gold)
    layer = Layer(corpus.name, corpus)
    study, lineup = Study(layer), Lineup.of(layer, System.shipped())
    run = study.judge(lineup)
    paper = run.decoded_with(preset("paper"))
    longest = max(run.cases, key=lambda case: len(case.dialogue.edus))
    missed = next(mark.link for mark in Cases.of([longest]).marks() if mark.verdict == "missed")
    reversed_corpus = replace(corpus, dialogues=corpus.dialogues[::-1])

    def tables() -> object:
        fresh = study.judge(lineup)
        return [make(fresh) for make in (*TABLES.values(), doubt_table)]

    jobs: dict[str, Callable[[], object]] = {
        "Every breakdown and the doubt queue": tables,
        f"Explaining a link among {len(longest.dialogue.edus)} EDUs": lambda: explain(
            longest.dialogue, longest.scores, run.settings, run.inventory, missed
        ),
        "Pairing and scoring a file": lambda: evaluate(corpus, reversed_corpus),
        "Two systems, with the test": lambda: compare({"a": [paper], "b": [run]}).as_data(),
        "The threshold's curve": lambda: [point(run, "threshold", v) for v in stops("threshold")],
        "Every constraint": lambda: [cost(run, c) for c in constraints_to_study(run.settings)],
        "The report": lambda: report_page(study, lineup),
        "Tuning": lambda: tune(run),
    }
    decoding = seconds(lambda: paper.decoded_with(run.settings), repeat=3)
    timed = ((name, seconds(job)) for name, job in jobs.items())
    table(
        f"Analysis of {len(run.cases):,} dialogues, which decode in {duration(decoding)}",
        ("Job", "Time", "Against one decoding"),
        ((name, duration(taken), f"{taken / decoding:.1f}×") for name, taken in timed),
    )


if __name__ == "__main__":
    main()
