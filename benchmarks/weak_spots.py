"""How often the search for weak spots finds something in random errors, and finds a planted one."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmarks.timing import corpora, table
from discviz.analysis.case import Case, Cases
from discviz.analysis.judgement import Judgement
from discviz.analysis.weak_spots import weak_spots
from discviz.base.process import prepare_process
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link, game_of
from discviz.project.any_format import load
from discviz.structure.distribution import gold_graph
from discviz.structure.patterns import parse_pattern
from discviz.structure.patterns_columns import LinkColumns

WAYS = ("dropped", "relabelled", "moved", "added")
PLANTED = (
    "target.words=sheep",
    "label=Comment speaker=same",
    "source.words=? distance>1",
    "label=Acknowledgement target.words=thanks",
)


def with_errors(
    run: Judgement, seed: int, ways: Sequence[str] = WAYS, planted: str = "", uneven: bool = False
) -> Judgement:
    """Gold with 30% of its links spoilt in any of these ways, and 85% of the `planted` ones.

    With `uneven`, each label and each game has a rate of its own, and far links fail more.
    """
    chance, gold = random.Random(seed), run.cases.gold
    labels = gold.names
    weak = [False] * len(gold.labels)
    if planted:
        weak = (
            parse_pattern(planted).mask(LinkColumns(run.cases.edus, gold, run.inventory)).tolist()
        )
    games = dict.fromkeys(game_of(case.dialogue) for case in run.cases)
    shifts = {name: uneven * chance.uniform(-0.12, 0.12) for name in (*labels, *games)}
    flags, cases = iter(weak), []
    for case in run.cases:
        links = []
        for link in case.gold:
            rate = 0.3 + shifts[link.label] + shifts[game_of(case.dialogue)]
            rate += uneven * 0.08 * min(abs(link.target - link.source) - 1, 4)
            spoilt = chance.random() < (0.85 if next(flags) else rate)
            links += _spoilt(link, chance.choice(ways), labels, chance) if spoilt else [link]
        cases.append(replace(case, predicted=tuple(links)))
    return replace(run, cases=Cases.of(cases), judged=f"seed {seed}")


def _spoilt(link: Link, way: str, labels: Sequence[str], chance: random.Random) -> list[Link]:
    if way == "relabelled":
        return [link._replace(label=chance.choice([it for it in labels if it != link.label]))]
    others = [source for source in range(link.target) if source != link.source]
    moved = [link._replace(source=chance.choice(others))] if others else []
    return {"dropped": [], "moved": moved, "added": [link, *moved]}[way]


def main(runs: int = 40) -> None:
    prepare_process()
    corpus = load(corpora() / "stac-json" / "train_data.json")
    cases = [Case(it, gold_graph(it, "head", corpus.inventory), None) for it in corpus.dialogues]
    games = sorted({game_of(dialogue) for dialogue in corpus.dialogues})
    golds = [
        Judgement(
            Cases.of(
                it
                for it in cases
                if game_of(it.dialogue) in games[:count] and it.dialogue.annotated
            ),
            Settings(),
            corpus.inventory,
        )
        for count in (6, len(games))
    ]

    def row(name: str, happens: Callable[[Judgement, int], object]) -> list[str]:
        counts = (sum(bool(happens(gold, seed)) for seed in range(runs)) for gold in golds)
        return [name, *(f"{count} of {runs}" for count in counts)]

    def finds(**how: object) -> Callable[[Judgement, int], object]:
        return lambda gold, seed: weak_spots(with_errors(gold, seed, **how)).spots

    def finds_first(text: str) -> Callable[[Judgement, int], object]:
        def first(gold: Judgement, seed: int) -> bool:
            spots = weak_spots(with_errors(gold, seed, WAYS[:3], text)).spots
            # One speaker's neighbouring EDUs are one turn, so either term may stand for the other.
            found = [spot.pattern.text.replace("turn=", "speaker=") for spot in spots[:1]]
            return found == [parse_pattern(text).text]

        return first

    studies = {f"Links {way}": finds(ways=[way]) for way in WAYS}
    studies["All four, unevenly by label, distance and game"] = finds(uneven=True)
    studies["Two systems with all four"] = lambda gold, seed: (
        weak_spots(with_errors(gold, seed), with_errors(gold, -1 - seed)).spots
    )
    header = ("6 games", f"{len(games)} games")
    rows = (row(name, happens) for name, happens in studies.items())
    table("Runs on random errors that find anything", ("Errors", *header), rows)
    rows = (row(f"`{text}`", finds_first(text)) for text in PLANTED)
    table("Runs in which a planted weakness comes first", ("Planted", *header), rows)


if __name__ == "__main__":
    main()
