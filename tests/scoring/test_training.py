import random
from dataclasses import replace

import numpy as np
import pytest

from discviz.discourse.dialogue import ACT
from discviz.scoring.examples import NONE, read_examples
from discviz.scoring.stacking import Recipe
from discviz.scoring.training import fit_model, select
from discviz.structure.distribution import DISTRIBUTIONS, gold_graph
from tests.notation import STAC, dialogue
from tests.scoring.bargains import bargains


def spoiled(original):
    """The same text with every link turned round, other labels and acts, and another CDU."""
    labels = [relation.label for relation in original.relations][::-1]
    ids = [edu.id for edu in original.edus]
    return replace(
        original,
        edus=tuple(replace(edu, context=((ACT, "Accept"),)) for edu in original.edus),
        cdus=tuple(replace(cdu, members=tuple(ids[-2:])) for cdu in original.cdus),
        relations=tuple(
            replace(relation, label=label, target=ids[-1])
            for relation, label in zip(original.relations, labels, strict=True)
        ),
    )


def test_no_stage_of_a_fold_depends_on_the_annotation_of_its_own_games(games, stacked):
    held_out = {d.game for d in games if stacked.games.fold(d) == 0}
    changed = [spoiled(d) if d.game in held_out else d for d in games]
    retrained = fit_model(select(changed), STAC, Recipe(folds=2), "stacked")
    assert set(stacked.folds[0].passes) == set(DISTRIBUTIONS)
    for original in games[::15]:
        for distribution in DISTRIBUTIONS:
            before, after = (m.score(original, distribution) for m in (stacked, retrained))
            assert np.array_equal(before.attach, after.attach) == (original.game in held_out)
            same_labels = np.array_equal(before.label_scores, after.label_scores)
            assert same_labels == (original.game in held_out)
    cdus = (model.folds[0].cdus.linear.weights for model in (stacked, retrained))
    assert np.array_equal(*cdus)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_each_distribution_is_learned_and_carries_over_to_new_games(stacked, distribution):
    for stranger in bargains(games=1, each=10, seed=2).dialogues:
        table = stacked.score(stranger, distribution)
        found = {
            (i, j, table.ranked_labels(i, j)[0][0]) for i, j in np.argwhere(table.matrix() > 0.5)
        }
        assert found == set(gold_graph(stranger, distribution, STAC))


def test_an_unconfirmed_link_is_neither_a_positive_nor_a_negative_example():
    half_done = dialogue("ABCA", "0>1:QAP 1>2 1>3")
    first, guess, last = half_done.relations
    half_done = replace(half_done, relations=(first, replace(guess, by_model=True), last))
    examples = read_examples([half_done], ["g"], STAC, 5, syntax=False)
    pairs = zip(examples.pairs.source, examples.pairs.target, strict=True)
    attached = dict(zip(pairs, examples.answers([half_done], "head").attached, strict=True))
    assert {pair for pair, answer in attached.items() if answer == 1} == {(0, 0), (0, 1), (1, 3)}
    assert {pair for pair, answer in attached.items() if answer == NONE} == {(0, 2), (1, 2), (2, 2)}


def test_dialogue_acts_are_predicted_from_the_text(stacked):
    (stranger,) = bargains(games=1, each=1, seed=4).dialogues
    unmarked = replace(stranger, edus=tuple(replace(edu, context=()) for edu in stranger.edus))
    assert stacked.predict_acts(unmarked) == [edu.context[0][1].lower() for edu in stranger.edus]


def scrawl(chance, number, games):
    """A half-finished annotation with loops, loose ends, odd CDUs, and acts in one game."""
    size = chance.randint(0, 7)
    units = [*map(str, range(size)), "x", "lost"]
    terms = [f"x={','.join(chance.sample(units, 2))}"] + [
        f"{chance.choice(units)}>{chance.choice(units)}:{chance.choice(['QAP', 'Ack', 'Own'])}"
        for _ in range(chance.randint(0, 9))
    ]
    made = dialogue(chance.choices("AAB", k=size), " ".join(terms), id=f"d{number}")
    context = () if number % games else ((ACT, "Offer"),)
    return replace(
        made,
        game=f"g{number % games}",
        edus=tuple(replace(e, text=f"{chance.random():.4f}", context=context) for e in made.edus),
        relations=tuple(replace(r, by_model=chance.random() < 0.2) for r in made.relations),
    )


@pytest.mark.parametrize(("kind", "games"), [("default", 1), ("maxent", 3), ("bayes", 40)])
def test_any_half_finished_annotation_trains_a_model_that_gives_probabilities(kind, games):
    chance = random.Random(0)
    dialogues = [scrawl(chance, number, games) for number in range(60)]
    model = fit_model(select(dialogues), STAC, Recipe(kind, folds=3), "odd")
    for table in model.score_many([*dialogues, dialogue("ABBA")], "full"):
        assert ((table.attach > 0) & (table.attach < 1)).all()
        assert np.allclose(table.label_scores.sum(axis=1), 1)
