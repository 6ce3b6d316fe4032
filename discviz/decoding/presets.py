"""Named settings: `best` and `paper` as shipped, and those that the user saves."""

import json
from functools import cache
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import naming, read_text, write_text
from discviz.base.paths import RESOURCES, data_dir
from discviz.decoding.settings import DECODERS, SPEC_BY_NAME, Settings
from discviz.structure.distribution import Distribution

SHIPPED_PRESETS = ("best", "paper")


def preset(name: str, distribution: Distribution = "head", decoder: str | None = None) -> Settings:
    """The named settings, for another decoder if one is given."""
    if name.lower() in SHIPPED_PRESETS:
        settings = _shipped(name.lower(), distribution)
    else:
        saved = _saved()
        if name not in saved:
            names = ", ".join((*SHIPPED_PRESETS, *saved))
            raise DiscvizError(f"no preset is called {name!r}; there are {names}")
        try:
            settings = Settings.from_data(saved[name])
        except DiscvizError as error:
            raise DiscvizError(f"{_file()}: preset {name!r}: {error}") from error
    chosen = str(SPEC_BY_NAME["decoder"].parse(decoder)) if decoder else settings.decoder
    if chosen == settings.decoder:
        return settings
    return settings.with_values({"decoder": chosen, **DECODERS[chosen].keeps})


def preset_names() -> list[str]:
    """The shipped names, then the user's. A damaged file is reported on loading or saving."""
    try:
        return [*SHIPPED_PRESETS, *sorted(_saved(), key=str.casefold)]
    except DiscvizError:
        return [*SHIPPED_PRESETS]


def save_preset(name: str, settings: Settings) -> None:
    """Save under this name, for every distribution, in place of any saved before."""
    if not name.strip() or not name.isprintable():
        raise DiscvizError("a preset needs a name, on one line")
    if name.strip().lower() in SHIPPED_PRESETS:
        raise DiscvizError(f"{name!r} is a shipped preset; choose another name")
    _write({**_saved(), name: settings.as_data()})


def delete_preset(name: str) -> None:
    saved = _saved()
    if name not in saved:
        raise DiscvizError(f"no saved preset is called {name!r}")
    del saved[name]
    _write(saved)


@cache
def _shipped(name: str, distribution: Distribution) -> Settings:
    data = json.loads(read_text(RESOURCES / "presets" / f"{name}.json"))
    return Settings.from_data(data["all"] | data[distribution])


def _file() -> Path:
    return data_dir() / "presets.json"


def _saved() -> dict[str, object]:
    path = _file()
    with naming(path):
        if not path.exists():
            return {}
    try:
        saved = json.loads(read_text(path))
    except ValueError as error:
        raise DiscvizError(f"{path}: not JSON: {error}") from error
    if not isinstance(saved, dict):
        raise DiscvizError(f"{path}: not a JSON object of presets by name")
    return saved


def _write(saved: dict[str, object]) -> None:
    write_text(_file(), json.dumps(saved, indent=2, ensure_ascii=False) + "\n")
