import pytest

from discviz.base.errors import DiscvizError
from discviz.formats import load
from discviz.formats.inventory import load_inventory
from discviz.formats.spelling import with_inventory
from tests.formats.builders import flat, put
from tests.notation import STAC


def test_a_glozz_model_gives_its_relations_with_the_properties_that_are_known(tmp_path):
    types = "".join(f'<type name="{name}"/>' for name in ("Aside", "result", "Anaphora", "Comment"))
    units = '<units><type name="Turn"/></units>'
    model = f"<annotationModel>{units}<relations>{types}</relations></annotationModel>"
    inventory = load_inventory(put(tmp_path / "mine.AAM", model))
    assert inventory.names == ("Comment", "Result", "Aside")
    assert inventory["Result"].coordinating


def test_an_inventory_can_extend_and_change_a_shipped_one(tmp_path):
    data = {"extends": "STAC", "labels": ["Aside", {"name": "Comment", "coordinating": True}]}
    inventory = load_inventory(put(tmp_path / "mine.json", data))
    assert inventory.names == (*STAC.names, "Aside")
    assert inventory["Comment"].coordinating


def test_another_inventory_renames_labels_and_keeps_the_files_spelling(tmp_path):
    corpus = load(put(tmp_path / "in.json", [flat(links=[(0, 1, "QAP"), (0, 1, "result")])]))
    inventory = load_inventory(
        put(tmp_path / "mine.json", [{"name": "Answer", "aliases": ["qap"]}])
    )
    changed = with_inventory(corpus, inventory)
    labels = [(r.label, r.spelling) for r in changed.dialogues[0].relations]
    assert labels == [("Answer", "QAP"), ("result", "")]
    assert with_inventory(changed, STAC).dialogues == corpus.dialogues


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{", "not valid JSON"),
        ([], "no labels"),
        ([flat()], 'label 1 has no "name"'),
        ([{"name": "A", "coordinating": "no"}], '"coordinating" cannot be'),
        ([{"name": "A", "colour": "red"}], "'colour' is not one of"),
        (["Q-Elab", "q_elab"], "names two labels"),
    ],
)
def test_a_faulty_inventory_is_refused_with_the_cause(tmp_path, data, message):
    with pytest.raises(DiscvizError, match=rf"mine\.json: .*{message}"):
        load_inventory(put(tmp_path / "mine.json", data))


def test_a_users_label_may_be_spelled_like_an_abbreviation(tmp_path):
    data = {"extends": "stac", "labels": ["Res", {"name": "Command", "aliases": ["Com"]}]}
    inventory = load_inventory(put(tmp_path / "mine.json", data))
    assert [inventory[name].name for name in ("RES", "COM")] == ["Res", "Command"]
    types = "".join(f'<type name="{name}"/>' for name in ("Res", "Result", "result", "NARR"))
    model = f"<annotationModel><relations>{types}</relations></annotationModel>"
    assert load_inventory(put(tmp_path / "mine.aam", model)).names == ("Result", "Narration", "Res")
