"""What a paper should cite: discviz, the open corpus, and the lanes' models and decoders.

A corpus's reference is kept with its download, and that of a user's model in its file.
"""

from collections.abc import Iterator, Mapping
from importlib.metadata import metadata

from discviz.analysis.lineup import Lineup
from discviz.base.paths import SAMPLE_DATA
from discviz.base.progress import Progress, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.genres import GENERAL, GENRES
from discviz.discourse.layers import Layer
from discviz.formats.fetch import SOURCES, download_folder
from discviz.scoring.encoder import NEURAL, is_neural
from discviz.scoring.models import load_model
from discviz.systems.neural import SHIPPED_PLAIN, neural_scorer
from discviz.systems.system import System

Citation = tuple[str, str]
"""A thing's name, and the reference for it."""

_PERRET = (
    "Perret, Afantenos, Asher and Morey (NAACL 2016), "
    "“Integer Linear Programming for Discourse Parsing”."
)
_MULLER = (
    "Muller, Afantenos, Denis and Asher (COLING 2012), "
    "“Constrained Decoding for Text-Level Discourse Parsing”."
)
_ROBERTA = (
    "Liu et al. (2019), “RoBERTa: A Robustly Optimized BERT Pretraining Approach”, "
    "arXiv:1907.11692."
)
_DECODERS = {"ilp": _PERRET, "perret": _PERRET, "astar": _MULLER, "mst": _MULLER, "greedy": _MULLER}
_UNKNOWN = "discviz does not know who made it. Cite its makers."


def citations(
    lineup: Lineup, layers: Mapping[str, Layer], progress: Progress
) -> dict[str, list[Citation]]:
    """The citations under their headings. This reads the shipped models, which takes a moment."""
    package = metadata("discviz")
    own = f"The discviz authors, “discviz: {package['Summary']}”, version {package['Version']}."
    found = {"Program": [("discviz", own)]}
    if layers:
        corpus, systems = layers[lineup.reference].opened, lineup.systems.values()
        found["Corpus"] = [(corpus.name, text) for text in _of_corpus(corpus, progress)]
        found["Models"] = [each for system in systems for each in _of_scorer(system, layers)]
        found["Methods"] = [each for system in systems for each in _of_methods(system)]
    return {heading: list(dict.fromkeys(rows)) for heading, rows in found.items() if rows}


def _of_download(name: str) -> str:
    return f"{SOURCES[name].credit}. Licence: {SOURCES[name].licence}."


def _of_corpus(corpus: Corpus, progress: Progress) -> list[str]:
    """A corpus is recognised by its folder, or by text that a shipped model was trained on.

    Its name, labels and genre prove nothing: the samples have those of STAC.
    """
    places = {download_folder(name): _of_download(name) for name in SOURCES}
    places[SAMPLE_DATA] = "The samples are made up, and are part of discviz."
    for folder, text in places.items():
        if corpus.path and corpus.path.resolve().is_relative_to(folder.resolve()):
            return [text]
    known = [
        f"It has text of this corpus: {_of_download(name)}"
        for name in GENRES
        if any(map(load_model(name).trained_on, tracked(corpus.dialogues, progress)))
    ]
    return known or [_UNKNOWN]


def _of_scorer(system: System, layers: Mapping[str, Layer]) -> Iterator[Citation]:
    if system.layer or system.function or system.code:
        yield system.source, _UNKNOWN
    elif system.has_shipped_model:
        for model in system.scorer(layers).choices() or [system.model]:
            yield from _of_shipped(model)
            if system.model == NEURAL and model == SHIPPED_PLAIN:
                yield NEURAL, f"Its encoder: {_ROBERTA}"
    elif is_neural(system.model):
        adapters = neural_scorer(system.model).adapters
        yield system.source, f"{adapters.credit} Its encoder is {adapters.encoder}."
    else:
        own = load_model(system.model)
        if own.credit:
            yield system.source, own.credit
        if own.partner_share:
            yield from _of_shipped(own.partner)


def _of_shipped(model: str) -> Iterator[Citation]:
    download = "stac-flat" if model in ("stac", "maxent", GENERAL) else model
    yield model, f"Its training data: {_of_download(download)}"
    if model == "maxent":
        yield model, f"Its features: {_PERRET}"


def _of_methods(system: System) -> Iterator[Citation]:
    if (decoder := system.settings.decoder) in _DECODERS:
        yield f"{decoder} decoder", _DECODERS[decoder]
    if system.distribution != "head":
        yield f"{system.distribution} distribution", _PERRET
