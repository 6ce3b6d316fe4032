"""Writing a corpus: all of it or nothing, and never over the files that it was read from."""

from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import naming, write_bytes
from discviz.base.progress import Progress, silent
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import protect
from discviz.formats.format import FORMATS
from discviz.structure.distribution import DISTRIBUTIONS, Distribution, confirmed


def check_format(format: str, *others: str) -> None:
    if format not in (names := [*others, *FORMATS]):
        raise DiscvizError(f"no format {format!r}; choose from {', '.join(names)}")


def save(
    corpus: Corpus,
    path: Path,
    format: str,
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
    replace: bool = False,
    progress: Progress = silent,
) -> None:
    """`distribution` applies to the formats without CDUs, and the other options to Glozz."""
    check_format(format)
    if distribution not in DISTRIBUTIONS:
        raise DiscvizError(
            f"no distribution {distribution!r}; choose from {', '.join(DISTRIBUTIONS)}"
        )
    if not corpus.dialogues:
        raise DiscvizError(f"{path}: there is no dialogue to write")
    kind = FORMATS[format]
    if "model marks" not in kind.holds and any(confirmed(d) is not d for d in corpus.dialogues):
        raise DiscvizError(f"{path}: in {format}, a model's links would pass for a person's")
    with naming(path):
        if kind.write_folder:
            kind.write_folder(corpus, path, layer, replace, progress)
        elif path.is_dir():
            raise DiscvizError(f"{path}: is a folder; give the name of a file")
        elif kind.write:
            protect(corpus, path, path.exists())
            write_bytes(path, kind.write(corpus, distribution))
