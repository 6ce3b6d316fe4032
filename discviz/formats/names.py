"""Names for games and dialogues."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

_STAC_GAME = re.compile(
    r"(?:\d+_)?(pilot\d+|s\d+[-_]league[^\W_]+[-_]game\d+|s\d+[-_]practice\d*)", re.IGNORECASE
)


def stac_game(name: str) -> str:
    """The STAC game that a dialogue's or a document's name starts with; empty if none.

    The official JSON puts a number first, and writes `_` for `-`.
    """
    found = _STAC_GAME.match(name)
    return found[1].replace("_", "-") if found else ""


def digest(texts: Iterable[str]) -> str:
    joined = "\n".join(texts).encode(errors="replace")
    return hashlib.blake2s(joined, digest_size=3).hexdigest()


class Namer:
    """Gives each name once: a name that is taken gets `_2`, `_3` and so on."""

    def __init__(self, taken: Iterable[str] = (), key: Callable[[str], str] = str) -> None:
        self._key = key
        self._counts = dict.fromkeys(map(key, taken), 1)

    def __call__(self, name: str) -> str:
        free, base = name, self._key(name)
        while self._key(free) in self._counts:
            self._counts[base] += 1
            free = f"{name}_{self._counts[base]}"
        self._counts[self._key(free)] = 1
        return free


def stable_ids(
    names: Sequence[str], words: Callable[[int], Iterable[str]], whole: Callable[[int], str]
) -> list[str]:
    """A unique id for each dialogue, which does not depend on the order of the dialogues.

    A name that repeats gains a digest of the dialogue's `words`. Dialogues with the same words too
    are numbered in the order of their `whole` content. Both functions take a position in `names`.
    """
    counts = Counter(names)
    ids = [
        name if counts[name] == 1 else f"{name}_{digest(words(index))}"
        for index, name in enumerate(names)
    ]
    counts = Counter(ids)
    namer = Namer(id_ for id_ in ids if counts[id_] == 1)
    twins = [index for index, id_ in enumerate(ids) if counts[id_] > 1]
    for index in sorted(twins, key=whole):
        ids[index] = namer(ids[index])
    return ids
