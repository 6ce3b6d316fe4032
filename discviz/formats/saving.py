"""Writing a corpus: all of it or nothing, and never over the files that it was read from."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from discviz.base.errors import DiscvizError, WouldReplace
from discviz.base.files import atomic, naming, write_bytes
from discviz.base.progress import Progress, silent
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import refuse_overwriting_source
from discviz.formats.format import FORMATS
from discviz.structure.distribution import DISTRIBUTIONS, Distribution, confirmed


def check_format(format: str, *others: str) -> None:
    if format not in (names := [*others, *FORMATS]):
        raise DiscvizError(f"no format {format!r}; choose from {', '.join(names)}")


def why_not_writable(format: str, corpus: Corpus | None = None) -> str:
    """Why the corpus cannot be written in the format; empty if it can.

    Without a corpus, the question is whether predictions can be written in it.
    """
    if "model marks" in FORMATS[format].holds:
        return ""
    reason = f"in {format}, a model's links would pass for a person's"
    if corpus is None or corpus.predicted:
        return f"{reason}; choose another format"
    if ids := [d.id for d in corpus.dialogues if confirmed(d) is not d]:
        return f"{reason}; confirm or discard those in {some(ids)}"
    return ""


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
    if reason := why_not_writable(format, corpus):
        raise DiscvizError(f"{path}: {reason}")
    with naming(path):
        if kind.write_folder:
            kind.write_folder(corpus, path, layer, replace, progress)
        elif kind.write_files:
            _write_together(corpus, path, kind.write_files(corpus, distribution, path), replace)
        elif path.is_dir():
            raise DiscvizError(f"{path}: is a folder; give the name of a file")
        elif kind.write:
            refuse_overwriting_source(corpus, path, path.exists())
            write_bytes(path, kind.write(corpus, distribution))


def _write_together(
    corpus: Corpus, asked: Path, files: Mapping[Path, bytes], replace: bool
) -> None:
    """Write all of the files or none.

    If the user `asked` for an existing file, its partner is replaced too. Otherwise that needs
    `replace`.
    """
    for path, content in files.items():
        refuse_overwriting_source(corpus, path, path.exists())
        if path.exists() and not (replace or asked.is_file()) and path.read_bytes() != content:
            raise WouldReplace(asked, path.name)
    with ExitStack() as stack:
        for path, content in files.items():
            stack.enter_context(atomic(path)).write_bytes(content)
