"""The dialogue acts, surface acts and addressees that an annotator may choose from."""

import json
from functools import cache

from discviz.base.errors import logged
from discviz.base.paths import RESOURCES
from discviz.discourse.dialogue import ACT, ADDRESSEE, SURFACE_ACT, is_placeholder
from discviz.formats.glozz import markup
from discviz.formats.reading import Fault


@cache
def stac_values(field: str) -> dict[str, str]:
    """STAC's values for one of `ACT_FIELDS`, each with its meaning."""
    return dict(json.loads((RESOURCES / "acts.json").read_bytes())[field])


def listed_values(model: bytes | None, field: str) -> list[str]:
    """Those of an `.aam`. Its acts are the types of unit with an addressee or a surface act."""
    acts = f"units/type[.//feature[@name='{ADDRESSEE}' or @name='{SURFACE_ACT}']]"
    path = f"{acts}/@name" if field == ACT else f"{acts}//feature[@name='{field}']//value/text()"
    with logged(Fault):
        found = markup.parse(model, "annotationModel").xpath(path) if model else []
        assert isinstance(found, list)
        values = dict.fromkeys(str(value).strip() for value in found)
        return [value for value in values if not is_placeholder(value) and value != "Segment"]
    return []
