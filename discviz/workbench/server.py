"""What runs in a process for corpus-wide work. It keeps the layers from one job to the next."""

import gc
import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from discviz.analysis.study import Study
from discviz.base.process import prepare_process
from discviz.base.progress import Progress
from discviz.discourse.layers import Layer

_study = Study()


def start(progress: Progress) -> None:
    prepare_process()
    if hasattr(os, "nice"):
        os.nice(5)


def keep_layers(
    names: Sequence[str],
    changed: Sequence[Layer],
    opened: Mapping[str, Sequence[bytes]],
    progress: Progress,
) -> None:
    """Hold the layers of these `names`, and no others.

    The `changed` layers come without their dialogues as opened. Where this process lacks those,
    they are in `opened`, pickled in parts.
    """
    layers = dict(_study.layers)
    for layer in changed:
        if layer.name in opened:
            dialogues = tuple(each for part in opened[layer.name] for each in pickle.loads(part))
            corpus = replace(layer.opened, dialogues=dialogues)
            # A corpus lives long and holds no cycles, so collections need not walk it.
            gc.freeze()
        else:
            corpus = layers[layer.name].opened
        layers[layer.name] = replace(layer, opened=corpus)
    _study.layers = {name: layers[name] for name in names}


def on_study(function: Callable[..., Any], *arguments: object) -> Any:
    return function(_study, *arguments)
