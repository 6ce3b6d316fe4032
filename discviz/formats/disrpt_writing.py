"""Writing DISRPT's pair of files, with the columns that its shared task has had since 2024."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu, speaker_and_turn
from discviz.formats.flat_json import flattened
from discviz.formats.spelling import Speller, is_stac_label
from discviz.structure.distribution import Distribution

HEADER = (
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw"),
    *("s1_toks", "s2_toks", "unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
)
EXACT_TEXTS = "discviz_texts"
"""The name of a comment that keeps the spacing of EDUs, where joining tokens would change it."""
_LONGEST_SENTENCE = 20
"""The most EDUs in a sentence. It bounds the file, as each row repeats two whole sentences."""


def tokens_of(text: str) -> list[str]:
    """An EDU's tokens. One without words gets `_`, since DISRPT locates EDUs by tokens."""
    return text.split() or ["_"]


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _sentences(edus: Sequence[Edu]) -> Iterator[range]:
    """Runs of EDUs that end with their turn, or with a mark that ends a sentence."""
    start = 0
    for stop, edu in enumerate(edus, 1):
        if (
            stop in (len(edus), start + _LONGEST_SENTENCE)
            or speaker_and_turn(edus[stop]) != speaker_and_turn(edu)
            or edu.text.rstrip().endswith(tuple(".!?。！？"))
        ):
            yield range(start, stop)
            start = stop


class _Document:
    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue, self._name = dialogue, _on_one_line(dialogue.id)
        self._tokens = [tokens_of(edu.text) for edu in dialogue.edus]
        self._starts = list(accumulate(map(len, self._tokens), initial=0))
        self._sentences = list(_sentences(dialogue.edus))
        self._sentence_of = {edu: sentence for sentence in self._sentences for edu in sentence}

    def _words(self, edus: range) -> str:
        return " ".join(token for edu in edus for token in self._tokens[edu])

    def _numbers(self, edus: range) -> str:
        first, last = self._starts[edus.start] + 1, self._starts[edus.stop]
        return str(first) if first == last else f"{first}-{last}"

    def conllu(self) -> Iterator[str]:
        edus = self._dialogue.edus
        yield f"# newdoc_id = {self._name}"
        exact = {n: edu.text for n, edu in enumerate(edus) if edu.text != " ".join(self._tokens[n])}
        if exact:
            yield f"# {EXACT_TEXTS} = {json.dumps(exact)}"
        for number, sentence in enumerate(self._sentences, 1):
            yield f"# sent_id = {self._name}-{number}"
            if not self._dialogue.monologue:
                yield f"# speaker = {_on_one_line(edus[sentence.start].speaker)}"
            yield f"# text = {self._words(sentence)}"
            tokens = (pair for edu in sentence for pair in enumerate(self._tokens[edu]))
            for place, (place_in_edu, token) in enumerate(tokens, 1):
                segment = "Seg=O" if place_in_edu else "Seg=B-seg"
                yield "\t".join([str(place), token, *["_"] * 7, segment])
            yield ""

    def row(self, source: int, target: int, label: str, from_child: bool) -> str:
        """The earlier unit stands first, and the arrow gives the direction."""
        ends = sorted((source, target))
        units, sentences = [range(n, n + 1) for n in ends], [self._sentence_of[n] for n in ends]
        words = list(map(self._words, units))
        cells = [self._name, *map(self._numbers, units), *words, *words]
        cells += [*map(self._numbers, sentences), *map(self._words, sentences)]
        arrow = "1>2" if (source <= target) != from_child else "1<2"
        return "\t".join([*cells, arrow, "none", label, label])


def written_pair(
    corpus: Corpus, distribution: Distribution, rels: Path, from_child: bool
) -> dict[Path, bytes]:
    """The content of the two files. With `from_child`, arrows run to the parent, as in RST."""
    spell, rows, lines = Speller(corpus), ["\t".join(HEADER)], list[str]()
    for dialogue in corpus.dialogues:
        document = _Document(dialogue)
        lines += document.conllu()
        for source, target, one in flattened(dialogue, distribution, corpus.inventory):
            # As DISRPT's own copy of STAC spells them.
            label = one.label.lower().replace("-", "_") if is_stac_label(one.label) else spell(one)
            rows.append(document.row(source, target, _on_one_line(label), from_child))
    files = {rels: rows, rels.with_suffix(".conllu"): lines}
    return {path: "\n".join([*own, ""]).encode(errors="replace") for path, own in files.items()}
