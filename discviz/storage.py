"""Opening and saving in any format, the project file included."""

from pathlib import Path

from discviz import formats, project
from discviz.model.corpus import Corpus
from discviz.progress import Progress, silent
from discviz.structure.distribution import Distribution


def load(path: Path | str, *, layer: str | None = None, progress: Progress = silent) -> Corpus:
    """Read a file, a folder or a zip. A project gives its dialogues as corrected."""
    path = Path(path)
    if project.is_project(path):
        return project.read_corpus(path)
    return formats.load(path, layer=layer, progress=progress)


def save(
    corpus: Corpus,
    path: Path | str,
    format: str = "json",
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
    progress: Progress = silent,
) -> None:
    """Write the corpus. `distribution` applies to formats without CDUs, `layer` to Glozz."""
    if format == "project":
        project.write_project(corpus, Path(path))
    else:
        formats.save(
            corpus, Path(path), format, distribution=distribution, layer=layer, progress=progress
        )
