from dataclasses import replace

import pytest

from discviz.base.errors import DiscvizError
from discviz.discourse.labels import shipped_inventory
from discviz.experiments import muller, perret, shipped
from discviz.experiments.tables import Measured, ResultsTable
from discviz.formats import load
from discviz.systems.scorers import model_scorer
from tests.scoring.bargains import bargains


def test_a_published_figure_stands_in_brackets_beside_the_measured_one():
    table = ResultsTable(
        "T", ("Row",), ("A", "B"), {("x",): [Measured(0.5, 0.25), Measured(1)]}, ".2f"
    )
    assert table.markdown().splitlines()[-1] == "| x   | 0.50 (0.25) | 1.00 |"
    assert table.as_data()["rows"][0]["A"] == {"measured": 0.5, "published": 0.25}


def test_table_1_counts_the_corpus_and_parts_it():
    corpus = bargains()
    (table,) = perret.overview(corpus)
    assert table.rows["EDUs",][0].measured == sum(len(d.edus) for d in corpus.dialogues)
    for total, training, testing in table.rows.values():
        assert total.measured == training.measured + testing.measured > training.measured


def test_table_2_scores_last_as_a_plain_count_does():
    corpus = bargains(games=3, each=6)
    (table,) = perret.results(corpus)
    steps = sum(len(d.edus) - 1 for d in corpus.dialogues)
    # No CDU's head is the EDU before an answer.
    adjacent = sum(
        d.position[r.target] - d.position.get(r.source, 0) == 1
        for d in corpus.dialogues
        for r in d.relations
    )
    assert table.rows["head", "Last", "retrained MaxEnt"][0] == Measured(adjacent / steps, 0.602)
    assert len(table.rows) == 21


def test_mullers_tables_need_labels_with_groups():
    with pytest.raises(DiscvizError, match="need ANNODIS"):
        muller.results(bargains())


def test_mullers_coarse_labels_are_no_harder_than_the_fine_ones():
    names = {"Question-answer_pair": "Frame", "Acknowledgement": "Result"}
    texts = tuple(
        replace(
            d,
            cdus=(),
            relations=tuple(
                replace(r, label=names.get(r.label, r.label), source=r.source.replace("call", "e0"))
                for r in d.relations
            ),
        )
        for d in bargains(games=3, each=5).dialogues
    )
    corpus = replace(bargains(), dialogues=texts, inventory=shipped_inventory("annodis"))
    labelling, _, structures, _ = muller.results(corpus)
    assert labelling.rows["4", "5"][2].measured > labelling.rows["18", "5"][2].measured
    for fine, bare in zip(*(structures.rows[n, "joint", "5"] for n in ("18", "none")), strict=True):
        assert 0 < fine.measured <= bare.measured


def test_the_shipped_models_keep_their_held_out_scores_on_stac(corpora):
    (links,) = shipped.results(load(corpora / "stac-json" / "train_data.json"))
    for name, floors in (("maxent", (0.68, 0.44)), ("default", (0.71, 0.48))):
        for cell, floor in zip(links.rows["head", name], floors, strict=True):
            # Weights that had seen these games would score far above the floor.
            assert floor <= cell.measured < floor + 0.05


def test_the_default_model_keeps_its_held_out_score_on_cdus(corpora):
    corpus = load(corpora / "stac-glozz")
    counts = shipped.predicted_cdu_counts(
        model_scorer("default"), corpus.inventory, corpus.dialogues
    )
    assert counts.gold == 361
    assert counts.f1 >= 0.54
