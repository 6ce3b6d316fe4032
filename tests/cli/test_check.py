import json

import pytest

from discviz.cli import main


def run(capsys, path, *options):
    with pytest.raises(SystemExit) as exit_:
        main(["check", str(path), *options])
    return exit_.value.code, capsys.readouterr().out


def corpus(path, *pairs):
    edus = [{"speaker": speaker, "text": "hi"} for speaker in "ABA"]
    relations = [{"x": x, "y": y, "type": "Comment"} for x, y in pairs]
    path.write_text(json.dumps([{"id": "chat", "edus": edus, "relations": relations}]))
    return path


def test_notices_pass_and_are_listed_on_request(capsys, tmp_path):
    path = corpus(tmp_path / "a.json", (0, 1))
    status, text = run(capsys, path)
    assert (status, text.splitlines()[-1]) == (0, "0 errors and 1 notice in 1 dialogue")
    assert "chat: notice: 3 is linked to nothing" in run(capsys, path, "--notices")[1]


def test_an_error_gives_status_1_and_its_place(capsys, tmp_path):
    status, text = run(capsys, corpus(tmp_path / "a.json", (0, 1), (1, 2), (1, 2)), "--json")
    report = json.loads(text)
    assert (status, report["errors"]) == (1, 1)
    assert [(f["dialogue"], f["kind"]) for f in report["findings"]] == [("chat", "duplicate-link")]


def test_a_corpus_that_was_only_partly_read_does_not_pass(capsys, tmp_path):
    corpus(tmp_path / "a.json", (0, 1), (1, 2))
    (tmp_path / "b.json").write_text('[{"edus": ')
    status, text = run(capsys, tmp_path)
    assert status == 1
    assert "1 part could not be read" in text


def test_a_missing_file_gives_status_2(capsys, tmp_path):
    assert run(capsys, tmp_path / "none.json") == (2, "")


def test_a_silenced_kind_is_counted_apart_and_does_not_fail_the_check(capsys, tmp_path):
    path = corpus(tmp_path / "a.json", (0, 1), (1, 2), (1, 2))
    status, text = run(capsys, path, "--silence", "duplicate-link", "--json")
    report = json.loads(text)
    assert (status, report["findings"], report["silenced"]) == (0, [], {"duplicate-link": 1})
    assert run(capsys, path, "--silence", "nonsense") == (2, "")
