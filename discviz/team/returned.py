"""Reading the files that people's work comes in."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from discviz import formats
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.formats.disk import is_readme, walk
from discviz.project.any_format import require_whole
from discviz.project.codec import CodecCache
from discviz.project.file.connection import SUFFIX, is_project, real
from discviz.project.file.reading import Contents, Reader
from discviz.project.sources.layers import as_layer
from discviz.project.sources.version import absolute
from discviz.project.state import State
from discviz.project.summary import HANDOUT
from discviz.team.people import handed_to


class Returned(NamedTuple):
    """The layers of a project, or of any other file or folder."""

    path: Path
    layers: Sequence[Layer]
    """Only a project's layers lie on lines."""
    project: Contents | None = None

    @property
    def handout(self) -> Mapping[str, Any]:
        """What the file records about being a hand-out; empty for any other file."""
        record: Mapping[str, Any] = self.project.memory.get(HANDOUT, {}) if self.project else {}
        return record

    @property
    def recency(self) -> int:
        """Higher for a later hand-out of the same project."""
        return int(self.handout.get("round", 0))

    def name_for(self, layer: Layer) -> str:
        """One person's file is named after them, and not after the corpus that it holds."""
        if len(self.layers) > 1 or layer.origin.identity or layer.curated:
            return layer.name
        return self.path.name if self.path.is_dir() else self.path.stem or layer.name


def read_returned(
    sources: Iterable[Path | Corpus],
    progress: Progress = silent,
    *,
    but: Path | None = None,
    fields: Mapping[str, str] | None = None,
    memo: CodecCache | None = None,
) -> list[Returned]:
    """Read the sources, `but` not that one file. The order does not depend on that of `sources`."""
    found, paths, memo = [], dict[Path, Path](), memo or CodecCache()
    for source in sources:
        if isinstance(source, Corpus):
            found.append(Returned(Path(), [as_layer(source)]))
        else:
            paths |= {real(each): each for each in _files(absolute(source))}
    for path in tracked([paths[key] for key in paths if key != but], progress):
        if is_project(path):
            with closing(Reader(path)) as reader:
                contents = reader.contents(memo)
            found.append(Returned(path, list(contents.state.layers.values()), contents))
        else:
            corpora = formats.load_layers(path, fields=fields)
            require_whole(corpora[0], path, "Mend the file, or leave it out.")
            found.append(Returned(path, list(map(as_layer, corpora))))

    def order(file: Returned) -> tuple[object, ...]:
        # The lead's project goes first, since it gives the text and the labels.
        leads = not file.handout and bool(handed_to(file.layers))
        # A person's latest hand-out goes next, since it knows what the earlier ones had brought.
        return not leads, -len(file.layers), file.name_for(file.layers[0]), -file.recency, file.path

    return sorted(found, key=order)


def _files(path: Path) -> list[Path]:
    """The projects in a folder of returned projects; any other path stands for itself."""
    files = [each for each in walk(path) if not is_readme(each)] if path.is_dir() else []
    projects = [each for each in files if each.suffix.lower() == SUFFIX]
    no_corpus = {each.suffix.lower() for each in files}.isdisjoint(formats.readable_suffixes())
    return projects if projects and (no_corpus or any(map(handout_of, projects))) else [path]


def handout_of(path: Path) -> str | None:
    """The identity of the person to whom the file was handed out, if it was."""
    with logged(DiscvizError):
        if is_project(path):
            with closing(Reader(path)) as reader:
                identity: str | None = reader.memory.get(HANDOUT, {}).get("identity")
            return identity
    return None


def is_returned(path: Path, state: State) -> bool:
    """Whether the file is a hand-out of someone who has a layer in the project."""
    identity = handout_of(path)
    return any(layer.origin.identity == identity for layer in state.layers.values())
