"""The shipped settings, `best` and `paper`."""

import json
from functools import cache

from discviz.base.files import read_text
from discviz.base.paths import RESOURCES
from discviz.decoding.settings import DECODERS, SPEC_BY_NAME, Settings
from discviz.structure.distribution import Distribution

SHIPPED_PRESETS = ("best", "paper")


@cache
def preset(name: str, distribution: Distribution = "head", decoder: str | None = None) -> Settings:
    """The named settings, for another decoder if one is given."""
    data = json.loads(read_text(RESOURCES / "presets" / f"{name}.json"))
    return for_decoder(Settings.from_data(data["all"] | data[distribution]), decoder)


def for_decoder(settings: Settings, decoder: str | None) -> Settings:
    chosen = str(SPEC_BY_NAME["decoder"].parse(decoder)) if decoder else settings.decoder
    if chosen == settings.decoder:
        return settings
    return settings.with_values({"decoder": chosen, **DECODERS[chosen].keeps})
