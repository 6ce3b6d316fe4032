import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_EDUS
from discviz.discourse.dialogue import Link
from discviz.formats import load, losses, save
from tests.formats.builders import corpus_of, flat, put
from tests.notation import dialogue


@pytest.fixture
def opened(tmp_path):
    return lambda data: load(put(tmp_path / "in.json", data))


@pytest.fixture
def written(tmp_path):
    def write(corpus, format="json", **options):
        save(corpus, tmp_path / "out.json", format, **options)
        return json.loads((tmp_path / "out.json").read_bytes())

    return write


def test_ids_order_spellings_and_unknown_fields_are_written_as_they_came(opened, written):
    odd = flat(7, links=[(1, 0, "q_elab"), (0, 1, "QAP"), (0, 1, "QAP"), (1, 1, "Mine")], k=[None])
    odd["edus"] = [{"text": " 你好 ", "turn": 1.5}, {"text": 3, "speaker": None, "note": ""}]
    odd["relations"][0] |= {"sure": False, "by_model": False}
    data = [odd, flat(7), {"edus": []}, flat("z", game="g", note="look")]
    assert written(opened(data)) == data


def test_a_new_link_is_spelled_like_the_rest_of_its_file(opened, written):
    corpus = opened([flat()])
    (one,) = corpus.dialogues
    one = replace(one, relations=one.relations_of([Link(1, 0, "Question-answer_pair")]))
    assert written(replace(corpus, dialogues=(one,)))[0]["relations"][0]["type"] == "QAP"


def test_a_relabelled_link_loses_its_old_spelling(opened, written):
    corpus = opened([flat()])
    (one,) = corpus.dialogues
    one = replace(one, relations=(replace(one.relations[0], label="Result"),))
    assert written(replace(corpus, dialogues=(one,)))[0]["relations"][0]["type"] == "Result"


def test_an_unknown_label_is_kept_and_its_spellings_are_one(opened):
    links = [(0, 1, "Back-channel"), (1, 0, "backchannel"), (0, 1, "Back-channel")]
    assert {r.label for r in opened([flat(links=links)]).dialogues[0].relations} == {"Back-channel"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps([flat(), flat("b")], indent=1).replace("\n", "\r\n"),
        f"{json.dumps(flat())}\n\n{json.dumps(flat('b'))}\n",
        json.dumps({"data": {"dialogues": [flat(), flat("b")]}}),
        json.dumps([flat(links=[(0.0, "1", "QAP")]), flat("b")]),
    ],
)
def test_a_file_gives_the_same_dialogues_however_it_is_laid_out(opened, text):
    assert opened(text).dialogues == opened([flat(), flat("b")]).dialogues


TWINS = [flat("g"), flat("g"), flat("g", links=()), flat("g", ["hi", "yo"]), flat("h")]


@given(st.permutations(TWINS))
def test_ids_are_unique_and_survive_shuffling(opened, shuffled):
    dialogues = opened(shuffled).dialogues
    assert set(dialogues) == set(opened(TWINS).dialogues)
    assert len({d.id for d in dialogues}) == len(TWINS)
    assert all(d.id.startswith(d.source_id) for d in dialogues)


def test_files_of_a_folder_keep_their_dialogues_apart_and_a_broken_one_is_listed(tmp_path):
    put(tmp_path / "dev.JSON", [flat("1"), flat("2")])
    put(tmp_path / "test.jsonl", flat("1"))
    put(tmp_path / "cut.json", json.dumps([flat()])[:30])
    corpus = load(tmp_path)
    assert [d.id for d in corpus.dialogues] == ["dev/1", "2", "test/1"]
    assert corpus.partly_read
    assert "cut.json: line 1, column" in str(corpus.problems[0])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (flat(links=[(0, 2, "QAP")]), 'relation 0: "y" is 2, but the EDUs are numbered 0 to 1'),
        (flat(links=[(-1, 0, "QAP")]), '"x" is -1'),
        (flat(links=[(0.5, 0, "QAP")]), '"x" is 0.5'),
        (flat(texts=[["a"], "b"]), 'EDU 0: "text"'),
        (flat(texts=[""] * (MAX_EDUS + 1)), "the limit is"),
        (flat(scores=[{"x": 0, "y": 1, "attach": math.nan}]), r"scores\[0\] is NaN"),
        (flat(scores=[{"x": 0, "y": 1, "attach": 2.5}]), "score_scale"),
        (flat(scores=[{"x": 0, "y": 1, "attach": 1}] * 2), "scored twice"),
        (flat(scores=[[0, 1]]), "must be 2 by 2"),
    ],
)
def test_a_faulty_dialogue_is_named_and_the_others_open(opened, bad, message):
    with pytest.raises(DiscvizError, match=rf"in\.json: dialogue 1 \(id 'a'\): .*{message}"):
        opened([bad])
    corpus = opened([bad, flat("b")])
    assert [d.id for d in corpus.dialogues] == ["b"]
    assert corpus.partly_read


def test_cdus_are_flattened_as_asked_and_that_is_said(written):
    corpus = corpus_of(dialogue("ABB", "x=1,2 0>x:QAP 1>2"))
    for distribution, links in ("head", [(0, 1), (1, 2)]), ("full", [(0, 1), (0, 2), (1, 2)]):
        (data,) = written(corpus, distribution=distribution)
        assert [(r["x"], r["y"]) for r in data["relations"]] == links
        assert distribution in losses(corpus, "json", distribution)[0]
    assert losses(corpus, "stac-json") == losses(corpus, "glozz") == []


def test_the_record_rides_in_each_dialogue_of_a_plain_list(opened, written):
    record = {"distribution": "full", "settings": {"max_out": None}}
    data = written(opened([flat(discviz=record), flat("b", discviz=record)]))
    assert [entry.keys() - flat().keys() for entry in data] == [{"discviz"}] * 2
    assert opened(data[1:]).record == record
    data[0]["discviz"] = record | {"distribution": "head"}
    mixed = opened(data)
    assert "distribution" not in mixed.record
    assert "differ in their distribution" in mixed.problems[0].message


def test_stac_json_with_float_ids_is_read_and_written_as_it_came(opened, written):
    edus = [
        {
            "seg_id": n,
            "speaker": "Server" if n == 3 else "A",
            "text": "hi",
            "turn_id": n,
            "span_end": 9.0,
        }
        for n in (1.0, 2.0, 3.0)
    ]
    first = {
        "dialogue_id": 4.0,
        "edus": edus,
        "cdus": [{"cdu_id": 9.0, "members": [2, 3]}],
        "relations": [{"rel_id": 1, "source": 1, "target": 9, "type": "Q_Elab", "why": 1}],
    }
    second = {"dialogue_id": "b", "edus": [{"seg_id": "s", "text": "yo"}], "relations": []}
    data = {"data_id": "pilot03", "dialogues": [first, second]}
    corpus = opened(data)
    one = corpus.dialogues[0]
    assert (one.game, one.cdus[0].members, one.relations[0].target) == ("pilot03", ("2", "3"), "9")
    assert one.edus[2].event
    assert not corpus.problems
    assert written(corpus, "stac-json") == data
    assert written(corpus)[0]["relations"] == [{"x": 0, "y": 1, "type": "Q_Elab", "why": 1}]


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


THREE = ("a", "b", "c")
SPARSE = [
    {"x": 0, "y": 1, "attach": 0.8, "labels": {"QAP": 0.25, "comment": 0.75}},
    {"x": 1, "y": 2, "attach": 0.5},
]
LOGITS = [[None, 1, 0], [None, None, 2], [None] * 3]
E2 = math.exp(2)


@pytest.mark.parametrize(
    ("fields", "attach", "root"),
    [
        ({"scores": SPARSE}, (0.8, 0, 0.5), None),
        (
            {"scores": [[0, 0.8, 0], [0, 1, 0.5], [0] * 3], "root_scores": [1, 0, 0.5]},
            (0.8, 0, 0.5),
            [1, 0, 0.5],
        ),
        ({"scores": LOGITS, "score_scale": "logit"}, (sigmoid(1), 0.5, sigmoid(2)), None),
        (
            {"scores": {"attach": LOGITS}, "score_scale": "softmax", "root_scores": [0, 1, None]},
            (0.5, 1 / (1 + E2), E2 / (1 + E2)),
            [1, 0.5, 0],
        ),
        ({"scores": [{"x": 0, "y": 2, "attach": -2}], "score_scale": "log"}, (0, 1 / E2, 0), None),
        ({"scores": []}, (0, 0, 0), None),
    ],
)
def test_imported_scores_become_probabilities_and_are_written_back(
    opened, written, fields, attach, root
):
    data = [flat(texts=THREE, **fields)]
    corpus = opened(data)
    table = corpus.dialogues[0].scores
    np.testing.assert_allclose(table.matrix(), [[0, *attach[:2]], [0, 0, attach[2]], [0] * 3])
    assert table.root is None if root is None else table.root.tolist() == pytest.approx(root)
    assert written(corpus) == data


def test_label_scores_follow_the_inventory_and_default_to_its_commonest(opened):
    table = opened([flat(texts=THREE, scores=SPARSE)]).dialogues[0].scores
    assert table.ranked_labels(0, 1) == [("Comment", 0.75), ("Question-answer_pair", 0.25)]
    assert table.ranked_labels(1, 2)[0] == ("Question-answer_pair", 1)


def test_label_logits_in_matrices_are_normalised(opened):
    labels = {"Result": [[0, math.log(3)], [0, 0]], "Comment": [[0, 0], [0, 0]]}
    data = flat(scores={"attach": [[0, 0], [None, 0]], "labels": labels}, score_scale="logit")
    table = opened([data]).dialogues[0].scores
    assert dict(table.ranked_labels(0, 1)) == pytest.approx({"Result": 0.75, "Comment": 0.25})


def test_a_dialogue_without_edus_may_have_an_empty_row_of_scores(opened):
    corpus = opened([flat(texts=(), links=(), scores=[[]])])
    assert (corpus.dialogues[0].scores.size, corpus.problems) == (0, ())


def test_scores_that_were_changed_or_dropped_are_not_written_stale(opened, written):
    corpus = opened([flat(texts=THREE, scores=LOGITS, score_scale="logit")])
    (one,) = corpus.dialogues
    assert written(replace(corpus, dialogues=(replace(one, scores=None),))) == [flat(texts=THREE)]
    halved = replace(one.scores, attach=one.scores.attach / 2)
    back = opened(written(replace(corpus, dialogues=(replace(one, scores=halved),))))
    assert back.dialogues[0].scores.matrix().tolist() == halved.matrix().tolist()
