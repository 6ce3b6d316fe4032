"""The recognition of a training game from a dialogue's text."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from discviz.discourse.dialogue import Dialogue, Edu
from discviz.scoring.arrays import Array

SHINGLE = 12
SHARED = -1
"""The game of a shingle that occurs in several."""
_FEWEST_VOTES = 12
_SURE_VOTES = 60
SHORT_TEXT = 60
_POWERS = np.cumprod(np.full(SHINGLE, 0x9E3779B97F4A7C15, np.uint64))


def bare(edus: Sequence[Edu]) -> str:
    return re.sub(r"[\W_]", "", "".join(edu.text for edu in edus if not edu.event).lower())


def bare_text(dialogue: Dialogue) -> str:
    """The letters and digits that players wrote, which no format or segmentation changes."""
    return bare(dialogue.edus)


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _shingles(text: str) -> Array:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4").astype(np.uint64)
    if len(codes) < SHINGLE:
        return np.zeros(0, np.uint32)
    sums = np.lib.stride_tricks.sliding_window_view(codes, SHINGLE) @ _POWERS
    return np.unique((sums >> np.uint64(32)).astype(np.uint32))


def _look_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The values of the wanted keys that are there."""
    places = np.searchsorted(keys, wanted)
    inside = places < len(keys)
    return np.extract(keys[places[inside]] == wanted[inside], values[places[inside]])


@dataclass(frozen=True, eq=False)
class GameIndex:
    """Hashes of the training text, each with its game's number. No text can be read from it."""

    folds: Array
    """Each game's fold."""
    names: Array
    """A hash of each game's name."""
    wholes: Array
    whole_games: Array
    shingles: Array
    shingle_games: Array

    def __post_init__(self) -> None:
        games = range(SHARED, len(self.folds))
        for hashes, owners in (
            (self.wholes, self.whole_games),
            (self.shingles, self.shingle_games),
        ):
            if hashes.shape != owners.shape or not np.isin(owners, games).all():
                raise ValueError("the hashes do not fit the games")
        if self.names.shape != self.folds.shape or self.folds.dtype.kind != "i":
            raise ValueError("the folds do not fit the games")

    @classmethod
    def of(
        cls, dialogues: Sequence[Dialogue], games: Sequence[str], fold_of: Mapping[str, int]
    ) -> "GameIndex":
        """Of equal dialogues the first, which is the one trained on, gives the game."""
        number = {game: index for index, game in enumerate(fold_of)}
        wholes: dict[int, int] = {}
        found = defaultdict(list)
        for dialogue, name in zip(dialogues, games, strict=True):
            text, game = bare_text(dialogue), number[name]
            if _digest(text) not in wholes:
                wholes[_digest(text)] = game
                found[game].append(_shingles(text))
        by_game = [np.unique(np.concatenate(parts)) for parts in found.values()]
        owners = np.repeat(list(found), [len(part) for part in by_game])
        shingles, first, counts = np.unique(
            np.concatenate(by_game), return_index=True, return_counts=True
        )
        return cls(
            np.array(list(fold_of.values()), np.int16),
            np.array([zlib.crc32(game.encode(errors="replace")) for game in number], np.uint32),
            np.array(sorted(wholes), np.int64),
            np.array([wholes[digest] for digest in sorted(wholes)], np.int64),
            shingles,
            np.where(counts > 1, SHARED, owners[first]).astype(np.int32),
        )

    def fold(self, dialogue: Dialogue) -> int | None:
        """The fold that left this dialogue's game out; None for a stranger."""
        text = bare_text(dialogue)
        if len(whole := _look_up(self.wholes, self.whole_games, np.array([_digest(text)]))):
            return int(self.folds[whole[0]])
        shingles = _shingles(text)
        owners = _look_up(self.shingles, self.shingle_games, shingles)
        named = np.flatnonzero(self.names == zlib.crc32(dialogue.game.encode(errors="replace")))
        if len(named) and len(text) < SHORT_TEXT and len(owners) * 2 >= len(shingles):
            # Too short to vote, but it bears a training game's name and is no new text.
            return int(self.folds[named[0]])
        votes = np.bincount(owners[owners != SHARED], minlength=1)
        most, telling = votes.max(), len(shingles) - np.count_nonzero(owners == SHARED)
        # Stock phrases give a stranger a few votes for each of many games.
        if (most >= _FEWEST_VOTES and most * 3 >= telling * 2) or (
            most >= _SURE_VOTES and most * 2 >= votes.sum()
        ):
            return int(self.folds[votes.argmax()])
        return None
