"""The lines that say why a link lost."""

import re

import numpy as np
import pytest

import discviz
from discviz.analysis.lineup import Lineup
from discviz.base.progress import silent
from discviz.decoding.rules import parse_rule
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu, Link
from discviz.discourse.layers import Layer
from discviz.scoring.arrays import logit
from discviz.systems.system import System
from discviz.workbench.live import DecodeRequest, decode_request
from discviz.workbench.pictures import decoded_picture
from discviz.workbench.why import explain_link, system_lines
from tests.notation import STAC

LINES = [("ann", "anyone have wood?"), ("bo", "nice weather today"), ("cy", "not me")]
TALK = Dialogue("talk", tuple(Edu(str(k), *line) for k, line in enumerate(LINES)))


def explained(link, model="stac"):
    system, layer = System.shipped().with_model(model), Layer("gold", Corpus((TALK,), STAC))
    found = explain_link(
        decode_request(DecodeRequest(TALK, system, system.scorer({}), STAC)), link, silent
    )
    picture = decoded_picture(TALK, Lineup.of(layer, system), {"gold": layer})
    lines = system_lines(found, picture, "links")
    lists = [text for heading, text in lines if heading.startswith("Features")]
    return found, [set(re.sub(r" \([-+][\d.]+\)", "", text).split("; ")) for text in lists]


def loser_and_winner(model="stac"):
    (winner,) = (
        it for it in discviz.decode(TALK, discviz.score(TALK, model=model)).links if it.target == 2
    )
    return winner._replace(source=1 - winner.source), winner


def test_a_loss_is_explained_by_features_that_only_one_of_the_links_has():
    loser, winner = loser_and_winner()
    found, (own, winners) = explained(loser)
    has = found.decoded.request.scorer.features
    assert own.isdisjoint(dict(has(TALK, "head", winner, None)))
    assert winners.isdisjoint(dict(has(TALK, "head", loser, None)))


@pytest.mark.parametrize("model", ["stac", "maxent", "general"])
def test_the_differences_add_up_to_the_gap_between_the_scores(model):
    links = loser_and_winner(model)
    found, _ = explained(links[0], model)
    own, winners, besides = (
        sum(dict(it).values()) for it in (*found.features.values(), found.other_differences)
    )
    odds = logit(np.array([found.decoded.scores.attachment(*link[:2]) for link in links]))
    assert own - winners + besides == pytest.approx(odds[0] - odds[1], abs=0.01)


def test_each_of_two_labels_lists_what_favours_it_over_the_other():
    _, winner = loser_and_winner()
    found, (won, lost) = explained(Link(*winner[:2], "Comment"))
    assert won.isdisjoint(lost)
    assert all(lead > 0 for weights in found.features.values() for _, lead in weights)


def test_a_rule_that_weighs_the_link_is_named():
    system, layer = System.shipped(), Layer("gold", Corpus((TALK,), STAC))
    system = system.adjusted(system.settings.with_rules([parse_rule("weigh(distance=1)=1")]))
    decoded = decode_request(DecodeRequest(TALK, system, system.scorer({}), STAC))
    found = explain_link(decoded, Link(0, 1, "Comment"), silent)
    picture = decoded_picture(TALK, Lineup.of(layer, system), {"gold": layer})
    assert "weigh(distance=1)" in dict(system_lines(found, picture, "links"))["Weights"]
