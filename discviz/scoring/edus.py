"""What a model reads in each EDU: its terms, and yes-or-no cues."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Mask
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.tokenizer import spaced, term_hash, words_of
from discviz.scoring import lexicon
from discviz.scoring.arrays import AnyFloats, Array, Columns, Ints, matrix, steps

_WORD_CUES = {
    f"{place} {name}": words
    for place, classes in (
        ("has", lexicon.ANYWHERE),
        ("opens with", lexicon.OPENING),
        ("ends with", lexicon.CLOSING),
    )
    for name, words in classes.items()
}
_TEXT_CUES = (*_WORD_CUES, "opens with a capital", "has a subject", "has a verb", "names a player")


def _columns_by_word(place: str) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for column, (name, words) in enumerate(_WORD_CUES.items()):
        if name.startswith(place):
            for word in words:
                columns.setdefault(word, []).append(column)
    return columns


_ANYWHERE, _OPENING, _CLOSING = map(_columns_by_word, ("has", "opens with", "ends with"))
_RESOURCE_BIT = {
    word: 1 << bit for bit, words in enumerate(lexicon.RESOURCES.values()) for word in words
}
_CONTENT_WORDS = 8
"""The size of the Bloom filter, in machine words."""
_SMILEYS = frozenset(("<smile>", "<wink>", "<frown>", "<laugh>"))

MOODS = (
    "a statement",
    "a call to all",
    "an open question",
    "a question",
    "a refusal",
    "an assent",
    "a reaction",
    "a bid",
)


@dataclass(frozen=True, eq=False)
class Edus:
    """The EDUs of several dialogues, end to end. Every array has one row for each."""

    dialogue: Ints
    position: Ints
    speaker: Ints
    """Numbered from 0 in each dialogue."""
    turn: Ints
    sentence: Ints
    previous: Ints
    """The row of the speaker's last EDU before this one, or -1."""
    following: Ints
    """The row of the speaker's next EDU, or one past the last row."""
    named: Ints
    """The other speaker that the EDU names, or -1."""
    characters: Ints
    mood: Ints
    resources: Ints
    """One bit for each kind of the game's resources that the EDU names."""
    content: Array
    """A Bloom filter of content words, to count shared words without comparing them."""
    grammar_hashes: Ints
    """Hashes of the first word, the subject and the tense; 0 for none."""
    extent: Ints
    """Where the EDU starts and ends in its source; two zeros if that is unknown."""
    monologue: Mask
    cue_names: tuple[str, ...]
    cues: AnyFloats
    terms: list[dict[int, str]]
    """Each row's terms, by their hashes."""
    term_hashes: Ints
    """The hashes of all rows' terms, end to end."""
    term_rows: Ints

    def __len__(self) -> int:
        return len(self.dialogue)

    def cue(self, name: str) -> AnyFloats:
        return self.cues[:, self.cue_names.index(name)]

    def shared_words(self, i: Ints, j: Ints) -> Array:
        """The number of content words that the EDUs of each pair have in common."""
        return np.asarray(np.bitwise_count(self.content[i] & self.content[j]).sum(axis=1))


@lru_cache(maxsize=1 << 16)
def _may_name(word: str, name: str) -> bool:
    """Whether the word is the name, its start, a longer form or its consonants."""
    if name.startswith(word):
        return len(word) > 1 or word == name
    if len(name) > 2 and word.startswith(name[:5]):
        return True
    letters = iter(name)
    return len(word) > 1 and not set(word) & set("aeiou") and all(c in letters for c in word)


class Players:
    """The speakers of one dialogue, numbered from 0, to find the one whom a word names."""

    def __init__(self, speakers: Iterable[str]) -> None:
        self._by_initial: dict[str, list[tuple[str, int]]] = {}
        for number, speaker in enumerate(speakers):
            if name := re.sub(r"\W", "", speaker.lower()):
                self._by_initial.setdefault(name[0], []).append((name, number))

    def named(self, word: str) -> int | None:
        if word in lexicon.KNOWN or not (names := self._by_initial.get(word[0])):
            return None
        return next((number for name, number in names if _may_name(word, name)), None)


def _hashed(terms: Iterable[str]) -> dict[int, str]:
    return {term_hash(term): term for term in terms}


@lru_cache(maxsize=1 << 15)
def _word_terms(word: str) -> dict[int, str]:
    """The word, and its character n-grams, which survive the misspellings of chat."""
    edged = f"_{word}_" if word.isalpha() else ""
    return _hashed(
        [f"word {word}", *(f"letters {edged[k : k + 4]}" for k in range(len(edged) - 3))]
    )


@lru_cache(maxsize=1 << 15)
def _content_bit(word: str) -> int:
    if not word[0].isalnum() or word in lexicon.FUNCTION_WORDS:
        return 0
    return 1 << term_hash(word[:5]) % (64 * _CONTENT_WORDS)


def _grammar(edu: Edu, words: list[str], syntax: bool) -> tuple[str, str, list[str]]:
    """The subject, the tense, and terms for the rest of the syntax."""
    if not (syntax and edu.tokens):
        return next((lexicon.SUBJECTS[w] for w in words if w in lexicon.SUBJECTS), ""), "", []
    subject = next((t.lemma.lower() for t in edu.tokens if t.function.startswith("nsubj")), "")
    verbs = [token for token in edu.tokens if token.pos in ("VERB", "AUX")]
    verbs.sort(key=lambda verb: ("VerbForm=Fin" not in verb.morphology, not verb.heads_edu))
    forms = (part for verb in verbs[:1] for part in verb.morphology.split("|"))
    tense = " ".join(part for part in forms if part.startswith(("Tense", "VerbForm")))
    terms = [f"first tag {edu.tokens[0].pos}", f"tense {tense or 'none'}"]
    if head := next((t for t in edu.tokens if t.heads_edu and t.pos != "PUNCT"), None):
        terms += [f"head {head.lemma}", f"head tag {head.pos}", f"head function {head.function}"]
    return subject, tense or ("untensed" if verbs else ""), terms


def _terms(words: list[str], others: list[str]) -> dict[int, str]:
    plain = ["<resource>" if word in _RESOURCE_BIT else word for word in words]
    pairs = [f"words {a} {b}" for a, b in pairwise(["^", *plain, "$"])]
    whole = [f"whole {' '.join(plain)}"] if len(plain) < 4 else []
    terms = _hashed([*pairs, f"opening {' '.join(plain[:2])}", *whole, *others])
    for word in plain:
        terms |= _word_terms(word)
    return terms


def term_in_words(term: str) -> str:
    kind, text = term.split(" ", 1)
    if kind == "letters":
        return f"has the word “{f'…{text}…'.replace('…_', '').replace('_…', '')}”"
    if kind == "opening" or text.startswith("^ "):
        return f"opens with “{text.removeprefix('^ ')}”"
    if text.endswith(" $"):
        return f"ends with “{text.removesuffix(' $')}”"
    return f"is just “{text}”" if kind == "whole" else f"has the {kind} “{text}”"


def _moods(has: Columns, length: Ints) -> Ints:
    """Each EDU's index in `MOODS`: the first that fits."""
    asks = has["has a question mark"] | has["opens with an auxiliary"] & has["has second person"]
    tests = (
        has["has 'anyone'"],
        has["opens with a question word"] | asks & has["has a question word"],
        asks,
        has["has a refusal"] | has["has an apology"] | has["has a negation"] & (length < 5),
        has["has an agreement"] | has["has 'ok'"] | has["has thanks"],
        (length < 2) & ~has["has a resource"],
        has["has a resource"] | has["has a verb of exchange"],
    )
    return np.select(tests, range(1, len(MOODS)), 0)


class _EduText(NamedTuple):
    """The features that come from one EDU's own text."""

    cues: list[int]
    terms: dict[int, str]
    named: int
    length: int
    resources: int
    content: bytes
    grammar_hashes: tuple[int, ...]
    extent: tuple[int, int]
    ends_sentence: bool


def _read(edu: Edu, speaker: int, players: Players, syntax: bool, unspaced: bool) -> _EduText:
    words = words_of(spaced(edu.text) if unspaced else edu.text)
    named, resources, content = -1, 0, 0
    for k, word in enumerate(words):
        if (player := players.named(word)) is not None and player != speaker:
            named, words[k] = player, "<player>"
        elif bit := _content_bit(word):
            resources |= _RESOURCE_BIT.get(word, 0)
            content |= bit
    subject, tense, grammar = _grammar(edu, words, syntax)
    spoken = [word for word in words if word not in _SMILEYS] or [""]
    others = (edu.text.lstrip()[:1].isupper(), subject, tense, named >= 0)
    return _EduText(
        cues=[
            *chain.from_iterable(filter(None, map(_ANYWHERE.get, words))),
            *_OPENING.get(spoken[0], ()),
            *_CLOSING.get(spoken[-1], ()),
            *(column for column, flag in enumerate(others, len(_WORD_CUES)) if flag),
        ],
        terms=_terms(words, [f"subject {subject or 'none'}", *grammar]),
        named=named,
        length=sum(word[0].isalnum() for word in words),
        resources=resources,
        content=content.to_bytes(8 * _CONTENT_WORDS, "little"),
        grammar_hashes=tuple(map(term_hash, (spoken[0], subject, tense))),
        extent=(edu.spans[0][0], edu.spans[-1][1]) if syntax and edu.spans else (0, 0),
        ends_sentence=spoken[-1] in (".", "?", "!"),
    )


def _ints(values: Iterable[object]) -> Ints:
    return np.array(list(values), np.int64)


def read_edus(
    dialogues: Sequence[Dialogue],
    syntax: bool = False,
    unspaced: bool = True,
    turns_end_sentences: bool = True,
) -> Edus:
    """Only speakers and text are read, and tokens and offsets if `syntax` is set.

    With `unspaced`, scripts that are written without blanks are read character by character.
    Without `turns_end_sentences`, a sentence runs on to its stop, whoever speaks.
    """
    texts: list[_EduText] = []
    places = []
    for number, dialogue in enumerate(dialogues):
        speakers = {name: k for k, name in enumerate(dict.fromkeys(dialogue.speakers))}
        players = Players(speakers)
        latest: dict[str, int] = {}
        for place, (edu, in_turn) in enumerate(zip(dialogue.edus, dialogue.turns, strict=True)):
            who = speakers[edu.speaker]
            places.append((number, place, who, in_turn, latest.get(edu.speaker, -1)))
            latest[edu.speaker] = len(texts)
            texts.append(_read(edu, who, players, syntax, unspaced))
    size = len(texts)
    owner, position, speaker, turn, previous = _ints(places).reshape(size, 5).T
    following = np.full(size, size)
    following[previous[previous >= 0]] = np.flatnonzero(previous >= 0)
    flags = np.zeros((size, len(_TEXT_CUES)), bool)
    for row, text in enumerate(texts):
        flags[row, text.cues] = True
    has = dict(zip(_TEXT_CUES, flags.T, strict=True))
    length, resources = _ints(r.length for r in texts), _ints(r.resources for r in texts)
    extent = _ints(r.extent for r in texts).reshape(size, 2)
    mood = _moods(has, length)
    opens = position == 0
    opens_turn = opens | (turn != np.roll(turn, 1))
    after_stop = np.roll(_ints(r.ends_sentence for r in texts), 1) > 0
    opens_sentence = after_stop | (opens_turn if turns_end_sentences else opens)
    cues = {
        **has,
        **{f"is {name}": mood == index for index, name in enumerate(MOODS)},
        **steps("has {} word(s)", length, (1, 2, 3, 5, 8, 13)),
        **steps("names {} resources", np.bitwise_count(resources), (2, 3)),
        **steps("comes after {} EDU(s)", position, (1, 2, 3, 6, 15)),
        "ends the dialogue": np.roll(opens, -1),
        "opens its turn": opens_turn,
        "ends its turn": np.roll(opens_turn, -1),
        "opens its sentence": opens_sentence,
        "is by the first speaker": speaker == 0,
        "is its speaker's first": previous < 0,
        "is its speaker's last": following == size,
        "is embedded": ~opens & (extent[:, 1] < np.roll(extent[:, 1], 1)),
    }
    terms = [text.terms for text in texts]
    content = np.frombuffer(b"".join(text.content for text in texts), "<u8")
    return Edus(
        dialogue=owner,
        position=position,
        speaker=speaker,
        turn=turn,
        sentence=np.cumsum(opens_sentence),
        previous=previous,
        following=following,
        named=_ints(text.named for text in texts),
        characters=_ints(len(edu.text.strip()) for d in dialogues for edu in d.edus),
        mood=mood,
        resources=resources,
        content=content.reshape(size, _CONTENT_WORDS),
        grammar_hashes=_ints(text.grammar_hashes for text in texts).reshape(size, 3),
        extent=extent,
        monologue=np.array([dialogue.monologue for dialogue in dialogues], bool)[owner],
        cue_names=tuple(cues),
        cues=matrix(cues),
        terms=terms,
        term_hashes=np.fromiter(chain.from_iterable(terms), np.int64),
        term_rows=np.repeat(np.arange(size), [len(row) for row in terms]),
    )
