"""The recognition of a training game from a dialogue's text.

A model holds hashes of each training dialogue's letters and digits, and of every 12 in a row. Such
a shingle votes for a game if it occurs in that game only. A dialogue is read as it stands, and
again without markup and names.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import distinct
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.scoring.arrays import Array

SHINGLE = 12
SHARED = -1
"""The game of a shingle that occurs in several."""
_FEWEST_VOTES = 12
_SURE_VOTES = 60
SHORT_TEXT = 60
_MARKUP = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|&#?\w+;|-[lr][rsc]b-|ġ|^\S+ ?: ")
"""Tags, tokenisers' escapes and their sign for a blank, and a leading `name: `; in lower case."""
_LONGEST_AFFIX = 4
"""In words."""
_POWERS = np.cumprod(np.full(SHINGLE, 0x9E3779B97F4A7C15, np.uint64))


def letters_of(edus: Sequence[Edu]) -> str:
    return re.sub(r"[\W_]", "", "".join(edu.text for edu in edus if not edu.event).lower())


def dialogue_letters(dialogue: Dialogue) -> str:
    """The letters and digits that players wrote, which no format or segmentation changes."""
    return letters_of(dialogue.edus)


def _unmarked(edu: Edu) -> str:
    """The EDU's text in lower case, without markup and without its own speaker's name."""
    name, text = edu.speaker.lower(), _MARKUP.sub(" ", edu.text.lower())
    if name not in text:
        return text
    return re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text, count=1)


def _affix_lengths(edus: Sequence[Sequence[str]]) -> range:
    """How many opening words may have been added: those that all EDUs share, and one more.

    Numbers count as equal, as in `edu7`. The one more is for a tag that varies, such as an act.
    """
    shared = 0
    for words in islice(zip(*edus, strict=False), _LONGEST_AFFIX):
        if len(words) < 2 or len({re.sub(r"\d+", "0", word) for word in words}) > 1:
            break
        shared += 1
    return range(shared + 2)


def _variants(dialogue: Dialogue) -> list[str]:
    """What the letters may have been before a tool added markup and affixes, longest first.

    Shingles run from one EDU into the next, so a short affix spoils most of those of a chat.
    """
    edus = [edu for edu in dialogue.edus if not edu.event]
    variants = []
    for texts in dict.fromkeys([tuple(e.text.lower() for e in edus), tuple(map(_unmarked, edus))]):
        words = [re.findall(r"[^\W_]+", text) for text in texts]
        heads, tails = _affix_lengths(words), _affix_lengths([each[::-1] for each in words])
        for head, tail in product(heads, tails):
            variants.append("".join("".join(each[head : -tail or None]) for each in words))
    return sorted(dict.fromkeys(variants), key=len, reverse=True)


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _shingles(text: str) -> Array:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4").astype(np.uint64)
    if len(codes) < SHINGLE:
        return np.zeros(0, np.uint32)
    hashes: Array = (np.correlate(codes, _POWERS) >> np.uint64(32)).astype(np.uint32)
    return distinct(hashes)


def _look_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The values of the wanted keys that are there."""
    if not len(keys):
        return values
    places = keys[:-1].searchsorted(wanted)
    return np.asarray(values[places[keys[places] == wanted]])


class _Vote(NamedTuple):
    """Each shingle of a text that occurs in one game only is a vote for that game."""

    game: int
    """The game with the most votes."""
    won: int
    cast: int
    """The votes for all games. Stock phrases give new text a few votes for each of many."""
    possible: int
    """The votes cast, and the shingles that no game has."""

    @property
    def sure(self) -> bool:
        if self.won >= _SURE_VOTES and self.won * 2 >= self.cast:
            return True
        return self.won >= _FEWEST_VOTES and self.won * 4 >= self.possible * 3

    @property
    def likely(self) -> bool:
        if self.sure or (self.won >= _FEWEST_VOTES and self.won * 3 >= self.cast * 2):
            return True
        return self.won > 0 and self.won * 4 >= self.possible


@dataclass(frozen=True, eq=False)
class GameIndex:
    """Hashes of the training text, each with its game's number. No text can be read from it."""

    folds: Array
    """Each game's fold."""
    names: Array
    """A hash of each game's name."""
    wholes: Array
    """A hash of each whole dialogue."""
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
        """A repeated dialogue belongs to the game of its first copy, which was trained on."""
        number = {game: index for index, game in enumerate(fold_of)}
        wholes: dict[int, int] = {}
        found = defaultdict(list)
        for dialogue, name in zip(dialogues, games, strict=True):
            text, game = dialogue_letters(dialogue), number[name]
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
        """The fold that left this dialogue's game out; None for new text.

        A little evidence is enough. Scoring new text with one fold costs little, whereas the mean
        of all folds would inflate the scores of a training dialogue.
        """
        if dialogue.first_words and (fold := self.fold(dialogue.as_first_read())) is not None:
            return fold
        if (game := self._whole(dialogue_letters(dialogue))) is None:
            game = self._likely_game(dialogue)
        return None if game is None else int(self.folds[game])

    def contains(self, dialogue: Dialogue) -> bool:
        """Whether the dialogue is training text beyond doubt, which is stricter than `fold`."""
        if dialogue.first_words and self.contains(dialogue.as_first_read()):
            return True
        return self._whole(dialogue_letters(dialogue)) is not None or any(
            self._vote(text).sure for text in _variants(dialogue)
        )

    def _likely_game(self, dialogue: Dialogue) -> int | None:
        variants = _variants(dialogue)
        if votes := [vote for vote in map(self._vote, variants) if vote.likely]:
            return max(votes, key=lambda vote: vote.won).game
        # A text that is too short for votes is recognised by its game's name.
        named = np.flatnonzero(self.names == zlib.crc32(dialogue.game.encode(errors="replace")))
        return int(named[0]) if len(named) and len(variants[-1]) < SHORT_TEXT else None

    def _whole(self, text: str) -> int | None:
        return self._game_by_digest.get(_digest(text))

    @cached_property
    def _game_by_digest(self) -> dict[int, int]:
        return dict(zip(self.wholes.tolist(), self.whole_games.tolist(), strict=True))

    def _vote(self, text: str) -> _Vote:
        if (game := self._whole(text)) is not None:
            # An exact match gets every vote, even of shingles that other games share.
            count = max(len(text) - SHINGLE + 1, 1) if text else 0
            return _Vote(game, count, count, count)
        shingles = _shingles(text)
        owners = _look_up(self.shingles, self.shingle_games, shingles)
        votes = np.bincount(owners[owners != SHARED], minlength=1)
        game, cast = int(votes.argmax()), int(votes.sum())
        return _Vote(game, int(votes[game]), cast, len(shingles) - len(owners) + cast)
