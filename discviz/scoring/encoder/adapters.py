"""The file of a fine-tuned encoder: all that was learned, and none of the encoder's own weights."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.files import read_bytes, write_bytes
from discviz.scoring.arrays import Array
from discviz.scoring.encoder.mixing import Mix
from discviz.scoring.encoder.pretrained import require_extra
from discviz.scoring.models import Model

FORMAT = "discviz adapters 1"


def folds_digest(model: Model) -> str:
    """A digest of a plain model's labels, and of the fold that each training dialogue is in."""
    games = model.games
    basis = model.labels, games.wholes.tolist(), games.folds[games.whole_games].tolist()
    return sha256(ascii(basis).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Adapters:
    """One network and one mix for each fold. A fold leaves out whole folds of the plain model."""

    encoder: str
    """The pretrained encoder's name on the hub, or its folder."""
    signature: Array
    """That encoder's vectors for a fixed text, which tell it from any other encoder."""
    credit: str
    networks: tuple[dict[str, Array], ...]
    mixes: tuple[Mix, ...]
    """Each was fitted on the held-out scores of the other folds."""
    folds: str
    """The `folds_digest` of the plain model."""
    plain: bytes = b""
    """The plain model's file; empty where that is the shipped one."""

    def save(self, path: Path) -> None:
        from safetensors.numpy import save

        about = {
            "format": FORMAT,
            "encoder": self.encoder,
            "credit": self.credit,
            "mixes": self.mixes,
            "folds": self.folds,
        }
        arrays = {
            "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
            "plain": np.frombuffer(self.plain, np.uint8),
            "signature": self.signature,
        }
        for fold, network in enumerate(self.networks):
            arrays |= {f"{fold}/{name}": weights for name, weights in network.items()}
        write_bytes(path, save({name: np.ascontiguousarray(it) for name, it in arrays.items()}))

    @classmethod
    def load(cls, path: Path) -> "Adapters":
        require_extra()
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            arrays = load(read_bytes(path))
            about = json.loads(arrays.pop("about").tobytes())
            if about["format"] != FORMAT:
                raise DiscvizError(f"{path}: needs a newer discviz, for its file format")
            mixes = tuple(Mix(*map(float, mix)) for mix in about["mixes"])
            if not mixes or not all(np.isfinite(each).all() for each in (mixes, *arrays.values())):
                raise ValueError("a weight is missing or not a number")
            plain, signature = arrays.pop("plain").tobytes(), arrays.pop("signature")
            networks: tuple[dict[str, Array], ...] = tuple({} for _ in mixes)
            for key, weights in arrays.items():
                fold, name = key.split("/")
                networks[int(fold)][name] = weights
            encoder, credit, folds = (str(about[key]) for key in ("encoder", "credit", "folds"))
            return cls(encoder, signature, credit, networks, mixes, folds, plain)
        except (SafetensorError, ValueError, LookupError, TypeError) as error:
            raise DiscvizError(f"{path}: not a discviz model, or a damaged one") from error
