"""A pretrained encoder, cut into frozen lower layers and upper ones that adapters change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoModel, AutoTokenizer, logging

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.scoring.arrays import Array
from discviz.scoring.encoder.pretrained import first_line

_ADAPTED_LAYERS = 4
_WINDOW_TOKENS = 384
_EDU_TOKENS = 96
_MOST_KEPT_TOKENS = 4_000
"""In training, a longer dialogue goes through the layers twice, which saves memory."""
_PROBE = Dialogue("", (Edu("0", "A", "Who has the key?"), Edu("1", "B", "I do, sorry.")))


class Window(NamedTuple):
    """Consecutive EDUs, which the encoder reads as one text."""

    states: Tensor
    """Each token's vector after the frozen layers."""
    lengths: list[int]
    """Each EDU's number of tokens. One more token opens the window, and one closes it."""


def batches_within(sizes: Iterable[int], most: int) -> Iterator[slice]:
    """Cut items into runs whose sizes add up to at most `most`. A larger item is a run alone."""
    start = total = end = 0
    for end, size in enumerate(sizes, 1):
        if total and total + size > most:
            yield slice(start, end - 1)
            start, total = end - 1, 0
        total += size
    if end:
        yield slice(start, end)


def _edu_means(windows: Sequence[Window], states: Tensor) -> Tensor:
    """Each EDU's mean, from the states of these windows laid end to end."""
    parts = states.split([size for window in windows for size in (1, *window.lengths, 1)])
    is_edu = (0 < k <= len(w.lengths) for w in windows for k in range(len(w.lengths) + 2))
    return torch.stack([part.mean(0) for part, keep in zip(parts, is_edu, strict=True) if keep])


class Backbone:
    """An encoder of the BERT family. All folds share it, and its own weights never change."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._load()
        except Exception as error:  # Transformers has no base class for its errors.
            raise DiscvizError(
                f"{folder}: not a whole encoder of the BERT family ({first_line(error)})"
            ) from error

    def _load(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        model, report = AutoModel.from_pretrained(
            self.folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        if any("pooler" not in name for name in report["missing_keys"]):
            raise ValueError("weights are missing")
        if len(self._tokenizer) < model.config.vocab_size / 2:
            raise ValueError("its tokenizer is missing")
        if model.config.max_position_embeddings < _WINDOW_TOKENS + 4:
            raise ValueError("it reads too few tokens at a time")
        self._model = model.requires_grad_(False).eval().to(self.device)
        self.width: int = model.config.hidden_size
        layers = next(part for part in model.modules() if isinstance(part, nn.ModuleList))
        # The last sixth of the layers serves the task of pretraining, and is left out.
        del layers[len(layers) - len(layers) // 6 :]
        uncut = self.read(_PROBE)
        start = max(len(layers) - _ADAPTED_LAYERS, 1)
        self._upper = list(layers[start:])
        del layers[start:]
        self.linears = [
            part for layer in self._upper for part in layer.modules() if isinstance(part, nn.Linear)
        ]
        self.signature: Array = self.vectors(self.read(_PROBE))[:, self.width :].cpu().numpy()
        """The vectors of a fixed text, which tell this encoder from any other."""
        if not self.has_signature(_edu_means(uncut, uncut[0].states.float()).numpy()):
            raise ValueError("its layers cannot be run apart")

    def has_signature(self, signature: Array) -> bool:
        if signature.shape != self.signature.shape:
            return False
        return bool(abs(signature - self.signature).mean() < abs(signature).mean() / 100)

    def read(self, dialogue: Dialogue) -> list[Window]:
        """Run the frozen layers. Speakers become letters, in the order in which they speak."""
        number = {speaker: k for k, speaker in enumerate(dict.fromkeys(dialogue.speakers))}
        texts = [f" {ascii_uppercase[number[e.speaker] % 26]}: {e.text}" for e in dialogue.edus]
        edus = self._tokenizer(
            [text.encode(errors="replace").decode() for text in texts],
            add_special_tokens=False,
            split_special_tokens=True,
            truncation=True,
            max_length=_EDU_TOKENS,
        )["input_ids"]
        opening, closing = self._tokenizer("")["input_ids"]
        windows = []
        for run in batches_within(map(len, edus), _WINDOW_TOKENS):
            tokens = torch.tensor([[opening, *chain(*edus[run]), closing]], device=self.device)
            with torch.no_grad():
                states = self._model(input_ids=tokens).last_hidden_state[0]
            windows.append(Window(states.half().cpu(), list(map(len, edus[run]))))
        return windows

    def vectors(self, windows: Sequence[Window], adapters: Sequence[nn.Module] = ()) -> Tensor:
        """For each EDU, its mean state below the upper layers and its mean state above them."""
        sizes = [len(window.states) for window in windows]
        pack: Callable[[Sequence[Window]], Tensor] = partial(self._pack, adapters)
        if torch.is_grad_enabled() and sum(sizes) > _MOST_KEPT_TOKENS:
            pack = partial(checkpoint, pack, use_reentrant=False)
        packs = [pack(windows[run]) for run in batches_within(sizes, _WINDOW_TOKENS)]
        return _edu_means(windows, torch.cat(packs))

    def _pack(self, adapters: Sequence[nn.Module], windows: Sequence[Window]) -> Tensor:
        """Run the upper layers on windows laid end to end, and masked from each other.

        That way no window needs padding.
        """
        below = torch.cat([window.states for window in windows]).to(self.device, torch.float32)
        own = torch.block_diag(*(below.new_ones(len(w.states), len(w.states)) for w in windows))
        states, mask = below[None], own.log()[None, None]
        with ExitStack() as hooks:
            for linear, adapter in zip(self.linears, adapters, strict=False):
                hooks.enter_context(linear.register_forward_hook(partial(_adapted, adapter)))
            for layer in self._upper:
                states = layer(states, mask)
        return torch.cat([below, states[0]], 1)


def _adapted(adapter: nn.Module, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return output + adapter(inputs[0])
