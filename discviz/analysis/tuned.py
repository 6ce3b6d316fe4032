"""Which dialogues chose which settings, so that a later score on them is marked in-sample."""

from collections.abc import Iterable, Iterator
from hashlib import blake2s
from pathlib import Path

from discviz.base.files import read_text, write_text
from discviz.base.paths import data_dir
from discviz.base.words import letters
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue

# A shorter dialogue, such as a pair of greetings, may be in any corpus.
_TELLING_LETTERS = 40


def _digest(text: str) -> str:
    return blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()


def _digests(dialogues: Iterable[Dialogue]) -> Iterator[str]:
    for dialogue in dialogues:
        text = letters("".join(edu.text for edu in dialogue.edus))
        if len(text) >= _TELLING_LETTERS:
            yield _digest(text)


def _file(settings: Settings) -> Path:
    return data_dir() / "tuned" / f"{_digest(settings.describe())}.txt"


def _noted(settings: Settings) -> set[str]:
    return set(read_text(_file(settings)).split()) if _file(settings).is_file() else set()


def note_tuning(settings: Settings, dialogues: Iterable[Dialogue]) -> None:
    write_text(_file(settings), "\n".join(sorted(_noted(settings).union(_digests(dialogues)))))


def tuned_on(settings: Settings, dialogues: Iterable[Dialogue]) -> bool:
    """Whether a search by this user chose the settings on any of these dialogues."""
    noted = _noted(settings)
    return bool(noted) and not noted.isdisjoint(_digests(dialogues))
