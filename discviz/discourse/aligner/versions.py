"""Which known dialogues are which dialogues of a file that comes in.

`exact_copies` is always tried first. Then the caller's test follows: `same_words` for files that
are added to a corpus, `counterparts` for another layer, or `successors` for a new version of the
files.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz, process

from discviz.discourse.aligner.dialogues import pair
from discviz.discourse.aligner.pairs import by_key, connected, one_to_one
from discviz.discourse.aligner.passages import Passage
from discviz.discourse.dialogue import Dialogue

_ALIKE = 70
"""Out of 100. Unrelated dialogues in one language reach about 50."""
_INSIDE = 85
"""Out of 100: how well a dialogue must fit inside the one that it has grown into."""
_LEAST_LINE_LENGTH = 12
_MOST_WITH_ONE_ID = 100
_MOST_COMPARISONS = 250_000
"""Beyond this, so much is unpaired that the two are hardly versions of one corpus."""


class Family(NamedTuple):
    """Dialogues that correspond: usually one on each side, but more after a split or a join."""

    old: list[Dialogue]
    new: list[Dialogue]


def exact_copies(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """The dialogues with the same EDUs. Where a text is repeated, the ids must agree too."""
    found = []
    for olds, news in by_key(old, new, lambda each: (tuple(_texts(each)), each.speakers)):
        if len(olds) == len(news) == 1:
            found.append(Family(olds, news))
        else:
            by_id = {each.id: each for each in olds}
            found += (Family([by_id[each.id]], [each]) for each in news if each.id in by_id)
    return found


def same_words(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """The dialogues with the same speakers and words, however those are cut into EDUs."""

    def key(dialogue: Dialogue) -> object:
        return frozenset(dialogue.speakers), "".join(Passage.of(dialogue).squeezed)

    known = {key(each): each for each in old}
    return [Family([known[key(each)]], [each]) for each in new if key(each) in known]


def counterparts(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """Match another annotation of the text, which may be cut or spelled a little differently."""
    return _families(old, new, _paired_ids(old, new))


def successors(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """Match the next version of the same files, in which any line may have changed."""
    was, now = ({each.id: place for place, each in enumerate(side)} for side in (old, new))
    pairs = [(d.id, d.id) for d in new if d.id in was and _texts(d) == _texts(old[was[d.id]])]

    def unpaired() -> tuple[list[Dialogue], list[Dialogue]]:
        olds, news = {one for one, _ in pairs}, {two for _, two in pairs}
        return [d for d in old if d.id not in olds], [d for d in new if d.id not in news]

    changed = unpaired()
    found = _paired_ids(*changed)
    olds, news = Counter(one for one, _ in found), Counter(two for _, two in found)
    pairs += [(one, two) for one, two in found if olds[one] == news[two] == 1]
    # What looks like a split or a join may be stock phrases, so one-to-one pairs are tried first.
    pairs += _alike(*unpaired())
    pairs += _grown(*unpaired())
    pairs += _reordered(*unpaired())
    later, earlier = dict(pairs), {two: one for one, two in pairs}

    def brings_lines(one: str, two: str) -> bool:
        """False if most shared lines are already paired, as in a second export of a chat."""
        shared = set(_texts(old[was[one]])) & set(_texts(new[now[two]]))
        placed = _texts(new[now[later[one]]]) if one in later else []
        placed += _texts(old[was[earlier[two]]]) if two in earlier else []
        return 2 * len(shared.intersection(placed)) <= len(shared)

    pairs += [
        (one, two)
        for one, two in found
        if (one not in later or two not in earlier) and brings_lines(one, two)
    ]
    paired = {(was[one], two) for one, two in pairs}
    # A line changes dialogue when a boundary moves, so only a neighbour can have given it.
    pairs += [
        (one, two)
        for one, two in _sharing_a_line(*changed)
        if (was[one] - 1, two) in paired or (was[one] + 1, two) in paired
    ]
    return _families(old, new, pairs)


def _paired_ids(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[tuple[str, str]]:
    return [(one.id, id_) for id_, some in pair(old, new).ties.items() for one in some]


def _families(
    old: Sequence[Dialogue], new: Sequence[Dialogue], ids: Iterable[tuple[str, str]]
) -> list[Family]:
    """The families that pairs of ids connect, in the new order."""
    was, now = ({each.id: place for place, each in enumerate(side)} for side in (old, new))
    pairs = sorted(((was[one], now[two]) for one, two in ids), key=lambda pair: pair[1])
    return [
        Family([old[at] for at in olds], [new[at] for at in news])
        for olds, news in connected(pairs)
    ]


def _texts(dialogue: Dialogue) -> list[str]:
    return [edu.text for edu in dialogue.edus]


def _sharing_a_line(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> Iterator[tuple[str, str]]:
    """The two dialogues of each line that occurs once on either side."""
    holders = defaultdict[tuple[str, str], tuple[list[str], list[str]]](lambda: ([], []))
    for side, dialogues in enumerate((old, new)):
        for dialogue in dialogues:
            for edu in dialogue.edus:
                if len(edu.text) >= _LEAST_LINE_LENGTH:
                    holders[edu.speaker, edu.text][side].append(dialogue.id)
    return ((one[0], two[0]) for one, two in holders.values() if len(one) == len(two) == 1)


def _lower_text(dialogue: Dialogue) -> str:
    return " ".join(_texts(dialogue)).casefold()


def _alike(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[tuple[str, str]]:
    """Pair dialogues by the similarity of their characters, preferring one with the same id."""
    if len(old) * len(new) > _MOST_COMPARISONS:
        return []
    texts = {each.id: _lower_text(each) for each in new}
    return _best_pairs(
        (score + 100 if id_ == dialogue.id else score, dialogue.id, id_)
        for dialogue in old
        for _, score, id_ in process.extract(
            _lower_text(dialogue), texts, scorer=fuzz.ratio, score_cutoff=_ALIKE
        )
    )


def _grown(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[tuple[str, str]]:
    """Pair tiny dialogues that have gained lines, which only their id and speakers identify."""
    return _best_pairs(
        (score, one.id, two.id)
        for olds, news in by_key(old, new, lambda each: each.source_id)
        for one, two in product(olds, news[:_MOST_WITH_ONE_ID])
        if set(one.speakers) <= set(two.speakers)
        and (score := fuzz.partial_ratio(_lower_text(one), _lower_text(two), score_cutoff=_INSIDE))
    )


def _reordered(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[tuple[str, str]]:
    """Pair dialogues that have kept their id and most of their words, in any order."""
    texts = {each.id: set(_lower_text(each).split()) for each in new}
    same_id = ((each.id, set(_lower_text(each).split())) for each in old if each.id in texts)
    return [
        (id_, id_)
        for id_, words in same_id
        if 2 * len(words & texts[id_]) > max(len(words), len(texts[id_]))
    ]


def _best_pairs(scored: Iterable[tuple[float, str, str]]) -> list[tuple[str, str]]:
    ranked = sorted(scored, key=lambda entry: -entry[0])
    return list(one_to_one((one, two) for _, one, two in ranked))
