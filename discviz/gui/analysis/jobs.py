"""The dock's corpus-wide work. It runs in a background process, without Qt."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from discviz.analysis.run import Run
from discviz.analysis.tables import Table
from discviz.analysis.tuned import note_tuning
from discviz.analysis.tuning import Tuning, tune
from discviz.base.files import write_text
from discviz.base.progress import Progress
from discviz.pipeline import Study
from discviz.report.scope import Scope

T = TypeVar("T")


def table(
    study: Study, progress: Progress, scope: Scope, make: Callable[[Run], Table]
) -> tuple[Table, list[str]]:
    return make(scope.run(study, progress)), scope.basis(study)


def step(
    study: Study, progress: Progress, scope: Scope, measure: Callable[..., T], *arguments: object
) -> tuple[T, list[str]]:
    """One row or point of a longer study."""
    return measure(scope.run(study, progress), *arguments, progress), scope.basis(study)


def search(study: Study, progress: Progress, scope: Scope) -> tuple[Tuning, list[str]]:
    run = scope.run(study, progress)
    tuning = tune(run, progress=progress)
    if tuning.changes:
        note_tuning(tuning.settings, (case.dialogue for case in run.cases))
    return tuning, scope.basis(study, starting=True)


def report(study: Study, progress: Progress, scope: Scope, path: Path) -> None:
    from discviz.report.page import report_page

    write_text(path, report_page(study, scope, progress=progress))
