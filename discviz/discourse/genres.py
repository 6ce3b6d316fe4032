"""The genre of a text, judged by its words alone. It picks the default model and inventory.

Each word is evidence for the genres in which it is commoner than in the others. A game is judged by
about 300 EDUs from all over it. A short game says little, so it mostly follows its corpus.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.base.paths import RESOURCES
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.discourse.tokenizer import spaced, term_hash, words_of


class Genre(NamedTuple):
    """The kind of text that a shipped model was trained on."""

    title: str
    inventory: str
    monologue: bool = False


GENRES = {
    "stac": Genre("Settlers chat", "stac"),
    "molweni": Genre("Ubuntu help chat", "stac"),
    "minecraft": Genre("Minecraft building dialogue", "minecraft"),
    "annodis": Genre("French prose", "annodis", monologue=True),
}
GENERAL = "general"
"""What is chosen for a text of none of these genres."""
PROFILES = RESOURCES / "models" / "profiles.npz"

_DIALOGUES, _EDUS, _WORDS = 30, 10, 20_000
"""The sample: about so many EDUs from each of so many dialogues, and at most so many words."""
_SMOOTHING = 1e-4
"""Added to each word's frequency, so that a rare word is weak evidence."""
_LEAST_EVIDENCE = 0.4
"""The share of its usual evidence that a genre must have. Other English gets up to 0.3."""
_STAC_PRIOR = 2
"""Added to the evidence for Settlers chat, whose short dialogues give the least."""
_SURE_LEAD = 20
"""The evidence by which a genre must beat the next, for the choice to be beyond doubt."""
_FOREIGN = 0.25
"""Text with less evidence a word than this for every genre is surely of none."""


class GenreGuess(NamedTuple):
    """The model that fits a text, and whether there is enough text to leave no doubt."""

    model: str
    sure: bool


def _word_hashes(dialogues: Sequence[Dialogue], most: int | None = None) -> Iterator[int]:
    """Hashes of the words, from at most so many EDUs spread over each dialogue."""
    for dialogue in dialogues:
        spoken = [edu for edu in dialogue.edus if not edu.event]
        for edu in spoken[:: max(len(spoken) // most, 1) if most else 1]:
            yield from map(term_hash, words_of(spaced(edu.text)))


@dataclass(frozen=True, eq=False)
class Profiles:
    """How strongly each word speaks for each genre."""

    words: NDArray[np.int64]
    """The words' hashes, sorted."""
    evidence: NDArray[np.float32]
    """Words by genres: the log of how much commoner the word is there than in the others."""
    usual: NDArray[np.float64]
    """The mean evidence of a word of each genre's own text."""

    @classmethod
    def of(cls, corpora: Mapping[str, Sequence[Dialogue]]) -> "Profiles":
        counts = [Counter(_word_hashes(corpora[name])) for name in GENRES]
        words = sorted({word for each in counts for word, count in each.items() if count >= 3})
        shares = np.array([[each[word] for each in counts] for word in words])
        shares = shares / [each.total() for each in counts]
        others = (shares.sum(axis=1, keepdims=True) - shares) / (len(counts) - 1)
        evidence = np.log((shares + _SMOOTHING) / (others + _SMOOTHING))
        return cls(np.array(words), evidence.astype(np.float32), (shares * evidence).sum(axis=0))

    def choose(self, dialogues: Sequence[Dialogue]) -> GenreGuess:
        sample = dialogues[:: max(len(dialogues) // _DIALOGUES, 1)]
        most = _EDUS * max(_DIALOGUES // max(len(sample), 1), 1)
        words = np.fromiter(islice(_word_hashes(sample, most), _WORDS), np.int64)
        rows = self.words[:-1].searchsorted(words)
        rows = rows[self.words[rows] == words]
        evidence = self.evidence[rows].sum(axis=0, dtype=float)
        evidence[0] += _STAC_PRIOR
        talk = any(len(set(dialogue.speakers)) > 1 for dialogue in sample)
        prose = bool(sample) and all(dialogue.monologue for dialogue in sample)
        possible = [not (talk if genre.monologue else prose) for genre in GENRES.values()]
        evidence = np.where(possible, evidence, -np.inf)
        best, second = np.argsort(-evidence, kind="stable")[:2]
        # The evidence of a short text varies by chance, so the thresholds allow for that.
        needed, chance = _LEAST_EVIDENCE * self.usual[best] * len(words), len(words) ** 0.5
        mostly_unknown = 3 * len(rows) < len(words) - 3
        if evidence[best] <= max(needed - chance, 0) or mostly_unknown:
            return GenreGuess(GENERAL, evidence[best] < _FOREIGN * len(words) - chance)
        lead = evidence[best] - max(evidence[second], 0)
        sure = lead > _SURE_LEAD and evidence[best] > needed + 2 * chance
        return GenreGuess(list(GENRES)[best], sure)


@cache
def _shipped() -> Profiles:
    with np.load(PROFILES) as arrays:
        return Profiles(**arrays)


def genre_of(dialogues: Sequence[Dialogue]) -> str:
    """One of `GENRES`, or `GENERAL`."""
    return _shipped().choose(dialogues).model


def genres_by_game(dialogues: Sequence[Dialogue]) -> dict[str, str]:
    """A model for each game, since a corpus may be put together from several.

    A short game gives little evidence. So its own guess counts only if that is also the guess for
    the whole corpus, or a sure guess for some game. Otherwise it gets the model of most EDUs.
    """
    games = defaultdict(list)
    for dialogue in dialogues:
        games[game_of(dialogue)].append(dialogue)
    own = {game: _shipped().choose(members) for game, members in games.items()}
    whole = genre_of(dialogues)
    present = {whole, *(choice.model for choice in own.values() if choice.sure)}
    sizes = Counter[str]()
    for game, choice in own.items():
        if choice.model in present:
            sizes[choice.model] += sum(len(dialogue.edus) for dialogue in games[game])
    usual = max(sizes, key=sizes.__getitem__, default=whole)
    return {game: it.model if it.model in present else usual for game, it in own.items()}
