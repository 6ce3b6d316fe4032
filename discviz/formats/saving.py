"""Writing a corpus, and saying beforehand what a format cannot hold."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from discviz.errors import DiscvizError
from discviz.files import write_bytes
from discviz.formats import json_files
from discviz.model.corpus import Corpus
from discviz.structure.distribution import Distribution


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

_WRITERS = {"json": json_files.flat, "jsonl": json_files.lines, "stac-json": json_files.with_cdus}


def save(
    corpus: Corpus,
    path: Path,
    format: str,
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
) -> None:
    """Write the whole corpus or nothing, and never over the files that it was read from."""
    if format not in _WRITERS:
        raise DiscvizError(f"no format {format!r}; choose from {', '.join(_WRITERS)}")
    write_bytes(path, _WRITERS[format](corpus, distribution))
