"""Which EDUs have the words, the regular expression or the dialogue act that a pattern asks for."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from discviz.discourse.dialogue import ACT, Dialogue, Edu, feature
from discviz.discourse.labels import spelling_key

Flags = NDArray[np.bool_]
TextTest = Callable[[str], object]

# Thai, Lao, Japanese and Chinese put no blank between words, so one may start anywhere.
_LETTER = r"[^\W\u0e00-\u0eff\u3040-\u9fff]"


def used_acts(dialogues: Iterable[Dialogue]) -> list[str]:
    written = {feature(edu.context, ACT) for dialogue in dialogues for edu in dialogue.edus}
    return sorted({act for acts in written for act in _split_acts(acts)})


def _split_acts(acts: str) -> list[str]:
    """An EDU that was made by joining others has the acts of them all."""
    return [act for act in acts.split("/") if act]


def _has_act(acts: tuple[str, ...]) -> TextTest:
    wanted = set(map(spelling_key, acts))
    return lambda text: not wanted.isdisjoint(map(spelling_key, (text, *_split_acts(text))))


def _has_words(phrases: tuple[str, ...]) -> TextTest:
    def whole(phrase: str) -> str:
        before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
        after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
        return before + r"\s+".join(map(re.escape, phrase.split())) + after

    # Looking for the first word as plain text rules out most EDUs at little cost.
    searches = [(it.split()[0], re.compile(whole(it)).search) for it in map(str.casefold, phrases)]

    def test(text: str) -> bool:
        text = text.casefold()
        return any(search(text) for first, search in searches if first in text)

    return test


def _has_regex(expressions: tuple[str, ...]) -> TextTest:
    search = compiled(expressions[0]).search
    return lambda text: search(text.encode(errors="replace"))


def compiled(expression: str) -> Any:
    """RE2's time is at most the text's length times `programsize`. Raises `ValueError`."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.never_capture, options.log_errors = False, True, False
    try:
        return re2.compile(expression.encode(), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from error


@lru_cache(maxsize=256)
def _test(kind: str, values: tuple[str, ...]) -> TextTest:
    return {"act": _has_act, "words": _has_words, "regex": _has_regex}[kind](values)


def edus_with(kind: str, values: tuple[str, ...], edus: Iterable[Edu]) -> Flags:
    """One flag an EDU."""
    texts = (feature(edu.context, ACT) if kind == "act" else edu.text for edu in edus)
    return _flags(kind, values, tuple(texts))


@lru_cache(maxsize=2**14)
def _flags(kind: str, values: tuple[str, ...], texts: tuple[str, ...]) -> Flags:
    """Cached by the texts, because a rule's slider asks again at every step."""
    test = _test(kind, values)
    return np.array([bool(test(text)) for text in texts], dtype=bool)
