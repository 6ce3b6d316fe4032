import json
from dataclasses import replace

import pytest

from discviz.base.errors import Cancelled
from discviz.cli import main
from discviz.experiments.training import pooled_corpora, train_model
from discviz.formats import save
from discviz.scoring.models import load_model
from tests.scoring.bargains import bargains


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize(("kind", "floor"), [("default", 0.9), ("bayes", 0.6)])
def test_the_held_out_score_is_what_parse_and_evaluate_give(tmp_path, capsys, kind, floor):
    gold, model, found = (tmp_path / name for name in ("gold.json", "m.dvmodel", "found.json"))
    save(bargains(), gold, "json")
    status, out, _ = run(capsys, "train", gold, "-o", model, "--kind", kind, "--folds", 3, "--json")
    assert status == 0
    run(capsys, "parse", gold, "-o", found, "--model", model)
    evaluated = json.loads(run(capsys, "evaluate", gold, found, "--json")[1])
    assert json.loads(out)["labelled"]["f1"] == pytest.approx(evaluated["labelled"]["f1"])
    assert evaluated["link"]["f1"] > floor
    assert not load_model(str(model)).predicts_cdus


def test_too_little_data_is_one_line_and_status_2(tmp_path, capsys):
    save(bargains(games=2, each=1), tmp_path / "few.json", "json")
    status, out, error = run(capsys, "train", tmp_path / "few.json", "-o", tmp_path / "m")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert "few.json: too little data" in error


def test_progress_rises_and_cancelling_writes_nothing(tmp_path):
    reports = []

    def progress(done, total):
        reports.append(done / (total or 1))
        if reports[-1] >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_model(bargains(), tmp_path / "m", folds=2, progress=progress)
    assert reports == sorted(reports)
    assert len(set(reports)) > 3
    assert not list(tmp_path.iterdir())


def test_a_game_in_two_corpora_is_taken_from_the_one_with_cdus():
    whole = bargains(games=3)
    rich = replace(whole, dialogues=whole.dialogues[:8])
    flat = replace(whole, dialogues=tuple(replace(d, cdus=()) for d in whole.dialogues))
    dialogues = pooled_corpora([flat, rich]).dialogues
    assert dialogues[:8] == rich.dialogues
    assert [d.edus for d in dialogues] == [d.edus for d in whole.dialogues]
