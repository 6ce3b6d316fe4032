"""The library's functions for several annotators."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from discviz.api.arguments import Source, check
from discviz.api.results import Agreed, Records, as_kind
from discviz.base.process import collector_paused
from discviz.discourse.corpus import Corpus
from discviz.structure.distribution import Distribution
from discviz.team import campaign, workload
from discviz.team.agreement import agreement
from discviz.team.assignment import Assignment
from discviz.team.people import annotators


@collector_paused()
def hand_out(
    path: Path | str,
    people: Sequence[str],
    folder: Path | str,
    *,
    overlap: int = 1,
    share: int = 100,
    blind: bool = False,
    dialogues: Sequence[str] | None = None,
    new: bool = False,
    layer: str | None = None,
    from_layer: str | None = None,
) -> dict[str, Path]:
    """Write one project a person. `dialogues` are names of dialogues or games; all by default.

    With `from_layer`, the people get that layer's links to correct.

    The result has the path of each person's project, by name.
    """
    optional = {"dialogues": dialogues, "layer": layer}
    check({"layer": from_layer})
    check(optional, path=path, people=people, folder=folder, overlap=overlap, share=share)
    names = [str(name).strip() for name in people]
    assignment = Assignment(names, overlap, share, blind, from_layer or "")
    return campaign.hand_out(Path(path), assignment, Path(folder), dialogues, new, layer)[0].files


@collector_paused()
def merge(
    paths: Sequence[Path | str] | Path | str, output: Path | str, *, majority: bool = False
) -> campaign.MergeSummary:
    """Make or add to one project with everyone's layer, and a gold layer of what all agree on.

    The result has `agreed`, `open`, `people`, `gold` and `notes`.
    """
    check(path=output)
    for path in (paths := _listed(paths)):
        check(path=path)
    return campaign.merge(list(map(Path, paths)), Path(output), majority)[0]


@collector_paused()
def agree(sources: Sequence[Source] | Source, distribution: Distribution = "head") -> Agreed:
    """The agreement of the layers in one corpus or project, or of several paths or corpora.

    The result has `pairs`, `by_person`, `by_label`, `by_feature`, `by_dialogue`, `by_round` and
    `everyone`.
    """
    check(distribution=distribution)
    layers, _, project = _everyone(sources)
    return as_kind(Agreed, agreement(annotators(layers), distribution, project=project))


@collector_paused()
def progress(sources: Sequence[Source] | Source, by: workload.WorkloadRows = "person") -> Records:
    """Who has been given what, and has done what: one record a person or a dialogue."""
    check(by=by)
    return Records(workload.workload(_everyone(sources).layers, by).records())


def _listed(given: Any) -> list[Any]:
    is_one = isinstance(given, str | Corpus) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _everyone(sources: Sequence[Source] | Source) -> campaign.Everyone:
    for source in (given := _listed(sources)):
        check(source=source)
    everyone = campaign.layers_in(it if isinstance(it, Corpus) else Path(it) for it in given)
    for note in everyone.notes:
        warnings.warn(note, stacklevel=3)
    return everyone
