"""Whether a corpus is in the language, and on the subject, that a model was trained on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from discviz.discourse.dialogue import Dialogue
from discviz.scoring.arrays import Ints
from discviz.scoring.edus import term_hash
from discviz.scoring.words import words_of

_COMMONEST = 100
_FEWEST_WORDS = 40
_AMPLE_WORDS, _MOST_MISSING = 1_500, 10
"""In so many words an unseen STAC game lacks up to 3 of the commonest; Molweni lacks 12 or more."""
_SAMPLE = 5_000


def _word_hashes(dialogues: Iterable[Dialogue]) -> Iterable[int]:
    words = (word for d in dialogues for edu in d.edus for word in words_of(edu.text))
    # One letter is a word in too many languages to tell them apart.
    return (term_hash(word) for word in words if word[0].isalpha() and len(word) > 1)


@dataclass(frozen=True, eq=False)
class Language:
    """The commonest words of a training text."""

    common: Ints
    """Hashes of the commonest words of the training text."""
    share: float
    """How much of that text they make up."""

    @classmethod
    def of(cls, dialogues: Iterable[Dialogue]) -> "Language":
        counts = Counter(_word_hashes(dialogues))
        common = dict(counts.most_common(_COMMONEST))
        return cls(np.array(sorted(common), np.int64), sum(common.values()) / (counts.total() or 1))

    def difference(self, dialogues: Iterable[Dialogue]) -> str | None:
        """How these dialogues plainly differ from the training text, if they do."""
        words = list(islice(_word_hashes(dialogues), _SAMPLE))
        if len(words) >= _FEWEST_WORDS and np.isin(words, self.common).mean() < self.share / 4:
            return "language"
        missing = np.count_nonzero(~np.isin(self.common, words))
        return "subject" if len(words) >= _AMPLE_WORDS and missing > _MOST_MISSING else None
