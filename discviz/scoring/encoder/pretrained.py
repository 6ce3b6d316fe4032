"""Where a pretrained encoder's files are: in a folder, or on the Hugging Face hub."""

import io
import sys
from collections.abc import Iterator, Set
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress

WEIGHTS = "model.safetensors"
"""The only weights that are read, since the older format can run code."""
_TOKENIZERS = (
    ("tokenizer.json",),
    ("vocab.txt",),
    ("vocab.json", "merges.txt"),
    ("sentencepiece.bpe.model",),
    ("spiece.model",),
    ("spm.model",),
)
"""Any one of these sets of files gives a tokenizer its vocabulary."""
_REVISIONS = {"FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}
"""The commit of the shipped model's encoder, whose adapters fit no other weights."""


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise DiscvizError(
            "an encoder needs PyTorch and Transformers; to install them, run in discviz's folder: "
            'pip install ".[neural]"'
        )


def folder_of(encoder: str) -> Path | None:
    """The encoder's folder on this computer; None if it has yet to be downloaded."""
    require_extra()
    if Path(encoder).is_dir():
        return Path(encoder)
    if Path(encoder).is_absolute():
        raise DiscvizError(f"{encoder}: the encoder's folder is not there")
    from huggingface_hub import try_to_load_from_cache

    with _asking_for(encoder):
        found = try_to_load_from_cache(encoder, WEIGHTS, revision=_REVISIONS.get(encoder))
    if not isinstance(found, str):
        return None
    # Another program may have fetched the weights alone.
    folder = Path(found).parent
    return None if _lacking({file.name for file in folder.iterdir() if file.exists()}) else folder


def _lacking(names: Set[str]) -> str:
    """The part of an encoder that is missing from these files; empty if none is."""
    if not any(names >= set(files) for files in _TOKENIZERS):
        return "tokenizer"
    return next((name for name in (WEIGHTS, "config.json") if name not in names), "")


@contextmanager
def _asking_for(encoder: str) -> Iterator[None]:
    try:
        yield
    except DiscvizError:
        raise
    except Exception as error:  # The hub's errors, and its HTTP client's, share no other base.
        raise DiscvizError(
            f"{encoder}: neither a folder nor an encoder that can be downloaded now "
            f"({first_line(error)})"
        ) from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


class EncoderDownload(NamedTuple):
    """The files of an encoder on the hub, with their sizes."""

    encoder: str
    sizes: dict[str, int]

    @classmethod
    def of(cls, encoder: str) -> "EncoderDownload":
        from huggingface_hub import snapshot_download

        with _asking_for(encoder):
            files = snapshot_download(
                encoder,
                revision=_REVISIONS.get(encoder),
                allow_patterns=["*.json", "*.txt", "*.model", WEIGHTS],
                ignore_patterns="*/*",
                dry_run=True,
                tqdm_class=_bar(lambda *_: None),
            )
        sizes = {file.filename: file.file_size for file in files}
        if lacking := _lacking(sizes.keys()):
            raise DiscvizError(f"{encoder}: has no {lacking}, so it cannot be used")
        return cls(encoder, sizes)

    @property
    def description(self) -> str:
        return f"the encoder {self.encoder} ({sum(self.sizes.values()) / 1e6:,.0f} MB)"

    def fetch(self, progress: Progress | None = None) -> Path:
        """Download the files, and give their folder. With no `progress`, the client draws bars."""
        from huggingface_hub import hf_hub_download

        # The weights come last, so that having them means having everything.
        for name in sorted(self.sizes, key=lambda name: name == WEIGHTS):
            with _asking_for(self.encoder):
                path = hf_hub_download(
                    self.encoder,
                    name,
                    revision=_REVISIONS.get(self.encoder),
                    tqdm_class=progress and _bar(progress),
                )
        return Path(path).parent


def fetched(encoder: str) -> Path:
    """For commands and the library: the encoder's folder, after a download if one is needed."""
    if folder := folder_of(encoder):
        return folder
    download = EncoderDownload.of(encoder)
    print(f"discviz: downloading {download.description}, once", file=sys.stderr)
    return download.fetch()


def _bar(progress: Progress) -> type:
    """The hub's client reports only to a class like tqdm."""
    from tqdm import tqdm

    class Bar(tqdm):
        """A bar that passes its count to `progress`, and draws nothing."""

        def __init__(self, *arguments: object, **options: object) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def update(self, amount: int = 1) -> None:
            self.n += amount
            progress(self.n, self.total or 0)

    return Bar
