"""How often the test calls equal systems different, and finds a real gain. Seeded."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from benchmarks.timing import corpora, table
from discviz.analysis.case import Cases
from discviz.analysis.lineup import Lineup
from discviz.analysis.significance import (
    LEVEL,
    SystemCounts,
    differences,
    holm,
)
from discviz.analysis.study import Study
from discviz.decoding.presets import preset
from discviz.discourse.layers import Layer
from discviz.formats import load
from discviz.systems.system import System

GAMES = (1, 2, 4, 12, 41)
Draw = Callable[[np.random.Generator], Sequence[SystemCounts]]


def alarms(draw: Draw, trials: int = 2000, measure: str = "link") -> float:
    """The share of samples in which any two systems are said to differ, after the correction."""
    chance, found = np.random.default_rng(0), 0
    for _ in range(trials):
        raw = [differences(*pair)[measure].p for pair in combinations(draw(chance), 2)]
        found += min(holm(raw)) < LEVEL
    return found / trials


def made_up(
    games: int,
    seeds: Sequence[int] = (1, 1),
    *,
    gain: float = 0,
    game_effect: float = 0,
    seed_effect: float = 0,
) -> Draw:
    """Games of STAC's size, and a system for each number of `seeds`. The last one gains `gain`.

    Two runs disagree on a link in seven, half as often if they are of one system. The effects are
    standard deviations: of two systems' difference between games, and of an F1 between seeds.
    """

    def draw(chance: np.random.Generator) -> list[SystemCounts]:
        game = np.repeat(np.arange(games), chance.integers(10, 45, games))
        links = chance.geometric(1 / 11, len(game))
        by_system, by_seed, easy, _ = chance.multinomial(links, [0.14, 0.14, 0.54, 0.18]).T
        samples = []
        for number, size in enumerate(seeds, 1):
            lead = chance.normal(gain if number == len(seeds) else 0, game_effect / 2**0.5, games)
            luck = chance.normal(0, seed_effect, (size, 1))
            right = easy + chance.binomial(by_system, (0.5 + lead[game] / 0.14).clip(0, 1))
            right = right + chance.binomial(by_seed, (0.5 + luck / 0.14).clip(0, 1))
            counts = np.stack(np.broadcast_arrays(right, links, links), axis=-1)
            samples.append(SystemCounts(np.stack([counts, counts], axis=2), game))
        return samples

    return draw


def resampled(
    first: SystemCounts,
    second: SystemCounts,
    games: int,
    swaps: Callable[[np.random.Generator], float],
) -> Draw:
    """Real games, drawn with replacement. `swaps` gives a game's share of exchanged dialogues."""
    game = first.games

    def draw(chance: np.random.Generator) -> list[SystemCounts]:
        drawn = [np.flatnonzero(game == g) for g in chance.integers(game.max() + 1, size=games)]
        rows, sizes = np.concatenate(drawn), list(map(len, drawn))
        swapped = np.concatenate([chance.random(size) < swaps(chance) for size in sizes])
        a, b, swapped = first.counts[:, rows], second.counts[:, rows], swapped[:, None, None]
        sides = np.where(swapped, b, a), np.where(swapped, a, b)
        return [SystemCounts(side, np.repeat(range(games), sizes), first.average) for side in sides]

    return draw


def _show(title: str, studies: dict[str, Callable[[int], Draw]], **options: object) -> None:
    rows = (
        (name, *(f"{alarms(study(n), **options):.1%}" for n in GAMES))
        for name, study in studies.items()
    )
    table(f"{title}, by the number of games", ("Systems", *map(str, GAMES)), rows)


def single_runs() -> None:
    layer = Layer("gold", load(corpora() / "stac-json" / "train_data.json"))
    presets = preset("best"), preset("paper"), preset("best", "head", "last")
    study = Study(layer)
    runs = [study.judge(Lineup.of(layer, System(settings))).cases for settings in presets]
    labels = sorted({link.label for run in runs for c in run for link in (*c.gold, *c.predicted)})

    def samples(average: str) -> list[SystemCounts]:
        counts = (Cases.of(run).marks(average).dialogue_counts(labels) for run in runs)
        return [SystemCounts(each[None], Cases.of(runs[0]).games, average) for each in counts]

    best, paper, last = samples("micro")
    studies: dict[str, Callable[[int], Draw]] = {
        "Equal: dialogues exchanged at random": lambda n: resampled(paper, best, n, lambda _: 0.5),
        "Equal: made up, 1 point between games": lambda n: made_up(n, game_effect=0.01),
        "Equal: made up, 2 points between games": lambda n: made_up(n, game_effect=0.02),
        "Equal: whole games exchanged": lambda n: resampled(
            paper, best, n, lambda c: c.integers(2)
        ),
        "`best` against `paper`": lambda n: resampled(paper, best, n, lambda _: 0),
        "`best` against `last`": lambda n: resampled(last, best, n, lambda _: 0),
    }
    _show("One run each, called different", studies)
    pairs = {average: samples(average)[:2] for average in ("macro", "weighted")}
    studies = {
        f"Equal: dialogues exchanged, {name}": lambda n, pair=pair: resampled(
            *pair, n, lambda _: 0.5
        )
        for name, pair in pairs.items()
    }
    _show("Labelled F1 averaged over labels", studies, measure="labelled", trials=1000)


def with_seeds() -> None:
    def study(seeds: Sequence[int], points: int, gain: float = 0) -> Callable[[int], Draw]:
        return lambda n: made_up(n, seeds, gain=gain, game_effect=0.01, seed_effect=points / 100)

    designs = [((3, 3), 0), ((3, 3), 1), ((3, 3), 2), ((2, 2), 1), ((5, 5), 1), ((10, 10), 1)]
    designs += [((1, 3), 1), ((1, 2), 1), ((2, 5), 1), ((1, 1), 1)]
    studies = {f"Equal: seeds {s}, {n} between seeds": study(s, n) for s, n in designs}
    studies |= {f"A gain of 3: seeds {s}, 1": study(s, 1, 0.03) for s in ((3, 3), (5, 5))}
    _show("Two systems with seeds, called different", studies)
    designs = [((1,) * 5, 0), ((2,) * 5, 1), ((3,) * 5, 1), ((1,) * 10, 0), ((3,) * 10, 1)]
    studies = {f"{len(s)} equal, {s[0]} seeds, {n} between": study(s, n) for s, n in designs}
    _show("Any pair called different", studies, trials=500)


def main() -> None:
    single_runs()
    with_seeds()


if __name__ == "__main__":
    main()
