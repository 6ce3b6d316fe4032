"""How often the test of two systems calls equal ones different, and finds a real gain. Seeded."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from benchmarks.timing import corpora, duration, seconds, table
from discviz.analysis.comparison import DialogueCounts, dialogue_counts, differences, game_numbers
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.decoding.presets import preset
from discviz.discourse.layers import Layer
from discviz.formats import load
from discviz.systems.system import System

GAMES = (1, 2, 4, 12, 41)
Sample = tuple[DialogueCounts, DialogueCounts, np.ndarray]
Draw = Callable[[np.random.Generator], Sample]


def alarms(draw: Draw, trials: int = 2000) -> float:
    """The share of samples in which link F1 is said to differ."""
    chance = np.random.default_rng(0)
    return sum(differences(*draw(chance))["link"].clear for _ in range(trials)) / trials


def made_up(games: int, gain: float = 0, game_effect: float = 0) -> Draw:
    """Games of STAC's size, and two systems that disagree on a link in seven.

    The second gains `gain` on average, with a standard deviation of `game_effect` between games.
    """

    def draw(chance: np.random.Generator) -> Sample:
        game = np.repeat(np.arange(games), chance.integers(10, 45, games))
        links = chance.geometric(1 / 11, len(game))
        lead = chance.normal(gain, game_effect, games)[game].clip(-0.14, 0.14)
        disputed = chance.binomial(links, 0.14)
        both = chance.binomial(links - disputed, 0.75)
        won = chance.binomial(disputed, 0.5 + lead / 0.28)
        first, second = (
            np.stack([np.column_stack([right, links, links])] * 2, axis=1)
            for right in (both + disputed - won, both + won)
        )
        return first, second, game

    return draw


def resampled(real: Sample, games: int, swaps: Callable[[np.random.Generator], float]) -> Draw:
    """Real games, drawn with replacement. `swaps` gives a game's share of exchanged dialogues."""
    first, second, game = real

    def draw(chance: np.random.Generator) -> Sample:
        drawn = [np.flatnonzero(game == g) for g in chance.integers(game.max() + 1, size=games)]
        rows, sizes = np.concatenate(drawn), list(map(len, drawn))
        swapped = np.concatenate([chance.random(size) < swaps(chance) for size in sizes])
        a, b, swapped = first[rows], second[rows], swapped[:, None, None]
        return np.where(swapped, b, a), np.where(swapped, a, b), np.repeat(range(games), sizes)

    return draw


def main() -> None:
    corpus = load(corpora() / "stac-json" / "train_data.json")
    layer = Layer("gold", corpus)
    presets = preset("best"), preset("paper"), preset("best", "head", "last")
    runs = [Study(layer).judge(Lineup.of(layer, System(settings))).cases for settings in presets]
    best, paper, last = (dialogue_counts(cases, "links") for cases in runs)
    game = game_numbers(runs[0])
    near, far = (paper, best, game), (last, best, game)
    studies: dict[str, Callable[[int], Draw]] = {
        "Equal: dialogues exchanged at random": lambda n: resampled(near, n, lambda _: 0.5),
        "Equal: made up, 1 point between games": lambda n: made_up(n, game_effect=0.01),
        "Equal: made up, 2 points between games": lambda n: made_up(n, game_effect=0.02),
        "Equal: whole games exchanged": lambda n: resampled(near, n, lambda c: c.integers(2)),
        "`best` against `paper`": lambda n: resampled(near, n, lambda _: 0),
        "`best` against `last`": lambda n: resampled(far, n, lambda _: 0),
    }
    rows = ((name, *(f"{alarms(study(n)):.1%}" for n in GAMES)) for name, study in studies.items())
    table("Called different, by the number of games", ("Systems", *map(str, GAMES)), rows)
    pairs = list(combinations([best, paper, last] * 3 + [best], 2))
    taken = seconds(lambda: [differences(*pair, game) for pair in pairs])
    print(f"\n{len(pairs)} pairs over {len(game):,} dialogues take {duration(taken)}.")


if __name__ == "__main__":
    main()
