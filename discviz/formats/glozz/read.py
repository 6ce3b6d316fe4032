"""Finding Glozz documents in STAC's layout or any other, and reading the chosen layer."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import naming
from discviz.base.progress import Progress, tracked
from discviz.discourse.dialogue import Features
from discviz.formats.disk import Files, walk
from discviz.formats.glozz import markup
from discviz.formats.glozz.document import GlozzDocument, is_act, read_acts
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.glozz.text import Offsets, decode_text, has_key
from discviz.formats.inventory import parse_inventory
from discviz.formats.names import Namer, stac_game
from discviz.formats.reading import Fault, Reading

_STAGES = ("discourse", UNANNOTATED, "units")
_BEST_LAYERS = ("GOLD", "SILVER", "BRONZE")


class Location(NamedTuple):
    """Where a file stands in STAC's layout. Outside it, `home` is just the file's folder."""

    home: Path
    stage: str = ""
    layer: str = ""


def _location(folder: Path) -> Location:
    if folder.parent.name.lower() in ("discourse", "units"):
        return Location(folder.parent.parent, folder.parent.name.lower(), folder.name)
    if folder.name.lower() == UNANNOTATED:
        return Location(folder.parent, UNANNOTATED, UNANNOTATED)
    return Location(folder)


def _layer_rank(layer: str) -> tuple[int, bool, str]:
    quality = (*_BEST_LAYERS, layer.upper()).index(layer.upper())
    return quality, layer == UNANNOTATED, layer.lower()


def _with_related_files(files: Files) -> list[Path]:
    """The files asked for, with the rest of their STAC game, or else with their neighbours."""
    if files.zipped:
        return files.paths
    folder = files.root.parent if files.paths == [files.root] else files.root
    if _location(folder).stage:
        return walk(_location(folder).home)
    if folder.name.lower() in _STAGES and any(_location(p.parent).stage for p in files.paths):
        return walk(folder.parent)
    # Minecraft keeps `dev_aa` beside `dev_ac`.
    siblings = {folder.parent / re.sub("a[ac]$", end, folder.name) for end in ("aa", "ac")}
    near = (path for twin in sorted({folder, *siblings}) for path in files.beside(twin))
    return list(dict.fromkeys([*files.paths, *near]))


class _Finder:
    """An index of the Glozz files in and around the paths that the user named."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.location = cache(_location)
        self.versions: defaultdict[tuple[Path, str], dict[Path, Location]] = defaultdict(dict)
        """The `.aa` files of each document, by its home and its stem."""
        self._texts: defaultdict[str, list[Path]] = defaultdict(list)
        self.models: dict[Path, Path] = {}
        for path in _with_related_files(files):
            suffix = path.suffix.lower()
            if suffix == ".aa":
                location = self.location(path.parent)
                self.versions[location.home, path.stem][path] = location
            elif suffix == ".ac":
                self._texts[path.stem.lower()].append(path)
            elif suffix == ".aam":
                self.models.setdefault(path.parent, path)

    def asked(self) -> set[Path]:
        """The `.aa` files that the user named or, failing that, those of the texts they named."""
        files = self.files
        asked = set(files.with_suffix(".aa")) or self._annotating(files.with_suffix(".ac"))
        if not asked:
            raise DiscvizError(f"{files.root}: a Glozz text needs its .aa file, which is missing")
        # `units` layers are opened for themselves only where there is nothing else.
        return {path for path in asked if self.location(path.parent).stage != "units"} or asked

    def _annotating(self, texts: list[Path]) -> set[Path]:
        """The files that annotate these texts. A text inside a layer selects that layer."""
        layers = {text.stem: self.location(text.parent).layer for text in texts}
        return {
            path
            for (_, stem), versions in self.versions.items()
            for path, location in versions.items()
            if layers.get(stem) in ("", UNANNOTATED, location.layer)
        }

    def in_stage(self, annotation: Path, stage: str) -> dict[Path, Location]:
        """The files of the same document in this stage."""
        versions = self.versions[self.location(annotation.parent).home, annotation.stem]
        return {path: location for path, location in versions.items() if location.stage == stage}

    def texts(self, annotation: Path) -> list[Path]:
        """The texts that may be this file's: beside it, in its game, or in a sibling folder."""
        folder, location = annotation.parent, self.location(annotation.parent)
        named = self._texts[annotation.stem.lower()]
        beside = [text for text in named if text.parent == folder]
        in_game = [text for text in named if self.location(text.parent).home == location.home]
        in_game.sort(key=lambda text: self.location(text.parent).stage != UNANNOTATED)
        in_sibling = [t for t in named if not location.stage and t.parent.parent == folder.parent]
        return list(dict.fromkeys([*beside, *in_game, *in_sibling]))


def _best_layer_file(files: Files, versions: Mapping[Path, Location], layer: str) -> Path | None:
    """The named layer's file, or else the best layer's. People rank above predictions."""
    ranked = sorted(versions, key=lambda path: (_layer_rank(versions[path].layer), path))
    if named := [path for path in ranked if layer and versions[path].layer == layer]:
        return named[0]
    annotated = [path for path in ranked if versions[path].layer != UNANNOTATED]
    manual = (path for path in annotated if not _is_predicted(files, path))
    return next(chain(manual, ranked), None)


def _is_predicted(files: Files, path: Path) -> bool:
    # A file that cannot be read is reported if it is chosen.
    with logged(DiscvizError):
        return markup.is_predicted(files.read(path))
    return False


def read(files: Files, reading: Reading, layer: str | None, progress: Progress) -> None:
    finder = reading.once(_Finder, lambda: _Finder(replace(files, content=cache(files.content))))
    chosen = _choose_files(finder, reading, layer)
    layers = {finder.location(path.parent).layer for path in chosen.values()}
    reading.layer = min(layers) if len(layers) == 1 else _best_name(reading)
    orders: dict[str, str] = {}
    for name, path in tracked([*chosen.items()], progress):
        work = partial(_read_part, finder, reading, path, name)
        part, orders[name] = reading.once((path, name), work)
        reading.dialogues += part.dialogues
        reading.problems += part.problems
        reading.inventory = reading.inventory or part.inventory
        # A record would make people's work in a mixture of layers look predicted.
        if len(layers - {UNANNOTATED}) == 1:
            reading.records += part.records
        reading.sources |= part.sources
    reading.dialogues.sort(key=lambda dialogue: orders[dialogue.document].zfill(9))


def _best_name(reading: Reading) -> str:
    """The name for the mixture that has each document from its best layer."""
    return Namer(reading.layers, str.lower)("best")


def _choose_files(finder: _Finder, reading: Reading, layer: str | None) -> dict[str, Path]:
    """The file to read for each document, by the document's name. Sets `reading.layers`."""
    files, asked = finder.files, finder.asked()
    locations = {path: finder.location(path.parent) for path in asked}
    samples = {locations[path].layer: path for path in sorted(asked) if locations[path].layer}
    # Layers that are no person's work are listed last.
    last = {name for name in samples if name == UNANNOTATED or _is_predicted(files, samples[name])}
    reading.layers = tuple(sorted(samples, key=lambda name: (name in last, _layer_rank(name))))
    best_name = _best_name(reading)
    layer = _known_layer(files.root, layer, reading.layers, best_name) if layer else best_name
    chosen, namer = {}, Namer()
    for home, stem in sorted(finder.versions, key=_natural_order):
        versions = {path: locations[path] for path in finder.versions[home, stem] if path in asked}
        if path := _best_layer_file(files, versions, layer):
            # Documents that this layer lacks use up a name too, so names agree between layers.
            name = namer(stem)
            if layer in (best_name, locations[path].layer):
                chosen[name] = path
    return chosen


def documents_in(files: Files) -> dict[str, Path]:
    """The path `GAME/STEM` of each document in STAC's layout, by the document's name."""
    versions, namer = _Finder(files).versions, Namer()
    return {
        namer(stem): home / stem
        for home, stem in sorted(versions, key=_natural_order)
        if any(location.stage for location in versions[home, stem].values())
    }


def _natural_order(document: tuple[Path, str]) -> list[str]:
    """`game_2` comes before `game_10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(9), str(part)) for part in document]


def _known_layer(root: Path, layer: str, layers: tuple[str, ...], best_name: str) -> str:
    for name in sorted((*layers, best_name), key=lambda name: name != layer):
        if name.lower() == layer.lower():
            return name
    raise DiscvizError(f"{root}: no layer {layer!r}; it has {', '.join(layers) or 'none'}")


def _read_part(finder: _Finder, whole: Reading, path: Path, name: str) -> tuple[Reading, str]:
    """Read a document by itself, so that the layers which share its file can share the result."""
    part, order = whole.fresh(), ""
    with part.part(path):
        order = _read_document(finder, part, path, name)
    return part, order


def _read_document(finder: _Finder, reading: Reading, path: Path, name: str) -> str:
    """Add a document to the reading. Returns the value of its `markup.ORDER`, if any."""
    files, location = finder.files, finder.location(path.parent)
    game = stac_game(path.stem) or (location.home.name if location.stage else path.stem)
    content = files.read(path)
    root = markup.parse_xml(content)
    hashcode = markup.metadata_value(root)
    text_path, text = _matching_text(files, finder.texts(path), path, hashcode)
    with naming(text_path):
        words = decode_text(text)
    Offsets(text.decode()).to_code_points(root)
    document = GlozzDocument(root, words)
    acts = _read_units_file(finder, reading, path, name)
    dialogues = document.dialogues(name, game, acts)
    if not acts and any(is_act(unit.type) for unit in document.edus):
        reading.sources[f"units/{name}.aa"] = content
    if not dialogues:
        reading.note(path, "it has no EDU (no unit of type Segment)")
    for notice in (*document.notices, *_text_warnings(text_path.name, text, hashcode)):
        reading.note(path, notice)
    if document.record:
        reading.records.append(document.record)
    if labels := markup.metadata_value(root, markup.LABELS):
        try:
            reading.inventory = reading.once(labels, lambda: parse_inventory(labels))
        except Fault as error:
            reading.note(path, f"its label inventory is not used: {error}")
    for dialogue in dialogues:
        with reading.part(path, f"dialogue {dialogue.id}"):
            reading.add(path, dialogue)
    reading.sources[f"discourse/{name}.aa"] = content
    reading.sources[f"text/{name}.ac"] = text
    unannotated = next(iter(finder.in_stage(path, UNANNOTATED)), None)
    model = finder.models.get(location.home) or finder.models.get(location.home.parent)
    for key, other in (f"{UNANNOTATED}/{name}.aa", unannotated), (f"models/{game}.aam", model):
        try:
            if other:
                reading.sources[key] = files.read(other)
        except DiscvizError as error:
            reading.note(path, str(error))
    return markup.metadata_value(root, markup.ORDER)


def _read_units_file(
    finder: _Finder, reading: Reading, path: Path, name: str
) -> dict[str, Features]:
    """The dialogue acts of a document's EDUs, by id, from its file in the `units` stage."""
    location, files = finder.location(path.parent), finder.files
    others = finder.in_stage(path, "units")
    units = path if location.stage == "units" else _best_layer_file(files, others, location.layer)
    if units:
        try:
            content = files.read(units)
            acts = reading.once(content, lambda: read_acts(markup.parse_xml(content)))
            reading.sources[f"units/{name}.aa"] = content
            return acts
        except (Fault, DiscvizError) as error:
            reading.note(units, f"no dialogue acts: {str(error).removeprefix(f'{units}: ')}")
    return {}


def _text_warnings(name: str, text: bytes, hashcode: str) -> Iterator[str]:
    size = hashcode.partition("-")[0]
    if size.isdigit() and size != str(len(text)):
        yield (
            f"it was made for a text of {size} bytes, but {name} has {len(text)}; "
            "its offsets may have shifted"
        )
    if has_key(decode_text(text)):
        yield f"the key at the end of {name} does not fit its text, so emoji show as boxes"


def _matching_text(
    files: Files, candidates: list[Path], path: Path, hashcode: str
) -> tuple[Path, bytes]:
    """The candidate that has the annotation's hash code, or else the first that can be read."""
    found: list[tuple[Path, bytes]] = []
    for candidate in candidates:
        try:
            stored = files.read(candidate)
        except DiscvizError:
            # A broken link to the text; the game has other copies.
            if candidate is candidates[-1] and not found:
                raise
            continue
        # Editors and version control add these, and each shifts the offsets. The hash code tells.
        bare = stored.removeprefix(codecs.BOM_UTF8)
        unix = bare.replace(b"\r\n", b"\n")
        for text in dict.fromkeys((stored, bare, unix, unix.replace(b"\n", b"\r\n"))):
            if hashcode.startswith(f"{len(text)}-") and markup.hashcode(text) == hashcode:
                return candidate, text
        # Where links do not work, git leaves a file that holds the link's target.
        if not (stored.startswith(b"../") and stored.rstrip().endswith(b".ac")):
            found.append((candidate, stored))
    if not found:
        raise Fault(f"its text, {path.stem}.ac, is missing")
    return found[0]
