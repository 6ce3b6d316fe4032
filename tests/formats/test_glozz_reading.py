import zipfile

import pytest

from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.limits import MAX_CDU_DEPTH
from discviz.formats import disk, load
from tests.formats.builders import LINKS, TURNS, cdu, game, glozz, pair, put, relation, tree, unit

SAID = [(speaker, words) for speaker, edus in TURNS for words in edus]


def said(corpus):
    return [(edu.speaker, edu.text) for dialogue in corpus.dialogues for edu in dialogue.edus]


@pytest.mark.parametrize("between", [" ", "\n", "\r\n"])
def test_units_come_in_reading_order_whatever_the_accents_and_line_ends(tmp_path, between):
    corpus = load(pair(tmp_path / "one", between=between))
    assert said(corpus) == SAID
    assert [len(dialogue.edus) for dialogue in corpus.dialogues] == [5, 2]
    assert not corpus.problems


@pytest.mark.parametrize(
    "resave", [lambda b: b.replace(b"\n", b"\r\n"), lambda b: b"\xef\xbb\xbf" + b]
)
def test_a_text_that_an_editor_resaved_keeps_its_offsets(tmp_path, resave):
    path = pair(tmp_path / "one", between="\n")
    put(path.with_suffix(".ac"), resave(glozz(between="\n")[1]))
    assert said(load(path)) == SAID


def test_a_text_of_another_length_is_reported(tmp_path):
    path = pair(tmp_path / "one")
    put(path.with_suffix(".ac"), b"oops" + glozz()[1])
    assert "offsets may have shifted" in load(path).problems[0].message


def test_spellings_of_a_label_are_one_label(tmp_path):
    _, second, third = load(pair(tmp_path / "one")).dialogues[0].relations
    assert second.label == third.label == "Question-answer_pair"
    assert (second.spelling, third.spelling) == ("question_answer_pair", "")


def test_each_document_opens_in_its_best_layer_with_its_acts(tmp_path):
    corpus = load(game(tmp_path / "deep/data/g").parent.parent)
    assert corpus.layers == ("SILVER", "ann", "unannotated")
    assert [len(dialogue.relations) for dialogue in corpus.dialogues] == [3, 1, 1, 0]
    assert {dialogue.game for dialogue in corpus.dialogues} == {"g"}
    context = {"Turn": "1", "Resources": "ore=1", "Act": "Offer", "Addressee": "All"}
    assert dict(corpus.dialogues[0].edus[0].context) == context


RECORD = b'<?discviz {"model": "default"}?>'


def test_all_of_a_file_with_the_record_of_a_prediction_is_a_models(tmp_path):
    path = pair(tmp_path / "one")
    corpus = load(put(path, RECORD + path.read_bytes()))
    marks = [one.by_model for d in corpus.dialogues for one in (*d.relations, *d.cdus)]
    assert marks == [True] * 5


@pytest.mark.parametrize(
    "predictions", [RECORD + glozz()[0], glozz(relation("r_1", "e_1", "e_2", By_model="true"))[0]]
)
def test_predictions_are_best_only_where_no_person_has_a_layer(tmp_path, predictions):
    folder = game(tmp_path / "g")
    pair(folder / "unannotated/g_03", links="")
    for name in ("g_01", "g_02", "g_03"):
        put(folder / "discourse/GOLD" / f"{name}.aa", predictions)
    corpus = load(folder)
    assert (corpus.layers, corpus.record) == (("SILVER", "ann", "GOLD", "unannotated"), {})
    marks = {(d.document, one.by_model) for d in corpus.dialogues for one in d.relations}
    assert marks == {("g_01", False), ("g_02", False), ("g_03", True)}


def test_a_chosen_layer_is_never_filled_in_from_another(tmp_path):
    corpus = load(game(tmp_path / "g"), layer="silver")
    assert (corpus.layer, len(corpus.dialogues)) == ("SILVER", 2)
    with pytest.raises(DiscvizError, match="no layer 'GOLD'; it has SILVER, ann"):
        load(tmp_path / "g", layer="GOLD")


@pytest.mark.parametrize(
    ("part", "relations"),
    [
        ("discourse", [3, 1, 1, 0]),
        ("discourse/ann", [1, 0, 1, 0]),
        ("discourse/ann/g_01.aa", [1, 0]),
        ("unannotated/g_01.ac", [3, 1]),
        ("units/SILVER", [0, 0, 0, 0]),
    ],
)
def test_any_part_of_a_game_opens_with_the_text_and_acts_around_it(tmp_path, part, relations):
    dialogues = load(game(tmp_path / "g") / part).dialogues
    assert [len(dialogue.relations) for dialogue in dialogues] == relations
    assert ("Act", "Offer") in dialogues[0].edus[0].context


def test_a_layers_text_opens_that_layer(tmp_path):
    text = put(game(tmp_path / "g") / "discourse/ann/g_01.ac", glozz()[1])
    assert [len(dialogue.relations) for dialogue in load(text).dialogues] == [1, 0]


@pytest.mark.parametrize("part", ["", "dev_aa", "dev_ac", "dev_aa/one.AA"])
def test_texts_are_found_in_a_sibling_folder(tmp_path, part):
    put(tmp_path / "dev_aa/one.AA", glozz()[0])
    put(tmp_path / "dev_ac/one.AC", glozz()[1])
    assert said(load(tmp_path / part)) == SAID


def test_a_zip_with_litter_and_links_opens_like_its_folder(tmp_path):
    folder = game(tmp_path / "g")
    with zipfile.ZipFile(tmp_path / "g.ZIP", "w") as archive:
        for name, content in tree(folder).items():
            archive.writestr(f"data/g/{name}", content)
            archive.writestr(f"__MACOSX/data/g/{name}", b"\0\5")
        archive.writestr("data/g/discourse/ann/._g_01.aa", b"\0\5")
        archive.writestr("../../outside.aa", b"")
        link = zipfile.ZipInfo("data/g/discourse/SILVER/g_01.ac")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "../../unannotated/g_01.ac")
    corpus = load(tmp_path / "g.ZIP")
    assert (corpus.dialogues, corpus.problems) == (load(folder).dialogues, ())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["g", "g.ZIP"]


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_FILE_BYTES", "MAX_FILES"])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("one.aa", glozz()[0])
        archive.writestr("one.ac", glozz()[1])
    monkeypatch.setattr(disk, limit, 1)
    with pytest.raises(DiscvizError, match="limit"):
        load(tmp_path / "big.zip")


def test_game_events_are_marked(tmp_path):
    event = unit("e_8", "NonplayerSegment", 0, 1)
    edus = load(pair(tmp_path / "one", links=event)).dialogues[0].edus
    assert [edu.id for edu in edus if edu.event] == ["e_8"]


NESTED = "".join(cdu(f"c_{n}", f"c_{n + 1}") for n in range(MAX_CDU_DEPTH)) + cdu("c_100", "e_1")


@pytest.mark.parametrize(
    ("links", "message", "skipped"),
    [
        (relation("r_1", "e_1", "e_99"), "line 17, relation r_1: e_99 does not exist", False),
        (cdu("c_1", "e_1", "c_2") + cdu("c_2", "c_1"), "contains itself", False),
        (unit("e_8", "Segment", 5, 999), "unit e_8: the offsets 5-999 do not fit", True),
        (unit("e_8", "Segment", 5, "x"), "unit e_8: the offset 'x' is not a number", True),
        (unit("e_1", "Segment", 1, 2), "has this id too", True),
        (NESTED, "nested more than the limit", True),
        ("<unit>", "not well-formed XML", True),
    ],
    ids=range(7),
)
def test_a_faulty_file_is_listed_with_its_place_and_the_rest_opens(
    tmp_path, links, message, skipped
):
    pair(tmp_path / "good")
    bad = pair(tmp_path / "bad", links=links)
    corpus = load(tmp_path)
    (problem,) = corpus.problems
    assert (problem.file, corpus.partly_read) == (str(bad), skipped)
    assert message in problem.message
    assert [d.id for d in corpus.dialogues][-2:] == ["good_1", "good_2"]


def test_a_missing_partner_is_named(tmp_path):
    with pytest.raises(DiscvizError, match=r"one\.aa: its text, one\.ac, is missing"):
        load(put(tmp_path / "one.aa", glozz()[0]))
    with pytest.raises(DiscvizError, match=r"two\.ac: .*\.aa"):
        load(put(tmp_path / "two.ac", glozz()[1]))


def test_entities_are_not_expanded(tmp_path):
    path = pair(tmp_path / "one", links=LINKS.replace("sure?", "&word;"))
    put(path, b'<!DOCTYPE annotations [<!ENTITY word "expanded">]>' + path.read_bytes())
    with pytest.raises(DiscvizError, match="entities"):
        load(path)


def test_reading_can_be_cancelled(tmp_path):
    def stop(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        load(game(tmp_path / "g"), progress=stop)
