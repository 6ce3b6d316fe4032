"""The dialogue acts, addressees and features of links that an annotator may choose from."""

import json
from functools import cache

from discviz.base.errors import logged
from discviz.base.paths import RESOURCES
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT, ADDRESSEE, GAME_STATE, SURFACE_ACT, is_placeholder
from discviz.discourse.labels import Inventory, Label
from discviz.formats.glozz import markup
from discviz.formats.reading import Fault

_SCOPE = Inventory(markup.SCOPE[0], (Label("Specified"), Label("Unspecified")))


def offered_features(corpus: Corpus) -> tuple[Inventory, ...]:
    """The features of the corpus's inventory or, if it defines none, defaults that suit it."""
    if corpus.inventory.features:
        return corpus.inventory.features
    features = (name for each in corpus.dialogues[:20] for name, _ in each.features)
    is_settlers = not set(GAME_STATE).isdisjoint(features)
    acts = _values(corpus, ACT, ["Settlers"] if is_settlers else ["general", "Settlers"])
    return acts, _values(corpus, SURFACE_ACT, [SURFACE_ACT]), _SCOPE


def _values(corpus: Corpus, field: str, shipped: list[str]) -> Inventory:
    """A field's choices: an `.aam`'s, or those of the first shipped set with all that are used."""
    used, sets = corpus.acts.get(field, ()), list(map(_shipped_values, shipped))
    model = next((data for name, data in corpus.sources.items() if name.endswith(".aam")), None)
    fitting = next((each for each in sets if each.keys() >= set(used)), {})
    names = dict.fromkeys([*(listed_values(model, field) or fitting), *used])
    meanings = fitting or sets[-1]
    return Inventory(field, tuple(Label(it, definition=meanings.get(it, "")) for it in names))


@cache
def _shipped_values(name: str) -> dict[str, str]:
    """A shipped set of values with their meanings: `Settlers`, `general` or `Surface_act`."""
    return dict(json.loads((RESOURCES / "acts.json").read_bytes())[name])


def listed_values(model: bytes | None, field: str) -> list[str]:
    """A field's choices in an `.aam`. Acts are unit types with an addressee or a surface act."""
    acts = f"units/type[.//feature[@name='{ADDRESSEE}' or @name='{SURFACE_ACT}']]"
    path = f"{acts}/@name" if field == ACT else f"{acts}//feature[@name='{field}']//value/text()"
    with logged(Fault):
        found = markup.parse_xml(model, "annotationModel").xpath(path) if model else []
        assert isinstance(found, list)
        values = dict.fromkeys(str(value).strip() for value in found)
        return [value for value in values if not is_placeholder(value) and value != "Segment"]
    return []
