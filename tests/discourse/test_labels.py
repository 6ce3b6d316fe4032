import pytest

from discviz.discourse.labels import inventory_for, shipped_inventory
from tests.notation import STAC


@pytest.mark.parametrize("spelling", ["QAP", "question_answer_pair", "Question answer pair"])
def test_spellings_of_one_label_are_one_label(spelling):
    assert STAC[spelling].name == "Question-answer_pair"


def test_an_unknown_label_keeps_its_name_and_subordinates():
    assert "Joke" not in STAC
    assert (STAC.short("Joke"), STAC["Joke"].coordinating) == ("Joke", False)


def test_the_starred_explanation_is_its_own_label():
    annodis = shipped_inventory("annodis")
    assert annodis["explanation*"] != annodis["explanation"]
    assert len({label.group for label in annodis.labels}) == 4


@pytest.mark.parametrize(
    ("spellings", "name", "size"),
    [
        ([], "STAC", 16),
        (["QAP", "Sequence"], "Minecraft", 18),
        (["frame", "result"], "ANNODIS", 18),
    ],
)
def test_the_inventory_follows_the_labels_in_use(spellings, name, size):
    inventory = inventory_for(spellings)
    assert (inventory.name, len(inventory.labels)) == (name, size)
