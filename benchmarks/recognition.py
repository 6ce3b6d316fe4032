"""How often the shipped model finds the fold of a disguised training dialogue, and what strangers
lose by being taken for one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmarks.timing import corpora, table
from discviz.analysis.measuring import score_model
from discviz.base.paths import SAMPLE_DATA
from discviz.decoding.presets import preset
from discviz.discourse.dialogue import Dialogue, Edu, game_of
from discviz.formats import load
from discviz.scoring.folds import joined_games
from discviz.scoring.games import GameIndex
from discviz.scoring.models import load_model
from discviz.systems.scorers import ModelScorer

Disguise = Callable[[Sequence[Edu], set[str]], list[Sequence[Edu]]]
"""From a dialogue's EDUs and its game's players to the dialogues that are made of them."""


def rewritten(change: Callable[[Edu, int], str]) -> Disguise:
    return lambda edus, _: [[replace(edu, text=change(edu, k)) for k, edu in enumerate(edus)]]


def tokenised(edu: Edu, _: int) -> str:
    text = edu.text.lower().replace("(", " -LRB- ").replace(")", " -RRB- ").replace("'", " &apos;")
    return re.sub(r"(\w{4})(?=\w)", r"\1@@ ", re.sub(r"([?!.,:])", r" \1 ", text))


def renamed(edus: Sequence[Edu], players: set[str]) -> list[Sequence[Edu]]:
    """A name in the text is any word of three letters or more that starts a player's name."""
    alias = {name: f"Player{number}" for number, name in enumerate(sorted(players))}

    def hide(word: re.Match[str]) -> str:
        names = (name for name in alias if name.lower().startswith(word[0].lower()))
        return alias.get(next(names, ""), word[0])

    return [
        [replace(e, speaker=alias[e.speaker], text=re.sub(r"\w{3,}", hide, e.text)) for e in edus]
    ]


def excerpts(edus: Sequence[Edu], _: set[str]) -> list[Sequence[Edu]]:
    return [edus[start : start + 3] for start in range(0, len(edus) - 2, 3)]


def combined(*disguises: Disguise) -> Disguise:
    def disguise(edus: Sequence[Edu], players: set[str]) -> list[Sequence[Edu]]:
        parts = [edus]
        for step in disguises:
            parts = [made for part in parts for made in step(part, players)]
        return parts

    return disguise


SUFFIX = rewritten(lambda edu, _: f"{edu.text} </s>")
PREFIX = rewritten(lambda edu, _: f"{edu.speaker}: {edu.text}")
DISGUISES: dict[str, Disguise] = {
    "New ids alone": combined(),
    "` </s>` after each EDU": SUFFIX,
    "The speaker before each EDU": PREFIX,
    "`edu7 NAME says … EOS`": rewritten(lambda e, k: f"edu{k} {e.speaker} says {e.text} EOS"),
    "Tokenised, with escapes and subwords": rewritten(tokenised),
    "Players renamed, in the text too": renamed,
    "Renamed, tokenised and both affixes": combined(renamed, rewritten(tokenised), PREFIX, SUFFIX),
    "Three-EDU excerpts": excerpts,
    "Excerpts, renamed, with both affixes": combined(excerpts, renamed, PREFIX, SUFFIX),
}


def disguised(dialogues: Sequence[Dialogue], disguise: Disguise) -> list[tuple[Dialogue, Dialogue]]:
    """Pairs of an original and what was made of it, under an id that names no game."""
    players: dict[str, set[str]] = {}
    for dialogue in dialogues:
        players.setdefault(game_of(dialogue), set()).update(dialogue.speakers)
    return [
        (dialogue, Dialogue("renamed", tuple(edus)))
        for dialogue in dialogues
        for edus in disguise(dialogue.edus, players[game_of(dialogue)])
    ]


def unseen_games(dialogues: Sequence[Dialogue]) -> list[tuple[GameIndex, Dialogue]]:
    """Each dialogue with an index of the games outside its tenth: strangers on the same subject."""
    group = joined_games(dialogues)
    tenth = {name: number % 10 for number, name in enumerate(sorted(set(group.values())))}
    pairs = []
    for part in range(10):
        known = [d for d in dialogues if tenth[group[game_of(d)]] != part]
        games = [group[game_of(dialogue)] for dialogue in known]
        index = GameIndex.of(known, games, dict.fromkeys(games, 0))
        pairs += [(index, d) for d in dialogues if tenth[group[game_of(d)]] == part]
    return pairs


def main() -> None:
    model = load_model()
    stac = load(corpora() / "stac-json" / "train_data.json").dialogues
    linkable = [dialogue for dialogue in stac if len(dialogue.edus) > 1]
    rows = []
    for name, disguise in DISGUISES.items():
        folds = [tuple(map(model.games.fold, pair)) for pair in disguised(linkable, disguise)]
        mean = sum(found is None for _, found in folds) / len(folds)
        wrong = sum(found not in (None, right) for right, found in folds) / len(folds)
        rows.append((name, f"{len(folds):,}", f"{mean:.1%}", f"{wrong:.1%}"))
    table("Training dialogues", ("Disguise", "Dialogues", "To the mean", "To a wrong fold"), rows)

    def claimed(pairs: Sequence[tuple[GameIndex, Dialogue]]) -> tuple[str, ...]:
        given = [dialogue for index, dialogue in pairs if index.fold(dialogue) is not None]
        links = sum(len(d.relations) for d in given) / sum(len(d.relations) for _, d in pairs)
        held = sum(index.contains(dialogue) for index, dialogue in pairs)
        return f"{len(pairs):,}", f"{len(given)}, with {links:.1%} of the links", str(held)

    rows = [("Unseen STAC games", *claimed(unseen_games(stac)), "", "")]
    # An index of no text sends every dialogue to the mean.
    blind = replace(model, games=GameIndex.of([Dialogue("", ())], ["none"], {"none": 0}))
    for name, path in (("Molweni", corpora() / "molweni" / "dev.json"), ("Samples", SAMPLE_DATA)):
        corpus = load(path)
        given = corpus.inventory, corpus.dialogues, "head", preset("best")
        scores = (score_model(ModelScorer(each), *given) for each in (model, blind))
        figures = (f"{score.link.f1:.4f} / {score.labelled.f1:.4f}" for score in scores)
        rows.append((name, *claimed([(model.games, d) for d in corpus.dialogues]), *figures))
    header = ("Corpus", "Dialogues", "Given a fold", "Called trained on", "F1", "F1 by the mean")
    table("Strangers", header, rows)


if __name__ == "__main__":
    main()
