"""What one fold learns: low-rank adapters for the encoder, and a network that scores pairs."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue
from discviz.scoring.arrays import Array
from discviz.scoring.encoder.adapters import Adapters
from discviz.scoring.encoder.backbone import Backbone, Window
from discviz.scoring.maxent import Scores
from discviz.scoring.pairs import Pairs

_FEATURES = 82
"""The number of features that `mixing.pairs_of` gives a pair."""
_RANK = 8
_EDU_WIDTH, _PAIR_WIDTH = 256, 128
_DROPOUT = 0.25


def _adapter(linear: nn.Linear) -> nn.Module:
    """A low-rank addition to a layer, which starts at zero (Hu et al. 2022)."""
    up = nn.Linear(_RANK, linear.out_features, bias=False)
    nn.init.zeros_(up.weight)
    return nn.Sequential(nn.Linear(linear.in_features, _RANK, bias=False), up)


def _log_softmax_by_target(logits: Tensor, target: Tensor, size: int) -> Tensor:
    """The logarithm of each pair's softmax among the pairs that have its target."""
    top = logits.new_zeros(size).scatter_reduce(
        0, target, logits.detach(), "amax", include_self=False
    )
    logits = logits - top[target]
    return logits - logits.new_zeros(size).index_add(0, target, logits.exp()).log()[target]


class PairNetwork(nn.Module):
    """Scores pairs twice. The second time, each sees the likely links into and out of its ends."""

    def __init__(self, backbone: Backbone, labels: int) -> None:
        super().__init__()
        self.adapters = nn.ModuleList(map(_adapter, backbone.linears))
        # A few of an encoder's dimensions dwarf the rest, so each is standardised.
        self.register_buffer("centre", torch.zeros(2 * backbone.width))
        self.register_buffer("spread", torch.ones(2 * backbone.width))
        self.narrow = nn.Linear(2 * backbone.width, _EDU_WIDTH)
        self.context = nn.GRU(_EDU_WIDTH, _EDU_WIDTH // 2, bidirectional=True)
        self.ends = nn.Linear(_EDU_WIDTH, 4 * _PAIR_WIDTH)
        self.pair = nn.Linear(_PAIR_WIDTH + _FEATURES, _PAIR_WIDTH)
        self.around = nn.Linear(2 * _PAIR_WIDTH, 2 * _PAIR_WIDTH)
        self.again = nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH)
        self.outputs = nn.ModuleList(nn.Linear(_PAIR_WIDTH, 2 + labels) for _ in range(2))
        self.to(backbone.device)

    def forward(self, vectors: Tensor, pairs: Sequence[Pairs]) -> list[tuple[Tensor, Tensor]]:
        """The logits of links and of labels, the first time and the second."""
        sizes = [int(own.target[-1]) + 1 for own in pairs]
        columns, start = [], 0
        for own, size in zip(pairs, sizes, strict=True):
            columns.append((own.source + start, own.target + start, own.features))
            start += size
        source, target, features = (
            torch.cat([torch.from_numpy(part) for part in column]).to(vectors.device)
            for column in zip(*columns, strict=True)
        )

        def thinned(values: Tensor) -> Tensor:
            return dropout(values, _DROPOUT, self.training)

        def scored(output: nn.Module, hidden: Tensor) -> tuple[Tensor, Tensor]:
            logits = output(hidden)
            links = logits[:, 0] + _log_softmax_by_target(logits[:, 1], target, len(edus))
            return links, logits[:, 2:]

        edus = thinned(gelu(self.narrow(thinned((vectors - self.centre) / self.spread))))
        packed = nn.utils.rnn.pack_sequence(edus.split(sizes), enforce_sorted=False)
        edus = edus + torch.cat(nn.utils.rnn.unpack_sequence(self.context(packed)[0]))
        as_source, as_target = self.ends(thinned(edus)).chunk(2, 1)
        one, one_factor = as_source.index_select(0, source).chunk(2, 1)
        two, two_factor = as_target.index_select(0, target).chunk(2, 1)
        joint = self.pair(torch.cat([one_factor * two_factor, features.float()], 1))
        hidden = gelu(one + two + joint)
        first = scored(self.outputs[0], hidden)

        likely = hidden * (first[0].detach().sigmoid() * (source != target))[:, None]
        empty = hidden.new_zeros(len(edus), _PAIR_WIDTH)
        links = torch.cat([empty.index_add(0, end, likely) for end in (source, target)], 1)
        at_source, at_target = self.around(thinned(links)).chunk(2, 1)
        around = at_source.index_select(0, source) + at_target.index_select(0, target)
        return [first, scored(self.outputs[1], hidden + gelu(self.again(hidden) + around))]

    @torch.no_grad()
    def scores(self, backbone: Backbone, windows: Sequence[Window], pairs: Pairs) -> Scores:
        """The final logits for the pairs of one dialogue."""
        links, labels = self(backbone.vectors(windows, self.adapters), [pairs])[-1]
        return Scores(links.cpu().double().numpy(), labels.cpu().double().numpy())

    def arrays(self) -> dict[str, Array]:
        """The weights in half precision, for the file."""
        return {name: weights.half().cpu().numpy() for name, weights in self.state_dict().items()}


class Ensemble:
    """An encoder with the networks of all its folds, ready to score on any thread."""

    def __init__(self, adapters: Adapters, backbone: Backbone, labels: int) -> None:
        if not backbone.has_signature(adapters.signature):
            raise DiscvizError(
                f"{backbone.folder}: not the encoder that the model was trained on, "
                f"which is {adapters.encoder}"
            )
        self._backbone, self._lock = backbone, threading.Lock()
        self._networks = [PairNetwork(backbone, labels).eval() for _ in adapters.networks]
        try:
            for network, arrays in zip(self._networks, adapters.networks, strict=True):
                network.load_state_dict({name: torch.tensor(it) for name, it in arrays.items()})
        except RuntimeError as error:
            raise DiscvizError("the model is damaged: its weights do not fit together") from error

    def scores(self, dialogue: Dialogue, pairs: Pairs, folds: Sequence[int]) -> Scores:
        """The mean of these folds' logits."""
        with self._lock:
            windows = self._backbone.read(dialogue)
            found = [self._networks[fold].scores(self._backbone, windows, pairs) for fold in folds]
        return Scores(
            np.mean([each.attach for each in found], 0), np.mean([each.labels for each in found], 0)
        )
