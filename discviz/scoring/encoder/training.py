"""Train every fold's network, saving the work after each epoch so that it can be resumed."""

import time
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.optim.swa_utils import AveragedModel

from discviz.base.files import atomic
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.scoring.encoder.backbone import Backbone, Window, batches_within
from discviz.scoring.encoder.mixing import pairs_of
from discviz.scoring.encoder.network import PairNetwork
from discviz.scoring.examples import NONE, Answers, Examples
from discviz.scoring.pairs import Pairs

WARM_UP = 3
"""First epochs, in which adapters are not trained. They are quick, as the encoder need not run."""
_EPOCH_COST = 15
"""An epoch takes about so many times as long as one of the warm-up."""
_STEP_TOKENS = 512
_RATE = 1e-3


class EncodedDialogue(NamedTuple):
    """An annotated dialogue, after the encoder's frozen layers have read it."""

    windows: list[Window]
    vectors: Tensor
    """A vector for each EDU, from the encoder without adapters."""
    pairs: Pairs
    answers: Answers

    @property
    def tokens(self) -> int:
        return sum(len(window.states) for window in self.windows)


def _favouring_late_steps(means: list[Tensor], weights: list[Tensor], steps: Tensor) -> None:
    """Add a step to a mean in which the nth step counts n times."""
    for mean, weight in zip(means, weights, strict=True):
        mean.lerp_(weight, 2 / (int(steps) + 2))


class FoldFitter:
    """Fits one fold's network, an epoch at a time.

    The learning rate never falls and the weights are averaged, so any epoch may be the last.
    """

    def __init__(
        self, backbone: Backbone, examples: Sequence[EncodedDialogue], labels: int, seed: int
    ):
        self._backbone, self._examples, self._seed = backbone, examples, seed
        torch.manual_seed(seed)
        self._network = network = PairNetwork(backbone, labels)
        spread, centre = torch.std_mean(torch.cat([example.vectors for example in examples]), 0)
        network.centre.copy_(centre)
        network.spread.copy_(spread + spread.mean() / 10)
        self.tokens = sum(example.tokens for example in examples)
        self._mean = AveragedModel(network, multi_avg_fn=_favouring_late_steps)
        # Each adapter's second matrix starts at zero, and needs a higher rate (Hayou et al. 2024).
        quick = [adapter[1].weight for adapter in network.adapters]
        rest = [weight for weight in network.parameters() if weight not in set(quick)]
        groups = [{"params": rest}, {"params": quick, "lr": 4 * _RATE}]
        self._optimiser = torch.optim.AdamW(groups, _RATE, fused=True)
        self.epochs = 0

    @property
    def network(self) -> PairNetwork:
        """The mean of the weights, over the last epoch."""
        network: PairNetwork = self._mean.module
        network.eval()
        return network

    def state(self) -> dict[str, Any]:
        parts = self._network, self._mean, self._optimiser
        return {"epochs": self.epochs, "parts": [part.state_dict() for part in parts]}

    def restore(self, state: dict[str, Any]) -> None:
        self.epochs = state["epochs"]
        parts = self._network, self._mean, self._optimiser
        for part, saved in zip(parts, state["parts"], strict=True):
            part.load_state_dict(saved)

    def epoch(self) -> Iterator[int]:
        """Train for one epoch, and yield each step's number of tokens."""
        torch.manual_seed(1000 * self._seed + self.epochs)
        self._mean.n_averaged.zero_()
        examples = [self._examples[k] for k in torch.randperm(len(self._examples))]
        for run in batches_within((example.tokens for example in examples), _STEP_TOKENS):
            self._optimiser.zero_grad()
            self._loss(examples[run]).backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 5)
            self._optimiser.step()
            self._mean.update_parameters(self._network)
            yield sum(example.tokens for example in examples[run])
        self.epochs += 1

    def _loss(self, batch: Sequence[EncodedDialogue]) -> Tensor:
        device = self._backbone.device
        if self.epochs < WARM_UP:
            vectors = torch.cat([example.vectors for example in batch]).to(device)
        else:
            windows = [window for example in batch for window in example.windows]
            vectors = self._backbone.vectors(windows, self._network.adapters)
        attached, label = (
            torch.from_numpy(np.concatenate(column)).to(device)
            for column in zip(*(example.answers for example in batch), strict=True)
        )
        known, linked = attached != NONE, label != NONE
        losses = [
            binary_cross_entropy_with_logits(links[known], attached[known].float(), reduction="sum")
            + cross_entropy(labels[linked], label[linked], reduction="sum")
            for links, labels in self._network(vectors, [example.pairs for example in batch])
        ]
        return (losses[0] / 2 + losses[1]) / 64


def _save(value: Any, path: Path) -> None:
    with atomic(path) as scratch:
        torch.save(value, scratch)


def encode(
    backbone: Backbone, whole: Examples, folder: Path, progress: Progress
) -> list[EncodedDialogue]:
    """Run the frozen layers once for all folds and epochs, and keep the result in `folder`."""
    path, dialogues = folder / "states.pt", whole.dialogues
    if not path.exists():
        every = map(backbone.read, tracked(dialogues, progress))
        _save([(list(map(tuple, own)), backbone.vectors(own).cpu()) for own in every], path)
    saved = torch.load(path, weights_only=True)
    starts = np.searchsorted(whole.pairs.target, whole.starts[1:])
    columns = (np.split(column, starts) for column in whole.answers(dialogues, "head"))
    answers = map(Answers, *columns)
    return [
        EncodedDialogue([Window(*window) for window in windows], vectors, pairs_of(dialogue), own)
        for (windows, vectors), dialogue, own in zip(saved, dialogues, answers, strict=True)
    ]


def fine_tune(
    fitters: Sequence[FoldFitter],
    epochs: int,
    folder: Path,
    progress: Progress,
    say: Callable[[str], object],
) -> list[PairNetwork]:
    """The folds take turns, an epoch each, from where the work in `folder` left off."""
    paths = [folder / f"fold{fold}.pt" for fold in range(len(fitters))]
    for fitter, path in zip(fitters, paths, strict=True):
        if path.exists():
            fitter.restore(torch.load(path, "cpu", weights_only=True))
    schedule = [
        (fold, 1 if epoch < WARM_UP else _EPOCH_COST)
        for epoch in range(WARM_UP + epochs)
        for fold, fitter in enumerate(fitters)
        if epoch >= fitter.epochs
    ]
    done, total = 0, sum(fitters[fold].tokens * cost for fold, cost in schedule)
    for fold, cost in schedule:
        fitter, start = fitters[fold], time.monotonic()
        for tokens in fitter.epoch():
            done += tokens * cost
            progress(done, total)
        _save(fitter.state(), paths[fold])
        if fitter.epochs > WARM_UP:
            seconds = (time.monotonic() - start) * (total - done) / (fitter.tokens * cost)
            say(
                f"Saved epoch {fitter.epochs - WARM_UP} of {epochs}, fold {fold + 1} of "
                f"{len(fitters)}. About {counted(ceil(seconds / 60), 'minute')} to go."
            )
    return [fitter.network for fitter in fitters]
