"""Writing a corpus: all of it or nothing, and never over the files that it was read from."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import naming, write_bytes
from discviz.base.progress import Progress, silent
from discviz.discourse.corpus import Corpus
from discviz.formats import json_files, link_table
from discviz.formats.disk import protect
from discviz.formats.glozz import save as glozz
from discviz.structure.distribution import DISTRIBUTIONS, Distribution


class Format(NamedTuple):
    title: str
    suffix: str
    is_folder: bool = False
    has_cdus: bool = False


FORMATS: Mapping[str, Format] = {
    "glozz": Format("Glozz, in STAC's layout", "", is_folder=True, has_cdus=True),
    "json": Format("Flat JSON", ".json"),
    "jsonl": Format("JSON Lines", ".jsonl"),
    "stac-json": Format("STAC JSON, with CDUs", ".json", has_cdus=True),
    "csv": Format("CSV table of links", ".csv"),
}

_WRITERS = {
    "json": json_files.flat,
    "jsonl": json_files.lines,
    "stac-json": json_files.with_cdus,
    "csv": link_table.write,
}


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
    if format not in FORMATS:
        raise DiscvizError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
    if distribution not in DISTRIBUTIONS:
        raise DiscvizError(
            f"no distribution {distribution!r}; choose from {', '.join(DISTRIBUTIONS)}"
        )
    if not corpus.dialogues:
        raise DiscvizError(f"{path}: there is no dialogue to write")
    with naming(path):
        if format == "glozz":
            glozz.save(corpus, path, layer, replace, progress)
        elif path.is_dir():
            raise DiscvizError(f"{path}: is a folder; give the name of a file")
        else:
            protect(corpus, path, path.exists())
            write_bytes(path, _WRITERS[format](corpus, distribution))
